"""Negative log-likelihoods in nats: logistic, softmax, and Gaussian with unknown noise.

Scores have the shape `(scores, rows)`, with one score for two classes. In a regression they count
the target's `spread` from its `centre`.
"""

from typing import NamedTuple

import numpy as np

from ...model.plain import n_scores
from ..data.dataset import Dataset

# A regression's noise is never taken to be below this, as a share of the target's variance, nor
# its squared errors to add up to less than the second. A perfect fit would be infinitely good.
_LEAST_NOISE, _LEAST_ERROR = 1e-5, 0.1
_LARGEST_EXPONENT = 30


class Evaluation(NamedTuple):
    """The loss at some scores, and for each score its mean (a probability, or the estimate), its
    gradient and its own second derivative."""

    value: float
    scores: np.ndarray
    means: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray


class Loss:
    def __init__(self, data: Dataset) -> None:
        self.n_scores, self.regression = n_scores(len(data.classes)), not data.classes
        self.mass = float(data.weights.sum())
        self._weights = data.weights.astype(np.float32)
        self._targets = data.targets
        self._least_noise = data.noise + _LEAST_NOISE + _LEAST_ERROR / (self.mass or 1)

    def evaluate(self, scores: np.ndarray) -> Evaluation:
        weights = self._weights
        if self.regression:
            noise = self.noise(scores)
            hessian = weights[None] / np.float32(noise)
            gradient = hessian * (scores - self._targets)
            return Evaluation(self.mass * np.log(noise) / 2, scores, scores, gradient, hessian)
        losses, means = self._cross_entropy(scores)
        value = float(np.sum(weights * losses, dtype=float))
        hessian = weights * (means * (1 - means) + np.float32(1e-6))
        return Evaluation(value, scores, means, weights * (means - self._targets), hessian)

    def mean(self, scores: np.ndarray) -> float:
        """The mean cross-entropy or squared error."""
        regression = self.regression
        losses = (scores - self._targets)[0] ** 2 if regression else self._cross_entropy(scores)[0]
        return float(np.sum(self._weights * losses, dtype=float)) / self.mass

    def noise(self, scores: np.ndarray) -> float:
        """A regression's variance around these scores, or else 1."""
        return self.mean(scores) + self._least_noise if self.regression else 1

    def residuals(self, scores: np.ndarray) -> np.ndarray:
        """The gradient times the `noise`."""
        means = scores if self.regression else self._cross_entropy(scores)[1]
        return self._weights * (means - self._targets)

    def changes(self, at: Evaluation, shifts: np.ndarray) -> np.ndarray:
        """How each row's loss would change if each of these `(shifts, scores)` were added to its
        scores, `(shifts, rows)`. A regression's noise is held where it is."""
        shifts = shifts.astype(np.float32)
        if self.regression:
            return shifts * at.gradient + shifts**2 / 2 * at.hessian
        odds = np.exp(shifts.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        if self.n_scores == 1:
            total, own = odds * at.means + (1 - at.means), shifts * self._targets
        else:
            total, own = odds @ at.means, shifts @ self._targets
        return self._weights * (np.log(total) - own)

    def _cross_entropy(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        top = np.maximum(scores[0], 0) if self.n_scores == 1 else scores.max(axis=0)
        odds = np.exp(scores - top)
        total = odds[0] + np.exp(-top) if self.n_scores == 1 else odds.sum(axis=0)
        return np.log(total) + (top - (self._targets * scores).sum(axis=0)), odds / total

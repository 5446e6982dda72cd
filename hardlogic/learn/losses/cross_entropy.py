"""The log-loss, for two classes and for more. Targets are probabilities, and scores log-odds."""

from typing import Any

import numpy as np

from .base import Evaluation, Loss

# In float32 a certain row has no curvature at all.
_LEAST_CURVATURE = 1e-6
_LARGEST_EXPONENT = 30


class Logistic(Loss):
    """Each score is the log-odds of its own target."""

    has_dispersion = False
    link = "logit"

    def terms(self, prediction: Any, target: Any, xp: Any) -> tuple[Any, Any, Any]:
        top = xp.maximum(prediction, 0)
        odds = xp.exp(prediction - top)
        total = odds + xp.exp(-top)
        chance = odds / total
        losses = xp.log(total) + (top - target * prediction)
        return losses, chance - target, chance * (1 - chance) + _LEAST_CURVATURE

    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        return 1 / (1 + _odds(-scores))

    def baseline(self) -> np.ndarray:
        rates = _class_shares(self)
        return np.log(rates / (1 - rates))

    def changes(self, at: Evaluation, shifts: np.ndarray) -> np.ndarray:
        shifts, scores = shifts.astype(np.float32), self._predictions(at.scores)
        total = _odds(shifts) * self.inverse_link(scores) + self.inverse_link(-scores)
        return self.weight * (np.log(total) - shifts * self.target)


class Softmax(Loss):
    """One score for each class."""

    has_dispersion = False
    link = "softmax"

    def terms(self, prediction: Any, target: Any, xp: Any) -> tuple[Any, Any, Any]:
        lowered = prediction - prediction.max(axis=0)
        odds = xp.exp(lowered)
        total = odds.sum(axis=0)
        chances = odds / total
        losses = xp.log(total) - (target * lowered).sum(axis=0)
        return losses, chances - target, chances * (1 - chances) + _LEAST_CURVATURE

    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - scores.max(axis=0))
        return odds / odds.sum(axis=0)

    def baseline(self) -> np.ndarray:
        logs = np.log(_class_shares(self))
        return logs - logs.mean()

    def changes(self, at: Evaluation, shifts: np.ndarray) -> np.ndarray:
        shifts = shifts.astype(np.float32)
        total = _odds(shifts) @ self.inverse_link(self._predictions(at.scores))
        return self.weight * (np.log(total) - shifts @ self.target)

    @staticmethod
    def of_counts(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """The loss of each group of rows at its own rates, which start from `prior` counts.
        The classes are on the last axis but one, which is summed out."""
        cases = counts.sum(axis=-2)
        return cases * np.log(cases + prior.sum()) - (counts * np.log(counts + prior)).sum(axis=-2)


def _odds(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))


def _class_shares(loss: Loss) -> np.ndarray:
    shares = (loss.target * loss.weight).sum(axis=-1, dtype=float) / loss.weight.sum(axis=-1)
    return shares.clip(1e-6, 1 - 1e-6)

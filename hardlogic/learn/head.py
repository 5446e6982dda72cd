"""Real-valued points for fixed rules: logistic, softmax or linear regression with shrinkage.

Scores have the shape `(scores, rows)`, with one score for two classes. A *design* is the truth of
the base, which always holds, and of each rule, `(1 + rules, rows)`.
"""

from copy import copy

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from ..model.circuit import Circuit
from ..model.model import n_scores
from .dataset import Dataset

# The base is all but free. A little ridge pins down the shift that softmax cannot see.
_BASE_RIDGE = 1e-3
# A step of one standard deviation is far rarer than one of a unit of log-odds.
_REGRESSION_RIDGE = 6
_LEAST_NOISE = 1e-3
_CELLS_PER_CHUNK = 2**23


class Likelihood:
    """In a regression, scores count the target's `spread` from its `centre`."""

    def __init__(self, data: Dataset) -> None:
        self.n_rows, self.n_scores = data.n_rows, n_scores(len(data.classes))
        # Few rows need more shrinkage. On many it would only hold back rare, strong rules.
        self.ridge = float(np.clip(30 / data.n_rows ** (1 / 3), 1, 3))
        self.ridge *= 1 if data.classes else _REGRESSION_RIDGE
        self.regression = not data.classes
        weights = np.ones(data.n_rows) if data.weights is None else data.weights
        self._weights = weights.astype(np.float32)
        if self.regression:
            self._targets = np.array([standardised(data)], np.float32)
        else:
            counted = data.classes if self.n_scores > 1 else [data.positive]
            truth = [data.labels == data.classes.index(label) for label in counted]
            self._targets = np.array(truth, np.float32)

    def evaluate(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's weighted negative log-likelihood, and the probabilities or the estimates."""
        if self.regression:
            return self._weights * (scores - self._targets)[0] ** 2 / 2, scores
        top = np.maximum(scores[0], 0) if self.n_scores == 1 else scores.max(axis=0)
        odds = np.exp(scores - top)
        total = odds[0] + np.exp(-top) if self.n_scores == 1 else odds.sum(axis=0)
        losses = np.log(total) + top - (self._targets * scores).sum(axis=0)
        return self._weights * losses, odds / total

    @property
    def classes(self) -> np.ndarray:
        """With two classes, each row's weight in the positive one and in the other."""
        return (self._weights * np.vstack([self._targets, 1 - self._targets])).T

    def loss(self, scores: np.ndarray) -> float:
        return float(self.evaluate(scores)[0].sum(dtype=np.float64))

    def sharpened(self, scores: np.ndarray) -> "Likelihood":
        """For a regression, the likelihood whose noise is what these scores leave unexplained."""
        if not self.regression:
            return self
        sharper = copy(self)
        sharper._weights = self._weights / max(2 * self.loss(scores) / self.n_rows, _LEAST_NOISE)
        return sharper

    def all_right(self, scores: np.ndarray) -> bool:
        """Whether every row's own class has a probability above one half."""
        return not self.wrong(scores).any()

    def wrong(self, scores: np.ndarray) -> np.ndarray:
        """The rows for which it has not. In a regression that is all of them."""
        return self.regression | (self.evaluate(scores)[0] >= self._weights * np.log(2))

    def derivatives(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The loss's first and second derivative in each score."""
        means = self.evaluate(scores)[1]
        variances = np.ones_like(means) if self.regression else means * (1 - means) + 1e-6
        return self._weights * (means - self._targets), self._weights * variances

    def fit(
        self,
        design: np.ndarray,
        start: np.ndarray,
        ridge: float,
        iterations: int,
        tilt: np.ndarray | float = 0.0,
    ) -> tuple[np.ndarray, float]:
        """Weights `(1 + rules, scores)` that lower the penalised loss, and that loss. `tilt` is
        added to its gradient."""
        ridges = ridge_terms(len(design), ridge)[:, None]
        curvature = self.derivatives(scores_of(design, start))[1]
        # Rules overlap heavily. In coordinates that undo this, L-BFGS needs only a few steps.
        gram = weighted_gram(design, curvature.mean(axis=0), ridge)
        spread = np.sqrt(np.diag(gram))
        root = cholesky(gram / np.outer(spread, spread) + 1e-4 * np.eye(len(gram)))
        unmix = solve_triangular(root, np.eye(len(gram)))
        step_size = 1 / np.sqrt(design @ curvature.T + ridges)

        def weights_at(point: np.ndarray) -> np.ndarray:
            return start + step_size * (unmix @ point.reshape(start.shape))

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            weights = weights_at(point)
            losses, means = self.evaluate(scores_of(design, weights))
            gradient = design @ (self._weights * (means - self._targets)).T + tilt
            gradient = gradient + ridges * weights / np.hypot(1, weights)
            penalties = ridges * shrinkage(weights) + tilt * weights
            loss = losses.sum(dtype=np.float64) + penalties.sum()
            return loss, (unmix.T @ (step_size * gradient)).ravel()

        options = {"maxiter": iterations, "gtol": 0.02, "ftol": 1e-7}
        found = minimize(
            objective, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
        )
        return weights_at(found.x), float(found.fun)


def standardised(data: Dataset) -> np.ndarray:
    return (data.labels - data.centre) / data.spread


def shrinkage(weights: np.ndarray) -> np.ndarray:
    """Half the square of a small weight, but linear in a large one. A plain square would reward
    splitting one strong rule into several near copies."""
    return np.hypot(1, weights) - 1


def design_of(truth: np.ndarray) -> np.ndarray:
    design = np.ones((1 + len(truth), truth.shape[1]), np.float32)
    design[1:] = truth
    return design


def design_for(data: Dataset, circuit: Circuit) -> np.ndarray:
    return design_of(circuit.truth(data.values, data.n_rows))


def with_negations(weights: np.ndarray, negated: list[bool]) -> np.ndarray:
    """Weights that give the same scores once these rules have been negated."""
    rows, weights = np.array([False, *negated]), weights.copy()
    weights[0] += weights[rows].sum(axis=0)
    weights[rows] *= -1
    return weights


def scores_of(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights.T.astype(np.float32) @ design


def ridge_terms(count: int, ridge: float) -> np.ndarray:
    return np.array([_BASE_RIDGE] + [ridge] * (count - 1))


def weighted_gram(design: np.ndarray, row_weights: np.ndarray, ridge: float) -> np.ndarray:
    """The Hessian of the penalised loss, if every score had the curvature `row_weights`."""
    gram, step = np.zeros((len(design),) * 2), max(1024, _CELLS_PER_CHUNK // len(design))
    for start in range(0, design.shape[1], step):
        rooted = design[:, start : start + step] * np.sqrt(row_weights[start : start + step])
        gram += rooted @ rooted.T
    # The relative term outweighs float32 rounding, so the matrix stays positive definite.
    return gram + np.diag(ridge_terms(len(design), ridge) + 1e-5 * np.diag(gram))

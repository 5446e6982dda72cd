"""The one solver: real weights for fixed terms, under any loss.

A *design* is the truth of the base, which always holds, and of each rule, `(1 + rules, rows)`.
*Weights* are `(1 + rules, scores)`, with the base first.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..model.circuit import Circuit
from .data.dataset import Dataset
from .kernels import gram
from .losses import Evaluation, Loss

# The base is all but free. A little ridge pins down the shift that softmax cannot see.
_BASE_RIDGE = 1e-3
_RIDGE, _RIDGE_RANGE = 45, (1, 4)
# A step of one standard deviation is far rarer than one of a unit of log-odds.
_REGRESSION_RIDGE = 4
# The squared weight from which shrinkage eases off.
_TAIL = 12
# Past this many multiplications, all scores are taken to share one pattern of overlap among rules.
_MOST_HESSIAN_WORK = 2e9
_MOST_STEPS, _STEPS_PER_HESSIAN, _MOST_HALVINGS = 200, 6, 40

# Flags for the signs that a weight may not have.
NOT_POSITIVE, NOT_NEGATIVE = 1, 2

# One for all rules, one for each, or one for each weight.
Ridge = float | np.ndarray
Preconditioner = Callable[[np.ndarray], np.ndarray]


class Design(Protocol):
    """A linear map from weights to scores, for terms that are not held as a matrix."""

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """`(scores, rows)`."""

    def sums(self, amounts: np.ndarray) -> np.ndarray:
        """The transpose of `scores`."""

    def preconditioner(self, hessian: np.ndarray, ridges: np.ndarray) -> Preconditioner:
        """From a gradient in the weights to roughly Newton's step."""


class Solution(NamedTuple):
    """`value` is the loss plus the shrinkage."""

    weights: np.ndarray
    value: float
    at: Evaluation


def solve(
    loss: Loss,
    design: np.ndarray | Design,
    start: np.ndarray,
    ridge: Ridge,
    *,
    signs: Sequence[int] = (),
    tolerance: float = 1e-4,
    tilt: np.ndarray | None = None,
) -> Solution:
    """Minimise the loss plus `ridge` times the weights' `shrinkage`, to within `tolerance` nats.

    Args:
        signs: Each weight's forbidden signs, if the design is a matrix. One is held at 0 for as
            long as the loss pulls it that way, by Lawson and Hanson's method of active sets.
        tilt: Added to the gradient.
    """
    tilt = np.zeros_like(start) if tilt is None else tilt
    ridges = ridge_terms(start.shape, ridge)
    if not isinstance(design, np.ndarray):
        return _descend(loss, design, start, ridges, tolerance, tilt)
    if not any(signs):
        return _descend(loss, _Matrix(design), start, ridges, tolerance, tilt)
    flags = np.pad(signs, (0, len(design) - len(signs)))

    def forbidden(amounts: np.ndarray) -> np.ndarray:
        return (flags & list(map(sign_flag, amounts[:, 0]))) > 0

    weights, free, before = start * ~forbidden(start)[:, None], np.ones(len(design), bool), np.inf
    while True:
        part = _Matrix(design[free])
        solution = _descend(loss, part, weights[free], ridges[free], tolerance, tilt[free])
        aim = np.zeros(weights.shape)
        aim[free] = solution.weights
        wrong = np.flatnonzero(forbidden(aim))
        if wrong.size:
            shares = abs(weights[wrong, 0] / (weights - aim)[wrong, 0])
            weights, first = weights + shares.min() * (aim - weights), wrong[shares == shares.min()]
            weights[first], free[first] = 0, False
            weights[forbidden(weights)] = 0
            continue
        downhill = -(design @ solution.at.gradient.T + tilt)
        released = ~free & ~forbidden(downhill) & (downhill[:, 0] != 0)
        if not released.any() or solution.value > before - tolerance:
            return solution._replace(weights=aim)
        weights, free, before = aim, free | released, solution.value


def first_weights(loss: Loss, n_terms: int) -> np.ndarray:
    """The baseline, and nothing for any rule."""
    weights = np.zeros((n_terms, loss.n_scores))
    weights[0] = loss.baseline()
    return weights


def default_ridge(loss: Loss, n_cases: int | None = None) -> float:
    """Few rows need more shrinkage. On many it would only hold back rare, strong rules."""
    ridge = float(np.clip(_RIDGE / (n_cases or loss.mass) ** (1 / 3), *_RIDGE_RANGE))
    return ridge * (_REGRESSION_RIDGE if loss.link == "identity" else 1)


def fit_weights(
    loss: Loss, design: np.ndarray, ridge: Ridge | None = None, signs: Sequence[int] = ()
) -> np.ndarray:
    """From the baseline, and by default with the `default_ridge`."""
    ridge = default_ridge(loss) if ridge is None else ridge
    return solve(loss, design, first_weights(loss, len(design)), ridge, signs=signs).weights


def sign_flag(weight: float) -> int:
    """The flag that forbids this weight."""
    return NOT_POSITIVE if weight > 0 else NOT_NEGATIVE if weight < 0 else 0


def _descend(
    loss: Loss,
    design: Design,
    start: np.ndarray,
    ridges: np.ndarray,
    tolerance: float,
    tilt: np.ndarray,
) -> Solution:
    """Preconditioned L-BFGS with Armijo's line search. It stops when the next step promises less
    than the tolerance. From a warm start that takes two or three, which SciPy's set-up alone would
    outlast."""

    def evaluate(weights: np.ndarray) -> Solution:
        at = loss.evaluate(design.scores(weights))
        penalty = np.sum(ridges * shrinkage(weights) + tilt * weights)
        return Solution(weights, at.value + float(penalty), at)

    def gradient_at(point: Solution) -> np.ndarray:
        shrinking = ridges * ridge_share(point.weights) * point.weights
        return design.sums(point.at.gradient) + shrinking + tilt

    point = evaluate(start)
    gradient = gradient_at(point)
    history: list[tuple[np.ndarray, np.ndarray]] = []
    for step in range(_MOST_STEPS):
        if step % _STEPS_PER_HESSIAN == 0:
            newton = design.preconditioner(point.at.hessian, ridges * ridge_share(point.weights))
            history = []
        direction = -_two_loop(gradient, newton, history)
        slope = float(np.vdot(direction, gradient))
        if -slope / 2 < tolerance:
            break
        for _ in range(_MOST_HALVINGS):
            trial = evaluate(point.weights + direction)
            if trial.value < point.value + slope / 10:
                break
            direction, slope = direction / 2, slope / 2
            if -slope < tolerance / 10:  # only rounding errors are left
                return point
        else:
            break
        point, before, gradient = trial, gradient, gradient_at(trial)
        if np.vdot(direction, gradient - before) > 0:
            history.append((direction, gradient - before))
    return point


def _two_loop(
    gradient: np.ndarray, newton: Preconditioner, history: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    shares = []
    for step, change in reversed(history):
        shares.append(np.vdot(step, gradient) / np.vdot(step, change))
        gradient = gradient - shares[-1] * change
    result = newton(gradient)
    for step, change in history:
        result = result + (shares.pop() - np.vdot(change, result) / np.vdot(step, change)) * step
    return result


class _Matrix(NamedTuple):
    """Rules overlap heavily, so each score is preconditioned by its whole Hessian."""

    design: np.ndarray

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return scores_of(self.design, weights)

    def sums(self, amounts: np.ndarray) -> np.ndarray:
        return self.design @ amounts.T

    def preconditioner(self, hessian: np.ndarray, ridges: np.ndarray) -> Preconditioner:
        return block_preconditioner(hessians(self.design, hessian, ridges))


def block_preconditioner(blocks: np.ndarray) -> Preconditioner:
    """From each score's Hessian, `(scores, terms, terms)`."""
    inverse = np.linalg.inv(blocks)
    return lambda gradient: (inverse @ gradient.T[..., None])[..., 0].T


def hessians(design: np.ndarray, hessian: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    """The Hessian in each score's weights, `(scores, terms, terms)`, from that in the rows' scores
    and the shrinkage's curvature in each weight."""
    size = len(design)
    if len(hessian) == 1 or hessian.size * size**2 <= _MOST_HESSIAN_WORK:
        result = np.array([gram(design, row_weights) for row_weights in hessian])
    else:
        shared = gram(design, hessian.mean(axis=0))
        scales = np.sqrt(hessian @ (design**2).T / (shared.diagonal() + 1e-9))
        result = scales[:, :, None] * shared * scales[:, None]
    diagonal = result.reshape(len(result), -1)[:, :: size + 1]
    # The relative term outweighs float32 rounding, so the matrix stays positive definite.
    diagonal += 1e-5 * diagonal + ridges.T
    return result


def shrinkage(weights: np.ndarray) -> np.ndarray:
    """Half the square of a small weight, but logarithmic in a large one, as under Student's t. A
    plain square would hold a strong rule back, and reward splitting it into near copies."""
    return _TAIL * np.log1p(weights**2 / _TAIL) / 2


def ridge_share(weights: np.ndarray) -> np.ndarray:
    """The curvature of the parabola that touches `shrinkage` from above at these weights."""
    return 1 / (1 + weights**2 / _TAIL)


def ridge_terms(shape: tuple[int, ...], ridge: Ridge) -> np.ndarray:
    """The ridge on each weight, the base's too."""
    terms = np.full(shape, _BASE_RIDGE)
    terms[1:] = np.reshape(ridge, (-1, 1)) if np.ndim(ridge) == 1 else ridge
    return terms


def design_of(truth: np.ndarray | Sequence[np.ndarray], n_rows: int) -> np.ndarray:
    design = np.empty((1 + len(truth), n_rows), np.float32)
    design[0] = 1
    for row, values in zip(design[1:], truth, strict=True):
        row[:] = values
    return design


def design_for(data: Dataset, circuit: Circuit) -> np.ndarray:
    return design_of(circuit.truth(data.values, data.n_rows), data.n_rows)


def scores_of(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights.T.astype(design.dtype) @ design

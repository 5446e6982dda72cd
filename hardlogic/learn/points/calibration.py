"""The scale and origin that turn given points into probabilities."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._errors import InputError, excerpt
from ...model.links import sigmoid
from ...model.plain import PlainModel, outcome
from ..data.dataset import Dataset
from ..losses import Logistic
from ..solver import (
    Preconditioner,
    block_preconditioner,
    design_of,
    first_weights,
    fit_weights,
    shrinkage,
    solve,
)

# Enough to keep the slope finite where the points separate the classes.
_LEAST_RIDGE = 0.05


def fit_lines(
    totals: np.ndarray, counts: np.ndarray, ridges: np.ndarray | float, tolerance: float = 1e-6
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Many logistic regressions on one number at once: their penalised losses, slopes and
    intercepts, each `(lines,)`.

    Args:
        totals: The number's values, `(lines, values)`.
        counts: The weight of the other class and of the positive one at each, `(2, lines, values)`.
        ridges: On each slope.
    """
    rows = counts.sum(axis=0)
    loss = Logistic(counts[1] / (rows + 1e-300), rows)
    means = np.vecdot(rows, totals) / rows.sum(axis=1)
    lines, ridges = _Lines(totals - means[:, None]), np.broadcast_to(ridges, (1, len(rows)))
    weights, _, at = solve(loss, lines, first_weights(loss, 2), ridges, tolerance=tolerance)
    losses = np.vecdot(rows, loss.terms(at.scores, loss.target, np)[0])
    levels, slopes = weights
    return losses + ridges[0] * shrinkage(slopes), slopes, levels - slopes * means


class _Lines(NamedTuple):
    """The `Design` in which each score has an intercept, and a slope on its own `x`."""

    x: np.ndarray

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return weights[0, :, None] + weights[1, :, None] * self.x

    def sums(self, amounts: np.ndarray) -> np.ndarray:
        return np.array([amounts.sum(axis=1), np.vecdot(amounts, self.x)])

    def preconditioner(self, hessian: np.ndarray, ridges: np.ndarray) -> Preconditioner:
        blocks = np.array([self.sums(hessian), self.sums(hessian * self.x)]).T
        return block_preconditioner(blocks + np.eye(2) * (ridges.T[:, None] + 1e-9))


def class_weights(data: Dataset) -> np.ndarray:
    """The weight of the other class and of the positive one in each row, `(2, rows)`. A teacher's
    log hazard ratios stand for log-odds, which rank the rows alike."""
    chances = data.targets if data.classes else sigmoid(data.targets - data.targets.mean())
    return data.weights * np.vstack([1 - chances, chances])


def count_by_total(totals: np.ndarray, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The distinct totals, and their `counts` for `fit_lines`."""
    distinct, position = np.unique(totals, return_inverse=True)
    return distinct, np.array([np.bincount(position, own) for own in class_weights(data)])


def calibrated(model: PlainModel, data: Dataset, ridge: float = _LEAST_RIDGE) -> PlainModel:
    """The same points and cut-off, with the scale and origin that fit these rows.

    Args:
        ridge: On each rule's log-odds.
    """
    points = outcome(model, data.values, data.n_rows)[1]
    ridge *= sum(float(amounts[0]) ** 2 for amounts in model.rule_points)
    if model.is_survival:
        # The baseline hazard takes the place of an intercept.
        design = design_of([points - points.mean()], data.n_rows)
        slope = fit_weights(data.loss, design, ridge + 1e-6)[1, 0] if np.ptp(points) else 1.0
        intercept = -slope * model.origin
    else:
        totals, counts = count_by_total(points, data)
        _, (slope,), (intercept,) = fit_lines(totals[None], counts[:, None], ridge)
        if len(totals) == 1:
            slope, intercept = 1.0, intercept + (slope - 1) * totals[0]
    if slope <= 1e-9:
        outcome_name = excerpt(model.event or model.classes[model.classes.index(model.positive)])
        raise InputError(
            f"on these rows, more points do not make {outcome_name} likelier, so "
            "no scale fits them; check the labels and the predict line"
        )
    scale = float(f"{1 / slope:.4g}")
    # A thousandth of a unit of log-odds is close enough.
    digits = 3 - int(np.floor(np.log10(scale)))
    return replace(model, scale=scale, origin=round(float(-intercept / slope), digits))

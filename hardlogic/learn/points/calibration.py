"""The scale and origin that turn given points into probabilities."""

from dataclasses import replace

import numpy as np

from ..._errors import InputError, excerpt
from ...model.plain import PlainModel, outcome
from ..data.dataset import Dataset

_NEWTON_STEPS, _LARGEST_STEP = 25, 2.0
# Enough to keep the slope finite where the points separate the classes.
_LEAST_RIDGE = 0.05


def fit_lines(
    totals: np.ndarray, counts: np.ndarray, ridges: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Many logistic regressions on one number at once: their penalised losses, slopes and
    intercepts.

    Args:
        totals: The number's values, `(..., values)`.
        counts: The weight of the other class and of the positive one at each, `(2, ..., values)`.
        ridges: On each slope, `(...)`.
    """
    hits, rows = counts[1], counts.sum(axis=0)
    mean = (rows * totals).sum(axis=-1) / rows.sum(axis=-1)
    x = totals - mean[..., None]
    slope, level = np.zeros(mean.shape), np.log((hits.sum(-1) + 0.5) / (counts[0].sum(-1) + 0.5))
    spread = np.sqrt((rows * x**2).sum(axis=-1) / rows.sum(axis=-1))
    for _ in range(_NEWTON_STEPS):
        chance = (1 + np.tanh((slope[..., None] * x + level[..., None]) / 2)) / 2
        errors, curvature = rows * chance - hits, rows * chance * (1 - chance) + 1e-9
        g, g0 = (errors * x).sum(axis=-1) + ridges * slope, errors.sum(axis=-1)
        h, h01, h0 = ((curvature * x**power).sum(axis=-1) for power in (2, 1, 0))
        determinant = (h := h + ridges + 1e-9) * h0 - h01**2
        step, step0 = (h0 * g - h01 * g0) / determinant, (h * g0 - h01 * g) / determinant
        damping = np.maximum(1, (abs(step) * spread + abs(step0)) / _LARGEST_STEP)
        slope, level = slope - step / damping, level - step0 / damping
        if np.max(step * g + step0 * g0) < 1e-5:
            break
    scores = slope[..., None] * x + level[..., None]
    losses = (rows * np.logaddexp(0, scores) - hits * scores).sum(axis=-1)
    return losses + ridges * slope**2 / 2, slope, level - slope * mean


def class_weights(data: Dataset) -> np.ndarray:
    """The weight of the other class and of the positive one in each row, `(2, rows)`."""
    return data.weights * np.vstack([1 - data.targets, data.targets])


def count_by_total(totals: np.ndarray, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The distinct totals, and their `counts` for `fit_lines`."""
    distinct, position = np.unique(totals, return_inverse=True)
    return distinct, np.array([np.bincount(position, own) for own in class_weights(data)])


def calibrated(model: PlainModel, data: Dataset, ridge: float = _LEAST_RIDGE) -> PlainModel:
    """The same points and cut-off, with the scale and origin that fit these rows.

    Args:
        ridge: On each rule's log-odds.
    """
    totals, counts = count_by_total(outcome(model, data.values, data.n_rows)[1], data)
    squares = sum(float(points[0]) ** 2 for points in model.rule_points)
    _, slope, intercept = fit_lines(totals, counts, ridge * squares)
    if len(totals) == 1:
        slope, intercept = np.array(1.0), intercept + (slope - 1) * totals[0]
    if slope <= 1e-9:
        raise InputError(
            f"on these rows, more points do not make {excerpt(str(model.positive))} likelier, so "
            "no scale fits them; check the labels and the predict line"
        )
    scale = float(f"{1 / slope:.4g}")
    # A thousandth of a unit of log-odds is close enough.
    digits = 3 - int(np.floor(np.log10(scale)))
    return replace(model, scale=scale, origin=round(float(-intercept / slope), digits))

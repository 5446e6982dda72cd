"""A smooth additive model of all columns.

A short model that is picked on the labels spends its few terms on what stands out by chance. This
one picks nothing. Each column's curve has a Gaussian prior, whose variance is found from the rows
(MacKay, 1992).
"""

import math
import time
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_diag, csr_array, eye_array

from ..data.bins import BinnedColumn, histogram_of
from ..losses import Loss
from ..solver import Preconditioner, first_weights, hessians, solve

_ROUNDS, _TOLERANCE = 5, 0.05
_FIRST_VARIANCE, _LARGEST_VARIANCE = 0.05, 1.0
# A column's variance is drawn to the columns' mean, as if by so many degrees of freedom.
_POOLED = 2.0
# The smoothest curves that a number may combine.
_CURVES = 16
# Multiplications for the exact evidence, at most.
_MOST_WORK = 2e9


class Additive(NamedTuple):
    """The scores, what each bin of each column adds to them, `(bins, scores)`, and the negative
    log-evidence, by Laplace's method."""

    scores: np.ndarray
    effects: list[np.ndarray]
    cost: float


def fit_additive(loss: Loss, bins: list[BinnedColumn], deadline: float = math.inf) -> Additive:
    """There must be at least one column."""
    design = _Curves(bins, loss.weight)
    columns, variances = design.columns, np.full(len(bins), _FIRST_VARIANCE)
    weights = first_weights(loss, 1 + len(columns))
    for _ in range(_ROUNDS):
        ridges = 1 / variances[columns]
        weights, _, at = solve(loss, design, weights, ridges, tolerance=_TOLERANCE)
        precisions = design.curvatures(at.hessian)[1:] / ridges[:, None]
        if time.monotonic() > deadline:
            break
        sizes = np.bincount(columns, np.sum(weights[1:] ** 2, axis=1))
        freedoms = np.bincount(columns, np.sum(precisions / (1 + precisions), axis=1)) + 1e-12
        variances = (sizes + _POOLED * np.mean(sizes / freedoms)) / (freedoms + _POOLED)
        variances = variances.clip(1e-9, _LARGEST_VARIANCE)
    volumes = np.log1p(precisions).sum(axis=0)
    if len(columns) ** 2 * (at.hessian.size + len(columns)) <= _MOST_WORK:
        # Like columns share their cost, which taking each alone would overstate.
        grams = hessians(design.matrix(), at.hessian, ridges[:, None])
        volumes = np.linalg.slogdet(grams)[1] - np.log(ridges).sum()
    # Softmax has one score to spare.
    volume = volumes.mean() * max(1, loss.n_scores - 1)
    cost = at.value + (np.sum(ridges @ weights[1:] ** 2) + volume) / 2
    return Additive(at.scores, design.effects(weights), float(cost))


class _Curves:
    """The `Design` whose terms are curves over one column's bins, each with a mean of 0.

    Attributes:
        columns: Each curve's position in the bins.
    """

    def __init__(self, bins: list[BinnedColumn], row_weights: np.ndarray) -> None:
        blocks = list(map(_basis, bins))
        self.columns = np.repeat(np.arange(len(bins)), [block.shape[1] for block in blocks])
        self._histogram = histogram_of(bins, len(row_weights))
        self._basis = csr_array(block_diag(blocks))
        masses = self._histogram.sums(row_weights[None])
        self._means = self._basis.T @ masses / row_weights.sum(dtype=float)

    def effects(self, weights: np.ndarray) -> list[np.ndarray]:
        return np.split(self._basis @ weights[1:], self._histogram.starts[1:-1])

    def matrix(self) -> np.ndarray:
        """`(curves, rows)`."""
        return self._histogram.lookup(self._basis.toarray()) - self._means

    def scores(self, weights: np.ndarray) -> np.ndarray:
        base = weights[0] - np.sum(self._means * weights[1:], axis=0)
        return (self._histogram.lookup(self._basis @ weights[1:]) + base[:, None]).astype(
            np.float32
        )

    def sums(self, amounts: np.ndarray) -> np.ndarray:
        totals = amounts.sum(axis=1, dtype=float)
        own = self._basis.T @ self._histogram.sums(amounts)
        return np.vstack([totals, own - self._means * totals])

    def curvatures(self, hessian: np.ndarray) -> np.ndarray:
        """The diagonal of the Hessian in the weights."""
        totals, by_bin = hessian.sum(axis=1, dtype=float), self._histogram.sums(hessian)
        squares, sums = (self._basis**2).T @ by_bin, self._basis.T @ by_bin
        return np.vstack([totals, abs(squares - self._means * (2 * sums - self._means * totals))])

    def preconditioner(self, hessian: np.ndarray, ridges: np.ndarray) -> Preconditioner:
        diagonal = self.curvatures(hessian) + ridges
        return lambda gradient: gradient / diagonal


def _basis(each: BinnedColumn) -> csr_array:
    """`(bins, curves)`. A bin outside the order has an effect of its own."""
    if not each.is_number or each.n_ordered == 1:
        return eye_array(each.n_bins)
    return block_diag([_smooth_curves(each.n_ordered), eye_array(each.n_bins - each.n_ordered)])


@cache
def _smooth_curves(count: int) -> np.ndarray:
    """The principal components of a prior that is half a straight line and half a random walk."""
    places = np.linspace(-1, 1, count)
    distances = abs(places[:, None] - places)
    means = distances.mean(axis=0)
    walk = means + means[:, None] - distances - means.mean()
    covariance = (walk / walk.diagonal().mean() + np.outer(places, places) / places.var()) / 2
    variances, curves = np.linalg.eigh(covariance)
    leading = slice(max(1, count - _CURVES), None)
    return curves[:, leading] * np.sqrt(variances[leading])

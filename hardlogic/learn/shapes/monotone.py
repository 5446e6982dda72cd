"""Choosing monotone trends from the rows."""

import numpy as np

from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..losses import Logistic

_THRESHOLDS = 9
# Nats by which free rates must beat monotone ones, beyond half a nat for each that chance gives.
_EVIDENCE = 4.0


def evident_trends(data: Dataset, bins: list[BinnedColumn]) -> dict[str, int]:
    """The direction of each number's own rates, unless they clearly rise and fall.

    Dates' parts go round, so they get none.
    """
    from scipy.optimize import isotonic_regression  # slow to import

    trends = {}
    for each in bins:
        if each.column.part or each.n_ordered == 1:
            continue
        coarse, weights = each.coarsened(_THRESHOLDS), data.weights
        rows, hits = (
            np.bincount(coarse.codes, own)[: coarse.n_ordered]
            for own in (weights, weights * data.is_positive)
        )
        rows, hits = rows[rows > 0], hits[rows > 0]
        fits = (
            isotonic_regression(hits / rows, weights=rows, increasing=up).x for up in (True, False)
        )
        free, rising, falling = (_loss(rows, hits, rates) for rates in (hits / rows, *fits))
        if min(rising, falling) - free < _EVIDENCE + len(rows) / 2:
            trends[each.column.name] = 1 if rising <= falling else -1
    return trends


def _loss(rows: np.ndarray, hits: np.ndarray, rates: np.ndarray) -> float:
    rates = rates.clip(1e-9, 1 - 1e-9)
    return Logistic(hits[None] / rows, rows).evaluate(np.log(rates / (1 - rates))[None]).value

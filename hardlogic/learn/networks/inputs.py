"""The conditions that a network reads. A checkpoint resumes only on the very same ones."""

from itertools import pairwise

import numpy as np

from ...table.columns import Column
from ...table.conditions import Compare, Condition, Ramp, shortest_threshold
from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..data.thresholds import shorten_thresholds

_MOST_CATEGORY_INPUTS = 200


def network_inputs(data: Dataset, bins: list[BinnedColumn], per_number: int) -> list[Condition]:
    """Conditions for a network, which can negate them: an even choice of each number's
    thresholds, and the named bins but for one of two."""
    conditions: list[Condition] = []
    for each in bins:
        thresholds = _even_choice(each.thresholds, per_number)
        if len(thresholds):
            shortened = shorten_thresholds(data, each.column, thresholds)
            conditions += [Compare(each.column.name, ">", value) for value in shortened]
        named = list(each.named)[each.is_binary :]
        if len(named) > _MOST_CATEGORY_INPUTS:
            named = sorted(sorted(named, key=lambda at: -each.cases[at])[:_MOST_CATEGORY_INPUTS])
        conditions += [each.named[at] for at in named]
    return conditions


def ramp_inputs(data: Dataset, bins: list[BinnedColumn], per_number: int) -> list[Condition]:
    """`network_inputs`, with ramps in place of thresholds wherever a number has enough values."""
    conditions: list[Condition] = []
    for each in bins:
        is_free = each.column.kind == "number" and each.column.name not in data.cuts
        ramps = ramps_over(each.column, data.in_order(each.column)) if is_free else []
        conditions += (
            [*ramps, *each.outside_order] if ramps else network_inputs(data, [each], per_number)
        )
    return conditions


def ramps_over(column: Column, values: np.ndarray, pieces: int = 4) -> list[Condition]:
    """One ramp over the whole range, and others between round numbers near the quantiles."""
    if len(np.unique(values := values[np.isfinite(values)])) < 3:
        return []
    low, high = float(values.min()), float(values.max())
    slack = 0 if column.levels or column.is_time else (high / 2 - low / 2) / 25
    around = np.add.outer(np.arange(1, pieces) / pieces, [-0.03, 0.03])
    ranges = [
        (low - slack, low),
        (high, high + slack),
        *np.quantile(values, around, method="nearest").tolist(),
    ]
    knots = sorted(
        {shortest_threshold(a, float(np.nextafter(b, np.inf))) if a < b else a for a, b in ranges}
    )
    spans = dict.fromkeys([(knots[0], knots[-1]), *pairwise(knots)])
    return [Ramp(column.name, start, end) for start, end in spans]


def _even_choice(thresholds: np.ndarray, most: int) -> np.ndarray:
    count = min(most, len(thresholds))
    return thresholds[np.arange(1, count + 1) * (len(thresholds) + 1) // (count + 1) - 1]

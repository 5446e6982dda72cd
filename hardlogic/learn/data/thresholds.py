"""Thresholds as they are printed."""

from collections.abc import Iterable

import numpy as np

from ...table.columns import Column
from ...table.conditions import shortest_threshold
from .dataset import Dataset

# A threshold keeps this share of a value's size away from it, which is more than float32 rounds.
_CLEARANCE = 2.0**-22
_CLOCK_STEPS = (3600, 1800, 900, 300, 60, 1)


def shorten_thresholds(data: Dataset, column: Column, thresholds: Iterable[float]) -> list[float]:
    """For each threshold, the shortest decimal that splits the rows alike. A user's cuts stay as
    they are, and so does a threshold with all values on one side."""
    values = data.in_order(column)
    distinct = np.unique([] if column.name in data.cuts else values[~np.isnan(values)])
    result, whole = [], bool(np.all(distinct == np.floor(distinct)))
    between = _on_the_clock if column.is_time else shortest_threshold if whole else _clear_of_both
    for threshold in thresholds:
        above = int(np.searchsorted(distinct, threshold, side="right"))
        splits = 0 < above < len(distinct)
        result.append(between(*distinct[above - 1 : above + 1]) if splits else threshold)
    return [float(threshold) for threshold in result]


def _clear_of_both(below: float, above: float) -> float:
    """On a value itself, any rounding of that value would flip the test. A small whole number
    never rounds."""
    below, above = float(below), float(above)
    margin = min(max(abs(below), abs(above)) * _CLEARANCE, above / 4 - below / 4)
    is_exact = below.is_integer() and abs(below) * _CLEARANCE < 1
    low, high = below if is_exact else below + margin, above - margin
    return shortest_threshold(*((low, high) if below <= low < high else (below, above)))


def _on_the_clock(below: float, above: float) -> float:
    """The roundest time, in seconds, from `below` to just before `above`."""
    times = (step * ((below + above) / 2 // step + up) for step in _CLOCK_STEPS for up in (0, 1))
    return next(time for time in times if below <= time < above)

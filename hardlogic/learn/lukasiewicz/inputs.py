"""The conditions that a network reads, and their truth values."""

from itertools import pairwise

import numpy as np

from rns_jax import quantile_bounds

from ...table.columns import Column
from ...table.conditions import GRID, Condition, OneOf, Ramp, levels, shortest_threshold
from ..conditions import comparisons, distinct_conditions
from ..dataset import Dataset

# Bounds per number grow with the rows, but a wide table stays near this many in all.
_BOUNDS = 600
_FEWEST_BOUNDS, _MOST_BOUNDS = 5, 24
# A number with so few values may be a code, so each value is also a condition.
_FEW_VALUES = 6
_RAMP_PIECES = 4


def conditions_of(data: Dataset, *, graded: bool) -> list[Condition]:
    """Each column's conditions, side by side. A weight of −1 gives their opposites."""
    numbers = sum(column.kind == "number" for column in data.usable)
    bounds = int(np.clip(np.sqrt(data.n_rows) / 3, _FEWEST_BOUNDS, _MOST_BOUNDS))
    bounds = max(2, min(bounds, _BOUNDS // max(1, numbers)))
    conditions: list[Condition] = []
    for column in data.usable:
        values = data.values[column.name]
        if column.kind == "number":
            conditions += _of_number(column, values, bounds, graded)
        conditions += distinct_conditions(column, values)
    return conditions


def truth_of(data: Dataset, conditions: list[Condition]) -> np.ndarray:
    """`(conditions, rows)`, in [0, 1]."""
    columns = {column.name: column for column in data.columns}
    truth = np.empty((len(conditions), data.n_rows), np.float32)
    for row, condition in zip(truth, conditions, strict=True):
        row[:] = levels(condition, columns[condition.column], data.values[condition.column]) / GRID
    return truth


def _of_number(column: Column, values: np.ndarray, bounds: int, graded: bool) -> list[Condition]:
    distinct = np.unique(values[~np.isnan(values)])
    if graded and (ramps := _ramps(column.name, values[np.isfinite(values)], bounds)):
        return ramps
    conditions = comparisons(column.name, values, quantile_bounds(values, bounds), ())
    if len(distinct) <= _FEW_VALUES:
        conditions += [OneOf(column.name, (value,)) for value in distinct[1:-1].tolist()]
    return conditions


def _ramps(name: str, values: np.ndarray, bounds: int) -> list[Condition]:
    """One ramp over the whole range, and others between round numbers near the quantiles."""
    if len(np.unique(values)) < 3:
        return []
    pieces = min(_RAMP_PIECES, bounds)
    low, high = float(values.min()), float(values.max())
    slack = (high / 2 - low / 2) / 25
    knots = {_round(low - slack, low), _round(high, high + slack)}
    for share in np.arange(1, pieces) / pieces:
        near = np.quantile(values, [share - 0.03, share + 0.03], method="nearest")
        knots.add(_round(*near.tolist()))
    ordered = sorted(knots)
    spans = dict.fromkeys([(ordered[0], ordered[-1]), *pairwise(ordered)])
    return [Ramp(name, start, end) for start, end in spans]


def _round(low: float, high: float) -> float:
    """The roundest number in [low, high]."""
    return shortest_threshold(low, float(np.nextafter(high, np.inf))) if low < high else low

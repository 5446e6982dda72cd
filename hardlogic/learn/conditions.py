"""The conditions that a learner may use on a column."""

from collections.abc import Iterable

import numpy as np

from ..table.columns import Column
from ..table.conditions import Compare, Condition, Missing, OneOf, holds, shortest_threshold

# Rarer categories are treated alike, and like unseen ones.
_MOST_CATEGORIES = 200


def thresholds(values: np.ndarray, bounds: Iterable[float]) -> list[float]:
    """For each bound, the shortest decimal that splits the values as `value > bound` does.

    A bound with all values on one side stays as it is.
    """
    distinct = np.unique(values[~np.isnan(values)])
    result = []
    for bound in bounds:
        above = int(np.searchsorted(distinct, bound, side="right"))
        splits = 0 < above < len(distinct)
        result.append(shortest_threshold(*distinct[above - 1 : above + 1]) if splits else bound)
    return [float(threshold) for threshold in result]


def comparisons(
    name: str, values: np.ndarray, lower: Iterable[float], upper: Iterable[float]
) -> list[Condition]:
    """`name > bound` for each lower bound, then `name <= bound` for each upper one."""
    return [
        Compare(name, op, threshold)
        for op, bounds in ((">", lower), ("<=", upper))
        for threshold in thresholds(values, bounds)
    ]


def plain_conditions(column: Column, values: np.ndarray) -> list[Condition]:
    """The tests that need no bounds and split these values: categories, codes and "is missing"."""
    conditions: list[Condition] = [OneOf(column.name, (code,)) for code in column.codes]
    if column.kind != "number":
        rows = np.bincount(values[values >= 0], minlength=len(column.choices))
        commonest = np.sort(np.argsort(-rows, kind="stable")[:_MOST_CATEGORIES])
        conditions += [OneOf(column.name, (column.choices[index],)) for index in commonest]
    conditions.append(Missing(column.name))
    return [test for test in conditions if 0 < holds(test, column, values).sum() < len(values)]


def distinct_conditions(column: Column, values: np.ndarray) -> list[Condition]:
    """For a network that can negate: of two tests that split the rows between them, the second."""
    plain = plain_conditions(column, values)
    return plain[1:] if len(plain) == 2 == len(np.unique(values)) else plain

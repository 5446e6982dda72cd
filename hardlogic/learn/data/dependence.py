"""Rows that are not independent: their groups, their times, and what they are worth as evidence."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..._errors import InputError, excerpt
from ...table.cells import Table, Words
from ...table.cells.dates import DAY
from ...table.columns.inference import infer_column
from ...table.frames import as_table
from .groups import Groups

# The quantile of the columns' correlations that stands for them all. A search overfits the columns
# that stay the same within a group, so the mean would be too low.
_TYPICAL_COLUMN = 0.75
_MOST_COLUMNS = 200


def read_groups(table: Table, given: Any) -> np.ndarray | None:
    """A number for each row's group. `given` is a column's name, or a value for each row."""
    if given is None:
        return None
    table, name = _column(table, given, "groups")
    groups = (numbering := Groups(name)).numbers(table)
    numbering.finish()
    if not np.ptp(groups):
        raise InputError(f"every row has the same {excerpt(name)}; at least 2 groups are needed")
    return groups


def read_times(table: Table, given: Any) -> np.ndarray | None:
    """Numbers that rise with time, from numbers or dates."""
    if given is None:
        return None
    table, name = _column(table, given, "times")
    cells = table.cells(name)
    times = cells.numbers() if isinstance(cells, Words) else cells.astype(float)
    if times is None:
        column = infer_column(table, name, "date")
        seconds = np.nan_to_num(column.part_column("time").read(table))
        times = DAY * column.read(table) + seconds
    if gaps := np.count_nonzero(~np.isfinite(times)):
        raise InputError(f"{gaps:,} row(s) have no time in {excerpt(name)}; fill or drop them")
    if not np.ptp(times):
        raise InputError(f"every row has the same time in {excerpt(name)}, so none is later")
    return times


def design_effect(
    groups: np.ndarray, cases: np.ndarray, labels: Iterable[np.ndarray], columns: list[np.ndarray]
) -> float:
    """How many cases it takes to say as much as one independent case (Kish, Moulton).

    A condition's gain is inflated where both the labels and its column are alike within groups.

    Args:
        labels: The target as numbers, or each class as 0 and 1.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups, cases)

    def correlation(values: np.ndarray) -> float:
        """Between two cases of one group."""
        centred = values - np.average(values, weights=cases)
        squares, pairs = cases @ centred**2, sizes @ (sizes - 1)
        products = np.sum(np.bincount(groups, cases * centred) ** 2) - squares
        return float(np.clip(products * cases.sum() / (pairs * squares + 1e-300), 0, 1))

    step = -(-len(columns) // _MOST_COLUMNS)
    ranks = (np.unique(values, return_inverse=True)[1] for values in columns[::step])
    of_columns = np.quantile(list(map(correlation, ranks)), _TYPICAL_COLUMN)
    mates = sizes @ (sizes - 1) / sizes.sum()
    return float(1 + mates * max(map(correlation, labels)) * of_columns)


def _column(table: Table, given: Any, what: str) -> tuple[Table, str]:
    if isinstance(given, str):
        return table, given
    if np.shape(given) != (table.n_rows,):
        raise InputError(
            f"{what} has the shape {np.shape(given)}, but there are {table.n_rows:,} rows"
        )
    return as_table({what: given}), what

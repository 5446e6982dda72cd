"""A table beside its labels, weights and counts, before its columns have types."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._errors import InputError, excerpt
from ...table.cells import Table
from ...table.cells.arrays import widened
from ...table.columns.sentinels import note_sentinels
from ...table.labels import Label, has_label, labelled_rows, read_target, target_numbers
from .dependence import read_groups, read_times

# More would overflow an int64 when added up, or drown a rule's gain in rounding.
_MOST_CASES = 10**12
_ROLES = ("weights", "counts", "group", "time")


class Examples(NamedTuple):
    table: Table
    target: str
    y: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    # Each row's position in the user's table, if any was left out.
    origins: np.ndarray | None = None
    role_columns: Mapping[str, str] = {}

    def take(self, rows: np.ndarray) -> "Examples":
        arrays: list[Any] = [None if array is None else array[rows] for array in self[2:-1]]
        taken = Examples(self.table.take(rows), self.target, *arrays)
        origins = rows if self.origins is None else taken.origins
        return taken._replace(origins=origins, role_columns=self.role_columns)

    def drop_weightless(self) -> "Examples":
        rows = np.flatnonzero((self.weights > 0) & (self.counts > 0))
        if not rows.size:
            raise InputError("every sample weight or count is zero, which leaves no rows")
        return self if rows.size == len(self.y) else self.take(rows)

    def drop_columns(self, roles: Sequence[Any], target: str | None = None) -> "Examples":
        """`roles` are the weights, counts, groups and times. Any that is no name is passed over."""
        named = {k: v for k, v in zip(_ROLES, roles, strict=True) if isinstance(v, str)}
        dropped = {target, *named.values()}
        kept = [name for name in self.table.names if name not in dropped]
        return self._replace(table=self.table.only(kept), role_columns=named)


def read_examples(
    table: Table,
    target: str,
    regress: bool,
    weights: Any,
    counts: Any,
    groups: Any = None,
    times: Any = None,
) -> tuple[Examples, tuple[Label, ...]]:
    """From a table that holds its own target. Also the classes, of which `y` holds positions.

    Each of the last four is a column's name, a value for each row, or None.
    """
    classes, labels = read_target(table, target, regress)
    if regress and table.n_rows:
        note_sentinels([(target, labels)])
    labelled = has_label(labels)
    own, labels = labelled_rows(table, target, labels)
    # A column's cells need not be valid in rows that are left out.
    roles, arrays = (weights, counts, groups, times), list[Any]()
    for read, given in zip(READERS, roles, strict=True):
        array = read(own if isinstance(given, str) else table, given)
        arrays.append(array if array is None or isinstance(given, str) else array[labelled])
    found = Examples(own, target, labels, *arrays)._replace(origins=np.flatnonzero(labelled))
    return found.drop_columns(roles, target).drop_weightless(), classes


def read_weights(table: Table, given: Any, what: str = "sample weight") -> np.ndarray:
    """`given` is a column's name, one number for each row or for all, or None for 1."""
    if isinstance(given, str):
        amounts, what = target_numbers(table, given), f"{what} in column {excerpt(given)}"
    else:
        try:
            amounts = widened(np.asarray(1 if given is None else given)).astype(float)
        except (TypeError, ValueError):
            raise InputError(f"each {what} must be a number") from None
    if amounts.shape not in ((), (table.n_rows,)):
        raise InputError(
            f"{what} has the shape {amounts.shape}, but there are {table.n_rows:,} rows"
        )
    if not np.all(np.isfinite(amounts) & (amounts >= 0)):
        raise InputError(f"each {what} must be a finite number, and not negative")
    return np.full(table.n_rows, amounts)


def read_counts(table: Table, given: Any) -> np.ndarray:
    counts = read_weights(table, given, "count")
    if np.any(counts % 1):
        fraction = excerpt(float(counts[np.argmax(counts % 1 > 0)]))
        raise InputError(f"each count must be a whole number, not {fraction}; use weights for that")
    if counts.sum() > _MOST_CASES:
        raise InputError(f"the counts add up to more than {_MOST_CASES:,}, the limit")
    return counts.astype(np.int64)


# For each of `_ROLES`.
READERS: tuple[Callable[[Table, Any], Any], ...] = (
    read_weights,
    read_counts,
    read_groups,
    read_times,
)

"""A table beside its labels, weights and counts, before its columns have types."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._errors import InputError
from ...model.roles import ROLES
from ...table.amounts import exposed_rows, read_counts, read_events, read_exposure, read_weights
from ...table.cells import Table
from ...table.columns.sentinels import note_sentinels
from ...table.labels import Label, has_label, labelled_rows, read_target
from .dependence import read_groups, read_times


class Examples(NamedTuple):
    table: Table
    target: str
    y: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    exposure: np.ndarray | None = None
    events: np.ndarray | None = None
    # Each row's position in the user's table, if any was left out.
    origins: np.ndarray | None = None
    # For each of `ROLES` that was given: its column, True for values, or False for "none".
    roles: Mapping[str, str | bool] = {}

    def take(self, rows: np.ndarray) -> "Examples":
        arrays: list[Any] = [None if array is None else array[rows] for array in self[2:-1]]
        taken = Examples(self.table.take(rows), self.target, *arrays)
        origins = rows if self.origins is None else taken.origins
        return taken._replace(origins=origins, roles=self.roles)

    def drop_weightless(self) -> "Examples":
        exposed = exposed_rows(self.target, self.y, self.exposure, self.origins)
        rows = np.flatnonzero((self.weights > 0) & (self.counts > 0) & exposed)
        if not rows.size:
            raise InputError("every sample weight, count or exposure is zero, which leaves no rows")
        return self if rows.size == len(self.y) else self.take(rows)

    def drop_columns(self, roles: Sequence[Any], target: str | None = None) -> "Examples":
        """There is one of `roles` for each of `ROLES`. It records how each was given."""
        named = {
            role: given if isinstance(given, str) else given is not False
            for role, given in zip(ROLES, roles, strict=True)
            if given is not None
        }
        dropped = {target, *named.values()}
        kept = [name for name in self.table.names if name not in dropped]
        return self._replace(table=self.table.only(kept), roles=named)


def read_examples(
    table: Table,
    target: str,
    regress: bool,
    weights: Any,
    counts: Any,
    groups: Any = None,
    times: Any = None,
    exposure: Any = None,
    event: Any = None,
) -> tuple[Examples, tuple[Label, ...]]:
    """From a table that holds its own target. Also the classes, of which `y` holds positions.

    Each of the last six is a column's name, a value for each row, None or False.
    """
    classes, labels = read_target(table, target, regress)
    if regress and table.n_rows:
        note_sentinels([(target, labels)])
    labelled = has_label(labels)
    own, labels = labelled_rows(table, target, labels)
    # A column's cells need not be valid in rows that are left out.
    roles, arrays = (weights, counts, groups, times, exposure, event), list[Any]()
    for read, given in zip(READERS, roles, strict=True):
        array = read(own if isinstance(given, str) else table, None if given is False else given)
        arrays.append(array if array is None or isinstance(given, str) else array[labelled])
    found = Examples(own, target, labels, *arrays)._replace(origins=np.flatnonzero(labelled))
    return found.drop_columns(roles, target).drop_weightless(), classes


def default_weights(table: Table, given: Any, types: Any) -> Any:
    """A file's own weights count, unless others are given or their column gets a type."""
    typed = isinstance(types, Mapping) and table.weights in types
    return table.weights if given is None and table.weights in table.names and not typed else given


# For each of `ROLES`.
READERS: tuple[Callable[[Table, Any], Any], ...] = (
    read_weights,
    read_counts,
    read_groups,
    read_times,
    read_exposure,
    read_events,
)

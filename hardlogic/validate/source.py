"""A table of any size, read in parts for some models."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from .._errors import InputError, excerpt, listing, note
from .._model import Model
from ..learn.data.groups import Groups
from ..model.circuit import Values
from ..model.metrics import check_outcome_roles, expected_by
from ..model.plain import count_new_gaps, outcome
from ..model.roles import fitted_roles, resolve_roles
from ..table.amounts import (
    check_times,
    exposed_rows,
    read_counts,
    read_events,
    read_exposure,
    read_weights,
)
from ..table.cells import Table, Words, respelled
from ..table.cells.values import folded
from ..table.columns import MISSING, UNSEEN
from ..table.columns.doubts import note_new_gaps
from ..table.labels import has_label, match_labels, target_numbers
from ..table.layout import Expected
from .batch import Batch
from .categories import NewCategories

# Work on a part fills arrays of rules × rows, of about this size.
_PART_CELLS = 2**22


@dataclass(frozen=True)
class Roles:
    """The names of the columns that say something about the rows.

    From `group` on, None is the column of the fit until they are resolved, and False is none.
    """

    target: str | None = None
    by: str | None = None
    group: str | Literal[False] | None = None
    counts: str | Literal[False] | None = None
    weights: str | Literal[False] | None = None
    exposure: str | Literal[False] | None = None
    event: str | Literal[False] | None = None

    def resolved(self, models: Sequence[Model], table: Table) -> "Roles":
        given = {"weights": self.weights, "counts": self.counts, "group": self.group}
        names = {folded(name) for name in table.names}
        given |= {"exposure": self.exposure, "event": self.event}
        if self.target is None and folded(models[0].target) not in names:
            # These bear only on figures that need labels.
            given |= {role: given[role] or False for role in ("group", "exposure", "event")}
        check_outcome_roles(models, given)
        found = resolve_roles(models, table, given)
        columns: dict[str, Any] = {role: name or False for role, name in found.items()}
        return replace(self, **columns)


class Part(NamedTuple):
    """Some rows that count.

    Attributes:
        table: The chunk that they come from.
        rows: Their positions in it.
        start: The chunk's position in the whole table.
        values: The typed columns, for each model.
        labels: As `read_labelled` gives them, but MISSING or NaN where there is none. With an
            exposure, they are rates.
        weights: Times any exposure. None if the rows have neither.
    """

    table: Table
    rows: np.ndarray
    start: int
    values: list[Values]
    labels: np.ndarray
    counts: np.ndarray
    groups: np.ndarray
    weights: np.ndarray | None
    events: np.ndarray | None

    @property
    def amounts(self) -> np.ndarray:
        """Each row's cases times its weight."""
        return self.counts if self.weights is None else self.counts * self.weights


def expected_by_all(models: Sequence[Model], roles: Roles) -> Expected:
    first, *others = (expected_by(model, roles.target) for model in models)
    fitted = fitted_roles(*models)
    amounts = (
        getattr(roles, role) or fitted.get(role) for role in ("counts", "weights", "exposure")
    )
    categories = dict(first.categories) | {name: () for name in amounts if isinstance(name, str)}
    for other in others:
        first = first._replace(names=list(dict.fromkeys([*first.names, *other.names])))
        categories = {**other.categories, **categories}
    return first._replace(categories=categories)


def outcome_of(model: Model, part: Part, at: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return outcome(model, part.values[at], len(part.rows))


class Source:
    """Iterate once. What deserves a note is counted over all chunks, and said once by `finish`.

    Args:
        models: The first gives the classes.
        labelled_only: Leave out the rows without a label. Otherwise, the target column is needed
            only if `roles` names it.
    """

    def __init__(
        self, models: Sequence[Model], chunks: Iterable[Table], roles: Roles, labelled_only: bool
    ) -> None:
        self._models, self._chunks, self._roles = models, chunks, roles
        self._labelled_only, self._groups = labelled_only, Groups(None)
        self._new_gaps = [Counter[str]() for _ in models]
        self.target = roles.target or models[0].target
        self.new_categories = [NewCategories() for _ in models]
        self.name, self.has_target = "the table", False
        self.cases = self.labelled = self._rows = self._unlabelled = self._unknown = 0

    def parts(self, read_labels: bool = True) -> Iterator[Part]:
        """Each chunk gives at least one, which may be empty."""
        names, wanted = None, expected_by_all(self._models, self._roles).all
        size = 1 + _PART_CELLS // (16 + sum(m.n_rules + len(m.base) for m in self._models))
        for table in self._chunks:
            if names is None:
                names = respelled(table, wanted).names
                self._roles = self._roles.resolved(self._models, replace(table, names=names))
                self._groups = Groups(self._roles.group or None)
            whole = self._read(replace(table, names=names), read_labels)
            for start in range(0, max(1, len(whole.rows)), size):
                yield some_of(whole, slice(start, start + size))
            self._rows += table.n_rows
        if not self._rows:
            raise InputError(f"{self.name} has a header but no rows, so it is empty")
        if self._labelled_only and self._unlabelled == self._rows:
            raise InputError(
                f"{self.name} has no values in the target column {excerpt(self.target)}"
            )
        if not self.cases:
            raise InputError("every weight or count is zero, which leaves no rows")

    def batch(self, part: Part, outputs: np.ndarray) -> Batch:
        groups = part.groups if self._roles.group else None
        cases = None if part.weights is None else part.counts
        return Batch(part.labels, part.amounts, groups, outputs, cases, part.events)

    def _read(self, table: Table, read_labels: bool) -> Part:
        self.name = table.source
        needed = self._labelled_only or self._roles.target is not None
        self.has_target = read_labels and (needed or self.target in table.names)
        labels = self._labels(table) if self.has_target else np.full(table.n_rows, MISSING)
        labelled = has_label(labels)
        self._unlabelled += int(np.sum(~labelled))
        # The cells of rows that are left out need not be valid.
        rows = np.flatnonzero(labelled) if self._labelled_only else np.arange(table.n_rows)
        counts = np.ones(len(rows), np.int64)
        if self._roles.counts and len(rows):
            counts = read_counts(_taken(table, rows), self._roles.counts)
            rows, counts = rows[counts > 0], counts[counts > 0]
        weights = None
        if self._roles.weights:
            weights = read_weights(_taken(table, rows), self._roles.weights if len(rows) else None)
            rows, counts, weights = (each[weights > 0] for each in (rows, counts, weights))
        known = rows[labelled[rows]]
        if self._roles.exposure:
            exposure = np.ones(table.n_rows)
            exposure[known] = _in_rows(read_exposure, table, known, self._roles.exposure)
            kept = exposed_rows(self.target, labels[rows], exposure[rows], self._rows + rows)
            weights = (exposure[rows] * (1 if weights is None else weights))[kept]
            rows, counts, labels = (
                rows[kept],
                counts[kept],
                labels / np.where(exposure, exposure, 1),
            )
        events = None
        if self._roles.event:
            events = np.zeros(len(rows), bool)
            events[labelled[rows]] = _in_rows(read_events, table, known, self._roles.event)
            check_times(self.target, labels[known], self._rows + known)
        own, labels = _taken(table, rows), labels[rows]
        self.cases += int(counts.sum())
        self.labelled += int(counts[labelled[rows]].sum())
        if self._models[0].classes:
            self._unknown += int(counts[labels == UNSEEN].sum())
        values: list[Values] = []
        for model, new, gaps in zip(self._models, self.new_categories, self._new_gaps, strict=True):
            values.append({name: c.read(own) for name, c in model.circuit.tested.items()})
            new.add(own, model.circuit.tested, values[-1], counts)
            gaps.update(count_new_gaps(model, values[-1]))
        groups = self._groups.numbers(own)
        return Part(table, rows, self._rows, values, labels, counts, groups, weights, events)

    def _labels(self, table: Table) -> np.ndarray:
        if classes := self._models[0].classes:
            return match_labels(table.cells(self.target), classes)
        # A chunk without any target is no reason for a note on the whole column.
        cells = table.cells(self.target)
        numbers = cells.numbers() if isinstance(cells, Words) else None
        if numbers is not None and np.isnan(numbers).all():
            return numbers
        return target_numbers(table, self.target)

    def finish(self) -> None:
        target, known = excerpt(self.target), listing(self._models[0].classes)
        if self._unlabelled and self.labelled:
            where = "" if self._labelled_only else " from the figures that need one"
            note(f"left out {self._unlabelled:,} row(s) with no {target}{where}")
        if self._unknown and self._unknown == self.labelled:
            raise InputError(f"no label in column {target} is one of the model's: {known}")
        if self._unknown:
            note(f"{self._unknown:,} row(s) count as wrong, since their label is none of {known}")
        for message in dict.fromkeys(m for new in self.new_categories for m in new.notes()):
            note(message)
        note_new_gaps({name: rows for gaps in self._new_gaps for name, rows in gaps.items()})
        self._groups.finish()


def _taken(table: Table, rows: np.ndarray) -> Table:
    return table if len(rows) == table.n_rows else table.take(rows)


def _in_rows(read: Callable[[Table, str], Any], table: Table, rows: np.ndarray, name: str) -> Any:
    return read(_taken(table, rows), name) if len(rows) else 0


def some_of(part: Part, rows: slice | np.ndarray) -> Part:
    values: list[Values] = [{name: own[name][rows] for name in own} for own in part.values]
    labels, counts, groups = (array[rows] for array in (part.labels, part.counts, part.groups))
    weights, events = (None if own is None else own[rows] for own in (part.weights, part.events))
    return Part(
        part.table, part.rows[rows], part.start, values, labels, counts, groups, weights, events
    )

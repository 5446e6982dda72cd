"""A table of any size, read in parts for some models."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._errors import InputError, excerpt, listing, note
from .._model import Model
from ..learn.data.examples import read_counts
from ..learn.data.groups import Groups
from ..model.circuit import Values
from ..model.metrics import expected_by
from ..model.plain import outcome
from ..table.cells import Table, Words, respelled
from ..table.columns import MISSING, UNSEEN
from ..table.labels import has_label, match_labels, target_numbers
from ..table.layout import Expected
from .batch import Batch
from .categories import NewCategories

# Work on a part fills arrays of rules × rows, of about this size.
_PART_CELLS = 2**22


@dataclass(frozen=True)
class Roles:
    """The names of the columns that say something about the rows."""

    target: str | None = None
    by: str | None = None
    group: str | None = None
    counts: str | None = None


class Part(NamedTuple):
    """Some rows that count.

    Attributes:
        table: The chunk that they come from.
        rows: Their positions in it.
        start: The chunk's position in the whole table.
        values: The typed columns, for each model.
        labels: As `read_labelled` gives them, but MISSING or NaN where there is none.
    """

    table: Table
    rows: np.ndarray
    start: int
    values: list[Values]
    labels: np.ndarray
    counts: np.ndarray
    groups: np.ndarray


def expected_by_all(models: Sequence[Model], roles: Roles) -> Expected:
    first, *others = (expected_by(model, roles.target) for model in models)
    categories = dict(first.categories) | ({roles.counts: ()} if roles.counts else {})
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
        self._labelled_only, self._groups = labelled_only, Groups(roles.group)
        self.target = roles.target or models[0].target
        self.new_categories = [NewCategories() for _ in models]
        self.name, self.has_target = "the table", False
        self.cases = self.labelled = self._rows = self._unlabelled = self._unknown = 0

    def parts(self, read_labels: bool = True) -> Iterator[Part]:
        """Each chunk gives at least one, which may be empty."""
        names, wanted = None, expected_by_all(self._models, self._roles).all
        size = 1 + _PART_CELLS // (16 + sum(m.n_rules + len(m.base) for m in self._models))
        for table in self._chunks:
            names = names or respelled(table, wanted).names
            whole = self._read(replace(table, names=names), read_labels)
            for start in range(0, max(1, len(whole.rows)), size):
                yield _sliced(whole, slice(start, start + size))
            self._rows += table.n_rows
        if not self._rows:
            raise InputError(f"{self.name} has a header but no rows, so it is empty")
        if self._labelled_only and self._unlabelled == self._rows:
            raise InputError(
                f"{self.name} has no values in the target column {excerpt(self.target)}"
            )
        if not self.cases:
            raise InputError("every count is zero, which leaves no rows")

    def batch(self, part: Part, outputs: np.ndarray) -> Batch:
        groups = None if self._roles.group is None else part.groups
        return Batch(part.labels, part.counts, groups, outputs)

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
        if self._roles.counts is not None and len(rows):
            counts = read_counts(_taken(table, rows), self._roles.counts)
            rows, counts = rows[counts > 0], counts[counts > 0]
        own, labels = _taken(table, rows), labels[rows]
        self.cases += int(counts.sum())
        self.labelled += int(counts[labelled[rows]].sum())
        if self._models[0].classes:
            self._unknown += int(counts[labels == UNSEEN].sum())
        values: list[Values] = []
        for model, new in zip(self._models, self.new_categories, strict=True):
            values.append({name: c.read(own) for name, c in model.circuit.tested.items()})
            new.add(own, model.circuit.tested, values[-1], counts)
        return Part(table, rows, self._rows, values, labels, counts, self._groups.numbers(own))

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
        self._groups.finish()


def _taken(table: Table, rows: np.ndarray) -> Table:
    return table if len(rows) == table.n_rows else table.take(rows)


def _sliced(part: Part, rows: slice) -> Part:
    values: list[Values] = [{name: own[name][rows] for name in own} for own in part.values]
    arrays = (array[rows] for array in (part.labels, part.counts, part.groups))
    return Part(part.table, part.rows[rows], part.start, values, *arrays)

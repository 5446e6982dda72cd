"""Training rows: typed values, and class positions or a regression's numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .._errors import InputError, excerpt, listing
from ..model.circuit import Values
from ..table.cells import Table, as_words
from ..table.columns import Column
from ..table.inference import filled_counts, infer_column, note_look_alikes
from ..table.labels import Label, check_classes, find_class
from .stored import Stored


@dataclass(frozen=True)
class Dataset:
    target: str
    classes: tuple[Label, ...]
    positive: Label | None
    labels: np.ndarray
    columns: tuple[Column, ...]
    values: Values
    # A user's own thresholds, and +1 or −1 for a column that must be increasing or decreasing.
    cuts: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    trends: Mapping[str, int] = field(default_factory=dict)
    # Bounds that a search tries beside the quantiles.
    bounds: Mapping[str, np.ndarray] = field(default_factory=dict)
    # Positive, with a mean near 1, so that a row is still worth one row of evidence.
    weights: np.ndarray | None = None
    # A regression's mean and standard deviation, which every part of its rows keeps.
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(
        cls,
        table: Table,
        target: str,
        classes: tuple[Label, ...],
        labels: np.ndarray,
        *,
        positive: Label | None = None,
        types: Mapping[str, str] | None = None,
        weights: np.ndarray | None = None,
    ) -> "Dataset":
        """Type and read the columns. `types` overrides their kinds."""
        if classes:
            check_classes(target, classes, len(labels))
            note_look_alikes(target, classes)
        positive = _positive(classes, labels, positive)
        columns = tuple(infer_column(table, name, (types or {}).get(name)) for name in table.names)
        if all(column.kind == "ignored" for column in columns):
            # Constants are no error, as a small fold may hold nothing else. They give no rule.
            columns = tuple(
                c if c.name in (types or {}) else _if_constant(table, c) for c in columns
            )
        values = Stored((c.name, c.read(table)) for c in columns if c.kind != "ignored")
        if not values:
            raise InputError(
                f"{table.source} has no usable column to predict {excerpt(target)} from"
            )
        weights = None if weights is None or not np.ptp(weights) else weights / weights.mean()
        return cls(target, classes, positive, labels, columns, values, weights=weights).centred()

    def centred(self) -> "Dataset":
        if self.classes:
            return self
        centre, spread = float(self.labels.mean()), float(self.labels.std())
        return replace(self, centre=centre, spread=spread or abs(centre) or 1.0)

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def usable(self) -> list[Column]:
        return [column for column in self.columns if column.name in self.values]

    def in_order(self, column: Column) -> np.ndarray:
        """A column's values, with NaN for its special codes."""
        values = self.values[column.name]
        return np.where(np.isin(values, column.codes), np.nan, values) if column.codes else values

    def take(self, rows: np.ndarray) -> "Dataset":
        values = Stored((name, column[rows]) for name, column in self.values.items())
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, labels=self.labels[rows], values=values, weights=weights)

    def sample(self, most_rows: int, seed: int) -> "Dataset":
        if self.n_rows <= most_rows:
            return self
        return self.take(self.split(most_rows / self.n_rows, seed)[0])

    def unweighted(self) -> "Dataset":
        """Rows repeated in proportion to their weights, for a network that knows of none."""
        if self.weights is None:
            return self
        ends, count = np.cumsum(self.weights), max(self.n_rows, min(4 * self.n_rows, 2000))
        rows = np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)
        return replace(self.take(rows), weights=None)

    def strata(self, seed: int) -> list[np.ndarray]:
        """The row numbers of each class, shuffled."""
        order = np.random.default_rng(seed).permutation(self.n_rows)
        return [order[self.labels[order] == at] for at in range(len(self.classes))] or [order]

    def split(self, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Row numbers: `share` of each class, rounded up so that none is lost, and the rest."""
        chosen = np.zeros(self.n_rows, bool)
        for rows in self.strata(seed):
            chosen[rows[: int(np.ceil(share * len(rows)))]] = True
        return np.flatnonzero(chosen), np.flatnonzero(~chosen)


def _if_constant(table: Table, column: Column) -> Column:
    words = filled_counts(as_words(table.cells(column.name)))
    return Column(column.name, "category", tuple(words)) if len(words) == 1 else column


def _positive(classes: tuple[Label, ...], labels: np.ndarray, named: Label | None) -> Label | None:
    if len(classes) != 2:
        if named is not None:
            raise InputError(f"a positive class needs two classes, but there are {len(classes)}")
        return None
    if named is None:
        return classes[int(2 * labels.sum() <= len(labels))]
    if (position := find_class(named, classes)) is None:
        raise InputError(f"the positive class {excerpt(named)} is not one of {listing(classes)}")
    return classes[position]

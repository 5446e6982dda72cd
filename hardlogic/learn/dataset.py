"""Training rows: typed values and class positions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .._errors import InputError, excerpt, listing
from ..model.circuit import Values
from ..table.cells import Table
from ..table.columns import Column
from ..table.inference import infer_column
from ..table.labels import Label, check_classes, find_class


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

    @classmethod
    def of(
        cls,
        table: Table,
        target: str,
        classes: tuple[Label, ...],
        labels: np.ndarray,
        *,
        positive: Label | None = None,
        ignore: Collection[str] = (),
        names: Sequence[str] | None = None,
    ) -> "Dataset":
        """Type and read the columns `names`, or all of them."""
        check_classes(target, classes, len(labels))
        positive = _positive(classes, labels, positive)
        columns = tuple(
            Column(name, "ignored") if name in ignore else infer_column(table, name)
            for name in (table.names if names is None else names)
        )
        values = {column.name: column.read(table) for column in columns if column.kind != "ignored"}
        if not values:
            raise InputError(
                f"{table.source} has no usable column to predict {excerpt(target)} from"
            )
        return cls(target, classes, positive, labels, columns, values)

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
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, labels=self.labels[rows], values=values)

    def split(self, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Row numbers: `share` of each class, rounded up so that none is lost, and the rest."""
        order = np.random.default_rng(seed).permutation(self.n_rows)
        chosen = np.zeros(self.n_rows, bool)
        for position in range(len(self.classes)):
            rows = order[self.labels[order] == position]
            chosen[rows[: int(np.ceil(share * len(rows)))]] = True
        return np.flatnonzero(chosen), np.flatnonzero(~chosen)


def _positive(classes: tuple[Label, ...], labels: np.ndarray, named: Label | None) -> Label | None:
    if len(classes) > 2:
        if named is not None:
            raise InputError(f"a positive class needs two classes, but there are {len(classes)}")
        return None
    if named is None:
        return classes[int(2 * labels.sum() <= len(labels))]
    if (position := find_class(named, classes)) is None:
        raise InputError(f"the positive class {excerpt(named)} is not one of {listing(classes)}")
    return classes[position]

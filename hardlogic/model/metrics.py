"""Labelled rows as a model reads them, and the size of errors."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, excerpt, listing, note
from ..table.amounts import read_counts, read_weights, weighed
from ..table.cells import Table
from ..table.cells.series import as_cells
from ..table.columns import UNSEEN
from ..table.frames import as_table
from ..table.labels import has_label, labelled_rows, match_labels, target_numbers
from ..table.layout import Expected
from .circuit import Values
from .plain import PlainModel, read_for
from .roles import resolve_roles


def expected_by(model: PlainModel, target: str | None = None) -> Expected:
    """What helps to read a file for this model."""
    expect = Expected.of(model.circuit.columns, target or model.target)
    classes = {target or model.target: tuple(map(str, model.classes))}
    return expect._replace(categories={**classes, **expect.categories})


class Labelled(NamedTuple):
    """The rows that count, since they have a label, a weight and a case.

    Attributes:
        labels: Positions in `model.classes` or UNSEEN, or a regression's numbers.
        rows: Their positions in `table`.
        roles: What `resolve_roles` gives.
    """

    values: Values
    labels: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    table: Table
    rows: np.ndarray
    roles: dict[str, Any]


def read_labelled(
    model: PlainModel, data: Any, labels: Any, given: Mapping[str, Any], *, strict: bool = False
) -> Labelled:
    """Read a table for a model.

    Args:
        labels: One for each row, a column's name, or None for the model's target column.
        given: The roles to resolve, with "weights" and "counts" among them.
        strict: Refuse a label that is none of the classes.
    """
    target = labels if isinstance(labels, str) else model.target
    table = model.circuit.table(data, target)
    source = table if labels is None or labels is target else as_table({target: as_cells(labels)})
    if source.n_rows != table.n_rows:
        raise InputError(f"there are {table.n_rows:,} rows and {source.n_rows:,} labels")
    if model.is_regression:
        found = target_numbers(source, target)
    else:
        found = match_labels(source.cells(target), model.classes)
        if strict and UNSEEN in found:
            label = source.texts(target)[int(np.argmax(found == UNSEEN))]
            raise InputError(f"the label {excerpt(label)} is none of {listing(model.classes)}")
    rows, roles = np.flatnonzero(has_label(found)), resolve_roles([model], table, given)
    own, found = labelled_rows(table, target, found)
    if model.classes and (unknown := int(np.sum(found == UNSEEN))):
        known = listing(model.classes)
        if unknown == len(found):
            raise InputError(f"no label in column {excerpt(target)} is one of the model's: {known}")
        note(f"{unknown:,} row(s) count as wrong, since their label is none of {known}")
    weights = read_in_rows(read_weights, table, rows, roles["weights"])
    counts = read_in_rows(read_counts, table, rows, roles["counts"])
    if not (kept := np.flatnonzero((weights > 0) & (counts > 0))).size:
        raise InputError("every weight or count is zero, which leaves no rows")
    values = read_for(model, own if len(kept) == own.n_rows else own.take(kept))[0]
    return Labelled(values, found[kept], weights[kept], counts[kept], table, rows[kept], roles)


def read_weighed(
    model: PlainModel, data: Any, labels: Any, weights: Any = None, counts: Any = None
) -> tuple[Values, np.ndarray, np.ndarray]:
    """The typed columns, the labels, and the cases that each row is worth."""
    found = read_labelled(model, data, labels, {"weights": weights, "counts": counts})
    return found.values, found.labels, weighed(found.counts, found.weights)


def read_in_rows(
    read: Callable[[Table, Any], Any], table: Table, rows: np.ndarray, given: Any
) -> Any:
    """A role in some rows. A column's cells need not be valid in the others."""
    if given is None or isinstance(given, str):
        return read(table if len(rows) == table.n_rows else table.take(rows), given)
    return read(table, given)[rows]


def root_mean_square(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Also of values whose squares a float cannot hold."""
    unit = unit_of(values)
    return unit * float(np.average((values / unit) ** 2, weights=weights) ** 0.5)


def unit_of(values: np.ndarray) -> float:
    """A power of two near the largest value, by which a division is exact."""
    return math.ldexp(0.5, math.frexp(np.max(abs(values), initial=0))[1])

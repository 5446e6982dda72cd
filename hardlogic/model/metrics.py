"""Labelled rows as a model reads them, and the size of errors."""

import math
from typing import Any

import numpy as np

from .._errors import InputError, excerpt, listing, note
from ..table.cells.series import as_cells
from ..table.columns import UNSEEN
from ..table.frames import as_table
from ..table.labels import labelled_rows, match_labels, target_numbers
from ..table.layout import Expected
from .circuit import Values
from .plain import PlainModel


def expected_by(model: PlainModel, target: str | None = None) -> Expected:
    """What helps to read a file for this model."""
    expect = Expected.of(model.circuit.columns, target or model.target)
    classes = {target or model.target: tuple(map(str, model.classes))}
    return expect._replace(categories={**classes, **expect.categories})


def read_labelled(
    model: PlainModel, data: Any, labels: Any = None, *, strict: bool = False
) -> tuple[Values, np.ndarray]:
    """The typed columns and the labels of the rows that have one.

    Args:
        labels: One for each row, a column's name, or None for the model's target column. They come
            back as positions in `model.classes` or UNSEEN, or as a regression's numbers.
        strict: Refuse a label that is none of the classes.
    """
    target = labels if isinstance(labels, str) else model.target
    table = model.circuit.table(data, target)
    source = table if labels is None or labels is target else as_table({target: as_cells(labels)})
    if source.n_rows != table.n_rows:
        raise InputError(f"there are {table.n_rows:,} rows and {source.n_rows:,} labels")
    if model.is_regression:
        table, found = labelled_rows(table, target, target_numbers(source, target))
        return model.circuit.read(table)[0], found
    found = match_labels(source.cells(target), model.classes)
    if strict and UNSEEN in found:
        label = source.texts(target)[int(np.argmax(found == UNSEEN))]
        raise InputError(f"the label {excerpt(label)} is none of {listing(model.classes)}")
    table, found = labelled_rows(table, target, found)
    if unknown := int(np.sum(found == UNSEEN)):
        known = listing(model.classes)
        if unknown == len(found):
            raise InputError(f"no label in column {excerpt(target)} is one of the model's: {known}")
        note(f"{unknown:,} row(s) count as wrong, since their label is none of {known}")
    return model.circuit.read(table)[0], found


def root_mean_square(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Also of values whose squares a float cannot hold."""
    unit = unit_of(values)
    return unit * float(np.average((values / unit) ** 2, weights=weights) ** 0.5)


def unit_of(values: np.ndarray) -> float:
    """A power of two near the largest value, by which a division is exact."""
    return math.ldexp(0.5, math.frexp(np.max(abs(values), initial=0))[1])

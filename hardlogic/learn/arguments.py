"""An estimator's X, y and sample weights, checked. Some messages are worded as scikit-learn's own
checks expect."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from .._errors import InputError, excerpt, listing, note
from ..table.cells import Table, as_words
from ..table.frames import as_table
from ..table.labels import Label, has_label, labelled_rows, read_target, target_numbers
from ..table.layout import Expected
from ..table.series import as_cells


class Examples(NamedTuple):
    table: Table
    target: str
    y: np.ndarray
    weights: np.ndarray


def examples(X: Any, y: Any, sample_weight: Any, estimator: str, regress: bool) -> Examples:
    if y is None:
        raise InputError(f"{estimator} requires y to be passed, but the target y is None")
    table = as_table(X, expect=Expected(target=y) if isinstance(y, str) else None)
    if not table.names:
        shape = f"({table.n_rows}, 0)"
        raise InputError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    weights = _weights(sample_weight, table.n_rows)
    given = (
        _own_target(table, y, weights, regress)
        if isinstance(y, str)
        else _beside(table, y, weights, regress)
    )
    if not given.weights.all():
        rows = np.flatnonzero(given.weights)
        return Examples(given.table.take(rows), given.target, given.y[rows], given.weights[rows])
    return given


def class_labels(y: np.ndarray, classes: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The classes, sorted, and each row's position among them."""
    try:
        found, positions = np.unique(y, return_inverse=True)
    except TypeError:
        raise InputError("y mixes text and numbers; use one type for all labels") from None
    if found.dtype.kind == "f" and type_of_target(found) == "continuous":
        raise InputError("y is continuous, but a classifier needs classes; use RNSRegressor")
    if classes is None:
        return found, positions
    known = classes.tolist()
    if unknown := [label for label in found.tolist() if label not in known]:
        raise InputError(f"y has {listing(unknown)}, but the classes are {listing(known)}")
    return classes, np.array([known.index(label) for label in found.tolist()])[positions]


def plain(classes: np.ndarray) -> tuple[Label, ...]:
    return tuple(label.item() if isinstance(label, np.generic) else label for label in classes)


def _own_target(table: Table, target: str, weights: np.ndarray, regress: bool) -> Examples:
    classes, labels = read_target(table, target, regress)
    weights = weights[has_label(labels)]
    table, labels = labelled_rows(table, target, labels)
    table = table.only([name for name in table.names if name != target])
    return Examples(table, target, labels if regress else np.array(classes)[labels], weights)


def _beside(table: Table, y: Any, weights: np.ndarray, regress: bool) -> Examples:
    name, labels = getattr(y, "name", None), column_or_1d(y, warn=True)
    if len(labels) != table.n_rows or not table.n_rows:
        raise InputError(
            f"X has {table.n_rows:,} rows and y {len(labels):,}; each row needs one label"
        )
    cells = as_cells(y if isinstance(y, list | tuple) and np.ndim(y) == 1 else labels)
    if "" in (words := as_words(cells)).counts():
        raise InputError(
            f"y is missing in row {words.first_row('')} (from 0), as None or NaN; drop such rows"
        )
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise InputError("y contains infinity; drop such rows")
    if isinstance(name, str) and name in table.names:
        note(f"X has a column with the target's name, {excerpt(name)}; did you mean to drop it?")
    target = name if isinstance(name, str) and name else "target" if regress else "class"
    if regress and np.isnan(labels := target_numbers(as_table({target: cells}), target)).any():
        raise InputError(
            f"y is missing in row {np.isnan(labels).argmax()} (from 0); drop such rows"
        )
    return Examples(table, target, labels, weights)


def _weights(given: Any, n_rows: int) -> np.ndarray:
    if given is None:
        return np.ones(n_rows)
    weights = np.asarray(given).astype(float)
    weights = np.full(n_rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight has the shape {weights.shape}, but there are {n_rows:,} rows"
        )
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise InputError("each sample_weight must be finite, and not negative")
    if not weights.any():
        raise InputError("every sample weight is zero, which leaves no rows")
    return weights

"""An estimator's X, y and sample weights, checked. Some messages are worded as scikit-learn's own
checks expect."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from .._errors import InputError, excerpt, listing, note
from ..learn.data.examples import READERS, Examples, default_weights, read_examples
from ..table.cells import Table, Words
from ..table.cells.arrays import widened
from ..table.cells.series import as_cells, is_from
from ..table.frames import as_table, has_names
from ..table.labels import Label, target_numbers
from ..table.layout import Expected


def check_examples(
    X: Any,
    y: Any,
    sample_weight: Any,
    counts: Any,
    estimator: str,
    regress: bool,
    groups: Any = None,
    times: Any = None,
    types: Any = None,
    exposure: Any = None,
    event: Any = None,
) -> Examples:
    if y is None:
        raise InputError(f"{estimator} requires y to be passed, but the target y is None")
    table = as_table(X, expect=Expected(target=y) if isinstance(y, str) else None)
    if not table.names:
        shape = f"({table.n_rows}, 0)"
        raise InputError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    roles = default_weights(table, sample_weight, types), counts, groups, times, exposure, event
    if isinstance(y, str):
        given, classes = read_examples(table, y, regress, *roles)
        return given if regress else given._replace(y=np.array(classes)[given.y])
    pairs = zip(READERS, roles, strict=True)
    amounts = [read(table, None if role is False else role) for read, role in pairs]
    given = Examples(table, *_labels(table, y, regress), *amounts)
    given = given.drop_columns(roles).drop_weightless()
    # The printed model names these two, so a series lends its name.
    lent = {"exposure": getattr(exposure, "name", None), "event": getattr(event, "name", None)}
    names = {role: name for role, name in lent.items() if name and isinstance(name, str)}
    if names.get("event") in given.table.names:
        note(f"X has a column with the event's name, {excerpt(names['event'])}; drop it?")
    return given._replace(roles={**given.roles, **names})


def class_labels(y: np.ndarray, classes: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The classes, sorted, and each row's position among them."""
    try:
        found, positions = np.unique(y, return_inverse=True)
    except TypeError:
        raise InputError("y mixes text and numbers; use one type for all labels") from None
    if found.dtype.kind == "f" and type_of_target(found) == "continuous":
        raise InputError("y is continuous, but a classifier needs classes; use RuleRegressor")
    if classes is None:
        return found, positions
    known = classes.tolist()
    if unknown := [label for label in found.tolist() if label not in known]:
        raise InputError(f"y has {listing(unknown)}, but the classes are {listing(known)}")
    return classes, np.array([known.index(label) for label in found.tolist()])[positions]


def plain(classes: np.ndarray) -> tuple[Label, ...]:
    return tuple(label.item() if isinstance(label, np.generic) else label for label in classes)


def warn_of_names(estimator: Any, X: Any) -> None:
    """As scikit-learn does, when columns are about to be matched by position."""
    fitted = getattr(estimator, "feature_names_in_", None)
    name = type(estimator).__name__
    if fitted is None and hasattr(X, "columns") and _are_names(X.columns):
        message = f"X has feature names, but {name} was fitted without feature names"
    elif fitted is not None and not has_names(X) and _are_names(fitted):
        message = f"X does not have valid feature names, but {name} was fitted with feature names"
    else:
        return
    note(message, UserWarning)


def _are_names(columns: Iterable[Any]) -> bool:
    """pandas numbers the columns of a frame that was made from an array."""
    return not all(isinstance(c, str | int) and str(c) == str(at) for at, c in enumerate(columns))


def _is_empty(cells: Words) -> np.ndarray:
    return np.array([not word for word in cells.words])[cells.codes]


def _labels(table: Table, y: Any, regress: bool) -> tuple[str, np.ndarray]:
    """The target's name, and its values."""
    name = getattr(y, "name", None)
    labels = column_or_1d(
        np.asarray(y) if is_from("pyarrow", y, "Array", "ChunkedArray") else y, warn=True
    )
    if len(labels) != table.n_rows or not table.n_rows:
        raise InputError(
            f"X has {table.n_rows:,} rows and y {len(labels):,}; each row needs one label"
        )
    # scikit-learn would make floats of long integers, and of a float32 a float64 with more digits.
    if isinstance(y, list | tuple) and labels.dtype.kind == "f" and {*map(type, y)} == {int}:
        labels = np.array(y, object)
    # Some objects only convert to an array, and have no length.
    cells = as_cells(y if hasattr(y, "__len__") and np.ndim(y) == 1 else labels)
    cells = widened(cells) if isinstance(cells, np.ndarray) else cells
    gaps = np.isnan(cells) if isinstance(cells, np.ndarray) else _is_empty(cells)
    if gaps.any():
        raise InputError(
            f"y is missing in row {gaps.argmax()} (from 0), as None or NaN; drop such rows"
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
    return target, labels

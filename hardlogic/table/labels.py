"""The target column: classes, and which one each row has."""

import math
import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from .._errors import InputError, excerpt, listing, note
from .cells import Table
from .cells.numbers import looks_like_number
from .cells.values import Typed, as_typed, composed, distinct_texts, folded, meaning, word_of
from .cells.words import Cells, as_words, filled_counts, is_gap
from .columns import MISSING, UNSEEN
from .columns.given_types import given_column, note_look_alikes

Label = str | int | float | bool

MOST_CLASSES = 200
LARGEST_TARGET = 1e290


def classes_of_cells(cells: Cells) -> tuple[tuple[Label, ...], np.ndarray]:
    """Sorted classes from a file's cells, and each row's position among them or MISSING.

    Integers and True/False become typed values if they then print exactly as they were written.
    """
    text = as_words(cells)
    words = distinct_texts(filled_counts(text))
    classes: list[Any] = words
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", word) for word in words):
        classes = [int(word) for word in words]
    elif set(words) <= {"True", "False"}:
        classes = [word == "True" for word in words]
    classes.sort()
    position = {str(label): index for index, label in enumerate(classes)}
    codes = [position.get(word, position.get(composed(word), MISSING)) for word in text.words]
    return tuple(classes), np.array(codes, np.intp)[text.codes]


def match_labels(cells: Cells, classes: Sequence[Label]) -> np.ndarray:
    """Each row's position in `classes`, or MISSING, or UNSEEN."""
    text = as_words(cells)
    filled = filled_counts(text)
    found = [find_class(word, classes) for word in text.words]
    codes = [
        index if index is not None else UNSEEN if word in filled else MISSING
        for word, index in zip(text.words, found, strict=True)
    ]
    return np.array(codes, np.intp)[text.codes]


def target_numbers(table: Table, target: str) -> np.ndarray:
    """A regression's target, with NaN where it is missing."""
    column = given_column(table, target, "number")
    numbers = column.read(table) if column.kind == "number" else np.full(table.n_rows, np.nan)
    if np.any(abs(numbers) > LARGEST_TARGET):
        raise InputError(f"the target {excerpt(target)} must be finite, within ±{LARGEST_TARGET:g}")
    return numbers


def read_target(table: Table, target: str, regress: bool) -> tuple[tuple[Label, ...], np.ndarray]:
    """The classes and each row's position among them, or no classes and a regression's numbers."""
    return ((), target_numbers(table, target)) if regress else classes_of_cells(table.cells(target))


def has_label(labels: np.ndarray) -> np.ndarray:
    return ~np.isnan(labels) if labels.dtype.kind == "f" else labels != MISSING


def labelled_rows(table: Table, target: str, labels: np.ndarray) -> tuple[Table, np.ndarray]:
    """The table and its labels, without the rows whose label is missing."""
    rows = np.flatnonzero(has_label(labels))
    if not table.n_rows:
        raise InputError(f"{table.source} has a header but no rows, so it is empty")
    if not rows.size:
        raise InputError(f"{table.source} has no values in the target column {excerpt(target)}")
    if rows.size == table.n_rows:
        return table, labels
    note(f"left out {table.n_rows - rows.size:,} row(s) with no {excerpt(target)}")
    return table.take(rows), labels[rows]


def find_class(label: Label, classes: Sequence[Label]) -> int | None:
    """The class spelled like `label`, else the only one with its value, as 1 for 1.0 or TRUE.
    Two texts have one value only if the label is as a program writes it: "1.10" is not "1.1"."""
    spellings = [str(other).strip() for other in classes]
    if label in classes:
        return classes.index(label)
    if (word := word_of(label)) in spellings:
        return spellings.index(word)
    typed = isinstance(word, Typed) or as_typed(word) is not None
    value = _value(word)
    found = [
        at
        for at, other in enumerate(classes)
        if (typed or not isinstance(other, str)) and _value(spellings[at]) == value
    ]
    found = found or [at for at, other in enumerate(spellings) if folded(other) == folded(word)]
    return found[0] if len(found) == 1 else None


def _value(word: str) -> Hashable:
    return {"true": 1, "false": 0}.get(word.lower(), meaning(word))


def check_classes(target: str, classes: Sequence[Label], n_rows: int) -> None:
    where = f"the target {excerpt(target)}"
    if len(classes) < 2:
        raise InputError(f"{where} has only one class, {listing(classes)}; it needs at least two")
    if len(classes) > MOST_CLASSES or len(classes) > max(20, n_rows / 2):
        raise InputError(
            f"{where} has {len(classes):,} different values in {n_rows:,} rows, so it looks "
            f"continuous or like an identifier; group it into classes ({MOST_CLASSES} at most), or "
            "use --task regress or RuleRegressor"
        )
    check_labels(classes)


def note_odd_classes(target: str, classes: Sequence[Label]) -> None:
    note_look_alikes(target, classes)
    words = list(map(str, classes))
    odd = [word for word in words if not any(map(str.isalnum, word))]
    if all(word in odd or is_gap(word) or looks_like_number(word) for word in words):
        odd = [word for word in words if not looks_like_number(word)]
    if odd and len(words) - len(odd) >= 2:
        note(
            f"{listing(odd)} is read as a class of {excerpt(target)}; if it means missing, give "
            f"--missing {excerpt(odd[0])} (in Python, an option of read_table)"
        )


def check_labels(classes: Sequence[Label]) -> None:
    """Refuse classes that a model file could not hold."""
    kinds = {type(label) for label in classes}
    if len(kinds) != 1 or not kinds <= {str, int, float, bool}:
        raise InputError("classes must be all text, all integers, all decimals or true and false")
    if any(isinstance(label, float) and not math.isfinite(label) for label in classes):
        raise InputError("classes must be finite")
    if len(classes) < 2 or len(set(classes)) < len(classes):
        raise InputError("a model needs two or more classes, all different")

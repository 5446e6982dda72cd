"""An array or a list as cells. The columns of every library end here."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..._errors import InputError
from .timestamps import Timestamps
from .values import word_of
from .words import Cells, Words, as_words, is_exact_as_float

NARROW_TYPES = ("float32", "float16")


def widened(values: np.ndarray) -> np.ndarray:
    """Floats as float64, so that float32 1.1 is 1.1. Other arrays stay as they are."""
    if values.dtype.kind != "f":
        return values
    if values.itemsize >= 8:
        return values.astype(np.float64, copy=False)
    if values.itemsize < 4:
        distinct, positions = np.unique(values, return_inverse=True)
        return distinct.astype(str).astype(np.float64)[positions].reshape(values.shape)
    from .arrow_words import through_text

    with np.errstate(invalid="ignore"):
        wide = values.astype(np.float64)
        inexact = np.isfinite(wide) & ((wide != np.rint(wide)) | (abs(wide) > 2**24))
    wide[inexact] = through_text(values[inexact].astype(np.float32))
    return wide


def narrow_type(cells: Cells) -> str:
    """Which of `NARROW_TYPES` they have, if a cast to float64 would change some of them."""
    if isinstance(cells, Words):
        return cells.narrow
    if cells.dtype.name not in NARROW_TYPES:
        return ""
    exact = np.array_equal(widened(cells), cells.astype(np.float64), equal_nan=True)
    return "" if exact else cells.dtype.name


def undo_cast(values: np.ndarray, narrow: str) -> np.ndarray:
    """Each float64 that is exactly a float of this `narrow_type`, as that one's decimal."""
    if not narrow:
        return values
    with np.errstate(over="ignore"):
        nearest = values.astype(narrow)
    exact, found = nearest == values, values.copy()
    found[exact] = widened(nearest[exact])
    return found


def with_gaps(values: np.ndarray, gaps: np.ndarray) -> Cells:
    """An array whose cells are missing wherever `gaps` is true, whatever they hold there."""
    if not gaps.any():
        return from_numpy(values)
    if values.dtype.kind == "f" or (values.dtype.kind in "iu" and is_exact_as_float(values[~gaps])):
        return np.where(gaps, np.nan, _numbers(values))
    codes = np.where(gaps, -1, np.cumsum(~gaps) - 1)
    return coded(from_numpy(values[~gaps]), codes)


def coded(
    distinct: Cells, codes: np.ndarray, declared: bool = False, ordered: bool = False
) -> Words:
    """Cells that their library has numbered already, with −1 for a gap: no loop over rows."""
    known = as_words(distinct)
    words = [known.words[code] for code in known.codes.tolist()]
    text, order = Words.of([*words, ""]), tuple(map(str, dict.fromkeys(filter(None, words))))
    order = order if ordered else ()
    return Words(text.words, text.codes.take(codes), declared, order, narrow_type(distinct))


def from_numpy(array: np.ndarray) -> Cells:
    if array.ndim != 1:
        raise InputError(f"a column must have one dimension, but has the shape {array.shape}")
    if isinstance(array, np.ma.MaskedArray):
        return with_gaps(array.data, np.ma.getmaskarray(array))
    if array.dtype.kind in "iuf":
        return _numbers(array)
    if array.dtype.kind == "M":
        return Timestamps(array)
    return as_words(array) if array.dtype.kind in "bm" else from_objects(array)


def _numbers(array: np.ndarray) -> np.ndarray:
    """Narrow floats keep their type, so that a fit can record it. `Table.cells` widens them."""
    return array if array.dtype.name in NARROW_TYPES else widened(array)


def from_objects(values: Sequence[Any] | np.ndarray) -> Cells:
    kinds = set(map(type, values))
    if kinds == {str}:
        return Words.of(values)
    if kinds - {type(None)} in ({float}, {np.float64}):
        return np.array(values, np.float64)
    if kinds - {type(None)} == {np.float32}:
        return np.array(values, np.float32)
    narrow = next((name for name in NARROW_TYPES if np.dtype(name).type in kinds), "")
    return replace(Words.of(_words(values)), narrow=narrow)


def _words(values: Iterable[Any]) -> Iterable[str]:
    pandas = sys.modules.get("pandas")
    na, nat = (pandas.NA, pandas.NaT) if pandas else (None, None)
    return (v if type(v) is str else "" if v is na or v is nat else word_of(v) for v in values)


def factorized(array: Any) -> Words:
    """A pandas array of text, periods or intervals, by its distinct values."""
    codes, distinct = array.factorize()
    return coded(Words.of(_words(distinct.astype(object))), codes)

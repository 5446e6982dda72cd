"""An array or a list as cells. The columns of every library end here."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..._errors import InputError
from .timestamps import Timestamps
from .values import word_of
from .words import Cells, Words, as_words, is_exact_as_float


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


def with_gaps(values: np.ndarray, gaps: np.ndarray) -> Cells:
    """An array whose cells are missing wherever `gaps` is true, whatever they hold there."""
    if not gaps.any():
        return from_numpy(values)
    if values.dtype.kind == "f" or (values.dtype.kind in "iu" and is_exact_as_float(values[~gaps])):
        return np.where(gaps, np.nan, widened(values))
    codes = np.where(gaps, -1, np.cumsum(~gaps) - 1)
    return coded(from_numpy(values[~gaps]), codes)


def coded(
    distinct: Cells, codes: np.ndarray, declared: bool = False, ordered: bool = False
) -> Words:
    """Cells that their library has numbered already, with −1 for a gap: no loop over rows."""
    known = as_words(distinct)
    words = [known.words[code] for code in known.codes.tolist()]
    text, order = Words.of([*words, ""]), tuple(map(str, dict.fromkeys(filter(None, words))))
    return Words(text.words, text.codes.take(codes), declared, order if ordered else ())


def from_numpy(array: np.ndarray) -> Cells:
    if array.ndim != 1:
        raise InputError(f"a column must have one dimension, but has the shape {array.shape}")
    if isinstance(array, np.ma.MaskedArray):
        return with_gaps(array.data, np.ma.getmaskarray(array))
    if array.dtype.kind in "iuf":
        return widened(array)
    if array.dtype.kind == "M":
        return Timestamps(array)
    return as_words(array) if array.dtype.kind in "bm" else from_objects(array)


def from_objects(values: Sequence[Any] | np.ndarray) -> Cells:
    kinds = set(map(type, values))
    if kinds == {str}:
        return Words.of(values)
    if kinds - {type(None)} in ({float}, {np.float64}, {np.float32}, {np.float32, float}):
        numbers = np.array(values, np.float64)
        if np.float32 in kinds:
            narrow = np.array([type(value) is np.float32 for value in values])
            numbers[narrow] = widened(numbers[narrow].astype(np.float32))
        return numbers
    return Words.of(_words(values))


def _words(values: Iterable[Any]) -> Iterable[str]:
    pandas = sys.modules.get("pandas")
    na, nat = (pandas.NA, pandas.NaT) if pandas else (None, None)
    return (v if type(v) is str else "" if v is na or v is nat else word_of(v) for v in values)


def factorized(array: Any) -> Words:
    """A pandas array of text, periods or intervals, by its distinct values."""
    codes, distinct = array.factorize()
    return coded(Words.of(_words(distinct.astype(object))), codes)

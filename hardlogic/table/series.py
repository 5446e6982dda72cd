"""One column of a data frame, an array or a list, as cells."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError
from .cells import Cells, Words, as_words, word_of


def is_pandas(value: Any, kind: str) -> bool:
    """It imports nothing, since narwhals alone takes longer than typing a small frame."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def as_cells(column: Any) -> Cells:
    """One column, from a series, an array or a list."""
    if isinstance(column, Words):
        return column
    if is_pandas(column, "Series"):
        dtype = column.dtype
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return as_cells(column.to_numpy())
        if dtype.name == "category":
            return _coded(dtype.categories, column.array.codes, declared=True)
        if dtype.name in ("str", "string") and dtype.storage != "python":
            codes, distinct = column.array.factorize()
            return _coded(distinct, codes, declared=False)
    if not isinstance(column, list | tuple | np.ndarray):
        import narwhals as nw

        series = nw.from_native(column, series_only=True, pass_through=True)
        if isinstance(series, nw.Series):
            return _series_cells(series)
    if isinstance(column, list | tuple | np.ma.MaskedArray):
        return _words(column.tolist() if isinstance(column, np.ndarray) else column)
    if str(getattr(column, "dtype", None)) == "category":
        return replace(_words(column), declared=True)
    array = np.asarray(column)
    if array.ndim != 1:
        raise InputError(f"a column must have one dimension, but has the shape {array.shape}")
    if array.dtype.kind == "b":
        return as_words(array)
    return array if array.dtype.kind in "iuf" else _words(array)


def _series_cells(series: Any) -> Cells:
    import narwhals as nw

    if series.dtype.is_numeric() and not (series.dtype.is_integer() and series.null_count()):
        array = series.to_numpy()
        if array.dtype.kind in "iuf":
            return array
    if series.dtype == nw.Boolean and not series.null_count():
        return Words.joined([as_words(series.to_numpy().astype(bool))])
    if series.implementation.is_pyarrow() and series.dtype == nw.String:
        from .arrow_words import words_of

        return words_of(series.to_native())
    declared = series.dtype in (nw.Categorical, nw.Enum)
    if series.implementation.is_polars() and (declared or series.dtype == nw.String):
        import polars as pl

        text = series.to_native().cast(pl.String)
        distinct = text.drop_nulls().unique(maintain_order=True)
        codes = text.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1)
        return _coded(distinct, codes.to_numpy(), declared)
    return replace(_words(series.to_list()), declared=declared)


def _coded(distinct: Any, codes: np.ndarray, declared: bool) -> Words:
    """Text that its library has numbered already, with −1 for a gap: no loop over rows."""
    text = _words([*distinct.to_numpy().tolist(), None])
    return Words(text.words, text.codes.take(codes), declared)


def _words(values: Any) -> Words:
    pandas = sys.modules.get("pandas")
    gaps = (pandas.NA, pandas.NaT) if pandas else (None, None)

    def word(value: Any) -> str:
        if value is gaps[0] or value is gaps[1]:
            return ""
        # float() widens a float32 as a typed column does, so both compare alike.
        return word_of(float(value) if isinstance(value, np.floating) else value)

    return Words.of(value if type(value) is str else word(value) for value in values)

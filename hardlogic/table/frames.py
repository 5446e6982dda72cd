"""Data frames, arrays and plain Python rows, as tables."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError, listing
from .cells import Cells, Table, Words, as_words, clean_names, default_names, word_of
from .files import read_table

_SOURCE = "the table"


def as_table(data: Any, positional_names: Sequence[str] | None = None) -> Table:
    """Wrap whatever a user passes as a table, without changing it.

    Args:
        data: A pandas, Polars or Arrow frame, a mapping of columns, a list of mappings, a
            two-dimensional array, or the path of a CSV file.
        positional_names: The names of an array's columns. The default is c1, c2, ….
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if isinstance(data, Mapping):
        return _from_columns(data)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        columns = {name: [row.get(name) for row in data] for name in names}
        return replace(_from_columns(columns), n_rows=len(data))
    if hasattr(data, "tocsr"):
        raise InputError("sparse matrices are not supported; pass a dense array or a data frame")
    return _from_frame(data) or _from_array(data, positional_names)


def has_names(data: Any) -> bool:
    """Whether `as_table` takes the column names from the data."""
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    return isinstance(data, str | os.PathLike | Mapping) or hasattr(data, "columns")


def _from_columns(data: Mapping[Any, Any]) -> Table:
    if scalars := [str(name) for name, cells in data.items() if not _is_sequence(cells)]:
        raise InputError(f"{listing(scalars)} must be a list of cells; pass one row as [row]")
    columns = list(data.values())
    lengths = {len(column) for column in columns}
    if len(lengths) > 1:
        raise InputError(f"the columns differ in length: {listing(sorted(lengths))}")
    names = clean_names(list(data))
    return Table(_SOURCE, names, max(lengths, default=0), lambda at: as_cells(columns[at]))


def _is_sequence(cells: Any) -> bool:
    return hasattr(cells, "__len__") and not isinstance(cells, str)


def _from_frame(data: Any) -> Table | None:
    import narwhals as nw

    if nw.dependencies.is_pandas_dataframe(data):
        # narwhals refuses repeated names, and Table says so better.
        names = clean_names(list(data.columns))
        return Table(_SOURCE, names, len(data), lambda at: as_cells(data.iloc[:, at]))
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise InputError("the frame is lazy; collect it first")
    if not isinstance(frame, nw.DataFrame):
        return None
    names = clean_names(frame.columns)
    return Table(_SOURCE, names, len(frame), lambda at: _series_cells(frame[:, at]))


def _from_array(data: Any, names: Sequence[str] | None) -> Table:
    array = np.array(data, object) if isinstance(data, list | tuple) else np.asanyarray(data)
    if array.ndim != 2:
        raise InputError(
            f"a table needs rows and columns of equal length, but this {type(data).__name__} has "
            f"the shape {array.shape}"
        )
    if names is not None and len(names) != array.shape[1]:
        raise InputError(f"the array has {array.shape[1]} columns, but the model has {len(names)}")
    names = default_names(array.shape[1]) if names is None else tuple(names)
    return Table(_SOURCE, names, len(array), lambda at: as_cells(array[:, at]))


def as_cells(column: Any) -> Cells:
    """One column, from a series, an array or a list."""
    import narwhals as nw

    if nw.dependencies.is_pandas_series(column):
        dtype = column.dtype
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return as_cells(column.to_numpy())
        if dtype.name == "category":
            return _coded(dtype.categories, column.array.codes, declared=True)
        if dtype.name in ("str", "string") and dtype.storage != "python":
            codes, distinct = column.array.factorize()
            return _coded(distinct, codes, declared=False)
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

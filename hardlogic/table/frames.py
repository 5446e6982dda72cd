"""Data frames, arrays and plain Python rows, as tables."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError, listing
from .cells import Table, Words, default_names
from .cells.series import as_cells, is_from
from .cells.table import clean_names
from .files import read_file
from .layout import Expected

_SOURCE = "the table"


def as_table(
    data: Any, positional_names: Sequence[str] | None = None, expect: Expected | None = None
) -> Table:
    """Wrap whatever a user passes as a table, without changing it.

    Args:
        data: A pandas, Polars or Arrow frame or stream, a mapping of columns, a list of mappings, a
            two-dimensional array, a sparse matrix, or the path of a file.
        positional_names: The names of an array's columns. The default is c1, c2, ….
        expect: For a file, what helps to find its header.
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_file(data, expect=expect)
    if hasattr(data, "tocsr"):  # first, since one sparse format is also a mapping
        return _from_sparse(data, positional_names)
    if isinstance(data, Mapping):
        return _from_columns(data)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        columns = {name: [row.get(name) for row in data] for name in names}
        return replace(_from_columns(columns), n_rows=len(data))
    return _from_frame(data) or _from_array(data, positional_names)


def has_names(data: Any) -> bool:
    """Whether `as_table` takes the column names from the data."""
    if hasattr(data, "tocsr"):
        return False
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    named = hasattr(data, "columns") or hasattr(data, "__arrow_c_stream__")
    return named or isinstance(data, str | os.PathLike | Mapping | Table)


def _from_columns(data: Mapping[Any, Any]) -> Table:
    if scalars := [str(name) for name, cells in data.items() if not _is_sequence(cells)]:
        raise InputError(f"{listing(scalars)} must be a list of cells; pass one row as [row]")
    columns = list(data.values())
    lengths = {len(c.codes if isinstance(c, Words) else c) for c in columns}
    if len(lengths) > 1:
        raise InputError(f"the columns differ in length: {listing(sorted(lengths))}")
    names = clean_names(list(data))
    return Table(_SOURCE, names, max(lengths, default=0), lambda at: as_cells(columns[at]))


def _is_sequence(cells: Any) -> bool:
    return isinstance(cells, Words) or (hasattr(cells, "__len__") and not isinstance(cells, str))


def _from_frame(data: Any) -> Table | None:
    if is_from("pandas", data, "DataFrame"):
        # Column by column, since a model may need few of them.
        names = clean_names(list(data.columns))
        return Table(_SOURCE, names, len(data), lambda at: as_cells(data.iloc[:, at]))
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        return _from_columns({name: data[name] for name in data.dtype.names})
    if isinstance(data, list | tuple | np.ndarray):
        return None

    if type(data).__name__ == "LazyFrame":
        raise InputError("the frame is lazy; collect it first")
    if is_from("polars", data, "DataFrame"):
        names = clean_names(data.columns)
        return Table(_SOURCE, names, len(data), lambda at: as_cells(data.to_series(at)))
    if not hasattr(data, "__arrow_c_stream__") or type(data).__name__ in ("Series", "ChunkedArray"):
        return None
    import pyarrow as pa

    from .cells.arrow_series import columns_of

    frame = pa.table(data)
    return Table(_SOURCE, clean_names(frame.column_names), frame.num_rows, columns_of(frame))


def _from_array(data: Any, names: Sequence[str] | None) -> Table:
    if isinstance(data, list | tuple):
        # As lists, so that the cells of a row that is an array keep their type.
        array = np.array(
            [list(r) if isinstance(r, np.ndarray) and r.ndim else r for r in data], object
        )
    else:
        array = np.asanyarray(data)
    return Table(_SOURCE, _names(array, names), len(array), lambda at: as_cells(array[:, at]))


def _from_sparse(data: Any, names: Sequence[str] | None) -> Table:
    names, matrix = _names(data, names), data.tocsc(copy=True)
    matrix.sum_duplicates()

    def fetch(position: int) -> np.ndarray:
        stored = slice(*matrix.indptr[position : position + 2])
        column = np.zeros(matrix.shape[0], np.float32 if matrix.dtype == np.float32 else float)
        column[matrix.indices[stored]] = matrix.data[stored]
        return column

    return Table(_SOURCE, names, matrix.shape[0], fetch)


def _names(array: Any, names: Sequence[str] | None) -> tuple[str, ...]:
    if array.ndim != 2:
        raise InputError(
            "a table needs rows and columns of equal length, but this has the shape "
            f"{array.shape}. Reshape your data, or pass one row as [row]"
        )
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported; split it into real columns")
    if names is not None and len(names) != array.shape[1]:
        raise InputError(f"the array has {array.shape[1]} columns, but the model has {len(names)}")
    return default_names(array.shape[1]) if names is None else tuple(names)

"""One column of a data frame, an array or a list, as cells. `values` says what each one is."""

import sys
from datetime import date, time, timedelta
from typing import Any

import numpy as np

from .arrays import coded, from_numpy, from_objects
from .timestamps import Timestamps
from .words import Cells, Words


def is_from(library: str, value: Any, *kinds: str) -> bool:
    """It imports nothing, since that takes longer than typing a small frame."""
    module = sys.modules.get(library)
    return any(isinstance(value, getattr(module, kind, ())) for kind in kinds)


def as_cells(column: Any) -> Cells:
    """One column, from a series, an array or a list."""
    if isinstance(column, Words):
        return column
    if isinstance(column, list | tuple):
        return from_objects(column)
    if isinstance(column, np.ndarray):
        return from_numpy(column)
    if is_from("pandas", column, "Series", "Index"):
        return _from_pandas(column.array)
    if is_from("pandas.api.extensions", column, "ExtensionArray"):
        return _from_pandas(column)
    if is_from("polars", column, "Series"):
        return _from_polars(column)
    if hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__"):
        from .arrow_series import from_arrow

        return from_arrow(column)
    return from_numpy(np.asarray(column))


def _from_polars(series: Any) -> Cells:
    pl = sys.modules["polars"]
    if series.dtype == pl.Enum:  # an older Polars does not tell Arrow that it is ordered
        codes = series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return coded(Words.of(series.dtype.categories.to_list()), codes, True, True)
    if str(series.dtype).endswith(("Object", "Int128")):  # Arrow has no such types
        return from_objects(series.to_list())
    return as_cells(series.to_arrow())


def _from_pandas(array: Any) -> Cells:
    """Arrow takes all but the types that may hold any object: a cell, a category or a zone."""
    pandas, dtype = sys.modules["pandas"], array.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        # Parquet keeps no categories of dates, and their order says more than their names.
        timed = date | time | timedelta | pandas.Period
        declared = not any(isinstance(value, timed) for value in dtype.categories[:1])
        return coded(as_cells(dtype.categories), array.codes, declared, declared and dtype.ordered)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        zone = getattr(dtype.tz, "zone", None) or dtype.tz  # pytz has no summer time after 2037
        return Timestamps(np.asarray(array.tz_convert(None)), zone)
    if isinstance(dtype, pandas.SparseDtype) and dtype.subtype.kind == "f":
        return from_numpy(np.asarray(array, dtype.subtype))
    if hasattr(array, "__arrow_array__") and getattr(dtype, "storage", None) != "python":
        return as_cells(array.__arrow_array__())
    return from_numpy(np.asarray(array))

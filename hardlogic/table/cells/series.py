"""One column of a data frame, an array or a list, as cells. `values` says what each one is."""

import sys
from datetime import date, time, timedelta
from typing import Any

import numpy as np

from .array_series import coded, factorized, from_numpy, from_objects, with_gaps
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
    if is_from("pyarrow", column, "Array", "ChunkedArray"):
        from .arrow_series import from_arrow

        return from_arrow(column)

    import narwhals as nw

    series = nw.from_native(column, series_only=True, pass_through=True)
    return as_cells(series.to_arrow() if isinstance(series, nw.Series) else np.asarray(column))


def _from_pandas(array: Any) -> Cells:
    pandas, dtype = sys.modules["pandas"], array.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        # Parquet keeps no categories of dates, and their order says more than their names.
        timed = date | time | timedelta | pandas.Period
        declared = not any(isinstance(value, timed) for value in dtype.categories[:1])
        return coded(as_cells(dtype.categories), array.codes, declared, declared and dtype.ordered)
    if isinstance(dtype, pandas.ArrowDtype):
        return as_cells(array.__arrow_array__())
    if isinstance(dtype, pandas.DatetimeTZDtype):
        zone = getattr(dtype.tz, "zone", None) or dtype.tz  # pytz has no summer time after 2037
        return Timestamps(np.asarray(array.tz_convert(None)), zone)
    if isinstance(dtype, pandas.PeriodDtype | pandas.IntervalDtype) or (
        isinstance(dtype, pandas.StringDtype) and dtype.storage != "python"
    ):
        return factorized(array)
    if isinstance(
        array, pandas.arrays.IntegerArray | pandas.arrays.FloatingArray | pandas.arrays.BooleanArray
    ):
        return with_gaps(array.to_numpy(dtype.numpy_dtype, na_value=False), array.isna())
    if isinstance(dtype, pandas.SparseDtype) and dtype.subtype.kind == "f":
        return from_numpy(np.asarray(array, dtype.subtype))
    return from_numpy(np.asarray(array))


def _from_polars(series: Any) -> Cells:
    pl, dtype = sys.modules["polars"], series.dtype
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        text, ordered = series.cast(pl.String), dtype == pl.Enum
        distinct = dtype.categories if ordered else text.drop_nulls().unique(maintain_order=True)
        codes = text.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1)
        return coded(Words.of(distinct.to_list()), codes.to_numpy(), dtype != pl.String, ordered)
    if dtype in (pl.Date, pl.Datetime):
        return Timestamps(series.to_numpy(), getattr(dtype, "time_zone", None))
    if dtype.is_float() or dtype == pl.Duration:
        return from_numpy(series.to_numpy())
    if dtype == pl.Boolean or (dtype.is_integer() and "128" not in str(dtype)):
        return with_gaps(series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy())
    return from_objects(series.to_list())

"""The columns of an Arrow table, as cells."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._optional import optional
from .arrays import coded, factorized, from_numpy, from_objects, with_gaps
from .arrow_words import ArrowWords, strings_of
from .timestamps import Timestamps
from .words import Cells, Words, as_words


def columns_of(frame: pa.Table | pa.RecordBatch) -> Callable[[int], Cells]:
    """A `Table.fetch`. Of a frame that pandas saved, it gives the cells that the frame had."""
    categorical = _pandas_categoricals(frame.schema)

    def fetch(position: int) -> Cells:
        field, column = frame.schema.field(position), frame.column(position)
        # Unless pandas has registered its types, they are only a remark on the field.
        remarks = field.metadata or {}
        if (name := remarks.get(b"ARROW:extension:name", b"").decode()) in _PANDAS_TYPES:
            return _from_pandas_type(column, name, remarks[b"ARROW:extension:metadata"])
        cells = from_arrow(column)
        # Parquet keeps the categories of text alone.
        if field.name in categorical and isinstance(cells, np.ndarray):
            text = as_words(cells)
            order = tuple(map(str, filter(None, text.words))) if categorical[field.name] else ()
            return replace(text, declared=True, order=order)
        return cells

    return fetch


def from_arrow(column: Any) -> Cells:
    """From an array or a stream of Arrow's, whichever library holds it."""
    if not isinstance(column, pa.ChunkedArray):
        column = pa.chunked_array(column if hasattr(column, "__arrow_c_stream__") else [column])
    kind, types = column.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        storage = pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)
        if kind.extension_name in _PANDAS_TYPES:
            return _from_pandas_type(storage, kind.extension_name, kind.__arrow_ext_serialize__())
        if types.is_floating(storage.type):
            return from_arrow(storage)
    if types.is_run_end_encoded(kind):
        return from_arrow(pc.run_end_decode(column))
    if types.is_dictionary(kind):
        return _from_dictionary(column)
    if str(kind) in ("string", "large_string", "string_view"):
        return ArrowWords(pc.coalesce(column.cast(pa.large_string()), strings_of([""])[0]))
    if types.is_timestamp(kind) or types.is_date(kind):
        plain = pa.date32() if types.is_date(kind) else pa.timestamp(kind.unit)
        return Timestamps(column.cast(plain, safe=False).to_numpy(), getattr(kind, "tz", None))
    if types.is_floating(kind) or types.is_duration(kind):
        return from_numpy(column.to_numpy())
    if types.is_integer(kind) or types.is_boolean(kind):
        if column.null_count:
            filled = column.fill_null(False if types.is_boolean(kind) else 0)
            return with_gaps(filled.to_numpy(), column.is_null().to_numpy())
        return from_numpy(column.to_numpy())
    if types.is_time64(kind):
        column = column.cast(pa.time64("us"), safe=False)
    return from_objects(column.to_pylist())


def _from_dictionary(column: pa.ChunkedArray) -> Cells:
    if pa.types.is_temporal(column.type.value_type) or not column.num_chunks:
        return from_arrow(column.cast(column.type.value_type))
    declared = not isinstance(column.type.value_type, pa.BaseExtensionType)
    ordered = declared and column.type.ordered
    parts = [
        coded(
            from_arrow(chunk.dictionary),
            chunk.indices.cast(pa.int64()).fill_null(-1).to_numpy(),
            declared,
            ordered,
        )
        for chunk in column.chunks
    ]
    return Words.joined(parts)


_PANDAS_TYPES = ("pandas.period", "pandas.interval")


def _from_pandas_type(storage: Any, name: str, details: bytes) -> Cells:
    pandas, known = optional("pandas", "reading periods and intervals"), json.loads(details)
    if name == "pandas.period":
        ordinals = storage.fill_null(np.iinfo(np.int64).min).to_numpy()
        return factorized(pandas.PeriodIndex.from_ordinals(ordinals, freq=known["freq"]).array)
    left, right = (pc.struct_field(storage, [at]).to_pandas() for at in (0, 1))
    return factorized(pandas.arrays.IntervalArray.from_arrays(left, right, known["closed"]))


def _pandas_categoricals(schema: pa.Schema) -> dict[str, bool]:
    """For each, whether it is ordered."""
    try:
        return {
            column["field_name"]: bool(column["metadata"]["ordered"])
            for column in schema.pandas_metadata["columns"]
            if column["pandas_type"] == "categorical"
        }
    except (KeyError, TypeError, ValueError):
        return {}

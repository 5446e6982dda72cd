"""Parquet."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..._errors import listing, note
from ..cells import Table, as_words
from ..cells.arrow_series import columns_of
from ..cells.series import as_cells
from ..cells.table import clean_names
from ..layout import Expected
from ..layout.row_names import REASON, are_row_names
from ..limits import MOST_IMPLIED_CELLS, check_columns, check_expansion
from .sources import library_errors


def parquet(file: IO[bytes], source: str, expect: Expected, cells: int | None) -> Iterator[Table]:
    with library_errors(source, "not valid Parquet"):
        packed = file.seek(0, os.SEEK_END)
        # Without pre-buffering, so that memory does not grow with the file. Nanoseconds, the
        # default for Spark's and Hive's timestamps, wrap around outside 1677 to 2262.
        reader = pq.ParquetFile(
            file, pre_buffer=False, buffer_size=2**20, coerce_int96_timestamp_unit="us"
        )
        _check_size(reader.metadata, source, packed)
        stored = (reader.schema_arrow.pandas_metadata or {}).get("index_columns", ())
        index, names = [name for name in stored if isinstance(name, str)], reader.schema_arrow.names
        unnamed = [name for name in names if name.startswith(("__index_level_", "__null_dask_"))]
        if unnamed and not expect.names:
            note(f"{source}: left out the stored index, {listing(unnamed)}")
        columns, unused = [name for name in names if name not in unnamed], None
        if cells is None or not reader.metadata.num_rows:
            parts: Iterable[Any] = [reader.read()]
        else:
            batches = reader.iter_batches(max(1, cells // max(1, len(columns))), use_threads=False)
            parts = (pa.Table.from_batches([batch]) for batch in batches)
        for part in parts:
            if unused is None:
                unused = {
                    name: REASON for name in index if name in columns and _names_rows(part[name])
                }
            kept = part.select([at for at, name in enumerate(names) if name not in unnamed])
            fetch = cache(columns_of(kept))
            yield Table(source, clean_names(columns), len(part), fetch, unused=unused)


def _check_size(metadata: Any, source: str, packed: int) -> None:
    groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
    check_columns(source, metadata.num_columns)
    check_expansion(source, packed, sum(group.total_byte_size for group in groups))
    # A run of equal values takes a few bytes, however long it is.
    if (
        count := sum(group.num_rows for group in groups) * metadata.num_columns
    ) > MOST_IMPLIED_CELLS:
        check_expansion(source, packed, count)


def _names_rows(column: Any) -> bool:
    first = as_words(as_cells(column[:1000]))
    return are_row_names([[first.words[code] for code in first.codes.tolist()]])

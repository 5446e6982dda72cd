"""The body of a CSV file, split by Arrow."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..cells.arrow_words import ArrowWords, array_of, rows_where, strings_of
from ..layout.rows import Record, Rows, is_lone

# What `str.strip` takes away. Arrow's idea of white space is not quite the same.
_WHITE = "".join(filter(str.isspace, map(chr, range(0x3001))))


class ArrowRows(Rows):
    """Rows that stay in Arrow's memory."""

    def __init__(self, table: pa.Table, lines: np.ndarray) -> None:
        self._table, self._lines = table, lines

    def _joined(self, parts: list[Rows]) -> Rows:
        names = self._table.column_names
        tables = [
            part._table
            if isinstance(part, ArrowRows)
            else pa.Table.from_arrays([strings_of(part.texts(int(at))) for at in names], names)
            for part in parts
        ]
        return ArrowRows(pa.concat_tables(tables), np.concatenate([p.lines() for p in parts]))

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, rows: slice) -> Rows:
        return ArrowRows(self._table[rows], self._lines[rows])

    def take(self, rows: np.ndarray) -> Rows:
        return ArrowRows(self._table.take(array_of(rows)), self._lines[rows])

    def lines(self) -> np.ndarray:
        return self._lines

    def records(self) -> list[Record]:
        rows = zip(*map(self.texts, range(self._table.num_columns)), strict=True)
        return list(zip(self._lines.tolist(), map(list, rows), strict=True))

    def texts(self, at: int) -> list[str]:
        return self._table[at].to_pylist()

    def words(self, at: int) -> ArrowWords:
        return ArrowWords(self._table[at])

    def matches(self, at: int, pattern: str, words: str) -> np.ndarray:
        for chunk in self._table[at].chunks:
            _, offsets, data = chunk.buffers()
            ends = np.frombuffer(offsets, np.int32)[[chunk.offset, chunk.offset + len(chunk)]]
            as_one_cell = pa.Array.from_buffers(chunk.type, 1, [None, pa.py_buffer(ends), data])
            # Digits and signs come before the letters, so most columns need no search.
            lettered = np.frombuffer(data, np.uint8)[slice(*ends)].max(initial=0) >= ord("A")
            if lettered and _search(as_one_cell, words).size:
                return _search(self._table[at], pattern)
        return np.zeros(0, np.intp)

    def are_ordinary(self, top: list[str]) -> bool:
        if self._table.num_columns != len(top) or is_lone(self[-1:].records()[0][1]):
            return False
        blank, header = dict.fromkeys(range(len(top)), ""), dict(enumerate(top[1:], 1))
        return not self._has_row_like(blank) and not (header and self._has_row_like(header))

    def _has_row_like(self, cells: dict[int, str]) -> bool:
        """Whether a row has all these cells, but for padding."""
        rows = None
        for at, cell in cells.items():
            column = self._table[at] if rows is None else self._table[at].take(array_of(rows))
            equal = pc.equal(pc.utf8_trim(column, _WHITE), strings_of([cell.strip()])[0])
            rows = rows_where(equal) if rows is None else rows[rows_where(equal)]
            if not rows.size:
                return False
        return True


def _search(texts: Any, pattern: str) -> np.ndarray:
    return rows_where(pc.match_substring_regex(texts, pattern, ignore_case=True))


def split(data: bytes, separator: str, width: int, first_line: int) -> tuple[ArrowRows, set[int]]:
    """The records of this width, numbered as if each took a line, and the numbers of the others
    among the records that are not empty."""
    ragged, names = set[int](), list(map(str, range(width)))

    def skip(row: Any) -> str:
        ragged.add(row.number)
        return "skip"

    # A copy: one of Arrow's threads may be the last to hold it, and freeing a Python object from
    # there aborts an interpreter that is shutting down.
    buffer = pa.allocate_buffer(1 + len(data))
    view = memoryview(buffer).cast("B")
    view[0], view[1:] = ord("\n"), data  # at the very start, Arrow would drop a byte order mark
    table = pa.csv.read_csv(
        pa.BufferReader(buffer),
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 2),
        pa.csv.ParseOptions(delimiter=separator, invalid_row_handler=skip),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    # Spaces before a cell are no part of it, unless they may have stood in quotes.
    codes = np.frombuffer(buffer, np.uint8)
    before = codes[np.flatnonzero(codes == ord(" ")) - 1]
    if np.any((before == ord(separator)) | (before == ord("\n"))) and ord('"') not in before:
        table = pa.Table.from_arrays([pc.ascii_ltrim(each, " ") for each in table.columns], names)
    return ArrowRows(table, first_line + np.arange(len(table))), ragged

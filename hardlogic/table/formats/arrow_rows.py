"""Blocks of a CSV file, split by Arrow. Only those that Python's reader would split alike."""

import codecs
import csv
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..cells.arrow_words import ArrowWords, compute, indices_of, rows_where, strings_of
from ..layout.rows import Record

_QUOTE, _SPACE, _LF, _CR = b'" \n\r'
# What `str.strip` takes away. Arrow's idea of white space is not quite the same.
_WHITE = pa.compute.TrimOptions("".join(filter(str.isspace, map(chr, range(0x3001)))))


@dataclass(frozen=True)
class ArrowRows:
    """One row to a line.

    Attributes:
        padded: Spaces at the start of a cell stood outside quotes, so they are no part of it.
    """

    batch: pa.RecordBatch
    line_numbers: np.ndarray
    padded: bool

    def __len__(self) -> int:
        return self.batch.num_rows

    def __getitem__(self, rows: slice) -> "ArrowRows":
        return replace(self, batch=self.batch[rows], line_numbers=self.line_numbers[rows])

    def take(self, rows: np.ndarray) -> "ArrowRows":
        batch = compute("take", self.batch, indices_of(rows))
        return replace(self, batch=batch, line_numbers=self.line_numbers[rows])

    def lines(self) -> np.ndarray:
        return self.line_numbers

    def records(self) -> list[Record]:
        rows = zip(*map(self.texts, range(self.batch.num_columns)), strict=True)
        return list(zip(self.line_numbers.tolist(), map(list, rows), strict=True))

    def matches(self, at: int, pattern: str, words: str) -> np.ndarray:
        column = self.batch.column(at)
        _, offsets, data = column.buffers()
        ends = np.frombuffer(offsets, np.int64)[[column.offset, column.offset + len(column)]]
        text = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[1]]
        as_one_cell = pa.Array.from_buffers(column.type, 1, [None, pa.py_buffer(ends), data])
        # Digits and signs come before the letters, so most columns need no search.
        if text.max(initial=0) < ord("A") or not _search(as_one_cell, words).size:
            return np.zeros(0, np.intp)
        return _search(column, pattern)

    def texts(self, at: int) -> list[str]:
        texts = self.batch.column(at).to_pylist()
        return [text.lstrip(" ") for text in texts] if self.padded else texts

    def words(self, at: int) -> ArrowWords:
        return ArrowWords([self.batch.column(at)])

    def has_row_like(self, cells: dict[int, str]) -> bool:
        """Whether a row has all these cells, but for padding."""
        rows = None
        for at, cell in cells.items():
            column = self.batch.column(at)
            column = column if rows is None else compute("take", column, indices_of(rows))
            stripped = compute("utf8_trim", column, options=_WHITE)
            found = rows_where(compute("equal", stripped, strings_of([cell.strip()])[0]))
            if not (rows := found if rows is None else rows[found]).size:
                return False
        return True


def _search(column: pa.Array, pattern: str) -> np.ndarray:
    options = pa.compute.MatchSubstringOptions(pattern, ignore_case=True)
    return rows_where(compute("match_substring_regex", column, options=options))


def split(data: bytes, separator: str, width: int, first_line: int) -> ArrowRows | None:
    """None unless every line is a plain record of this width."""
    data = data if data.endswith(b"\n") else data + b"\n"
    if b"\0" in data or b"\x1a" in data or data.startswith(codecs.BOM_UTF8) or not _is_utf8(data):
        return None
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == _LF)
    if np.diff(ends, prepend=-1).max() > csv.field_size_limit():
        return None
    if b"\r" in data and np.count_nonzero(codes == _CR) != np.sum(codes[ends - 1] == _CR):
        return None
    padded = b" " in data
    if b'"' in data:
        if (openers := _openers(codes, ord(separator))) is None:
            return None
        if padded and np.any(codes[openers + 1] == _SPACE):
            # Arrow does not tell which of its cells were quoted.
            before = codes[np.flatnonzero(codes == _SPACE) - 1]
            if np.isin(before, (ord(separator), _LF)).any():
                return None
            padded = False
    try:
        table = _parsed(data, separator, width)
    except pa.ArrowInvalid:
        return None
    # An empty line, or a line break in quotes, makes fewer rows than lines.
    if table.num_rows != len(ends):
        return None
    lines = np.arange(first_line, first_line + len(ends))
    return ArrowRows(table.combine_chunks().to_batches()[0], lines, padded)


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeError:
        return False


def _openers(codes: np.ndarray, separator: int) -> np.ndarray | None:
    """Where quoted cells start, or None if a quote neither encloses a whole cell nor is doubled."""
    quotes = np.flatnonzero(codes == _QUOTE)
    if len(quotes) % 2:
        return None
    edge = np.isin(np.arange(256), (separator, _LF, _CR, _QUOTE))
    # Before the first byte comes the last, which ends a line.
    before, after = codes[quotes[::2] - 1], codes[quotes[1::2] + 1]
    return quotes[::2][before != _QUOTE] if edge[before].all() and edge[after].all() else None


def _parsed(data: bytes, separator: str, width: int) -> pa.Table:
    # A copy: one of Arrow's threads may be the last to hold it, and freeing a Python object from
    # there aborts an interpreter that is shutting down.
    buffer = pa.allocate_buffer(len(data))
    memoryview(buffer).cast("B")[:] = data
    names = list(map(str, range(width)))
    return pa.csv.read_csv(
        pa.BufferReader(buffer),
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pa.csv.ParseOptions(delimiter=separator, quote_char='"' if b'"' in data else False),
        pa.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    )

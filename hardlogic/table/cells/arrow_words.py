"""Text that stays in Arrow's memory, so that a column of numbers never becomes Python strings.

Arrays go to and fro as buffers, since `pa.array`, `pa.scalar` and `to_numpy` import pandas.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from .values import Typed
from .words import Words

# So many cells are tried first, since a cast is slow to fail.
_PROBE = 16


class ArrowWords(Words):
    """The same as `Words.of` the texts in some arrays, or some rows of another such column."""

    def __init__(
        self, source: "list[pa.Array] | ArrowWords", rows: np.ndarray | None = None
    ) -> None:
        self._source: Any = source
        self._rows = rows

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle must load without Arrow.
        return Words, (self.words, self.codes)

    @property
    def words(self) -> Sequence[str]:
        return self._coded.words

    @property
    def codes(self) -> np.ndarray:
        return self._coded.codes

    def take(self, rows: np.ndarray) -> Words:
        return ArrowWords(self, rows)

    def numbers(self) -> np.ndarray | None:
        return None if self._numbers is None else self._numbers.copy()

    def _joined(self, parts: Sequence[Words]) -> Words | None:
        others = [part for part in parts if not isinstance(part, ArrowWords)]
        if any(part.declared or Typed in map(type, part.words) for part in others):
            return None
        try:
            return ArrowWords([array for part in parts for array in _arrays(part)])
        except UnicodeError:  # a lone surrogate, from a frame
            return None

    @cached_property
    def _coded(self) -> Words:
        if self._rows is not None:
            return Words.take(self._source, self._rows)
        coded = compute("dictionary_encode", _whole(self._source))
        distinct = Words.of(coded.dictionary.to_pylist())
        return distinct.take(_view(coded.indices, np.int32))

    @cached_property
    def _numbers(self) -> np.ndarray | None:
        texts = _whole(_arrays(self))
        if Words.of(texts[:_PROBE].to_pylist()).numbers() is None:
            return None
        offsets = _view(texts, np.int64, extra=1)
        if offsets[0] == offsets[-1]:
            return super().numbers()
        data = np.frombuffer(texts.buffers()[2], np.uint8)
        # Of words that end in a digit, Arrow reads none that Python would not. Gaps and
        # infinities are few words, and Python says what they mean.
        sure = (data[offsets[1:] - 1] - ord("0") < 10) & (offsets[1:] > offsets[:-1])
        numbers = np.empty(len(texts))
        if not sure.all():
            rest = Words.numbers(ArrowWords([compute("filter", texts, _mask(~sure))]))
            if rest is None:
                return None
            numbers[~sure], texts = rest, compute("filter", texts, _mask(sure))
        if np.any(data[offsets[:-1][sure]] == ord(" ")):
            texts = compute("ascii_ltrim", texts, options=pa.compute.TrimOptions(" "))
        try:
            numbers[sure] = _view(texts.cast(pa.float64()), np.float64)
        except pa.ArrowInvalid:
            return super().numbers()
        return numbers


def words_of(column: pa.ChunkedArray) -> Words:
    """A column of a frame, in which a null is a gap."""
    texts = compute("coalesce", column.cast(pa.large_string()), strings_of([""])[0])
    return ArrowWords(texts.chunks or [strings_of([])])


def _arrays(column: Words) -> list[pa.Array]:
    if not isinstance(column, ArrowWords):
        return [compute("take", strings_of(column.words), indices_of(column.codes))]
    if column._rows is None:
        return column._source
    arrays = _arrays(column._source)
    starts = np.cumsum([0, *map(len, arrays)])
    rows = np.arange(starts[-1])[column._rows]
    if np.any(rows[1:] < rows[:-1]):
        return [compute("take", _whole(arrays), indices_of(rows))]
    # Array by array, so that the rows that are left out are never copied.
    shares = zip(arrays, np.split(rows, rows.searchsorted(starts[1:-1])), starts, strict=False)
    return [_whole([compute("take", array, indices_of(at - start)) for array, at, start in shares])]


def _whole(arrays: list[pa.Array]) -> pa.Array:
    return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays)


def compute(function: str, *arguments: Any, options: Any = None) -> Any:
    return pa.compute.call_function(function, arguments, options)


def strings_of(texts: Sequence[str]) -> pa.Array:
    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def indices_of(rows: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer])


def rows_where(truth: pa.Array) -> np.ndarray:
    return _view(compute("indices_nonzero", truth), np.int64)


def _mask(truth: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.packbits(truth, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(truth), [None, buffer])


def _view(array: pa.Array, dtype: type, extra: int = 0) -> np.ndarray:
    if not len(array):
        return np.zeros(extra, dtype)
    start = array.offset
    return np.frombuffer(array.buffers()[1], dtype, start + len(array) + extra)[start:]

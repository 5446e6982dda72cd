"""Text that stays in Arrow's memory, so that a column of numbers never becomes Python strings.

Arrays go to and fro as buffers, since `pa.array`, `pa.scalar` and `to_numpy` import pandas.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .values import Typed
from .words import MISSING_WORDS, Recoded, Words

# So many cells are tried first, since a cast is slow to fail.
_PROBE = 16


class ArrowWords(Recoded):
    """The same as `Words.of` the texts, of type `large_string`."""

    def __init__(self, texts: pa.ChunkedArray) -> None:
        self._texts = texts

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle must not depend on Arrow's version.
        return Words, (self.words, self.codes)

    def take(self, rows: np.ndarray) -> Words:
        return ArrowWords(self._texts.take(array_of(np.arange(len(self._texts))[rows])))

    def numbers(self) -> np.ndarray | None:
        return None if self._numbers is None else self._numbers.copy()

    def _joined(self, parts: Sequence[Words]) -> Words | None:
        chunks = []
        for part in parts:
            if isinstance(part, ArrowWords):
                chunks += part._texts.chunks
            elif part.declared or any(type(w) is Typed or not w.isprintable() for w in part.words):
                return None
            else:
                chunks.append(strings_of(part.words).take(array_of(part.codes)))
        return ArrowWords(pa.chunked_array(chunks, pa.large_string()))

    @cached_property
    def _coded(self) -> Words:
        coded = pa.concat_arrays([strings_of([]), *self._texts.chunks]).dictionary_encode()
        return Words.of(coded.dictionary.to_pylist()).take(_view(coded.indices, np.int32))

    @cached_property
    def _numbers(self) -> np.ndarray | None:
        if Words.of(self._texts[:_PROBE].to_pylist()).numbers() is None:
            return None
        numbers = np.full(len(self._texts), np.nan)
        filled = pc.invert(pc.is_in(self._texts, strings_of(list(MISSING_WORDS))))
        try:
            values = _view(self._texts.filter(filled).cast(pa.float64()), np.float64)
        except pa.ArrowInvalid:  # padding, a rarer word for a gap, or text
            return super().numbers()
        numbers[rows_where(filled)] = values
        # Arrow has more spellings of NaN than we do.
        return super().numbers() if np.isnan(values).any() else numbers


def through_text(narrow: np.ndarray) -> np.ndarray:
    """The float64 of each float32's shortest decimal."""
    return _view(array_of(narrow).cast(pa.large_string()).cast(pa.float64()), np.float64)


def strings_of(texts: Sequence[str]) -> pa.Array:
    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def array_of(numbers: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def rows_where(truth: Any) -> np.ndarray:
    return _view(pc.indices_nonzero(truth), np.int64) if len(truth) else np.zeros(0, np.intp)


def _view(array: Any, dtype: type) -> np.ndarray:
    if not len(array):
        return np.zeros(0, dtype)
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]

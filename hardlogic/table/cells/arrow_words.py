"""Text that stays in Arrow's memory, so that a column of numbers never becomes Python strings.

Arrays go to and fro as buffers, since `pa.array`, `pa.scalar` and `to_numpy` import pandas.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .values import Typed
from .words import MISSING_WORDS, Recoded, Words

# So many cells are tried first, since a cast is slow to fail.
_PROBE = 16
# Joined texts may pass the 2 GiB of Arrow's usual type.
_LARGE = pa.large_string()


class ArrowWords(Recoded):
    """The same as `Words.of` the texts, of which none is null."""

    def __init__(self, texts: pa.ChunkedArray) -> None:
        self._texts = texts

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle must not depend on Arrow's version.
        return Words, (self.words, self.codes)

    def take(self, rows: np.ndarray) -> Words:
        return ArrowWords(self._large.take(array_of(np.arange(len(self._texts))[rows])))

    def _joined(self, parts: Sequence[Words]) -> Words | None:
        chunks = []
        for part in parts:
            if isinstance(part, ArrowWords):
                chunks += part._large.chunks
            elif part.declared or any(type(w) is Typed or not w.isprintable() for w in part.words):
                return None
            else:
                chunks.append(strings_of(part.words).cast(_LARGE).take(array_of(part.codes)))
        return ArrowWords(pa.chunked_array(chunks, _LARGE))

    @property
    def _large(self) -> pa.ChunkedArray:
        return self._texts.cast(_LARGE)

    @cached_property
    def _coded(self) -> Words:
        coded = pa.concat_arrays(self._large.chunks or [strings_of([])]).dictionary_encode()
        return Words.of(coded.dictionary.to_pylist()).take(_to_numpy(coded.indices, np.int32))

    def numbers(self) -> np.ndarray | None:
        if Words.of(self._texts[:_PROBE].to_pylist()).numbers() is None:
            return None
        with suppress(pa.ArrowInvalid):
            # Arrow has more spellings of NaN than we do.
            if not np.isnan(numbers := _to_numpy(self._texts.cast(pa.float64()), np.float64)).any():
                return numbers
        gaps = pc.is_in(self._texts, strings_of(list(MISSING_WORDS)))
        with suppress(pa.ArrowInvalid):
            filled = pc.if_else(gaps, strings_of(["0"])[0], self._texts)
            if not np.isnan(numbers := _to_numpy(filled.cast(pa.float64()), np.float64)).any():
                numbers[rows_where(gaps)] = np.nan
                return numbers
        return super().numbers()  # padding, a rarer word for a gap, or text


def through_text(narrow: np.ndarray) -> np.ndarray:
    """The float64 of each float32's shortest decimal."""
    return _to_numpy(array_of(narrow).cast(_LARGE).cast(pa.float64()), np.float64)


def strings_of(texts: Sequence[str]) -> pa.Array:
    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def array_of(numbers: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def rows_where(truth: Any) -> np.ndarray:
    return _to_numpy(pc.indices_nonzero(truth), np.int64) if len(truth) else np.zeros(0, np.intp)


def _to_numpy(array: Any, dtype: type) -> np.ndarray:
    """A copy that can be written to."""
    chunks = [chunk for chunk in getattr(array, "chunks", [array]) if len(chunk)]
    parts: Any = (
        np.frombuffer(c.buffers()[1], dtype, c.offset + len(c))[c.offset :] for c in chunks
    )
    return np.concatenate([np.zeros(0, dtype), *parts])

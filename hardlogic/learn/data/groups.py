"""A number for each row's group, in a whole table or in its chunks."""

from hashlib import blake2b

import numpy as np

from ..._errors import excerpt, note
from ...table.cells import MISSING_WORDS, Table, Words, as_words
from ...table.columns.inference import filled_counts

# A float64 holds these exactly. Among ten million groups, two share a number once in 100 tables.
_HASH_BITS = 52


def are_missing(text: Words) -> np.ndarray:
    """For each word, whether it means "missing"."""
    if not (gaps := MISSING_WORDS.intersection(text.words)):
        return np.zeros(len(text.words), bool)
    if "NA" in gaps:
        gaps = gaps.difference(filled_counts(text))
    return np.array([word in gaps for word in text.words])


class Groups:
    """Numbers groups by a hash of their names, since there may be too many to list."""

    def __init__(self, column: str | None) -> None:
        self._column, self._lone = column, 0

    def numbers(self, table: Table) -> np.ndarray:
        if self._column is None:
            return np.zeros(table.n_rows)
        text = as_words(table.cells(self._column))
        names = (word.encode("utf-8", "surrogatepass") for word in text.words)
        hashes = b"".join([blake2b(name, digest_size=8).digest() for name in names])
        numbers = (np.frombuffer(hashes, "<u8") >> 64 - _HASH_BITS).astype(np.float64)[text.codes]
        lone = np.flatnonzero(are_missing(text)[text.codes])
        numbers[lone] = 2**_HASH_BITS + self._lone + np.arange(len(lone))
        self._lone += len(lone)
        return numbers

    def finish(self) -> None:
        if self._column is not None and self._lone:
            column = excerpt(self._column)
            note(f"{self._lone:,} row(s) have no {column}, so each is a group of its own")

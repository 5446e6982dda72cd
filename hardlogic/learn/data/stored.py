"""Typed columns, of which the mostly zero ones take memory only for their other values."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

# Below this many columns, dense ones are small enough and faster.
_WIDE = 200


class _Sparse(NamedTuple):
    rows: np.ndarray
    values: np.ndarray
    length: int


class Stored(Mapping[str, np.ndarray]):
    def __init__(self, columns: Iterable[tuple[str, np.ndarray]]) -> None:
        self._columns: dict[str, np.ndarray | _Sparse] = {}
        for name, values in columns:
            self._columns[name] = values
            if len(self._columns) > _WIDE and 4 * np.count_nonzero(values) < len(values):
                rows = np.flatnonzero(values)
                self._columns[name] = _Sparse(rows, values[rows], len(values))

    def __getitem__(self, name: str) -> np.ndarray:
        column = self._columns[name]
        if not isinstance(column, _Sparse):
            return column
        dense = np.zeros(column.length, column.values.dtype)
        dense[column.rows] = column.values
        return dense

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

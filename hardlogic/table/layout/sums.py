"""Whether a row's numbers are the sums of the rows above it."""

from functools import cached_property

import numpy as np

from ..cells import Words
from ..cells.numbers import read_number
from .rows import Rows

_MOST_COLUMNS, _MOST_GROUPS = 24, 200
# Fractions may have been rounded after they were added.
_ROUNDING = 2e-3
# Of a sum whose first terms are out of sight, so many must be in sight.
_LEAST_SEEN = 20


class Sums:
    """Running sums of consecutive rows, which are parsed only if a question needs them.

    Args:
        from_start: The rows are the table's first.
        to_end: They are its last.
    """

    def __init__(self, rows: Rows, from_start: bool, to_end: bool) -> None:
        self._rows, self._from_start, self._to_end = rows, from_start, to_end
        self._parsed: dict[int, np.ndarray] = {}

    def use(self, ordinary: np.ndarray, columns: list[int]) -> None:
        """Add up these rows and columns from now on."""
        self._ordinary, self._columns = ordinary, columns[:_MOST_COLUMNS]
        self._breaks = np.append(0, np.flatnonzero(~ordinary))
        for name in ("_values", "_running", "_bounds"):
            self.__dict__.pop(name, None)

    def terms(self, row: int) -> int:
        """How many cells the row adds up, in all its columns that do. They are those back to an
        earlier total or to the start. It is 0 unless a third of its numbers are such sums."""
        stop = self._breaks.searchsorted(row)
        starts = np.append(0, self._breaks[max(0, stop - _MOST_GROUPS) : stop])
        ends = np.full(len(starts), row)
        if row == 0 and self._from_start and self._to_end:  # a total above its terms
            ends[:] = len(self._rows)
        counts = self._counts(row, starts, ends)
        enough = 3 * np.count_nonzero(counts, axis=1) >= np.count_nonzero(self._stated(row))
        return int((counts.sum(axis=1) * enough).max())

    def is_grand_total(self, row: int) -> bool:
        """With no label to go by, most of its numbers must be sums, each of several terms."""
        counts = self._counts(row, np.array([0]), np.array([row]))[0]
        return bool(2 * np.count_nonzero(counts > 2) > np.count_nonzero(self._stated(row)))

    def is_mean(self, row: int) -> bool:
        counts = np.sum(~np.isnan(self._values[:row][self._ordinary[:row]]), axis=0)
        close = np.isclose(self._values[row] * counts, self._running[0][row], rtol=0.02, atol=0)
        stated = self._stated(row)
        return bool(stated.any() and 2 * np.sum(close & stated) >= stated.sum())

    def _stated(self, row: int) -> np.ndarray:
        return np.nan_to_num(self._values[row]) != 0

    def _counts(self, row: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """`(spans, columns)`: the terms that are not zero, where the row holds their sum."""
        sums, counts = (running[ends] - running[starts] for running in self._running)
        values, (least, most, whole) = self._values[row], self._bounds
        equal = abs(values - sums) <= abs(sums) * np.where(whole, 1e-12, _ROUNDING)
        if not self._from_start:
            beyond = np.where(least >= 0, values >= sums, (most <= 0) & (values <= sums))
            equal |= (starts == 0)[:, None] & beyond & (counts >= _LEAST_SEEN)
        return counts * (equal & self._stated(row))

    @cached_property
    def _values(self) -> np.ndarray:
        values = np.empty((len(self._rows), len(self._columns)))
        for position, at in enumerate(self._columns):
            if at not in self._parsed:
                self._parsed[at] = _numbers(self._rows.words(at))
            values[:, position] = self._parsed[at]
        return np.where(abs(values) < 1e100, values, np.nan)

    @cached_property
    def _running(self) -> tuple[np.ndarray, np.ndarray]:
        terms = np.pad(np.nan_to_num(self._values) * self._ordinary[:, None], ((1, 0), (0, 0)))
        return terms.cumsum(axis=0), (terms != 0).cumsum(axis=0)

    @cached_property
    def _bounds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each column's least and greatest term, 0 among them, and whether all are whole."""
        terms = np.nan_to_num(self._values[self._ordinary])
        return terms.min(axis=0, initial=0), terms.max(axis=0, initial=0), ~(terms % 1).any(axis=0)


def _numbers(column: Words) -> np.ndarray:
    """In the style that reads the most cells, with NaN for the others."""
    if (plain := column.numbers()) is not None:
        return plain
    styles = ("1,234.5", "1.234,5") if "," in "".join(column.words) else ("1,234.5",)
    read = (np.array([read_number(word, s) for word in column.words], float) for s in styles)
    return min(read, key=lambda numbers: np.isnan(numbers).sum())[column.codes]

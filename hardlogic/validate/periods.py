"""The periods to which a table's rows belong."""

import warnings

import numpy as np

from .._errors import DataWarning, InputError, excerpt, listing
from .._model import Model
from ..table.cells import Table, Words, as_words
from ..table.cells.dates import MONTHS, date_text, looks_like_date
from ..table.cells.words import is_gap
from ..table.columns import Column
from ..table.columns.inference import infer_column
from .segments import MOST_SEGMENTS, Segments

PERIODS = ("day", "week", "month", "quarter", "year")
# Day 0, the first of January 1970, was this long after a Monday.
_THURSDAY = 3


class Periods(Segments):
    """Dates fall into calendar periods. Any other value is a period of its own."""

    def __init__(self, model: Model, column: str, length: str | None) -> None:
        if length not in (None, *PERIODS):
            raise InputError(f"period must be one of {listing(PERIODS)}, not {length!r}")
        super().__init__(column)
        self._length = length
        dated = (own for own in model.circuit.columns if own.name == column and own.is_date)
        self._dates: Column | None = next(dated, None)

    def numbers(self, table: Table) -> np.ndarray:
        if self._dates is None and not any(self._numbers):
            self._dates = _dates_in(table, self._column, self._length is not None)
            if self._dates and not self._length and _are_quarters(table, self._column):
                self._length = "quarter"
        if self._dates is None:
            return super().numbers(table)
        days, at = np.unique(self._dates.read(table), return_inverse=True)
        names = [_name(day, self._length or "month") for day in days.tolist()]
        numbers = [self._numbers.setdefault(name, len(self._numbers)) for name in names]
        if len(self._numbers) > MOST_SEGMENTS:
            raise InputError(
                f"column {excerpt(self._column)} spans more than {MOST_SEGMENTS:,} periods; give "
                "a longer --period"
            )
        return np.array(numbers, np.int64)[at]

    def in_order(self) -> list[tuple[str | None, int]]:
        """The names of months come first, by the calendar."""
        ranks = {month: rank for rank, month in enumerate(MONTHS)}
        pairs = super().in_order()
        return sorted(pairs, key=lambda pair: ranks.get((pair[0] or "")[:3].title(), len(ranks)))


def _dates_in(table: Table, name: str, required: bool) -> Column | None:
    cells = table.cells(name)
    words = (
        [word for word in cells.counts() if not is_gap(word)] if isinstance(cells, Words) else []
    )
    dated = sum(map(looks_like_date, words)) > len(words) / 2
    # The notes on a guess name options of a fit, and the periods' names show how it was read.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        return infer_column(table, name, "date") if dated or required else None


def _are_quarters(table: Table, name: str) -> bool:
    """Dates written with a Q, as in 2025-Q1."""
    return any("q" in word.lower() for word in as_words(table.cells(name)).counts())


def _name(day: float, length: str) -> str | None:
    """Names sort by time. A week goes by its Monday."""
    if np.isnan(day):
        return None
    date = date_text(day - (day + _THURSDAY) % 7 if length == "week" else day)
    year, month, _ = date.split("-")
    names = {
        "year": year,
        "quarter": f"{year}-Q{(int(month) + 2) // 3}",
        "month": f"{year}-{month}",
    }
    return names.get(length, date)

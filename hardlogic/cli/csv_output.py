"""One CSV row of results for each record, in which users' text stays text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from .._errors import InputError, listing, note
from .._spreadsheet import csv_cell, is_formula
from ..table.cells import Table
from .output import emitting

Row = Sequence[str | float]


class Writer:
    """The columns `keep` come first, as they stand in the table."""

    def __init__(self, keep: Sequence[str], header: Sequence[str]) -> None:
        self._keep, self._defused = list(dict.fromkeys(keep)), 0
        if clashes := [name for name in self._keep if name in header]:
            raise InputError(
                f"cannot keep {listing(clashes)}: the output has a column of that name"
            )
        self._pending = [self._line([*self._keep, *header])]

    @contextmanager
    def to(self, path: str | None) -> Iterator[Callable[[Table, Iterable[Row]], None]]:
        with emitting(path) as emit:

            def write(table: Table, rows: Iterable[Row]) -> None:
                kept = map(table.texts, self._keep)
                lines = [
                    self._line([*cells, *row]) for *cells, row in zip(*kept, rows, strict=True)
                ]
                emit("".join(self._pending + lines))
                self._pending = []

            yield write
        if self._defused:
            note(f"put ' before {self._defused:,} cell(s) that a spreadsheet would run as formulas")

    def _line(self, cells: Row) -> str:
        return ",".join(self._text(c) if isinstance(c, str) else repr(c) for c in cells) + "\n"

    def _text(self, text: str) -> str:
        cell, defused = _cell(text)
        self._defused += defused
        return cell


@lru_cache(2**10)  # classes and reasons recur
def _cell(text: str) -> tuple[str, bool]:
    return csv_cell(text), is_formula(text)

"""One CSV row of results for each record, in which users' text stays text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from .._errors import InputError, listing, note
from ..table.cells import Table
from ..table.numbers import parse_number
from .output import emitting

_FORMULA = re.compile(r"\s*(=|[-+@]\s*\S)|[\t\r]")


Row = Sequence[str | float]


class Writer:
    """The csv module would leave a carriage return, a tab or a semicolon unquoted, and some readers
    split cells at those. The columns `keep` come first, as they stand in the table."""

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
        if _FORMULA.match(text) and parse_number(text.strip()) is None:
            self._defused += 1
            text = "'" + text
        return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text

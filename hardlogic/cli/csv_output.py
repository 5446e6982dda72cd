"""One CSV row of results for each record, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from .._errors import InputError, listing, note
from ..table.cells import Table, parse_number
from .output import emit

_FORMULA = re.compile(r"\s*(=|[-+@]\s*\S)|[\t\r]")


def write_rows(
    table: Table,
    records: Sequence[Sequence[str]],
    keep: Sequence[str],
    header: Sequence[str],
    rows: Iterable[Sequence[str | float]],
    path: str | None,
) -> None:
    """The columns `keep` come first, as they stand in the records."""
    keep = list(dict.fromkeys(keep))
    kept = [table.position(name) for name in keep]
    if clashes := [name for name in keep if name in header]:
        raise InputError(f"cannot keep {listing(clashes)}: the output has a column of that name")
    writer = _Writer()
    lines = [writer.line([*keep, *header])]
    for record, row in zip(records, rows, strict=True):
        lines.append(writer.line([*(record[position] for position in kept), *row]))
    if writer.defused:
        note(f"put ' before {writer.defused:,} cell(s) that a spreadsheet would run as formulas")
    emit("\n".join(lines) + "\n", path)


class _Writer:
    """The csv module would leave a carriage return, a tab or a semicolon unquoted, and some readers
    split cells at those."""

    defused = 0

    def line(self, cells: Iterable[str | float]) -> str:
        return ",".join(self._text(cell) if isinstance(cell, str) else repr(cell) for cell in cells)

    def _text(self, text: str) -> str:
        if _FORMULA.match(text) and parse_number(text.strip()) is None:
            self.defused += 1
            text = "'" + text
        return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text

"""What the cells of some ordinary rows are like, to tell the lines that are no such row."""

import re
from collections.abc import Iterable
from functools import cached_property

from ..cells import is_gap
from ..cells.dates import looks_like_date
from ..cells.numbers import looks_like_number

_MOST_COLUMNS = 60
_LETTER = re.compile(r"[^\W\d_]")


def is_word(cell: str) -> bool:
    """Whether it is text, as against a number, a date, a code of digits or a gap."""
    if not _LETTER.search(cell):
        return False
    return not (is_gap(cell) or looks_like_number(cell) or looks_like_date(cell))


class Usual:
    """One column's cells.

    Attributes:
        cells: Those that are not gaps.
        complete: There was no gap.
    """

    def __init__(self, cells: Iterable[str]) -> None:
        cells = [cell.strip() for cell in cells]
        self.cells = [cell for cell in cells if not is_gap(cell)]
        self.gaps = set(cells).difference(self.cells)
        self.complete = not self.gaps

    @cached_property
    def is_text(self) -> bool:
        return 2 * sum(map(is_word, self.cells)) > len(self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        return 2 * sum(map(looks_like_number, self.cells)) > len(self.cells)

    @cached_property
    def has_words(self) -> bool:
        return any(map(is_word, self.cells))


def profile_of(rows: Iterable[list[str]]) -> list[Usual]:
    """For the first columns of rows of one width. Empty rows do not count."""
    heads = [row[:_MOST_COLUMNS] for row in rows if any(map(str.strip, row))]
    return list(map(Usual, zip(*heads, strict=True)))

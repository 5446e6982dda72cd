"""The segments to which a table's rows belong."""

import numpy as np

from .._errors import InputError, excerpt
from ..learn.data.groups import are_missing
from ..table.cells import Table, as_words
from ..table.cells.numbers import parse_number

MOST_SEGMENTS = 1000


class Segments:
    """Numbers the values of a column as they come. Missing values are the segment None."""

    def __init__(self, column: str) -> None:
        self._column, self._numbers = column, dict[str | None, int]()

    def numbers(self, table: Table) -> np.ndarray:
        text = as_words(table.cells(self._column))
        gaps, numbers = are_missing(text), np.zeros(len(text.words), np.int64)
        occurs = np.bincount(text.codes, minlength=len(text.words)) > 0
        # A declared category that no row has is an empty segment.
        for at in np.flatnonzero(occurs | (text.declared & ~gaps)).tolist():
            name = None if gaps[at] else str(text.words[at])
            numbers[at] = self._numbers.setdefault(name, len(self._numbers))
            if len(self._numbers) > MOST_SEGMENTS:
                raise InputError(
                    f"column {excerpt(self._column)} has more than {MOST_SEGMENTS:,} values, too "
                    "many for segments; put them into bands first"
                )
        return numbers[text.codes]

    def in_order(self) -> list[tuple[str | None, int]]:
        """Numbers by size, then text, then the missing values."""

        def rank(name: str | None) -> tuple[bool, bool, float, str]:
            number = parse_number(name or "")
            return name is None, number is None, number or 0, name or ""

        return [(name, self._numbers[name]) for name in sorted(self._numbers, key=rank)]

"""The categories and levels of a table that training did not see."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._errors import excerpt, listing
from ..model.circuit import Values
from ..table.cells import Table, as_words
from ..table.columns import UNSEEN, Column
from ..table.columns.reading import read_positions

# Of more new words than this in a column, the rarest are forgotten between chunks.
_MOST_COUNTED = 10_000
_MOST_SHOWN = 20


class NewCategories:
    def __init__(self) -> None:
        self._rows, self._words = Counter[Column](), defaultdict[Column, Counter[str]](Counter)

    def add(
        self, table: Table, columns: Mapping[str, Column], values: Values, counts: np.ndarray
    ) -> None:
        for name, column in columns.items():
            if column.kind == "category":
                new = values[name] == UNSEEN
            elif column.levels and not column.part and np.isnan(values[name]).any():
                new = read_positions(column, table) == UNSEEN
            else:
                continue
            if new.any():
                text = as_words(table.cells(name))
                rows = np.bincount(text.codes[new], counts[new])
                words = self._words[column]
                found = np.flatnonzero(rows).tolist()
                words.update({str(text.words[at]): int(rows[at]) for at in found})
                self._words[column] = Counter(dict(words.most_common(_MOST_COUNTED)))
                self._rows[column] += int(rows.sum())

    def record(self) -> dict[str, dict[str, Any]]:
        """For each column, the rows with a new word, and the commonest of those with their rows."""
        return {
            column.name: {
                "rows": rows,
                "values": dict(self._words[column].most_common(_MOST_SHOWN)),
            }
            for column, rows in self._rows.items()
        }

    def notes(self) -> Iterator[str]:
        for column, rows in self._rows.items():
            what = "levels" if column.levels else "categories"
            fate = "are read as missing" if column.levels else "equal none of the known ones"
            yield (
                f"column {excerpt(column.name)} has {what} that training did not see, in "
                f"{rows:,} row(s): {listing(self._words[column])}. They {fate}"
            )

"""A table as it arrives: named columns of cells that have no type yet."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..._errors import InputError, excerpt, listing, note, suggestion
from .arrays import widened
from .values import folded
from .words import Cells, Words, as_words, is_exact_as_float

MOST_COLUMNS = 100_000


def _no_evidence() -> None:
    return None


@dataclass(frozen=True)
class Table:
    """Columns by name. Each is fetched only when it is asked for.

    Attributes:
        source: What messages call the table.
        fetch: A column's cells by its position. Unlike `cells`, it leaves a float32 as it is.
        lines: The line of the file on which each row starts.
        decimal: The decimal mark, if the user has given it.
        dates: "dmy" or "mdy", if the user has given the order.
        evident_decimal: The decimal mark that a file's cells show, "?" if its separator gives
            reason to doubt a point, or None.
        raw: A column's text as it stands in the file, if that differs from its cells.
        unused: Columns that training leaves out unless they are given a type, and why.
        separator: That of a delimited file.
        weights: The column in which the file's format keeps the rows' weights.
    """

    source: str
    names: tuple[str, ...]
    n_rows: int
    fetch: Callable[[int], Cells]
    lines: Sequence[int] | np.ndarray | None = None
    decimal: str | None = None
    dates: str | None = None
    evident_decimal: Callable[[], str | None] = _no_evidence
    raw: Callable[[int], Sequence[str]] | None = None
    unused: dict[str, str] | None = None
    separator: str = ""
    weights: str = ""

    def __post_init__(self) -> None:
        if len(self.names) > MOST_COLUMNS:
            raise InputError(f"{self.source} has more than {MOST_COLUMNS:,} columns, the limit")
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise InputError(
                f"{self.source} has more than one column named {listing(repeated)}; rename them"
            )

    def position(self, name: str) -> int:
        if name not in self._positions:
            hint = suggestion(name, self.names)
            raise InputError(f"{self.source} has no column {excerpt(name)}; {hint}")
        return self._positions[name]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def cells(self, name: str) -> Cells:
        cells = self.fetch(self.position(name))
        return cells if isinstance(cells, Words) else widened(cells)

    def texts(self, name: str) -> Sequence[str]:
        """A column as text, to copy it to an output."""
        if self.raw is not None:
            return self.raw(self.position(name))
        text = as_words(self.cells(name))
        return [text.words[code] for code in text.codes.tolist()]

    def place(self, name: str, word: str) -> str:
        """Where a word first stands in a column, for a message."""
        row = as_words(self.cells(name)).first_row(word)
        position = f"row {row} (from 0)" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.source}, {position}, column {excerpt(name)}"

    def only(self, names: Sequence[str]) -> "Table":
        positions = list(map(self.position, names))
        return replace(
            self, names=tuple(names), fetch=lambda at: self.fetch(positions[at]), raw=None
        )

    def take(self, rows: np.ndarray) -> "Table":
        def fetch(position: int) -> Cells:
            cells = self.fetch(position)
            return cells.take(rows) if isinstance(cells, Words) else cells[rows]

        lines = None if self.lines is None else np.asarray(self.lines, np.intp)[rows]
        return replace(self, n_rows=len(rows), fetch=fetch, lines=lines, raw=None)


def respelled(table: Table, wanted: set[str]) -> Table:
    """The table, with each wanted name that it lacks in place of one that differs only in case."""
    absent = wanted.difference(table.names)
    spare = [name for name in table.names if name not in wanted] if absent else []
    counts, names = Counter(map(folded, [*absent, *spare])), {folded(name): name for name in absent}
    changes = {
        old: names[key] for old in spare if (key := folded(old)) in names and counts[key] == 2
    }
    if not changes:
        return table
    note(f"{table.source}: read the column(s) {listing(changes)} as {listing(changes.values())}")
    return replace(table, names=tuple(changes.get(name, name) for name in table.names))


def joined(tables: Sequence[Table]) -> Table:
    """The rows of tables with the same columns. It holds copies, so that they can be freed."""

    def column(name: str) -> Cells:
        parts = [table.fetch(table.position(name)) for table in tables]
        arrays = [part for part in parts if isinstance(part, np.ndarray)]
        if len(arrays) == len(parts) and len({array.dtype for array in arrays}) == 1:
            return np.concatenate(arrays)
        if len(arrays) == len(parts) and all(map(is_exact_as_float, arrays)):
            return np.concatenate(list(map(widened, arrays)))
        return Words.joined(list(map(as_words, parts)))

    first, marks = tables[0], (table.evident_decimal() for table in tables)
    lines = [np.asarray(table.lines, np.intp) for table in tables if table.lines is not None]
    return replace(
        first,
        n_rows=sum(table.n_rows for table in tables),
        fetch=list(map(column, first.names)).__getitem__,
        lines=np.concatenate(lines) if len(lines) == len(tables) else None,
        evident_decimal=partial(_given, next((mark for mark in marks if mark != "?"), "?")),
        raw=None,
    )


def _given(mark: str | None) -> str | None:
    return mark


def default_names(count: int) -> tuple[str, ...]:
    return tuple(f"c{position + 1}" for position in range(count))


def clean_names(names: Sequence[object]) -> tuple[str, ...]:
    defaults = default_names(len(names))
    return tuple(str(name).strip() or other for name, other in zip(names, defaults, strict=True))

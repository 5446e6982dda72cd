"""A table as it arrives: named columns of cells that have no type yet."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._errors import InputError, excerpt, listing, suggestion

MISSING_WORDS = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
)
_NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.A | re.I)


@dataclass(frozen=True)
class Words:
    """A column of text: each distinct word once, and which of them each row holds.

    Attributes:
        declared: The source says that these are categories, even if they look like numbers.
    """

    words: Sequence[str]
    codes: np.ndarray
    declared: bool = False

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Words":
        texts = list(texts)
        index: dict[str, int] = {}
        code = {text: index.setdefault(text.strip(), len(index)) for text in dict.fromkeys(texts)}
        return cls(list(index), np.fromiter(map(code.__getitem__, texts), np.intp, len(texts)))

    def counts(self) -> Counter[str]:
        rows = np.bincount(self.codes, minlength=len(self.words)).tolist()
        return +Counter(dict(zip(self.words, rows, strict=True)))

    def first_row(self, word: str) -> int:
        return int(np.argmax(self.codes == self.words.index(word)))


# A NumPy array of numbers, with NaN for missing, or text.
Cells = np.ndarray | Words


def parse_number(word: str) -> float | None:
    return float(word) if _NUMBER.fullmatch(word) else None


def word_of(value: object) -> str:
    """A typed value as a cell of text. 2.0 is "2", since a gap turns integers into floats."""
    if value is None:
        return ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value + 0).removesuffix(".0")
    return str(value)


def as_words(cells: Cells) -> Words:
    if isinstance(cells, Words):
        return cells
    if cells.dtype.kind == "b":
        return Words(["False", "True"], cells.astype(np.intp))
    distinct, codes = np.unique(cells, return_inverse=True)
    return Words([word_of(value) for value in distinct], codes)


@dataclass(frozen=True)
class Table:
    """Columns by name. Each is fetched only when it is asked for.

    Attributes:
        source: What messages call the table.
        lines: The line of the file on which each row starts.
    """

    source: str
    names: tuple[str, ...]
    n_rows: int
    fetch: Callable[[int], Cells]
    lines: Sequence[int] | None = None

    def __post_init__(self) -> None:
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
        return self.fetch(self.position(name))

    def place(self, name: str, word: str) -> str:
        """Where a word first stands in a column, for a message."""
        row = as_words(self.cells(name)).first_row(word)
        position = f"row {row} (from 0)" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.source}, {position}, column {excerpt(name)}"

    def take(self, rows: np.ndarray) -> "Table":
        def fetch(position: int) -> Cells:
            cells = self.fetch(position)
            if isinstance(cells, Words):
                return Words(cells.words, cells.codes[rows], cells.declared)
            return cells[rows]

        lines = None if self.lines is None else [self.lines[row] for row in rows]
        return Table(self.source, self.names, len(rows), fetch, lines)


def default_names(count: int) -> tuple[str, ...]:
    return tuple(f"c{position + 1}" for position in range(count))


def clean_names(names: Sequence[object]) -> tuple[str, ...]:
    defaults = default_names(len(names))
    return tuple(str(name).strip() or other for name, other in zip(names, defaults, strict=True))

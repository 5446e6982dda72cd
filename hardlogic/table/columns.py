"""Typed columns, and how cells become their values."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from .._errors import InputError, excerpt
from .cells import MISSING_WORDS, Table, Words, as_words, parse_number

Kind = Literal["number", "category", "boolean", "ignored"]

# Categories and Booleans are read as positions in `Column.choices`, or as one of these.
MISSING = -1
UNSEEN = -2

_BOOLEANS = {"false": 0, "true": 1, "0": 0, "1": 1}


@dataclass(frozen=True)
class Column:
    """One column of a model.

    Attributes:
        categories: The categories seen in training.
        codes: Numbers that stand outside the order, such as −7 for "does not apply".
        missing: Words that mean "missing" in this column, beside the usual ones.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError("a column's name must be text")
        where = f"column {excerpt(self.name)}"
        if self.kind not in get_args(Kind):
            raise InputError(f"{where} must be one of {', '.join(get_args(Kind))}")
        if self.categories and self.kind != "category":
            raise InputError(f"{where} has categories, but is of kind {self.kind}")
        if self.codes and self.kind != "number":
            raise InputError(f"{where} has special codes, but is of kind {self.kind}")
        words = (*self.categories, *self.missing)
        if not all(isinstance(word, str) and word and word == word.strip() for word in words):
            raise InputError(f"{where}: its words must be text, neither empty nor padded")
        if self.kind != "category" and any(map(self._spells_value, self.missing)):
            raise InputError(f'{where}: a value cannot be a word for "missing"; make it a code')
        if len(set(words)) < len(words):
            raise InputError(f"{where} lists a word twice")
        object.__setattr__(self, "codes", tuple(sorted({finite(code) for code in self.codes})))

    @property
    def choices(self) -> tuple[str, ...] | tuple[bool, ...]:
        return (False, True) if self.kind == "boolean" else self.categories

    def read(self, table: Table) -> np.ndarray:
        """Numbers as float64 with NaN for missing, anything else as positions in `choices`."""
        cells = table.cells(self.name)
        if self.kind == "number" and not isinstance(cells, Words) and not self.missing:
            return np.asarray(cells, np.float64)
        typed = not isinstance(cells, Words)
        text = as_words(cells if not typed or self.kind != "number" else np.asarray(cells, float))
        if self.kind == "category":
            return np.array(self._positions(text, typed), np.int32).take(text.codes)

        values = [self._parse(word) for word in text.words]
        if None in values:
            present = text.counts()
            for word, value in zip(text.words, values, strict=True):
                if value is None and word in present:
                    wanted = "a number" if self.kind == "number" else "true or false"
                    raise InputError(
                        f"{table.place(self.name, word)}: {excerpt(word)} is not {wanted}; "
                        "correct it, or leave the cell empty"
                    )
        dtype = np.float64 if self.kind == "number" else np.int32
        return np.array([0 if value is None else value for value in values], dtype)[text.codes]

    @property
    def gap_words(self) -> list[str]:
        """The texts that are read as a missing value."""
        return sorted({*MISSING_WORDS, *self.missing} - {*self.categories})

    def _spells_value(self, word: str) -> bool:
        return word.lower() in _BOOLEANS if self.choices else parse_number(word) is not None

    def _parse(self, word: str) -> float | None:
        gap = word in MISSING_WORDS or word in self.missing
        if self.kind == "number":
            return math.nan if gap else parse_number(word)
        return MISSING if gap else _BOOLEANS.get(word.lower())

    def _positions(self, text: Words, typed: bool) -> list[int]:
        known = dict.fromkeys(self.gap_words, MISSING)
        known |= {category: position for position, category in enumerate(self.categories)}
        if not typed:
            return [known.get(word, UNSEEN) for word in text.words]
        # A frame that holds the category "007" as a number has lost its spelling.
        by_value = {parse_number(word): known[word] for word in self.categories}
        return [known.get(word, by_value.get(parse_number(word), UNSEEN)) for word in text.words]


def finite(value: object) -> float:
    """A model's number as a float64."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError("expected a number")
    if not abs(value) <= 1.7976931348623157e308:
        raise InputError("a model's numbers must be finite")
    return float(value) + 0.0

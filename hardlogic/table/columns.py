"""Typed columns, and how cells become their values."""

import math
import unicodedata
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from .._errors import InputError, excerpt, listing
from .._literals import cell_text
from .cells import MISSING_WORDS, Table, Words, as_words, is_gap
from .dates import DATE_STYLES, FIRST_DAY, LAST_DAY, date_text
from .numbers import NUMBER_STYLES, parse_number
from .styles import read_value, style_of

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
        written: How its numbers were written, unless plainly. A date style makes it a column of
            dates, whose values are whole days since 1970.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    missing: tuple[str, ...] = ()
    written: str = ""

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
        styles = NUMBER_STYLES + DATE_STYLES
        if self.written not in (styles if self.kind == "number" else ("",)):
            raise InputError(
                f"{where}: only a number or a date is written as {listing(styles[1:])}"
            )
        words = (*self.categories, *self.missing)
        if not all(isinstance(word, str) and word and word == word.strip() for word in words):
            raise InputError(f"{where}: its words must be text, neither empty nor padded")
        if self.kind != "category" and any(map(self._spells_value, self.missing)):
            raise InputError(f'{where}: a value cannot be a word for "missing"; make it a code')
        if len(set(words)) < len(words):
            raise InputError(f"{where} lists a word twice")
        object.__setattr__(self, "codes", tuple(sorted(set(map(self.bound, self.codes)))))

    @property
    def choices(self) -> tuple[str, ...] | tuple[bool, ...]:
        return (False, True) if self.kind == "boolean" else self.categories

    @property
    def is_date(self) -> bool:
        return self.written in DATE_STYLES

    def bound(self, value: object) -> float:
        """A number that a condition on this column may mention."""
        number = finite(value)
        if self.is_date and not (number.is_integer() and FIRST_DAY <= number <= LAST_DAY):
            raise InputError(f"column {excerpt(self.name)} holds dates, such as 2024-12-31")
        return number

    def text(self, value: str | float) -> str:
        """A value as the text form writes it."""
        return date_text(float(value)) if self.is_date else cell_text(value)

    def read(self, table: Table) -> np.ndarray:
        """Numbers as float64 with NaN for missing, anything else as positions in `choices`."""
        cells = table.cells(self.name)
        typed = not isinstance(cells, Words)
        if self.kind == "number" and typed and not self.is_date:
            return np.asarray(cells, np.float64)
        text = as_words(cells)
        if self.kind == "category":
            return np.array(self._positions(text, typed or table.lines is not None), np.int32).take(
                text.codes
            )

        plain = self.kind == "number" and not self.written and not _has_commas(table)
        if plain and (numbers := text.numbers()) is not None:
            return numbers
        values = self._values(table, text)
        if None in values:
            present = text.counts()
            for word, value in zip(text.words, values, strict=True):
                if value is None and word in present:
                    number = "a date" if self.is_date else "a number"
                    like = " written like the others" * (
                        self.kind == "number" and _has_digits(word)
                    )
                    wanted = number + like if self.kind == "number" else "true or false"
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

    def _values(self, table: Table, text: Words) -> list[float | None]:
        gaps = {word for word in text.words if is_gap(word) or word in self.missing}
        if self.kind == "boolean":
            return [MISSING if w in gaps else _BOOLEANS.get(w.lower()) for w in text.words]

        def in_style(style: str) -> list[float | None]:
            return [math.nan if word in gaps else read_value(word, style) for word in text.words]

        plain = not self.written and not _has_commas(table)
        if plain and None not in (values := in_style("")):
            return values
        words = [word for word in text.counts() if word not in gaps]
        return in_style(style_of(table, self.name, words, dates=self.is_date, known=self.written))

    def _positions(self, text: Words, respelled: bool) -> list[int]:
        """`respelled` is for a file or for numbers: "007" may have become 7, and an accent may
        have become a character of its own. Other text must match as it does in an export."""
        known = dict.fromkeys(self.gap_words, MISSING)
        known |= {category: position for position, category in enumerate(self.categories)}
        if respelled and (unknown := [word for word in text.words if word not in known]):
            meanings = {_meaning(word): known[word] for word in self.categories}
            known |= {word: meanings.get(_meaning(word), UNSEEN) for word in unknown}
        return [known.get(word, UNSEEN) for word in text.words]


def _has_commas(table: Table) -> bool:
    return "," in (table.decimal, table.evident_decimal())


def _meaning(word: str) -> str | float:
    number = parse_number(word)
    return unicodedata.normalize("NFC", word) if number is None else number


def _has_digits(word: str) -> bool:
    return any(map(str.isdigit, word))


def finite(value: object) -> float:
    """A model's number as a float64."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError("expected a number")
    if not abs(value) <= 1.7976931348623157e308:
        raise InputError("a model's numbers must be finite")
    return float(value) + 0.0

"""The typed columns of a model."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from ..._errors import InputError, excerpt, listing, suggestion
from ..._literals import cell_text, quote
from ..._plain import make_plain, plain
from ..cells import Table
from ..cells.arrays import NARROW_TYPES
from ..cells.dates import (
    DATE_STYLES,
    FIRST_DAY,
    LAST_DAY,
    MONTHS,
    WEEKDAYS,
    Part,
    date_text,
    split_style,
)
from ..cells.durations import DURATION_STYLE
from ..cells.numbers import NUMBER_STYLES, parse_number
from ..cells.times import LAST_SECOND, TIME_STYLE, time_text
from ..cells.words import MISSING_WORDS
from ..cells.zones import zone_name
from .reading import BOOLEANS, read_column

Kind = Literal["number", "category", "boolean", "ignored"]

_LEVELS_OF_PART = {"time": (), "weekday": WEEKDAYS, "month": MONTHS}


@dataclass(frozen=True)
class Column:
    """One column of a model.

    Attributes:
        categories: The categories seen in training.
        codes: Numbers that stand outside the order, such as −7 for "does not apply".
        missing: Words that mean "missing" in this column, beside the usual ones.
        written: How its numbers were written, unless plainly. A date style makes it a column of
            dates, whose values are whole days since 1970. "HH:MM" makes it one of times of day,
            whose values are whole seconds since midnight. "1 days 02:30:00" is for durations,
            in seconds. A date style may end in ", years from 1930", for two-digit years.
        levels: The words of an ordered column, lowest first. Its values are their positions, and
            any other word is missing.
        source: The column of dates of which this is a part. The table has only that column.
        part: Which part: "time", "weekday" or "month". See `part_column`.
        zone: For dates, the IANA zone or the offset on whose clocks a timestamp is read if it has
            a zone or an offset itself. The default is UTC. Any other is read as it is written.
        narrow: "float32" or "float16", if training had such floats. A number that is exactly one
            then counts as that one's shortest decimal, even after a cast to float64.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    missing: tuple[str, ...] = ()
    written: str = ""
    levels: tuple[str, ...] = ()
    source: str = ""
    part: Part | Literal[""] = ""
    zone: str = ""
    narrow: str = ""

    def __post_init__(self) -> None:
        make_plain(self, "name", "categories", "codes", "missing", "levels")
        if not isinstance(self.name, str):
            raise InputError("a column's name must be text")
        where = f"column {excerpt(self.name)}"
        if self.kind not in get_args(Kind):
            raise InputError(f"{where} must be one of {', '.join(get_args(Kind))}")
        if self.categories and self.kind != "category":
            raise InputError(f"{where} has categories, but is of kind {self.kind}")
        if self.codes and self.kind != "number":
            raise InputError(f"{where} has special codes, but is of kind {self.kind}")
        styles = (*NUMBER_STYLES, *DATE_STYLES, TIME_STYLE, DURATION_STYLE)
        known = self.written in styles or (isinstance(self.written, str) and self._reads_dates)
        if not known or (self.written and self.kind != "number"):
            raise InputError(
                f"{where}: only a number, a date or a time is written as {listing(styles[1:])}"
            )
        if self.zone != "":
            if not self._reads_dates:
                raise InputError(f"{where} holds no dates, so it has no zone")
            object.__setattr__(self, "zone", zone_name(self.zone))
        if self.narrow != "" and not (self.narrow in NARROW_TYPES and self.may_be_narrow):
            raise InputError(f"{where} cannot be {excerpt(self.narrow)}")
        if self.part or self.source:
            self._check_part(where)
        elif self.levels and (self.kind != "number" or self.written or self.codes):
            raise InputError(f"{where} has levels, so it has no other kind, style or codes")
        words = (*self.categories, *(() if self.part else self.levels), *self.missing)
        if not all(isinstance(word, str) and word and word == word.strip() for word in words):
            raise InputError(f"{where}: its words must be text, neither empty nor padded")
        if not self._is_worded and any(map(self._spells_value, self.missing)):
            raise InputError(f'{where}: a value cannot be a word for "missing"; make it a code')
        if len(set(words)) < len(words):
            raise InputError(f"{where} lists a word twice")
        object.__setattr__(self, "codes", tuple(sorted(set(map(self.bound, self.codes)))))

    def __repr__(self) -> str:
        # A checkpoint knows its columns by this text, so later fields show only where they are set.
        values = [(f.name, getattr(self, f.name)) for f in fields(self) if f.name != "narrow"]
        # The type of its floats and the century of two-digit years are left out, as its values
        # show all that they change.
        values[5] = "written", self.written.partition(", years")[0]
        shown = values[:6] + [(name, value) for name, value in values[6:] if value]
        return f"Column({', '.join(f'{name}={value!r}' for name, value in shown)})"

    def _check_part(self, where: str) -> None:
        if self.part not in get_args(Part):
            raise InputError(f"{where}: the parts of a date are {listing(get_args(Part))}")
        if not isinstance(self.source, str) or not self._reads_dates:
            raise InputError(f"{where} must be a part of a column of dates")
        if self.name != (name := f"{self.part}({self.source})"):
            raise InputError(f"{where} must be named {excerpt(name)}")
        if self.levels not in ((), _LEVELS_OF_PART[self.part]) or self.codes:
            raise InputError(f"{where} is a part of a date, so it has no levels or codes to choose")
        object.__setattr__(self, "levels", _LEVELS_OF_PART[self.part])

    def part_column(self, part: Part) -> "Column":
        """The time of day, the weekday or the month of this column of dates."""
        if not self.is_date:
            raise InputError(f"column {excerpt(self.name)} holds no dates, so it has no {part}")
        return replace(self, name=f"{part}({self.name})", codes=(), source=self.name, part=part)

    @property
    def choices(self) -> tuple[str, ...] | tuple[bool, ...]:
        return (False, True) if self.kind == "boolean" else self.categories

    @property
    def is_unlisted(self) -> bool:
        """Whether it holds categories or levels that the model does not list."""
        return self.kind == "category" and not self.categories

    @property
    def is_date(self) -> bool:
        """Whether its values are days. Those of a part of a date are not."""
        return self._reads_dates and not self.part

    @property
    def is_time(self) -> bool:
        """Whether its values are times of day, as a column of their own or as a part of a date."""
        return self.written == TIME_STYLE or self.part == "time"

    @property
    def may_be_narrow(self) -> bool:
        """Whether its cells may be floats: plain numbers, or categories or levels."""
        return self.kind in ("number", "category") and not self.written

    @property
    def input_name(self) -> str:
        """The table's column that it reads."""
        return self.source if self.part else self.name

    @property
    def whole_range(self) -> tuple[int, int] | None:
        """The least and the greatest value of dates, times or levels, which are whole numbers."""
        if self.levels:
            return 0, len(self.levels) - 1
        if self.is_time:
            return 0, LAST_SECOND
        return (FIRST_DAY, LAST_DAY) if self.is_date else None

    def value_of(self, literal: str) -> float:
        """The value that a level's name stands for."""
        if not self.levels:
            raise InputError(f"column {excerpt(self.name)} has no levels")
        if not isinstance(literal, str):
            raise InputError(f"column {excerpt(self.name)} holds {self._examples}")
        if literal not in self.positions:
            hint = suggestion(literal, self.levels)
            raise InputError(f"column {excerpt(self.name)} has no level {excerpt(literal)}; {hint}")
        return float(self.positions[literal])

    def bound(self, value: object) -> float:
        """A number that a condition on this column may mention."""
        number, ends = finite(value), self.whole_range
        if ends and not (number.is_integer() and ends[0] <= number <= ends[1]):
            raise InputError(f"column {excerpt(self.name)} holds {self._examples}")
        return number

    def text(self, value: str | float) -> str:
        """A value as the text form writes it."""
        if self.levels:
            return quote(self.levels[int(value)])
        if self.is_time:
            return time_text(float(value))
        return date_text(float(value)) if self.is_date else cell_text(value)

    @property
    def _examples(self) -> str:
        if self.levels:
            return f"levels, such as {excerpt(self.levels[0])}"
        return "times of day, such as 13:30" if self.is_time else "dates, such as 2024-12-31"

    @property
    def _reads_dates(self) -> bool:
        return split_style(self.written) is not None

    @property
    def _is_worded(self) -> bool:
        return self.kind == "category" or bool(self.levels and not self.part)

    @cached_property
    def positions(self) -> dict[str | bool, int]:
        """Where each level or choice stands."""
        words: tuple[str | bool, ...] = self.levels or self.choices
        return {word: position for position, word in enumerate(words)}

    def read(self, table: Table) -> np.ndarray:
        """Numbers as float64 with NaN for missing, anything else as positions in `choices`."""
        return read_column(self, table)

    @property
    def gap_words(self) -> list[str]:
        """The texts that are read as a missing value."""
        return sorted({*MISSING_WORDS, *self.missing} - {*self.categories, *self.levels})

    def _spells_value(self, word: str) -> bool:
        return word.lower() in BOOLEANS if self.choices else parse_number(word) is not None


def finite(value: object) -> float:
    """A model's number as a float64."""
    if isinstance(value := plain(value), bool) or not isinstance(value, int | float):
        raise InputError("expected a number")
    if not abs(value) <= 1.7976931348623157e308:
        raise InputError("a model's numbers must be finite")
    return float(value) + 0.0

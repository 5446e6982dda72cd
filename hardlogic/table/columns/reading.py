"""How a table's cells become the values of a typed column."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Protocol

import numpy as np

from ..._errors import InputError, excerpt, note
from ..cells import Table
from ..cells.dates import (
    FIRST_YEAR,
    ISO,
    Part,
    joined_style,
    one_for_each_day,
    part_of,
    read_stamp,
    split_style,
)
from ..cells.durations import DURATION_STYLE, read_duration
from ..cells.floats import widened
from ..cells.numbers import parse_number
from ..cells.times import TIME_STYLE, read_time
from ..cells.values import Typed, as_typed, meaning
from ..cells.words import Words, as_words, is_gap
from ..cells.zones import in_zone
from .quiet import QUIET
from .styles import date_orders, read_value, style_of

# Categories and Booleans are read as positions in `Column.choices`, or as one of these.
MISSING = -1
UNSEEN = -2

BOOLEANS = {"false": 0, "true": 1, "0": 0, "1": 1, "0.0": 0, "1.0": 1}


class Readable(Protocol):
    """What reading needs of a `Column`, which imports this module to read itself."""

    @property
    def name(self) -> str: ...
    @property
    def input_name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def written(self) -> str: ...
    @property
    def zone(self) -> str: ...
    @property
    def part(self) -> Part | Literal[""]: ...
    @property
    def is_date(self) -> bool: ...
    @property
    def levels(self) -> Sequence[str]: ...
    @property
    def positions(self) -> Mapping[str | bool, int]: ...
    @property
    def missing(self) -> Sequence[str]: ...
    @property
    def gap_words(self) -> Sequence[str]: ...


def read_column(column: Readable, table: Table) -> np.ndarray:
    if column.is_date or column.part:
        return _read_dates(column, table)
    if column.kind == "category" or column.levels:
        found = read_positions(column, table)
        return np.where(found < 0, np.nan, found) if column.levels else found
    cells = table.cells(column.name)
    if column.kind == "boolean":
        read = _each(column, as_words(cells), lambda word: BOOLEANS.get(word.lower()), MISSING)
        return _rows(column, table, as_words(cells), read, "true or false").astype(np.int32)
    if column.written == TIME_STYLE:
        text = as_words(cells)
        return _rows(column, table, text, _each(column, text, read_time), "a time of day")
    if not isinstance(cells, Words):
        return np.asarray(widened(cells), np.float64)
    if column.written == DURATION_STYLE:
        return _rows(column, table, cells, _each(column, cells, _read_seconds), "a duration")
    return _read_numbers(column, table, cells)


def read_stamps(column: Readable, table: Table) -> np.ndarray:
    """`(3, rows)`: the days, the seconds and the offsets of a column of dates, as written."""
    text = as_words(table.cells(column.input_name))
    if (stamps := text.stamps()) is not None:
        return stamps
    known, first_year = split_style(column.written) or (ISO, FIRST_YEAR)

    def in_order(order: str) -> list[Any]:
        read = partial(read_stamp, style=joined_style(order, first_year))
        return _each(column, text, read, (math.nan,) * 3)

    if known not in date_orders(table) or None in (values := in_order(known)):
        words = one_for_each_day(_filled(column, text))
        values = in_order(style_of(table, column.input_name, words, dates=True, known=known))
    return _rows(column, table, text, values, "a date", (0, 0, 0)).reshape(-1, 3).T


def read_positions(column: Readable, table: Table) -> np.ndarray:
    """Each row's position among the categories or the levels, or MISSING, or UNSEEN."""
    cells, known = table.cells(column.name), column.positions
    text, gaps = as_words(cells), set(column.gap_words)
    found = [known.get(word, MISSING if word in gaps else UNSEEN) for word in text.words]
    if UNSEEN in found:
        in_file = table.lines is not None
        words = (in_file and typed_words(text)) or text.words
        spellings = [word for word in known if isinstance(word, str)]
        by_meaning = _lookup(spellings, meaning, any(isinstance(word, Typed) for word in words))
        # In a file, an accent may have become a character of its own.
        by_letters = _lookup(spellings, partial(unicodedata.normalize, "NFC"), in_file)
        for at, word in enumerate(words):
            if found[at] == UNSEEN:
                other = by_meaning if isinstance(word, Typed) else by_letters
                found[at] = known[word] if word in known else other(word)
    return np.array(found, np.int32).take(text.codes)


def typed_words(text: Words) -> list[str] | None:
    """A text file has no types. But a column that holds nothing except typed cells, as programs
    save them, is read as those cells, as it would be in a frame."""
    present = np.bincount(text.codes, minlength=len(text.words)).tolist()
    words = []
    for word, rows in zip(text.words, present, strict=True):
        typed = as_typed(word) if rows and not is_gap(word) else word
        if typed is None:
            return None
        words.append(typed)
    return words


def _lookup(words: Sequence[str], key: Callable[[str], Any], used: bool) -> Callable[[str], int]:
    """The position of the only word with the same key."""
    keys = list(map(key, words)) if used else []
    counts = Counter(keys)
    positions = {each: at for at, each in enumerate(keys) if counts[each] == 1}
    return lambda word: positions.get(key(word), UNSEEN)


def _read_dates(column: Readable, table: Table) -> np.ndarray:
    stamps = read_stamps(column, table)
    values = part_of(in_zone(stamps, column.zone), column.part)
    moves = not column.zone and not QUIET.get() and np.any(abs(stamps[2]) > 0)
    if moves and not np.array_equal(values, part_of(stamps[:2], column.part), equal_nan=True):
        zone = as_words(table.cells(column.input_name)).zone or "America/New_York"
        note(
            f"the model has no zone for column {excerpt(column.input_name)}, so timestamps with "
            "an offset are read in UTC, which moves some dates or times. To declare the zone, end "
            f"the column's line in the model's text with, say: , zone {excerpt(zone)}"
        )
    return values


def _read_numbers(column: Readable, table: Table, text: Words) -> np.ndarray:
    plain = not column.written and "," not in (table.decimal, table.evident_decimal())
    if plain and (numbers := text.numbers()) is not None:
        return numbers
    if not plain or None in (values := _each(column, text, partial(read_value, style=""))):
        words = _filled(column, text)
        style = style_of(table, column.name, words, dates=False, known=column.written)
        values = _each(column, text, partial(read_value, style=style))
    return _rows(column, table, text, values, "a number")


def _read_seconds(word: str) -> float | None:
    seconds = read_duration(word)
    return parse_number(word) if seconds is None else seconds


def _filled(column: Readable, text: Words) -> list[str]:
    return [word for word in text.counts() if not is_gap(word) and word not in column.missing]


def _each(
    column: Readable, text: Words, read: Callable[[str], Any], gap: Any = math.nan
) -> list[Any]:
    return [gap if is_gap(word) or word in column.missing else read(word) for word in text.words]


def _rows(
    column: Readable, table: Table, text: Words, values: list[Any], wanted: str, unused: Any = 0
) -> np.ndarray:
    """Each row's value, from each word's. None is an error, unless no row holds that word."""
    if None in values:
        present = text.counts()
        for word, value in zip(text.words, values, strict=True):
            if value is None and word in present:
                like = column.kind == "number" and any(map(str.isdigit, word))
                raise InputError(
                    f"{table.place(column.input_name, word)}: {excerpt(word)} is not {wanted}"
                    f"{' written like the others' * like}; {how_to_correct(word)}"
                )
        values = [unused if value is None else value for value in values]
    return np.array(values, np.float64)[text.codes]


def how_to_correct(word: str) -> str:
    return (
        f"correct it, leave the cell empty, or give --missing {excerpt(word)} "
        "(in Python, an option of read_table)"
    )

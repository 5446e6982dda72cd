"""How a table's cells become the values of a typed column."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

import numpy as np

from ..._errors import InputError, excerpt, note
from ..cells import Table
from ..cells.arrays import undo_cast
from ..cells.dates import (
    Part,
    part_of,
)
from ..cells.durations import DURATION_STYLE, read_duration
from ..cells.numbers import parse_number
from ..cells.times import TIME_STYLE, read_time
from ..cells.values import Typed, as_typed, composed, folded, meaning, spellings, word_of
from ..cells.words import Words, as_words, is_gap
from ..cells.zones import in_zone, may_be_other_season
from .quiet import QUIET
from .styles import read_dates, read_numbers

# Categories and Booleans are read as positions in `Column.choices`, or as one of these.
MISSING = -1
UNSEEN = -2

BOOLEANS = {"false": 0, "true": 1, "0": 0, "1": 1, "0.0": 0, "1.0": 1}
_EXAMPLE = "America/New_York"


def _read_seconds(word: str) -> float | None:
    seconds = read_duration(word)
    return parse_number(word) if seconds is None else seconds


_CLOCKS: dict[str, tuple[Callable[[str], float | None], str]] = {
    TIME_STYLE: (read_time, "a time of day"),
    DURATION_STYLE: (_read_seconds, "a duration"),
}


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
    def narrow(self) -> str: ...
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
    return undo_cast(_read_values(column, table), column.narrow)


def _read_values(column: Readable, table: Table) -> np.ndarray:
    cells = table.cells(column.name)
    if column.kind == "number" and column.written != TIME_STYLE and not isinstance(cells, Words):
        return np.asarray(cells, np.float64)
    text = as_words(cells)
    if column.kind == "boolean":
        bits = {word: BOOLEANS.get(word.lower()) for word in _filled(column, text)}
        return _rows(column, table, text, bits, "true or false", MISSING).astype(np.int32)
    if column.written in _CLOCKS:
        read, wanted = _CLOCKS[column.written]
        return _rows(column, table, text, {w: read(w) for w in _filled(column, text)}, wanted)
    plain = not column.written and "," not in (table.decimal, table.evident_decimal())
    if plain and (numbers := text.numbers()) is not None:
        return numbers
    values = read_numbers(table, column.name, _filled(column, text), column.written)
    return _rows(column, table, text, values, "a number")


def read_stamps(column: Readable, table: Table) -> np.ndarray:
    """`(3, rows)`: the days, the seconds and the offsets of a column of dates, as written."""
    text = as_words(table.cells(column.input_name))
    if (stamps := text.stamps()) is not None:
        return stamps
    values = read_dates(table, column.input_name, _filled(column, text), column.written)
    return _rows(column, table, text, values, "a date", (math.nan,) * 3).reshape(-1, 3).T


def _read_dates(column: Readable, table: Table) -> np.ndarray:
    stamps = read_stamps(column, table)
    values = part_of(in_zone(stamps, column.zone), column.part)
    if QUIET.get() or not np.any(abs(stamps[2]) >= 0):
        return values
    moved = abs(values - part_of(stamps[:2], column.part)) > 0
    text, name = as_words(table.cells(column.input_name)), column.input_name
    how = f"end the column's line in the model's text with: , zone {excerpt(text.zone or _EXAMPLE)}"
    if not column.zone and moved.any():
        note(
            f"the model has no zone for column {excerpt(name)}, so timestamps with an offset are "
            f"read in UTC, which moves some dates or times. To declare a zone, {how}"
        )
    elif moved.any() and (doubtful := moved & may_be_other_season(stamps, column.zone)).any():
        word = text.words[text.codes[doubtful.argmax()]]
        raise InputError(
            f"{table.place(name, word)}: {excerpt(word)} may be on the other side of summer time, "
            f"but the model has only the offset {column.zone}; to name the zone, fit with --type "
            f'"{name}=date in {_EXAMPLE}", or {how}'
        )
    return values


def _filled(column: Readable, text: Words) -> list[str]:
    return [word for word in text.counts() if not is_gap(word) and word not in column.missing]


def _rows(
    column: Readable,
    table: Table,
    text: Words,
    values: dict[str, Any],
    wanted: str,
    gap: Any = math.nan,
) -> np.ndarray:
    """Each row's value, from those of the words that are no gaps. None is an error."""
    for word, value in values.items():
        if value is None:
            like = column.kind == "number" and any(map(str.isdigit, word))
            raise InputError(
                f"{table.place(column.input_name, word)}: {excerpt(word)} is not {wanted}"
                f"{' written like the others' * like}; {how_to_correct(word)}"
            )
    return np.array([values.get(word, gap) for word in text.words], np.float64)[text.codes]


def how_to_correct(word: str) -> str:
    return (
        f"correct it, leave the cell empty, or give --missing {excerpt(word)} "
        "(in Python, an option of read_table)"
    )


def read_positions(column: Readable, table: Table) -> np.ndarray:
    """Each row's position among the categories or the levels, or MISSING, or UNSEEN."""
    text, known, gaps = as_words(table.cells(column.name)), column.positions, set(column.gap_words)
    found = [known.get(word, MISSING if word in gaps else UNSEEN) for word in text.words]
    if UNSEEN not in found:
        return np.array(found, np.int32).take(text.codes)
    names = [word for word in known if isinstance(word, str)]
    by_meaning, by_letters, by_accents = (_lookup(names, k) for k in (meaning, folded, composed))
    # Text has lost its type, and a program that read such a column saves 250.10 as 250.1.
    retyped = all(parse_number(name) is not None or name.lower() in BOOLEANS for name in names)
    for at in np.intersect1d(np.flatnonzero(np.equal(found, UNSEEN)), text.codes).tolist():
        word = text.words[at]
        typed = word if type(word) is Typed else as_typed(word, table.lines is not None)
        if typed is not None and (typed is word or retyped or "." not in word):
            value = _uncast(typed, column.narrow)
            name = value if value in known else by_meaning(value)
        else:
            name = by_accents(word) or by_letters(word)
            # An export lists the spellings that it knows, and must not differ from the model.
            if name and word not in spellings(name) and not QUIET.get():
                raise InputError(
                    f"{table.place(column.name, word)}: {excerpt(word)} differs from "
                    f"{excerpt(name)} only in the case of some letters; spell it as the model does"
                )
            name = typed if typed in known else name
        found[at] = UNSEEN if name is None else known[name]
    return np.array(found, np.int32).take(text.codes)


def _uncast(word: str, narrow: str) -> str:
    if not narrow or (number := parse_number(word)) is None:
        return word
    (decimal,) = undo_cast(np.array([number]), narrow)
    return word if decimal == number else word_of(decimal)


def _lookup(words: Sequence[str], key: Callable[[str], Any]) -> Callable[[str], str | None]:
    """The only word with the same key."""
    only: dict[Any, str | None] = {}
    for word in words:
        only[key(word)] = None if key(word) in only else word
    return lambda word: only.get(key(word))

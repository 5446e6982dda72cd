"""How models read a column's cells, and the cells on which two of them may part ways."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import permutations, product
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, excerpt
from ..model.column_text import kind_name
from ..table.cells.dates import FIRST_DAY, LAST_DAY, date_text, days_of
from ..table.cells.numbers import parse_number
from ..table.cells.times import LAST_SECOND, read_time
from ..table.cells.values import meaning
from ..table.cells.zones import find_zone
from ..table.columns import Column
from ..table.conditions import Compare, Condition, OneOf, Ramp
from ..table.frames import as_table

_MOST_YEARS = 8


class Reading(NamedTuple):
    """Some cells, and what each column makes of them."""

    cells: list[Any]
    values: dict[Column, np.ndarray]

    @classmethod
    def joined(cls, *parts: "Reading") -> "Reading":
        values = {c: np.concatenate([part.values[c] for part in parts]) for c in parts[0].values}
        return cls([cell for part in parts for cell in part.cells], values)

    @property
    def differs(self) -> bool:
        """Whether two columns of one name have different values, or may have in another year."""
        by_name = {column.name: values for column, values in self.values.items()}
        return len(_zones(list(self.values))) > 1 or not all(
            np.array_equal(values, by_name[column.name], equal_nan=True)
            for column, values in self.values.items()
        )


def read_cells(columns: Sequence[Column], cells: list[Any]) -> Reading:
    """The columns all read the same one of a table. Its cells go in as a verdict's rows do."""
    table = as_table({columns[0].input_name: cells})
    return Reading(cells, {column: column.read(table) for column in columns})


def check_alike(columns: Sequence[Column]) -> None:
    """Refuse columns of one name that have no cells in common."""
    kinds = ["date" if column.part else kind_name(column) for column in columns]
    if len(set(kinds)) > 1 and set(kinds) != {"category", "ordered"}:
        name, other = excerpt(columns[0].input_name), next(k for k in kinds if k != kinds[0])
        if {kinds[0], other} == {"date", "number"}:
            raise InputError(f"column {name} holds dates in only one of the models")
        ours, theirs = (f"an {k} one" if k == "ordered" else f"a {k}" for k in (kinds[0], other))
        raise InputError(
            f"column {name} is {ours} in one model and {theirs} in the other, so they cannot read "
            "the same row"
        )


def other_spellings(
    columns: Sequence[Column], conditions: Sequence[Condition], times: Sequence[str] = ("",)
) -> Reading:
    """Cells that all the columns accept, and that their own lists of words, styles or zones may
    make them read differently.

    Args:
        conditions: Those on the column itself, not on its parts.
        times: What may follow a date.
    """
    first, batches = columns[0], defaultdict(list)
    # One model may name a level by its position, and the other the same word as a category.
    bounds = [] if _is_worded(first) else _sorted_bounds(conditions)
    if len(zones := _zones(columns)) > 1:
        batches["zone"] = list(_instants(bounds, times, zones, any(c.part for c in columns)))
    if len({column.written for column in columns}) > 1:
        dated = first.is_date or first.part
        for kind, cell in _ambiguous_dates(bounds, times) if dated else _ambiguous_numbers(bounds):
            batches[kind].append(cell)
    elif len(columns) > 1 and _is_worded(first):
        for cell in _respellings([word for column in columns for word in column.positions]):
            batches[type(cell).__name__].append(cell)
    parts = [Reading([], {column: np.empty(0, np.int32) for column in columns})]
    # A batch has one type and one style, so that no cell affects how another is read.
    for cells in batches.values():
        with suppress(InputError):
            parts.append(read_cells(columns, cells))
    return Reading.joined(*parts)


def accept_the_same(columns: Sequence[Column]) -> bool:
    """False if one of the models refuses a cell that the other reads."""
    strict = [c for c in columns if not _is_worded(c)]
    return len({(column.written, frozenset(column.missing)) for column in strict}) <= 1


def spell_the_same(columns: Sequence[Column]) -> bool:
    """False if they list different spellings of one value. Which of them a cell matches then
    depends on what holds it, and on the rest of its column."""
    lists = [set(column.positions) for column in columns if _is_worded(column)]
    words = {str(word) for own in lists for word in own}
    meanings = {meaning(unicodedata.normalize("NFC", word)) for word in words}
    return len(meanings) == len(words) or all(own == lists[0] for own in lists)


def widen_the_same(columns: Sequence[Column]) -> bool:
    return len({column.narrow for column in columns}) <= 1


def _zones(columns: Sequence[Column]) -> list[str]:
    return sorted({column.zone or "UTC" for column in columns})


def _is_worded(column: Column) -> bool:
    return column.kind == "category" or bool(column.levels and not column.part)


def _sorted_bounds(conditions: Sequence[Condition]) -> list[float]:
    return sorted({bound for condition in conditions for bound in _bounds(condition)})


def _bounds(condition: Condition) -> tuple[float, ...]:
    if isinstance(condition, Ramp):
        return condition.low, condition.high
    if isinstance(condition, Compare):
        return (condition.value,)
    return condition.values if isinstance(condition, OneOf) else ()


def _ambiguous_dates(bounds: list[float], times: Sequence[str]) -> Iterator[tuple[str, str]]:
    """In a bound's own year the order of day and month matters, and in any year the century."""
    years = list(dict.fromkeys(date_text(bound)[:4] for bound in bounds))[:_MOST_YEARS]
    for year in years or ["2000"]:
        for first, second in permutations(range(1, 13), 2):
            yield from (("order", f"{first:02}/{second:02}/{year}{time}") for time in times)
    for short, day, time in product(range(100), ("01-Jan", "31-Dec"), times):
        yield "century", f"{day}-{short:02}{time}"


def _instants(
    bounds: list[float], times: Sequence[str], zones: list[str], has_parts: bool
) -> Iterator[str]:
    """Where a day that matters starts and ends in each zone, and the `times` on that day."""
    days = {bound + step for bound in bounds for step in (-1, 0, 1)}
    if has_parts or not days:
        # The firsts of the months fall on every weekday, in summer and in winter.
        year = int(date_text(bounds[0])[:4]) if bounds else 2024
        firsts = [days_of(datetime(year, month, 1).date()) for month in range(1, 13)]
        days |= {first - step for first in firsts for step in (0, 1)}
    seconds = sorted({0, LAST_SECOND, *(read_time(time.strip()) or 0 for time in times)})
    for day, second, zone in product(sorted(days), seconds, zones):
        if FIRST_DAY <= day <= LAST_DAY:
            start = datetime(1970, 1, 1, tzinfo=find_zone(zone))
            yield (start + timedelta(day, second)).isoformat(" ")


def _ambiguous_numbers(bounds: list[float]) -> Iterator[tuple[str, str]]:
    """1.234 is that or a thousand times as much, and so is 1,234."""
    aims = {size for bound in bounds for size in (bound, 1000 * bound) if abs(size) < 1e6}
    wholes = {near(aim) + step for aim in aims for near in (floor, ceil) for step in (-1, 0, 1)}
    for whole in sorted(wholes | {1001, 999_999, -1001, -999_999}, key=lambda x: (abs(x), -x)):
        if 1000 <= abs(whole) < 10**6:
            yield from ((mark, f"{whole:,}".replace(",", mark)) for mark in ".,")


def _respellings(words: list[Any]) -> Iterator[Any]:
    """A typed cell may match a word that spells it, and an accent has two forms."""
    yield from (False, True)
    for word in words:
        yield from sorted({unicodedata.normalize(form, word) for form in ("NFC", "NFD")} - {word})
        if re.fullmatch(r"[+-]?[0-9]{1,40}", word):
            yield int(word)
        if (number := parse_number(word)) is not None:
            yield number

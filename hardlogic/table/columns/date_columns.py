"""What training makes of a column of dates: its zone, its century and the parts to test."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..._errors import InputError, excerpt, note
from ..cells import Table
from ..cells.dates import (
    DAY_FIRST,
    FIRST_YEAR,
    ISO,
    Part,
    has_short_year,
    is_period,
    joined_style,
    one_for_each_day,
    part_of,
    read_date,
)
from ..cells.zones import offset_text
from .column import Column
from .guesses import name_words, note_guess, type_option
from .styles import style_of

_BIRTH = re.compile(r"birth|\b(dob|born|bday)\b")
_DATE_WORDS = {"date", "day", "dt", "dob", "datetime", "timestamp"}
# 1927 to 2064, as a spreadsheet counts.
_SERIALS = (10_000, 60_000)
# Two-digit years up to this one stay in this century, and births after it are of the last.
_PIVOT = 2030


def dated_style(table: Table, name: str, words: Collection[str]) -> str:
    """The order of day and month, with the century that puts two-digit years closest together."""
    words = one_for_each_day(words)
    order = style_of(table, name, words, dates=True)
    if all(map(is_period, words)):
        note_guess(name, "holds months or quarters, which are read as their first days", "category")
    short = [word for word in words if has_short_year(word)]
    readable = DAY_FIRST if order == ISO else order
    years = _years(np.array([read_date(word, readable) for word in short or words], float))
    if short and years.size:
        firsts = range(_PIVOT - 99, 1900, -1) if is_birth(name) else range(FIRST_YEAR, 1930, -1)
        years = min((first + (years - first) % 100 for first in firsts), key=np.ptp)
        if years.min() < FIRST_YEAR or years.max() > _PIVOT:
            note(
                f"column {excerpt(name)} has two-digit years, which are read as {years.min()} to "
                f"{years.max()}; if that is the wrong century, write them in full"
            )
    return joined_style(order, _first_year(name, years))


def iso_style(name: str, days: np.ndarray) -> str:
    return joined_style(ISO, _first_year(name, _years(days)))


def _years(days: np.ndarray) -> np.ndarray:
    """Without those that stand for "always" and "never"."""
    years = np.unique(days[~np.isnan(days)]).astype("M8[D]").astype("M8[Y]").astype(int) + 1970
    return years[(years > 1800) & (years < FIRST_YEAR + 100)]


def _first_year(name: str, years: np.ndarray) -> int:
    """Of the hundred that two digits may mean, in any later table too. They hold training's."""
    earliest, latest = (int(years.min()), int(years.max())) if years.size else (_PIVOT, _PIVOT)
    if is_birth(name):
        return min(earliest, max(latest + 10, _PIVOT) - 99)
    return FIRST_YEAR if earliest > 1988 else min(earliest, (earliest + latest + 1) // 2 - 49)


def with_zone(column: Column, typed_zone: str, offsets: np.ndarray) -> Column:
    """With the zone of its cells' type or their one offset, so that hours and days stay local."""
    if column.zone or typed_zone or np.isnan(offsets).all():
        return replace(column, zone=column.zone or typed_zone)
    least, most = float(np.nanmin(offsets)), float(np.nanmax(offsets))
    if least == most and not least % 60:
        return replace(column, zone=offset_text(least))
    varied = f"column {excerpt(column.name)} has offsets from {offset_text(least)} to "
    option = type_option(column.name, "date in America/New_York")
    if (least, most) == (0, 3600):  # see `may_be_other_season`
        raise InputError(f"{varied}+01:00, as with summer time; name the zone, as in {option}")
    note(
        f"{varied}{offset_text(most)}, so it is read in UTC. For local days and hours name the "
        f"zone, as in {option}"
    )
    return replace(column, zone="UTC")


def useful_parts(name: str, moments: np.ndarray) -> list[Part]:
    """The parts that vary and come round again, so that a rule on them can hold for later dates."""
    moments = moments[:, ~np.isnan(moments[0])]
    days = np.unique(moments[0])
    if not days.size or is_birth(name):
        return []
    # The weekday of a month's first or last day is an accident of the calendar.
    dates = days.astype(np.int64).astype("M8[D]")
    next_days = dates + np.timedelta64(1, "D")
    monthly = any(np.all(each.astype("M8[M]") == each) for each in (dates, next_days))
    span = days[-1] - days[0]
    recurs: dict[Part, bool] = {
        "time": True,
        "weekday": span >= 6 and not monthly,
        "month": span >= 365,
    }
    return [part for part, wanted in recurs.items() if wanted and _varies(part_of(moments, part))]


def note_serial_days(name: str, numbers: np.ndarray) -> None:
    """A spreadsheet saves a date that has lost its format as a count of days."""
    if _DATE_WORDS.isdisjoint(name_words(name)):
        return
    if np.fmin.reduce(numbers) > _SERIALS[0] and np.fmax.reduce(numbers) < _SERIALS[1]:
        note(
            f"column {excerpt(name)} is read as numbers, but may hold a spreadsheet's day counts; "
            "to have dates, format it as dates and save it again"
        )


def _varies(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def is_birth(name: str) -> bool:
    return bool(_BIRTH.search(" ".join(name_words(name))))

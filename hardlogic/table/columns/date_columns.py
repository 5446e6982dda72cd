"""What training makes of a column of dates: its zone, its century and the parts to test."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import date

import numpy as np

from ..._errors import excerpt, note
from ..cells.dates import (
    Part,
    date_text,
    has_short_year,
    is_period,
    joined_style,
    part_of,
    read_date,
)
from ..cells.zones import offset_text
from .column import Column
from .guesses import name_words, note_guess, type_option

_BIRTH = re.compile(r"birth|\b(dob|born|bday)\b")
_DATE_WORDS = {"date", "day", "dt", "dob", "datetime", "timestamp"}
# 1927 to 2064, as a spreadsheet counts.
_SERIALS = (10_000, 60_000)
# Where two-digit years lie in the past, this many years to come still fit in their century.
_YEARS_AHEAD = 9


def dated_style(name: str, words: Collection[str], order: str) -> str:
    """The order of day and month, with the century in which two-digit years make most sense."""
    if all(map(is_period, words)):
        note_guess(name, "holds months or quarters, which are read as their first days", "category")
    days = (read_date(word, order) for word in words if has_short_year(word))
    years = {int(date_text(day)[:4]) for day in days if day is not None}
    now = date.today().year
    if max(years, default=now) <= now:
        return order
    past = {year - 100 * (year > now) for year in years}
    if not _is_birth(name) and max(past) - min(past) >= max(years) - min(years):
        note(
            f"column {excerpt(name)} has two-digit years, which are read as {min(years)} to "
            f"{max(years)}; if they lie in the past, write them in full"
        )
        return order
    guess = f"has two-digit years, which are read as {min(past)} to {max(past)}"
    note_guess(name, f"{guess}, and not as {min(years)} to {max(years)}", "date")
    return joined_style(order, min(*past, now + _YEARS_AHEAD - 99))


def with_zone(column: Column, typed_zone: str, offsets: np.ndarray) -> Column:
    """With the zone of its cells' type or their one offset, so that hours and days stay local."""
    if column.zone or typed_zone or np.isnan(offsets).all():
        return replace(column, zone=column.zone or typed_zone)
    least, most = float(np.nanmin(offsets)), float(np.nanmax(offsets))
    if least == most and not least % 60:
        return replace(column, zone=offset_text(least))
    note(
        f"column {excerpt(column.name)} has offsets from {offset_text(least)} to "
        f"{offset_text(most)}, so it is read in UTC. For local days and hours name the zone, as in "
        f"{type_option(column.name, 'date in America/New_York')}"
    )
    return replace(column, zone="UTC")


def useful_parts(name: str, moments: np.ndarray) -> list[Part]:
    """The parts that vary and come round again, so that a rule on them can hold for later dates."""
    moments = moments[:, ~np.isnan(moments[0])]
    days = np.unique(moments[0])
    if not days.size or _is_birth(name):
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


def _is_birth(name: str) -> bool:
    return bool(_BIRTH.search(" ".join(name_words(name))))

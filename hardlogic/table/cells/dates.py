"""Dates as whole days since 1970, and their parts.

A *moment* is a pair: the day, and the second of that day. A bare date is at midnight. A *stamp*
is a moment as it is written, and then its offset from UTC in seconds, or NaN. See `zones`.
"""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from .times import CLOCK, ZONE, read_offset, read_time

Part = Literal["time", "weekday", "month"]

ISO, DAY_FIRST, MONTH_FIRST = DATE_STYLES = ("YYYY-MM-DD", "DD/MM/YYYY", "MM/DD/YYYY")
# A two-digit year is this one or one of the 99 after it, unless the style names another.
FIRST_YEAR = 1969
_STYLE = re.compile(rf"({'|'.join(DATE_STYLES)})(?:, years from ([12][0-9]{{3}}))?")

DAY = 86_400
_EPOCH = date(1970, 1, 1)
FIRST_DAY, LAST_DAY = (date.min - _EPOCH).days, (date.max - _EPOCH).days

# Not the calendar module's names, which follow the locale.
MONTH_NAMES = ("january", "february", "march", "april", "may", "june", "july", "august",
               "september", "october", "november", "december")  # fmt: skip
MONTHS = tuple(name[:3].title() for name in MONTH_NAMES)
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

# The day is read apart from the time, and remembered, since many timestamps share it.
_TIMESTAMP = re.compile(rf"(.{{6,40}}?)(?:T|:|,? +)({CLOCK})({ZONE})", re.A | re.I)
_REMEMBERED = 2**15
_YEAR, _DAY, _NAME = r"(?P<y>\d{4}|\d\d)", r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<m>[a-z]{3,9})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY_FORMS = (
    r"(?P<y>\d{4})(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark)(?P<d>\d\d?)",
    rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
    rf"{_WEEKDAY}{_DAY}\.?[-/ ]{_NAME},?[-/ ]{_YEAR}",
    rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}",
    rf"(?P<d>\d\d){_NAME}(?P<y>\d{{4}})",
)
# A week, a month or a quarter stands for its first day. Without a day to vouch for it, a year
# must be a likely one. Dec-11 is how spreadsheets show December 2011.
_NEAR_YEAR = r"(?P<y>(?:1[6-9]|2[01])\d\d)"
_PERIOD_FORMS = (
    rf"{_NEAR_YEAR}[-/M](?P<m>\d\d)",
    rf"(?P<m>\d\d?)/{_NEAR_YEAR}",
    rf"(?P<m>\d\d)-{_NEAR_YEAR}",
    rf"{_NAME},?[-/ ]?{_NEAR_YEAR}",
    rf"{_NAME}(?:-| ?')(?P<y>\d\d)",
    rf"{_NEAR_YEAR}[-/ ]{_NAME}",
    rf"{_NEAR_YEAR}[- ]?Q(?P<quarter>[1-4])",
    rf"Q(?P<quarter>[1-4])[-/ ]{_NEAR_YEAR}",
    r"(?P<y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)/\d{4}-\d\d-\d\d",
)
_USUAL = re.compile(rf"\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?{ZONE})?", re.A)


@cache
def _forms() -> list[re.Pattern[str]]:
    """Compiled on first use, since most commands meet no such date."""
    return [re.compile(form, re.A | re.I) for form in (*_DAY_FORMS, *_PERIOD_FORMS)]


def _day_and_time(word: str) -> tuple[str, ...]:
    """The day, the time and the zone."""
    found = _TIMESTAMP.fullmatch(word)
    return found.groups() if found else (word, "", "")


def _fields(day: str) -> dict[str, str]:
    found = next(filter(None, (form.fullmatch(day) for form in _forms())), None)
    return found.groupdict() if found else {}


@cache
def split_style(style: str) -> tuple[str, int] | None:
    """One of `DATE_STYLES` and the first year that two digits may mean, if it is a date's style."""
    found = _STYLE.fullmatch(style)
    return found and (found[1], int(found[2] or FIRST_YEAR))


def joined_style(order: str, first_year: int) -> str:
    return order + f", years from {first_year}" * (first_year != FIRST_YEAR)


def days_of(day: date) -> float:
    return float((day - _EPOCH).days)


def date_text(days: float) -> str:
    return (_EPOCH + timedelta(days)).isoformat()


def read_date(word: str, style: str) -> float | None:
    """The order matters only where day and month are both numbers and come before the year."""
    return _days(_day_and_time(word)[0], style)


def read_stamp(word: str, style: str) -> tuple[float, float, float] | None:
    """An impossible time, such as 99:99, is missing, and leaves its date standing."""
    day, time, zone = _day_and_time(word)
    if (days := _days(day, style)) is None:
        return None
    seconds = read_time(time) if time else 0.0
    return (days, math.nan, math.nan) if seconds is None else (days, seconds, read_offset(zone))


@lru_cache(_REMEMBERED)
def _days(text: str, style: str) -> float | None:
    if not (fields := _fields(text)):
        return None
    order, first_year = split_style(style) or (ISO, FIRST_YEAR)
    if "first" in fields:
        # With dots the day comes first everywhere, but 1.2.10 is more likely a version.
        dotted = fields["mark"] == "."
        padded = len(fields["y"]) == 4 or len(fields["first"] + fields["second"]) == 4
        if (dotted and not padded) or (order == ISO and not dotted):
            return None
        day, month = fields["first"], fields["second"]
        if order == MONTH_FIRST and not dotted:
            day, month = month, day
    elif "quarter" in fields:
        day, month = "1", str(3 * int(fields["quarter"]) - 2)
    else:
        day, month = fields.get("d", "1"), fields["m"].lower()
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year = first_year + (year - first_year) % 100
    named = (number for number, name in enumerate(MONTH_NAMES, 1) if name.startswith(month))
    try:
        return days_of(date(year, int(month) if month.isdigit() else next(named, 0), int(day)))
    except ValueError:
        return None


def looks_like_date(word: str) -> bool:
    day = _day_and_time(word)[0]
    return _days(day, DAY_FIRST) is not None or _days(day, MONTH_FIRST) is not None


def one_for_each_day(words: Iterable[str]) -> list[str]:
    """The first of the timestamps that write their day alike."""
    firsts: dict[str, str] = {}
    for word in words:
        firsts.setdefault(_day_and_time(word)[0], word)
    return list(firsts.values())


def has_short_year(word: str) -> bool:
    return len(_fields(_day_and_time(word)[0]).get("y", "")) == 2


def is_period(word: str) -> bool:
    """Whether a date names a month or a quarter, and no day."""
    return (fields := _fields(word)) != {} and not fields.keys() & {"d", "first"}


def usual_stamps(words: Sequence[str]) -> np.ndarray | None:
    """`read_stamp` of each word at once, or None unless all are as programs write them."""
    if not all(map(_USUAL.fullmatch, words)):
        return None
    try:
        stamps = stamps_of(np.array([word[:19] for word in words], "M8[s]"))
    except ValueError:
        return None
    if stamps is not None and max(map(len, words), default=0) > 19:
        stamps[2] = [read_offset(word[19:].lstrip(".0123456789")) for word in words]
    return stamps


def stamps_of(clocks: np.ndarray) -> np.ndarray | None:
    """`(3, rows)` from datetime64, with NaN for NaT. None if one is outside the years 1 to 9999."""
    seconds, stamps = clocks.astype("M8[s]").astype(np.int64), np.full((3, len(clocks)), np.nan)
    stamps[:2] = np.where(np.isnat(clocks), np.nan, np.divmod(seconds, DAY))
    return None if np.any((stamps[0] < FIRST_DAY) | (stamps[0] > LAST_DAY)) else stamps


def part_of(moments: np.ndarray, part: Part | Literal[""]) -> np.ndarray:
    """The days themselves, the seconds since midnight, or positions in `WEEKDAYS` or `MONTHS`."""
    days, seconds = moments
    if part == "weekday":
        return (days + _EPOCH.weekday()) % 7
    if part == "month":
        months = np.nan_to_num(days).astype(np.int64).astype("M8[D]").astype("M8[M]")
        return np.where(np.isnan(days), np.nan, months.astype(np.int64) % 12)
    return np.array(seconds if part == "time" else days)

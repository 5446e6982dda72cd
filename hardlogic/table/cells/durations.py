"""Durations, as numbers of seconds."""

import re
from datetime import timedelta

import numpy as np

DURATION_STYLE = "1 days 02:30:00"

# As pandas and Python write them. Only the days are negative in "-1 days +23:00:00".
_DURATION = re.compile(
    r"(?:(?P<days>-?\d{1,9}) days?(?:,? \+?|$)|(?P<minus>-)?(?=\d))"
    r"(?:(?P<hours>\d{1,9}):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d)(?:\.(?P<part>\d{1,9}))?)?",
    re.A,
)
_SECOND = 10**9


def read_duration(word: str) -> float | None:
    if (found := _DURATION.fullmatch(word)) is None:
        return None
    days, hours, minutes, seconds = (
        int(found[unit] or 0) for unit in ("days", "hours", "minutes", "seconds")
    )
    whole = ((24 * days + hours) * 60 + minutes) * 60 + seconds
    nanoseconds = whole * _SECOND + int((found["part"] or "").ljust(9, "0"))
    return (-nanoseconds if found["minus"] else nanoseconds) / _SECOND


def duration_text(duration: timedelta | np.timedelta64) -> str:
    """As pandas writes it."""
    if isinstance(duration, timedelta):
        whole = 86_400 * duration.days + duration.seconds
        part = 1000 * duration.microseconds + getattr(duration, "nanoseconds", 0)
    else:
        seconds = duration.astype("m8[s]")
        whole = int(seconds.astype(np.int64))
        part = int((duration - seconds).astype("m8[ns]").astype(np.int64))
    days, whole = divmod(whole, 86_400)
    clock = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{days} days {'+' * (days < 0)}{clock}" + f".{part:09}".removesuffix("000") * bool(part)

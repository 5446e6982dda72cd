"""Times of day, as whole seconds since midnight. Fractions and zones are left off."""

import math
import re
from functools import lru_cache

TIME_STYLE = "HH:MM"
LAST_SECOND = 86_399

ZONE = r"(?: ?(?:Z|(?:UTC|GMT)?[-+]\d\d(?::?\d\d){0,2}|UTC|[A-Z]{2,3}T))?"
# With dots it needs its seconds, since 18.30 is a number.
CLOCK = r"\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?|\.\d\d\.\d\d|(?= ?[AP]\.?M)) ?(?:[AP]\.?M\.?)?"
_TIME = re.compile(f"(?P<clock>{CLOCK}){ZONE}", re.A | re.I)
_PARTS = re.compile(r"(\d+)(?:\D(\d+))?(?:\D(\d+))?[^AP]*([AP])?", re.A | re.I)
_OFFSET = re.compile(r"Z|UTC|GMT|(?:UTC|GMT)?([-+])(2[0-3]|[01]\d)(?::?([0-5]\d))?(?::?([0-5]\d))?")


@lru_cache(2**12)
def read_time(word: str) -> float | None:
    """13:08, 13:08:59.5, 1:08 PM, 1pm or 13.08.59. The day's end, 24:00, is its last second."""
    found = _TIME.fullmatch(word.replace("\u202f", " "))
    if found is None or (parts := _PARTS.match(found["clock"])) is None:
        return None
    hour, minute, second = (int(part or 0) for part in parts.groups()[:3])
    if (half := parts[4]) and hour <= 12:
        hour = hour % 12 + 12 * (half in "Pp")
    if minute > 59 or second > 60 or (hour, minute, second) > (24, 0, 0):
        return None
    return float(min(3600 * hour + 60 * minute + min(second, 59), LAST_SECOND))


@lru_cache(2**8)
def read_offset(zone: str) -> float:
    """The seconds east of UTC in what follows a time, or NaN. Letters such as CST or IST give
    none, since they stand for several zones."""
    if (found := _OFFSET.fullmatch(zone.strip().upper())) is None:
        return math.nan
    sign, hours, minutes, seconds = found.groups("0")
    return (-1.0 if sign == "-" else 1.0) * (3600 * int(hours) + 60 * int(minutes) + int(seconds))


def time_text(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{second:02}" if second else "")

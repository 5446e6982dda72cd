"""The dates of SAS, Stata and SPSS. ReadStat converts the formats that it is told are dates."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

# The first pattern that matches a format, without its width and in any case, decides.
_KINDS = {
    "clock": r"TIME|TIMEAMPM|TOD|HHMM|NLTIME|(E|B|IS)8601T[MZ]|%-?tc_?H{1,2}:MM(:SS)?[.s_ apm]*",
    "moment": r"DATETIME|DATEAMPM|MDYAMPM|NLDATM.*|(E|B|IS)8601D[TXZ]|YMDHMS|%-?tc.*",
    "day of a moment": r"DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601DN",
    "day": r"(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|[AEJS]?DATE|YYMON|MONYY|JULIAN|JULDAY"
    r"|(WEEK|WORD)DAT[EX]|NLDATE.*|EURDF(D[DE]|MY|WDX|WKX)|(E|B|IS)8601DA|YEAR|MONTH|MONNAME|QTRR?"
    r"|DAY|WEEKDAY|DOWNAME|WEEK[UVW]|MOYR|QYR|WKYR|%-?t?d.*",
    "months": r"%-?t[mqh].*",
}
# Stata's %tC counts the leap seconds, each of which came just before one of these days.
_AFTER_LEAP = sorted(
    [datetime(1900 + year, 1, 1) for year in (*range(73, 81), 88, 90, 91, 96, 99, 106, 109, 117)]
    + [datetime(1900 + year, 7, 1) for year in (72, 81, 82, 83, 85, 92, 93, 94, 97, 112, 115)]
)
_LEAP_ENDS = [day + timedelta(seconds=earlier) for earlier, day in enumerate(_AFTER_LEAP)]


def kind_of(display: str, maker: str) -> str | None:
    name = display.rstrip("0123456789.")
    if (maker, name) == ("SPSS", "MONTH"):  # there it counts from 1 to 12
        return None
    return next((kind for kind, names in _KINDS.items() if re.fullmatch(names, name, re.I)), None)


def conversions(displays: Iterable[str], maker: str) -> dict[str, list[str]]:
    """ReadStat's options. A time comes as a moment, since it may have more hours than a day."""
    kinds = {display: kind_of(display, maker) for display in displays}
    dated = [display for display, kind in kinds.items() if kind not in (None, "months")]
    return {
        "extra_date_formats": [display for display in dated if kinds[display] == "day"],
        "extra_datetime_formats": [display for display in dated if kinds[display] != "day"],
    }


def text_of(value: Any, kind: str, display: str, maker: str) -> str:
    """As in ISO 8601."""
    if value is None or value != value:
        return ""
    if kind == "months":
        year, month = divmod(int(value) * {"m": 1, "q": 3, "h": 6}[display.lstrip("%-")[1]], 12)
        return f"{1960 + year:04}-{month + 1:02}-01"
    if not isinstance(value, datetime):
        return str(value)
    if "tC" in display:
        value -= timedelta(seconds=bisect_right(_LEAP_ENDS, value))
    if kind != "clock":
        return value.isoformat(" ", "seconds") if kind == "moment" else str(value.date())
    origin = datetime(1582, 10, 14) if maker == "SPSS" else datetime(1960, 1, 1)
    seconds = int((value - origin).total_seconds())
    minutes, second = divmod(abs(seconds), 60)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{second:02}"

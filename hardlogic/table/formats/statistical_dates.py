"""The dates of SAS, Stata and SPSS: numbers, with a display format that says what they count.

pyreadstat's own conversion takes the seconds of `DTDATE` for days, passes over formats in lower
case and Stata's months, and ignores leap seconds.
"""

import math
import re
from bisect import bisect_right
from datetime import date, datetime, timedelta

from ..cells.values import word_of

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


def text_of(number: float | None, kind: str, display: str, maker: str) -> str:
    """As in ISO 8601. A number outside the years 1 to 9999 stays as it is."""
    origin = datetime(1582, 10, 14) if maker == "SPSS" else datetime(1960, 1, 1)
    if number is None or not math.isfinite(number):
        return ""
    if kind == "day" and maker != "SPSS":
        seconds = math.floor(number) * 86_400
    else:
        seconds = math.floor(number / 1000 if maker == "Stata" else number)
    if kind == "clock" and maker != "Stata":  # it may have more hours than a day
        minutes, second = divmod(abs(seconds), 60)
        return f"{'-' if seconds < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{second:02}"
    try:
        if kind == "months":
            months = int(number) * {"m": 1, "q": 3, "h": 6}[display.lstrip("%-")[1].lower()]
            return str(date(1960 + months // 12, months % 12 + 1, 1))
        moment = origin + timedelta(seconds=seconds)
    except (OverflowError, ValueError):
        return word_of(number)
    if "tC" in display:
        moment -= timedelta(seconds=bisect_right(_LEAP_ENDS, moment))
    return str(moment if kind == "moment" else moment.time() if kind == "clock" else moment.date())

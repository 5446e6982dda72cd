"""Dates in the patterns of Java's SimpleDateFormat, which ARFF uses."""

import re
from collections.abc import Callable
from datetime import datetime

from ..._errors import excerpt

# For each letter: its directive when it stands once or twice, three times, and more often.
_DIRECTIVES = {
    "y": ("%y", "%Y", "%Y"),
    "M": ("%m", "%b", "%B"),
    "E": ("%a", "%a", "%A"),
    **{
        letter: (f"%{directive}",) * 3
        for letter, directive in zip("dDHkhKmsSazZX", "djHHIIMSfpZzz", strict=True)
    },
}


def date_reader(pattern: str) -> Callable[[str], str]:
    """A function that rewrites a value as in ISO 8601, on its own clock, or raises ValueError.

    >>> date_reader("dd/MM/yyyy 'at' HH:mm")("01/02/2024 at 13:08")
    '2024-02-01 13:08:00'
    """

    def directive(match: re.Match[str]) -> str:
        if (letter := match[2]) is None:
            return match[0].strip("'").replace("%", "%%") or "'"
        if letter not in _DIRECTIVES:
            raise ValueError(f"the date pattern {excerpt(pattern)} has the unknown letter {letter}")
        return "%Y" if match[0] == "y" else _DIRECTIVES[letter][min(max(len(match[0]) - 2, 0), 2)]

    form = re.sub(r"'[^']*'|%|(([a-zA-Z])\2*)", directive, pattern)
    has_day, has_time = (bool(re.search(marks, form)) for marks in ("%[yYmbBdj]", "%[HIMS]"))

    def read(text: str) -> str:
        try:
            moment = datetime.strptime(text, form)
        except re.error:  # a part that the pattern has twice
            raise ValueError from None
        day, time = moment.date().isoformat(), moment.time().isoformat("seconds")
        return " ".join([day] * has_day + [time] * has_time)

    return read

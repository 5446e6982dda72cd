"""The dates of SAS, Stata and SPSS: numbers, with a display format that says what they count."""

import re
from typing import NamedTuple

import numpy as np

from ..cells import Words
from ..cells.values import word_of


class Calendar(NamedTuple):
    """A number times `scale` counts NumPy's `unit` from `origin`.

    Attributes:
        shown: The part of "YYYY-MM-DD HH:MM:SS" that means something.
    """

    origin: str
    unit: str
    scale: float
    shown: slice

    def words(self, numbers: np.ndarray) -> Words:
        """As in ISO 8601. A number outside the years 1 to 9999 stays as it is."""
        distinct, codes = np.unique(numbers, return_inverse=True)
        origin, steps = np.datetime64(self.origin, self.unit), distinct * self.scale  # type: ignore[call-overload]
        ends = ("0001-01-01", "9999-12-31T23:59:59")
        least, most = (
            (np.datetime64(end).astype(origin.dtype) - origin).astype(int) for end in ends
        )
        valid = (steps >= least) & (steps < most + 1)
        # A little is added, since a product such as 5000 × 0.001 may fall just short.
        moments = origin + np.floor(np.where(valid, steps, 0) + 1e-4).astype(np.int64)
        words = [text.replace("T", " ")[self.shown] for text in np.datetime_as_string(moments, "s")]
        for at in np.flatnonzero(~valid).tolist():
            words[at] = word_of(distinct[at])
        if self.shown == _TIME:  # a duration may have more hours than a day
            for at in np.flatnonzero(valid & ((steps < 0) | (steps >= 86400))).tolist():
                minutes, seconds = divmod(round(abs(steps[at])), 60)
                words[at] = (
                    f"{'-' * int(steps[at] < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
                )
        return Words.of(words).take(codes)


_DAY, _MOMENT, _TIME = slice(10), slice(None), slice(11, None)
_SAS, _SPSS = "1960-01-01", "1582-10-14"
# The first pattern that matches a format, without its width, decides.
_FORMATS = {
    "SAS": {
        r"DATETIME|DATEAMPM|MDYAMPM|NLDATM.*|(E|B|IS)8601D[TXZ]": Calendar(_SAS, "s", 1, _MOMENT),
        r"DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601DN": Calendar(_SAS, "s", 1, _DAY),
        r"TIME|TIMEAMPM|TOD|HHMM|NLTIME|(E|B|IS)8601T[MZ]": Calendar(_SAS, "s", 1, _TIME),
        r"(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|DATE|YYMON|MONYY|(WEEK|WORD)DAT[EX]"
        r"|JULIAN|NLDATE.*|EURDF(D[DE]|MY|WDX|WKX)|(E|B|IS)8601DA": Calendar(_SAS, "D", 1, _DAY),
    },
    "Stata": {
        r"%-?t[cC]_?[Hh]{1,2}:MM(:SS)?[.s_ aApPmM]*": Calendar(_SAS, "s", 0.001, _TIME),
        r"%-?t[cC].*": Calendar(_SAS, "s", 0.001, _MOMENT),
        r"%-?t?d.*": Calendar(_SAS, "D", 1, _DAY),
        r"%-?tm.*": Calendar(_SAS, "M", 1, _DAY),
        r"%-?tq.*": Calendar(_SAS, "M", 3, _DAY),
        r"%-?th.*": Calendar(_SAS, "M", 6, _DAY),
    },
    "SPSS": {
        r"DATETIME|YMDHMS": Calendar(_SPSS, "s", 1, _MOMENT),
        r"[AEJS]?DATE|MOYR|QYR|WKYR": Calendar(_SPSS, "s", 1, _DAY),
        r"TIME": Calendar(_SPSS, "s", 1, _TIME),
    },
}


def calendar_of(maker: str, display: str) -> Calendar | None:
    name = display.rstrip("0123456789.")
    return next((c for pattern, c in _FORMATS[maker].items() if re.fullmatch(pattern, name)), None)

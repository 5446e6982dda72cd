"""Words that have an evident order: bands such as `735-739` and `10+ years`, and named scales."""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ..cells.dates import MONTH_NAMES
from ..cells.numbers import looks_like_number, parse_number
from ..cells.words import is_gap

# More single values than this must leave few out, since one that training missed has no level.
_FEW_POINTS = 12

_DAYS_IN = {
    "min": 1 / 1440, "minute": 1 / 1440, "h": 1 / 24, "hr": 1 / 24, "hour": 1 / 24, "day": 1,
    "wk": 7, "week": 7, "mo": 30, "month": 30, "yr": 360, "year": 360,
}  # fmt: skip
_FACTORS = {"k": 1e3, "m": 1e6, "million": 1e6}
_ORDINALS = ("st", "nd", "rd", "th")
_SIGNS = str.maketrans(
    {"≤": "<=", "≥": ">=", "\u2013": "-", "\u2014": "-", "\u2212": "-", "_": " "}
    | dict.fromkeys("$€£¥₹%'", "")
)
# A dash is a minus only where no range can be meant.
_MINUS = r"(?:(?:^|(?<=[\[(,;<>=-])|(?<=[,;<>=-] )|(?<=to ))-)?"
_TOKENS = [
    re.compile(rf"{_MINUS}(?:{digits}(?:\.\d+)?(?:e[-+]\d+)?|\binf\b)|[^\W\d]+|\S", re.A)
    for digits in (r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)", r"\d+")
]
_LESS = "less|fewer|lower|younger|under|below"
_MORE = "more|greater|higher|older|over|above|up|plus"
_KEYWORD = re.compile(
    f"{_LESS}|{_MORE}|than|or|and|but|to|through|between|from|at|least|most|[lg][te]"
)
# A band's shape is its text with # for each number, and without spaces or units.
_SHAPE = re.compile(
    rf"(?P<below>(<=?|({_LESS})(than)?|upto|atmost|l[te])#|#(or|and)({_LESS}))|"
    rf"(?P<above>(>=?|({_MORE})(than)?|atleast|g[te])#|#(\+|(or|and)?({_MORE})))|"
    r"(?P<range>[\[(]#[-,;]#[\])]|(between|from)?#(-|~|\.\.|to|and|through|but)(<|under|lessthan)?#"
    r"|#<=?\.*<=?#|>=?#(-|to|and)<=?#)|(?P<point>#)"
)
_NOTHING = re.compile("never|none|zero", re.I)
_UNKNOWN = re.compile(
    r"unknown|unspecified|refused|declined|no answer|do(n't| not) know|prefer not .*|"
    r"not (stated|specified|known|available|applicable|reported|given)",
    re.I,
)
_SCALES = (
    ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    MONTH_NAMES,
    ("none", "very low", "low", "medium|moderate|mid", "high", "very high"),
    ("never", "rarely|seldom", "sometimes", "often", "always"),
    ("very poor|very bad", "poor|bad", "fair|average", "good", "very good", "excellent"),
    ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
    ("small", "medium", "large|big"),
)


class _Band(NamedTuple):
    low: float
    high: float
    units: frozenset[str]


def known_words(words: Iterable[str]) -> list[str]:
    """Without those that mean "missing" among bands, where "None" is the lowest."""
    filled = (word for word in words if not is_gap(word) or _NOTHING.fullmatch(word))
    return [word for word in filled if not _UNKNOWN.fullmatch(word)]


def band_order(words: Collection[str]) -> tuple[str, ...] | None:
    """The words from lowest to highest, if they are bands of one quantity that do not overlap."""
    # In accounts, (1,200) is a negative amount and no interval.
    if all(map(looks_like_number, words)):
        return None
    nothing = [word for word in words if _NOTHING.fullmatch(word)]
    bands = {word: band for word in words if word not in nothing and (band := _band(word))}
    if not bands or len(nothing) > 1 or len(bands) + len(nothing) < len(words):
        return None
    units = frozenset().union(*(band.units for band in bands.values()))
    timed = units <= _DAYS_IN.keys() and all(band.units for band in bands.values())
    points = [band.low for band in bands.values() if band.low == band.high]
    if len(units - _DAYS_IN.keys()) > 1 or (len(units & _DAYS_IN.keys()) > 1 and not timed):
        return None
    # Single values alone may be amounts, or models such as "3 Series". "2nd" and "30s" are not.
    if len(points) == len(bands) and not (timed or units in ({"th"}, {"s"})):
        return None
    if len(units & _DAYS_IN.keys()) == 1:  # so that "2" and "2 years" are on one scale
        bands = {word: _band(word, scaled=False) or band for word, band in bands.items()}
        points = [band.low for band in bands.values() if band.low == band.high]
    if len(points) > _FEW_POINTS and not _are_dense(points):
        return None
    order = sorted(bands, key=lambda word: bands[word][:2])
    for lower, upper in pairwise(bands[word] for word in order):
        if lower.high > upper.low or lower[:2] == upper[:2]:
            return None
    return None if nothing and bands[order[0]].high < 0 else (*nothing, *order)


def evident_order(words: Collection[str]) -> tuple[str, ...] | None:
    """As `band_order`, and for numbers, letter grades, weekdays, months and the usual scales."""
    if None not in (numbers := [parse_number(word) for word in words]):
        return tuple(word for _, word in sorted(zip(numbers, words, strict=True)))
    if all(re.fullmatch(r"[A-Z]\d?", word) for word in words):
        return tuple(sorted(words))
    for scale in _SCALES:
        ranks = {rank: word for word in words if (rank := _rank(word, scale)) is not None}
        if len(ranks) == len(words):
            return tuple(ranks[rank] for rank in sorted(ranks))
    return band_order(words)


def _rank(word: str, scale: Iterable[str]) -> int | None:
    word = word.casefold().replace("_", " ").rstrip(".")
    for rank, names in enumerate(scale):
        for name in names.split("|"):
            if word == name or (len(word) > 2 and " " not in name and name.startswith(word)):
                return rank
    return None


def _are_dense(points: list[float]) -> bool:
    return all(map(float.is_integer, points)) and max(points) - min(points) < 1.25 * len(points)


def _band(word: str, scaled: bool = True) -> _Band | None:
    text = word.lower().translate(_SIGNS)
    # A comma groups thousands, unless that makes no sense, as in (100,200].
    bands = (_from_tokens(pattern.findall(text), scaled) for pattern in _TOKENS)
    return next(filter(None, bands), None)


def _from_tokens(tokens: list[str], scaled: bool) -> _Band | None:
    shape, numbers, factors, units = "", list[float](), list[float](), set[str]()
    for token in tokens:
        unit = token.removesuffix("s") or token
        if (number := parse_number(token.replace(",", ""))) is not None:
            shape += "#"
            numbers.append(number)
            factors.append(1)
        elif not token.isalpha() or _KEYWORD.fullmatch(token):
            shape += token
        elif token in _FACTORS and shape.endswith("#"):
            factors[-1] *= _FACTORS[token]
        else:
            units.add("th" if token in _ORDINALS else unit)
            if scaled and factors:
                factors[-1] *= _DAYS_IN.get(unit, 1)
    if not (found := _SHAPE.fullmatch(shape)) or len(numbers) != shape.count("#"):
        return None
    low, high = numbers[0] * factors[0], numbers[-1] * factors[-1]
    if found["range"]:
        # The second number's unit may serve both, as in 11-25k, and so may the first's century.
        if factors[0] == 1 and numbers[0] < numbers[1]:
            low *= factors[1]
        elif 1800 < low < 2200 and high < 100:
            high = low + (high - low) % 100
            high = high if high - low < 25 else low
        if low >= high:
            return None
    # "20 years old" has the one unit.
    units -= {"old"}
    return _Band(-inf if found["below"] else low, inf if found["above"] else high, frozenset(units))

"""Numbers as people write them: decimal commas, thousands, currencies and percentages."""

import re
from collections.abc import Collection
from contextlib import suppress

# A column's style is named by an example. The plain one is "", since it needs no mention.
POINT_STYLES, COMMA_STYLES = ("", "1,234.5"), ("1234,5", "1.234,5")
NUMBER_STYLES = POINT_STYLES + COMMA_STYLES

_PLAIN = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.A | re.I)
# The plain numbers whose point might separate thousands.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}(?:e[+-]?\d{1,4})?", re.A | re.I)
_CURRENCY = r"(?:(?:US|AU|A|CA|C|NZ|HK|S|R)?\$|[€£¥₹₩₽₺₪₱฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)"
# Accounts put the unit inside or outside the brackets of a negative amount.
_DRESSED = re.compile(
    rf"(?:{_CURRENCY} *(?=\())?(?P<open>\()?(?P<sign>[-+]?)(?:{_CURRENCY} *(?P<late>-?))?"
    r"(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)(?P<exponent>[eE][-+]?\d{1,4})?"
    rf"(?: ?{_CURRENCY}|(?P<percent> ?%))?(?P<trailing>-?)"
    rf"(?(open)\)(?: ?{_CURRENCY}|(?(percent)|(?P<outer> ?%)))?)",
    re.A,
)
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019\u00a0\u202f\u2009", "--'   ")


def _digits(decimal: str, groups: str) -> re.Pattern[str]:
    # Groups of two before the last are Indian usage.
    grouped = rf"[1-9]\d{{0,2}}(?P<mark>[{groups}])(?:\d{{2,3}}(?P=mark))*\d{{3}}"
    return re.compile(rf"(?=.*\d)(?P<whole>{grouped}|\d*)(?:[{decimal}](?P<part>\d*))?")


_MARKS = [(".", "' "), (".", ",' "), (",", "' "), (",", ".' ")]
_DIGITS = {style: _digits(*marks) for style, marks in zip(NUMBER_STYLES, _MARKS, strict=True)}


def parse_number(word: str) -> float | None:
    """A number as a program writes it."""
    return float(word) if _PLAIN.fullmatch(word) else None


def parse_numbers(words: Collection[str]) -> list[float] | None:
    """`parse_number` of each word, or None unless all are numbers."""
    if _is_bare(words):
        with suppress(ValueError):
            return list(map(float, words))
    return list(map(float, words)) if all(map(_PLAIN.fullmatch, words)) else None


def _is_bare(words: Collection[str]) -> bool:
    """Of words in these characters, `float` takes just the plain numbers."""
    text = "".join(words)
    return text.isascii() and not text.encode().translate(None, b"0123456789.eE+-")


def read_number(word: str, style: str) -> float | None:
    """12% is 0.12, as in a spreadsheet, and (12) is −12, as in accounts."""
    if _PLAIN.fullmatch(word) and (style in POINT_STYLES or "." not in word):
        return float(word)
    if not (found := _DRESSED.fullmatch(word.translate(_TYPOGRAPHY))):
        return None
    signs = "".join(found[part] or "" for part in ("open", "sign", "late", "trailing"))
    if len(signs) > 1 or not (digits := _DIGITS[style].fullmatch(found["digits"])):
        return None
    exponent = int((found["exponent"] or "e0")[1:]) - 2 * bool(found["percent"] or found["outer"])
    whole = re.sub(r"\D", "", digits["whole"])
    return float(f"{'-' * (signs not in ('', '+'))}{whole or 0}.{digits['part'] or 0}e{exponent}")


def looks_like_number(word: str) -> bool:
    if _PLAIN.fullmatch(word):
        return True
    return any(read_number(word, style) is not None for style in ("1,234.5", "1.234,5"))


def currencies(words: Collection[str]) -> list[str]:
    return sorted(set(re.findall(_CURRENCY, "|".join(words))))


def evident_decimal(words: Collection[str]) -> str | None:
    """The decimal mark, if some of these cells show it and none shows the other."""
    marked = [word for word in words if "." in word or "," in word]
    if parse_numbers(marked) is not None:
        return None if all(map(_THOUSANDS.fullmatch, marked)) else "."
    marks = set()
    for word in marked:
        point, comma = (read_number(word, style) is not None for style in NUMBER_STYLES[1::2])
        marks |= {"." if point else ","} if point != comma else set()
    return marks.pop() if len(marks) == 1 else None

"""What a cell's value is, whatever holds it. Every reader and every export follows this.

Text is itself without its padding, and `250.10` is not `250.1`. Text that is none of a
column's categories matches the one category of which it is among the `spellings`.
A cell of any other type is what a CSV file of it would say:

- A number is its shortest decimal, so float32 1.1 is 1.1. It has no ".0", since a gap turns a
  column of integers into floats. An integer keeps all its digits.
- A Boolean is `True` or `False`, and bytes are their UTF-8 text.
- A timestamp is written with its offset, if it has one. `zones` says how that is read.
- A duration is written `1 days 02:30:00`, and counts in seconds.
- None, NaN, NaT and pandas' NA are missing.

A type has no spelling of its own. So a typed cell that is none of a column's categories also
matches the one category with the same meaning, as 7 does `007`, and True does `true`. So does the
text that programs write for such a cell: see `as_typed`.
"""

import re
import unicodedata
from collections.abc import Collection, Hashable
from datetime import timedelta
from decimal import Decimal, InvalidOperation
from string import capwords

import numpy as np

from .durations import duration_text, read_duration
from .numbers import parse_number

_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
# How pandas writes bytes to a CSV file.
_BYTES = re.compile(r"b'([^'\\]*)'")


class Typed(str):
    """The text of a cell that arrived as something else."""

    __slots__ = ()


def word_of(value: object) -> str:
    """A cell as text, which is empty if it is missing."""
    if isinstance(value, str):
        return value if type(value) is Typed else str(value)
    return Typed(_text(value).strip())


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, np.floating):
        value = float(value if isinstance(value, float) else str(value))
    if isinstance(value, float):
        return "" if value != value else repr(value + 0.0).removesuffix(".0")
    if isinstance(value, Decimal):
        return _decimal_text(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode(errors="backslashreplace")
    if isinstance(value, np.datetime64 | np.timedelta64) and np.isnat(value):
        return ""
    if isinstance(value, np.datetime64):
        return timestamp_text(str(value))
    if isinstance(value, timedelta | np.timedelta64):
        return duration_text(value)
    return str(value)


def _decimal_text(value: Decimal) -> str:
    if value.is_nan():
        return ""
    text = format(value, "f") if abs(value.adjusted()) < 100 else str(value)
    if not value.is_finite() or (
        value != value.to_integral() and Decimal(_text(float(value))) == value
    ):
        return _text(float(value))
    return re.sub(r"(\.\d*[1-9])0+$|\.0+$", r"\1", text) if value else "0"


def timestamp_text(iso: str) -> str:
    """NumPy's text of a date or a timestamp, in any unit, as Python writes it."""
    day, _, time = iso.partition("T")
    if not time:
        return day
    clock, _, fraction = time.partition(".")
    fraction = fraction.rstrip("0")
    return f"{day} {clock}{':00:00'[len(clock) - 2 :]}" + f".{fraction:0<6}" * bool(fraction)


def meaning(word: str) -> Hashable:
    """Equal for two spellings of one value. Numbers are compared exactly, not as floats."""
    if parse_number(word) is not None:
        try:
            return Decimal(word)
        except InvalidOperation:  # an exponent past even a Decimal's range
            return word
    if word.lower() in ("true", "false"):
        return word.lower()
    if (seconds := read_duration(word)) is not None:
        return "seconds", seconds
    return found[1].strip() if (found := _BYTES.fullmatch(word)) else word


def folded(word: str) -> str:
    """Equal for texts that differ only in case, or in how their accents are encoded."""
    return composed(word.upper().casefold())


def composed(word: str) -> str:
    return unicodedata.normalize("NFC", word)


def distinct_texts(words: Collection[str]) -> list[str]:
    """Without those that are another of them, but with the accents as characters of their own."""
    return [str(word) for word in words if composed(word) == word or composed(word) not in words]


def spellings(word: str) -> list[str]:
    """The word as programs change its case and its accents, with itself first."""
    cases = word, word.lower(), word.upper(), word.title(), word.capitalize(), capwords(word)
    forms = (unicodedata.normalize(form, each) for each in cases for form in ("NFC", "NFD"))
    return list(dict.fromkeys([word, *forms]))


def as_typed(word: str, in_file: bool = False) -> Typed | None:
    """The typed cell that a program saves as this text, if there is one: 7 for `7` and `7.0`, but
    none for `007` or `250.10`. Only a file holds bytes as text."""
    if _INTEGER.fullmatch(word):
        return Typed(word)
    if (number := parse_number(word)) is not None:
        return Typed(_text(number)) if repr(number) == word else None
    if word in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return Typed(word.title())
    found = _BYTES.fullmatch(word) if in_file else None
    return Typed(found[1].strip()) if found else None

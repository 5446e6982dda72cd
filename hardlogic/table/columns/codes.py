"""Numbers that are names and not amounts: postcodes, account numbers and the like."""

import re
from typing import Literal, NamedTuple

import numpy as np

from ..cells.words import Cells, Words, as_words, is_gap
from .guesses import name_words

_FEW = 20

# These are matched against a name's words, with one space between them.
_CODE = re.compile(
    r"(.* )?(code|(zip|post|postal|area|bar|pin)code|zip|postal|plz|fips|naics|sic|mcc|icd|sku)"
    r"( \d+)?|.* cd"
)
OWNER = (
    "(loan|account|acct|customer|cust|client|invoice|policy|member|employee|emp|patient|ticket|"
    "serial|phone|card|contract|application|claim|transaction|record|user|reference|ref|student)"
)
_NUMBER = "(nr|no|num|nbr|number|#)"
IDENTIFIER = re.compile(
    rf"(.* )?(id|uid|identifier|ssn|phone|{OWNER} ?(id|key|{_NUMBER}))( {_NUMBER})?|"
    rf"id .*|{OWNER} {_NUMBER} (?!of\b).*"
)
# A floor number or a price index is no identifier, so the values must look like one too.
_PERHAPS_IDENTIFIER = re.compile(rf"(.* )?({_NUMBER}|id|key|index|idx|row)|unnamed 0")
# Times and dates have leading zeros too.
_CLOCK = re.compile(r"\b(year|month|day|date|time|hour|minute|hhmm)s?\b")
_AMOUNT = re.compile(rf"{_CLOCK.pattern}|\b(of|age|amount|amt|price|count|qty|score)s?\b")


class Codes(NamedTuple):
    """Why numbers are taken for names, and whether each names a row or a kind of rows."""

    reason: str
    role: Literal["identifier", "code"]


def names_amount(words: str) -> bool:
    return bool(_AMOUNT.search(words))


def has_code_name(name: str) -> bool:
    words = " ".join(name_words(name))
    return bool(_CODE.fullmatch(words)) and not names_amount(words)


def are_mixed_codes(name: str, words: list[str], others: list[str]) -> bool:
    """Whether numbers are codes like the `others` among them, as 250.1 is beside V10."""
    alike = all(map(str.isdigit, set(words) - set(others))) or re.search(r"\d", "".join(others))
    return any(map(_is_padded, words)) or (has_code_name(name) and bool(alike))


def as_codes(name: str, cells: Cells, numbers: np.ndarray) -> Codes | None:
    """None for amounts. `numbers` are the cells as numbers, with NaN for missing."""
    words = " ".join(name_words(name))
    if not _are_whole(numbers[:100]) or not _are_whole(numbers):
        return None
    # Many negative values are amounts, whatever their name. A few may be codes for "none".
    named = _count_distinct(numbers[numbers < 0][:1000]) <= 3
    # With two values, a rule on the number says as much as one on the category.
    if named and has_code_name(name) and _count_distinct(numbers) > 2:
        return Codes("its name is that of a code", "code")
    if are_long_integers(cells, numbers) and _need_all_digits(cells, numbers):
        return Codes("its integers have more digits than a number can keep", "code")
    if named and _is_identifier(words, numbers):
        return Codes("its name and its values are an identifier's", "identifier")
    if isinstance(cells, Words) and not _CLOCK.search(words) and _has_zeros(cells, numbers):
        return Codes("its numbers have leading zeros", "code")
    return None


def are_long_integers(cells: Cells, numbers: np.ndarray) -> bool:
    """Whether they arrived as integers, and mostly lie past 2⁵³, where a float64 has gaps."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        return False
    long = np.count_nonzero((numbers >= 2**53) | (numbers <= -(2**53)))
    if not long or 2 * long < np.count_nonzero(~np.isnan(numbers)):
        return False
    return all(word.lstrip("+-").isdigit() or is_gap(word) for word in as_words(cells).counts())


def _is_padded(word: str) -> bool:
    """Two digits are more often a month or an hour."""
    return len(word) > 2 and word[0] == "0" and word.isdigit()


def _are_whole(numbers: np.ndarray) -> bool:
    return numbers.dtype.kind != "f" or not np.any(
        (np.floor(numbers) < numbers) | np.isinf(numbers)
    )


def _count_distinct(numbers: np.ndarray) -> int:
    return len(np.unique(numbers[~np.isnan(numbers)]))


def _is_identifier(words: str, numbers: np.ndarray) -> bool:
    """Distinct whole numbers are not enough, since years and amounts are that too."""
    sure = IDENTIFIER.fullmatch(words) and not names_amount(words)
    perhaps = _PERHAPS_IDENTIFIER.fullmatch(words)
    if not (sure or perhaps) or (rows := int(np.sum(~np.isnan(numbers)))) <= _FEW:
        return False
    distinct = _count_distinct(numbers)
    if sure:
        return distinct > 2
    return distinct >= rows * (1 if re.search("(index|idx|row)$", words) else 0.95)


def _need_all_digits(cells: Cells, numbers: np.ndarray) -> bool:
    """Whether floats would merge them, or they recur without being round, as codes do."""
    words = [word for word in as_words(cells).counts() if not is_gap(word)]
    merged = _count_distinct(numbers.astype(np.float64)) < len(words)
    repeated = 2 * len(words) <= len(numbers)
    return merged or (repeated and not all(word.endswith("000") for word in words))


def _has_zeros(cells: Words, numbers: np.ndarray) -> bool:
    """If any are padded, the smallest are. Only those are spelled out, which is far quicker."""
    positive = np.where(numbers > 0, numbers, np.inf)
    rows = np.flatnonzero(positive == positive.min())[:100]
    return any(map(_is_padded, Words.joined([cells.take(rows)]).words))

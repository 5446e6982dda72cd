"""Notes below a table. A row that was cut short must not pass for one."""

import re
from collections.abc import Callable, Sequence

from ..cells.numbers import looks_like_number
from .rows import Record, filled
from .usual import Usual, is_word, profile_of

_SAMPLE = 40
# A comment, a rule, a footnote, "key: value", or the words of reports and database clients.
_MARKS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"^([#*†‡©`~¹²³]|//|[-=_]{2}|[(\[]\w{1,2}[)\]] )",
        r"[^\W\d][.)]?\s?:(\s|$)",
        r"\b(rows?|records?|lines)\b|^(row|record)_?count",
        r"^(notes?|sources?|footer|trailer|end|eof|page|copyright|confidential)\b",
        r"\b(generated|exported|printed|downloaded|retrieved|extracted)\b",
        r"^((grand|sub)[- ]?)?totals?$",
    )
]
_KEY = re.compile(r".*:|(total |number of )?(rows?|records?)( \w+)?", re.I)


def footer_start(records: Sequence[Record], n_even: int, fits: Callable[[list[str]], bool]) -> int:
    """Where the footer starts among a table's last records, or their number if there is none.

    Args:
        n_even: So many of the first have the table's width.
    """
    rows = [row for _, row in records[:n_even] if 2 * filled(row) > len(row)]
    rows = rows or [row for _, row in records[:n_even] if filled(row) > 1]
    # The last few might be the footer's own.
    profile = profile_of(rows[: max(1, len(rows) - 2)][-_SAMPLE:])
    start = len(records)
    for at in reversed(range(1, len(records)) if profile else ()):
        row = records[at][1]
        if not filled(row):
            continue
        even = fits(row)
        if even and _could_be_data(row, profile):
            break
        if _is_note(row, profile, even, apart=not filled(records[at - 1][1])):
            start = at
        elif even and filled(row) > 1 and at < n_even and not _is_keyed(row):
            break
    return start


def _is_keyed(row: list[str]) -> bool:
    """Whether it could be a key and a value, with far fewer cells than a row."""
    return filled(row) == 2 < len(row) - 1 and not filled(row[2:])


def _could_be_data(row: list[str], profile: list[Usual]) -> bool:
    """A full row could, unless it is a sentence that its commas happen to split so."""
    pairs = [(cell.strip(), usual) for cell, usual in zip(row, profile, strict=False)]
    if len(profile) == 1:
        return not (profile[0].is_numeric and is_word(pairs[0][0]))
    if filled(row) == 1 or (filled(row) == 2 and _KEY.fullmatch(pairs[0][0])):
        return False
    # A name such as "Page" does not make a note of a row whose other cell suits its column.
    if _is_keyed(row):
        cell, usual = pairs[1]
        suits = cell in usual.cells or (usual.is_numeric and looks_like_number(cell))
        return suits and not (profile[0].is_numeric and is_word(pairs[0][0]))
    return not any(is_word(cell) and usual.is_numeric for cell, usual in pairs)


def _is_note(row: list[str], profile: list[Usual], even: bool, apart: bool) -> bool:
    """`apart`: an empty line stands above it."""
    at, text = next((at, cell.strip()) for at, cell in enumerate(row) if cell.strip())
    usual = profile[at] if at < len(profile) else Usual([])
    # Past the first column that has values, a lone cell is more likely a row with gaps.
    if any(earlier.cells for earlier in profile[:at]) and not apart:
        return False
    # A row of sums is for `Totals`, which can check it.
    sums = even and any(looks_like_number(cell.strip()) for cell in row[at + 1 :])
    marks = _MARKS[:-1] if sums else _MARKS
    marked = any(mark.search(text) and not any(map(mark.search, usual.cells)) for mark in marks)
    if marked and (filled(row) <= 2 or not even or not usual.has_words or _MARKS[1].search(text)):
        return True
    if not is_word(text) or len(profile) == 1 or (even and filled(row) > 1):
        return False
    if not usual.has_words:
        return " " in text or (filled(row) == 1 and len(profile) > 2)
    longest = max(len(cell.split()) for cell in usual.cells)
    return len(text.split()) > longest + (0 if apart else 2)

"""Deciding what kind each column of a training table is."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._errors import InputError, excerpt, listing, note
from ..cells import Table
from ..cells.dates import looks_like_date
from ..cells.durations import DURATION_STYLE, read_duration
from ..cells.numbers import currencies, looks_like_number, parse_number
from ..cells.times import TIME_STYLE, read_time
from ..cells.values import folded
from ..cells.words import Cells, Words, as_words, filled_counts, is_gap
from .bands import band_order, evident_order, known_words
from .codes import are_long_integers, are_mixed_codes, as_codes
from .column import Column
from .date_columns import dated_style, iso_style, note_serial_days
from .given_types import category_column, given_column, ordered_column, plain_numbers
from .guesses import left_out, note_guess, type_option
from .identifiers import LEAST_ROWS_PER_VALUE
from .reading import how_to_correct
from .styles import style_of

# A column with more distinct values than this is not taken for a list of codes.
_FEW = 20
_MOST_MISSING_WORDS = 5
_MOST_BANDS = 200
# Among few numbers, a word in at most this share of the rows is a slip, not a category.
_RARE = 0.05
_BOOLEAN_SETS = ({"true"}, {"false"}, {"true", "false"})


def infer_column(
    table: Table, name: str, kind: str | Sequence[Any] | None = None, *, ordered: bool = False
) -> Column:
    """A column's type. What it guesses, it notes.

    Args:
        kind: One of `TYPES`, or the levels from lowest to highest, if the user has said which.
        ordered: The user has given it a trend, cuts or codes, so it is meant to have an order.
    """
    if kind is not None:
        return given_column(table, name, kind)
    if table.unused and name in table.unused:
        return left_out(name, table.unused[name])
    cells = table.cells(name)
    numbers = plain_numbers(table, cells) if isinstance(cells, Words) else cells
    if numbers is not None:
        return _number_or_code(table, Column(name, "number"), cells, numbers, ordered)
    text = as_words(cells)
    if not text.declared and (stamps := text.stamps()) is not None:
        written = iso_style(name, stamps[0])
        return _unless_constant(name, *stamps[:2]) or Column(name, "number", written=written)
    counts = filled_counts(text)
    if not counts:
        return left_out(name, "it has no values")
    if len(counts) == 1 and counts.total() == table.n_rows:
        return left_out(name, "it has the same value in every row")
    if text.order:
        return ordered_column(name, text.order, counts)
    if not text.declared and (column := _from_words(table, name, text, counts, ordered)):
        return column
    if ordered and (order := evident_order(known_words(counts))):
        return _guessed_order(name, order, counts)
    if not text.declared and _are_mostly_unique(table, counts):
        reason = "most of its values occur once, like identifiers or free text"
        return left_out(name, reason, "category")
    return category_column(table, name, counts)


def _from_words(
    table: Table, name: str, text: Words, counts: Counter[str], ordered: bool
) -> Column | None:
    if not (words := [word for word in counts if not is_gap(word)]):
        return None
    if {word.lower() for word in words} in _BOOLEAN_SETS:
        return Column(name, "boolean")
    if len(counts) <= _MOST_BANDS and (order := band_order(known_words(counts))):
        # Two bands are told apart as well by a category, which needs no order.
        return _guessed_order(name, order, counts) if len(order) > 2 else None
    style = _style_of_most(words)
    others = [word for word in words if not _READS[style](word)]
    if style == "number" and others and are_mixed_codes(name, words, others):
        return None
    if others and not _are_slips(table, name, style, words, others, counts):
        return None
    words, missing = [w for w in words if w not in others], tuple(sorted(map(str, others)))
    if style == "number":
        if len(signs := currencies(words)) > 1:
            if len(words) <= _FEW:
                return None
            raise InputError(
                f"{table.source}: column {excerpt(name)} mixes {listing(signs)}; use one"
            )
        plain = (table.decimal or table.evident_decimal()) in (".", None)
        bare = all(parse_number(word) is not None for word in words)
        written = "" if plain and bare else style_of(table, name, words, dates=False)
        column = Column(name, "number", missing=missing, written=written)
        if bare:
            column = _number_or_code(table, column, text, column.read(table), ordered)
    elif style == "date":
        column = Column(name, "number", missing=missing, written=dated_style(table, name, words))
    else:
        what = "times of day" if style == "time" else "durations, which are read as seconds"
        note_guess(name, f"holds {what}", "category")
        written = TIME_STYLE if style == "time" else DURATION_STYLE
        column = Column(name, "number", missing=missing, written=written)
    if column.missing:
        note_guess(name, f"holds {style}s; {listing(others)} will be read as missing", "category")
    return column


_READS: dict[str, Callable[[str], bool]] = {
    "date": looks_like_date,
    "time": lambda word: read_time(word) is not None,
    "duration": lambda word: read_duration(word) is not None,
    "number": looks_like_number,
}


def _style_of_most(words: list[str]) -> str:
    """Of the readings that fit over half of the first words, the one that fits most."""
    head = words[:99]
    fitting = {style: sum(map(reads, head)) for style, reads in _READS.items()}
    best = max(fitting, key=fitting.__getitem__)
    if best == "time" and not all(map(_READS[best], words)) and all(map(_READS["duration"], words)):
        return "duration"
    return best if 2 * fitting[best] > len(head) else "number"


def _are_slips(
    table: Table, name: str, style: str, words: list[str], others: list[str], counts: Counter[str]
) -> bool:
    """Whether the words that do not fit a column's reading are to be missing, or else undo it."""
    if (n_fitting := len(words) - len(others)) <= len(others):
        return False
    garbled = [word for word in others if re.search(r"\d", word)]
    unfit = bool(garbled) or len(others) > _MOST_MISSING_WORDS
    # "undetectable" and "overrange" must not become one value, nor one with the empty cells.
    apart = [word for word in known_words(others) if counts[word] > 1 and word.lower().islower()]
    empty = table.n_rows > sum(map(counts.__getitem__, known_words(words)))
    merged = len(set(map(folded, apart))) + empty > 1
    if n_fitting > _FEW and len(others) <= len(words) / 5:
        if merged and not unfit:
            raise InputError(
                f"{table.place(name, apart[0])}: {listing(apart)} among {style}s would be merged "
                "with each other or with the missing cells; put values in their place, give "
                f"--missing for each that means missing, or give {type_option(name, 'category')}"
            )
        if unfit and style in ("number", "date"):
            odd = (garbled or others)[0]
            raise InputError(
                f"{table.place(name, odd)}: {excerpt(odd)} is not a {style}, though most of the "
                f"column is; {how_to_correct(odd)}. For codes, give {type_option(name, 'category')}"
            )
        return not unfit
    rare = sum(counts[word] for word in others) <= max(1, _RARE * counts.total())
    if not rare:
        return False
    if unfit := unfit or merged or n_fitting < 3:
        note(
            f"column {excerpt(name)} is not read as {style}s, only because of {listing(others)}; "
            f"if that is a mistake, {how_to_correct(others[0])}"
        )
    return not unfit


def _number_or_code(
    table: Table, column: Column, cells: Cells, numbers: np.ndarray, ordered: bool
) -> Column:
    name = column.name
    if ordered or (codes := as_codes(name, cells, numbers)) is None:
        if are_long_integers(cells, numbers):
            note_guess(name, "has integers that are rounded to about 16 digits", "category")
        if constant := _unless_constant(name, numbers):
            return constant
        note_serial_days(name, numbers)
        return column
    counts = filled_counts(as_words(cells))
    if len(counts) == 1 and counts.total() == table.n_rows:
        return left_out(name, "it has the same value in every row")
    sparse = len(counts) > max(_FEW, counts.total() / LEAST_ROWS_PER_VALUE)
    if _are_mostly_unique(table, counts) or (codes.role == "identifier" and sparse):
        return left_out(name, f"{codes.reason}, and few rows share a value", "number")
    note_guess(name, f"is read as categories, since {codes.reason}", "number")
    return category_column(table, name, counts)


def _unless_constant(name: str, *values: np.ndarray) -> Column | None:
    if np.isnan(values[0]).all():
        return left_out(name, "it has no values")
    if all(each.min() == each.max() for each in values):
        return left_out(name, "it has the same value in every row")
    return None


def _are_mostly_unique(table: Table, counts: Counter[str]) -> bool:
    return len(counts) > max(_FEW, counts.total() / 2) or _FEW / 2 < len(counts) == table.n_rows


def _guessed_order(name: str, order: Sequence[str], counts: Counter[str]) -> Column:
    column = ordered_column(name, order, counts)
    shown = list(map(excerpt, order))
    ranks = " < ".join(shown if len(shown) <= 6 else [*shown[:3], "...", *shown[-2:]])
    gaps = f", with {listing(column.missing)} as missing" * bool(column.missing)
    note_guess(name, f"is read as ordered, {ranks}{gaps}", "category")
    return column

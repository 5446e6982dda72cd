"""Columns of a type that the user has named, or that the source declares."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..._errors import InputError, excerpt, listing, note
from ..cells import Table
from ..cells.durations import DURATION_STYLE, read_duration
from ..cells.times import TIME_STYLE
from ..cells.values import as_typed, distinct_texts, word_of
from ..cells.words import MISSING_WORDS, Words, as_words, filled_counts, is_gap
from ..cells.zones import zone_name
from .bands import evident_order, known_words
from .column import Column
from .date_columns import dated_style, iso_style
from .guesses import left_out
from .reading import UNSEEN, how_to_correct, read_positions
from .styles import style_of

TYPES = ("number", "date", "time", "category", "ordered", "boolean", "ignored")
# With a zone after it, this is a type too.
DATE_IN = "date in "


def given_column(table: Table, name: str, kind: str | Sequence[Any]) -> Column:
    """`kind` is one of `TYPES`, "date in" a zone, or the levels from lowest to highest."""
    if not isinstance(kind, str):
        return _with_levels(table, name, kind)
    if kind.startswith(DATE_IN):
        zone, column = zone_name(kind.removeprefix(DATE_IN)), given_column(table, name, "date")
        return replace(column, zone=zone) if column.is_date else column
    if kind in ("ignored", "boolean"):
        return Column(name, "ignored" if kind == "ignored" else "boolean")
    cells = table.cells(name)
    if kind == "number" and (
        not isinstance(cells, Words) or plain_numbers(table, cells) is not None
    ):
        return Column(name, "number")
    text = as_words(cells)
    if kind == "date" and (stamps := text.stamps()) is not None and np.isfinite(stamps).any():
        return Column(name, "number", written=iso_style(name, stamps[0]))
    if not (counts := filled_counts(text)):
        return left_out(name, "it has no values")
    if kind == "category":
        return category_column(table, name, counts)
    if kind == "ordered":
        order = text.order or evident_order(known_words(counts))
        if not order:
            raise InputError(
                f"column {excerpt(name)} has no evident order; give its levels, lowest first, with "
                f"--order (in Python, as a list in column_types). It has {listing(sorted(counts))}"
            )
        return ordered_column(name, order, counts)
    if kind == "time":
        return Column(name, "number", written=TIME_STYLE)
    words = [word for word in counts if not is_gap(word)]
    if kind == "number" and words and all(read_duration(word) is not None for word in words):
        return Column(name, "number", written=DURATION_STYLE)
    if kind == "date":
        return Column(name, "number", written=dated_style(table, name, words))
    return Column(name, "number", written=style_of(table, name, words, dates=False))


def plain_numbers(table: Table, cells: Words) -> np.ndarray | None:
    """The commonest case, which needs no look at each word: numbers that vary, read one way."""
    if cells.declared or (numbers := cells.numbers()) is None or not numbers.size:
        return None
    varied = np.fmin.reduce(numbers) < np.fmax.reduce(numbers)
    return numbers if varied and (table.decimal or table.evident_decimal()) in (".", None) else None


def category_column(table: Table, name: str, counts: Counter[str]) -> Column:
    words = distinct_texts(counts)
    # Integer codes that a gap made floats before they were saved.
    if table.lines is not None and all(w.endswith(".0") and as_typed(w) for w in words):
        words = [word.removesuffix(".0") for word in words]
    note_look_alikes(name, words)
    return Column(name, "category", tuple(sorted(words)))


def ordered_column(name: str, order: Sequence[str], counts: Counter[str]) -> Column:
    """The words that are outside the order mean "missing"."""
    levels = dict.fromkeys(str(w) for w in order if w not in MISSING_WORDS or w in counts)
    missing = sorted(str(word) for word in counts if word not in levels)
    return Column(name, "number", levels=tuple(levels), missing=tuple(missing))


def note_look_alikes(name: str, values: Iterable[object]) -> None:
    """They may be slips, but "a" and "A" may as well be two codes, so they are not merged."""
    groups = defaultdict(list)
    for word in map(str, values):
        groups[unicodedata.normalize("NFKC", word).casefold().rstrip(".")].append(word)
    if alike := [word for group in groups.values() if len(group) > 1 for word in sorted(group)]:
        note(f"column {excerpt(name)} has values that look alike but stay apart: {listing(alike)}")


def _with_levels(table: Table, name: str, order: Sequence[Any]) -> Column:
    levels = tuple(str(word_of(level)).strip() for level in order)
    if len(levels) < 2:
        raise InputError(f"the order of {excerpt(name)} needs two or more levels")
    column = Column(name, "number", levels=levels)
    if (unseen := read_positions(column, table) == UNSEEN).any():
        text = as_words(table.cells(name))
        word = text.words[text.codes[unseen.argmax()]]
        raise InputError(
            f"{table.place(name, word)}: {excerpt(word)} is not among the levels "
            f"{listing(levels)}; add it to them, {how_to_correct(word)}"
        )
    return column

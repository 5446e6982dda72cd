"""Deciding what kind each column of a training table is."""

import re
from collections import Counter

import numpy as np

from .._errors import InputError, excerpt, listing, note
from .cells import MISSING_WORDS, Table, Words, parse_number
from .columns import Column

# A column with more distinct values than this is not taken for a list of codes.
_FEW = 20
_MOST_MISSING_WORDS = 5
_FORMATTED_NUMBER = re.compile(r"[-+]?[$€£] ?[\d.,]+|[-+]?[\d.,]+ ?[%€]|[-+]?\d[\d.]*,[\d.,]+")


def infer_column(table: Table, name: str) -> Column:
    cells = table.cells(name)
    if not isinstance(cells, Words):
        return (
            _ignored(name, "it has no values") if np.isnan(cells).all() else Column(name, "number")
        )
    counts = filled_counts(cells)
    if not counts:
        return _ignored(name, "it has no values")
    if not cells.declared:
        if all(word.lower() in ("true", "false") for word in counts):
            return Column(name, "boolean")
        if (column := _number_column(table, name, counts)) is not None:
            return column
        if len(counts) > max(_FEW, counts.total() / 2):
            return _ignored(name, "most of its values occur once, like identifiers or free text")
    return Column(name, "category", tuple(sorted(counts)))


def filled_counts(cells: Words) -> Counter[str]:
    """Rows per word, without the words that mean "missing"."""
    counts = cells.counts()
    filled = Counter({word: rows for word, rows in counts.items() if word not in MISSING_WORDS})
    # Among codes such as DE and US, NA is Namibia or North America.
    if "NA" in counts and filled and all(re.fullmatch("[A-Z]{2,5}", word) for word in filled):
        filled["NA"] = counts["NA"] if any(len(word) == 2 for word in filled) else 0
    return +filled


def _number_column(table: Table, name: str, counts: Counter[str]) -> Column | None:
    others = [word for word in counts if parse_number(word) is None]
    if not others:
        return Column(name, "number")
    if all(_FORMATTED_NUMBER.fullmatch(word) for word in others) and len(counts) > _FEW:
        raise InputError(
            f"{table.place(name, others[0])}: {excerpt(others[0])} is a formatted number; write "
            "numbers plainly, as in 1234.5, or ignore the column"
        )
    if len(counts) - len(others) <= _FEW or len(others) > len(counts) / 5:
        return None
    if len(others) <= _MOST_MISSING_WORDS and not any(re.search(r"\d", word) for word in others):
        note(f"column {excerpt(name)} holds numbers; {listing(others)} will be read as missing")
        return Column(name, "number", missing=tuple(sorted(others)))
    odd = next((word for word in others if re.search(r"\d", word)), others[0])
    raise InputError(
        f"{table.place(name, odd)}: {excerpt(odd)} is not a number, though most of the column "
        "is; correct it, leave the cell empty, or ignore the column"
    )


def _ignored(name: str, reason: str) -> Column:
    note(f"left out column {excerpt(name)}: {reason}")
    return Column(name, "ignored")

"""The cells that stand for each category, found by running the column's own reader on them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from ..table.cells import Table
from ..table.cells.numbers import parse_number
from ..table.cells.series import as_cells
from ..table.cells.values import spellings
from ..table.columns import MISSING, Column
from ..table.columns.quiet import quietly
from .float32 import nearest

# What `str.strip` removes.
PADDING = "".join(filter(str.isspace, map(chr, range(0x3001))))


def words_of(column: Column) -> tuple[str, ...]:
    """The categories or levels of a column whose cells are words. Any other has none."""
    return () if column.part else column.levels or column.categories


def is_worded(column: Column) -> bool:
    return column.kind == "category" or bool(words_of(column))


def is_dated(column: Column) -> bool:
    """Whether its cells are dates, of which it may take a part."""
    return column.is_date or bool(column.part)


def texts_by_word(column: Column) -> dict[str, list[str]]:
    """The texts that are read as each word: itself, its other `spellings`, and what programs
    write for its number."""
    texts = {word: [word] for word in words_of(column)}
    forms = dict.fromkeys(form for word in texts for form in spellings(word))
    forms |= dict.fromkeys(_numerals(column))
    for text, word in _read(column, [form for form in forms if form not in texts], object).items():
        if word is not None:
            texts[word].append(text)
    return texts


def words_by_float(column: Column) -> dict[float, str | None]:
    """The word that each typed float is read as, or None for missing. The others are unseen."""
    return _read(column, _floats(column), np.float64)


def words_by_integer(column: Column) -> dict[int, str | None]:
    """Like `words_by_float`, for the integers that a float may round. DECIMAL has 38 digits."""
    numbers = [n for n in _numbers(column) if 2**53 <= n.copy_abs() < 10**38]
    integers = [int(number) for number in numbers if number == int(number)]
    words = _read(column, [n for n in integers if abs(n) < 2**63], np.int64)
    words |= _read(column, [n for n in integers if 2**63 <= n < 2**64], np.uint64)
    return words | _read(column, [n for n in integers if not -(2**63) < n < 2**64], object)


def words_by_boolean(column: Column) -> dict[bool, str | None]:
    """Like `words_by_float`, for typed Booleans."""
    return _read(column, [False, True], np.bool_)


def _floats(column: Column) -> list[float]:
    floats = [float(number) for number in _numbers(column)]
    return [*floats, *nearest(floats, column.narrow)] if column.narrow else floats


def _numerals(column: Column) -> Iterator[str]:
    yield from (str(int(number)) for number in _numbers(column) if number == int(number))
    for number in _floats(column):
        yield from [repr(number), *["-0.0"] * (number == 0)]


def _numbers(column: Column) -> Iterable[Decimal]:
    for word in (*words_of(column), *column.missing):
        # Zero is apart, since Decimal refuses the longest exponents.
        if (number := parse_number(word)) is not None and math.isfinite(number):
            yield Decimal(word if number else 0)


def _read(column: Column, values: Sequence[Any], dtype: type) -> dict[Any, str | None]:
    if not values:
        return {}
    cells, words = as_cells(np.array(values, dtype)), words_of(column)
    with quietly():
        found = column.read(Table("the export", (column.name,), len(values), lambda _: cells))
    return {
        value: words[int(position)] if position >= 0 else None
        for value, position in zip(values, found.tolist(), strict=True)
        if position >= 0 or position == MISSING
    }

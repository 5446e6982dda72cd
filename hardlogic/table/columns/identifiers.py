"""Columns that name who or what a row is about, so that rows with one value belong together."""

import re
from collections.abc import Iterable

import numpy as np

from ..cells import Table, Words, as_words
from ..cells.words import is_gap
from .codes import IDENTIFIER, OWNER, has_code_name, names_amount
from .guesses import name_words

# Fewer values than this are kinds, such as branches, which new rows will have too.
_FEWEST_VALUES = 21
# The share of rows that must repeat a value, and the most that one value may have.
_LEAST_REPEATS, _LARGEST_GROUP = 0.05, 0.25
# With fewer rows than this for each value, a rule on one could only memorise them.
LEAST_ROWS_PER_VALUE = 10
_MOST_COLUMNS = 50

_PERSON = (
    "(customer|cust|client|member|employee|patient|user|student|subject|participant|person|"
    "respondent|borrower|applicant|individual|household|donor|subscriber)"
)
_OF_PERSON = re.compile(
    rf"(.* )?({_PERSON}|{OWNER}) ?(id|key|nr|no|num|nbr|number|#|uuid|guid|ref|hash)|"
    rf"{_PERSON}( name| code)?|id( ({_PERSON}|{OWNER}))?|(.* )?(e ?mail|ssn|mrn)( address)?"
)
_OF_ANYTHING = re.compile(rf"{IDENTIFIER.pattern}|(.* )?(uuid|guid)")


def has_identifier_name(name: str) -> bool:
    words = " ".join(name_words(name))
    named = _OF_PERSON.fullmatch(words) or _OF_ANYTHING.fullmatch(words)
    return bool(named) and not names_amount(words)


def repeated_identifier(table: Table, candidates: Iterable[str]) -> str | None:
    """The candidate by which the rows belong together. Of several, the one with the fewest values,
    as a patient's id also keeps each visit's rows together."""
    sizes = {name: size for name in candidates if (size := _count_groups(table, name))}
    return min(sizes, key=sizes.__getitem__, default=None)


def _count_groups(table: Table, name: str) -> int:
    """0 unless the column is an identifier that repeats."""
    named = has_identifier_name(name)
    # Widening float32 is slow, and numbers matter only under an identifier's name.
    cells = table.cells(name) if named else table.fetch(table.position(name))
    numbers = cells.numbers() if isinstance(cells, Words) else cells
    if numbers is not None and (not named or np.any(np.floor(numbers) < numbers)):
        return 0
    text = as_words(cells)
    rows = np.bincount(text.codes, minlength=len(text.words))
    rows[[is_gap(word) for word in text.words]] = 0
    size = int(np.count_nonzero(rows))
    if (
        size < _FEWEST_VALUES
        or rows.sum() - size < _LEAST_REPEATS * table.n_rows
        or rows.max() > _LARGEST_GROUP * table.n_rows
    ):
        return 0
    sparse = rows.sum() < LEAST_ROWS_PER_VALUE * size
    if named and (sparse or _OF_PERSON.fullmatch(" ".join(name_words(name)))):
        return size
    # The id of a shop with many rows may be a fair category. So may any text, unless it is sparse
    # or has serial numbers. What tells is whether other columns describe the thing that it names.
    words = (text.words[at] for at in np.flatnonzero(rows)[:100].tolist())
    serial = all(re.search(r"\d|@", word) for word in words) and text.stamps() is None
    likely = named or ((sparse or serial) and not has_code_name(name))
    return size if likely and _is_described(table, name, text, rows) else 0


def _is_described(table: Table, name: str, text: Words, rows: np.ndarray) -> bool:
    """Whether two or more other columns stay the same for each value, and so tell most apart."""
    filled = np.flatnonzero(rows[text.codes])
    _, first, groups = np.unique(text.codes[filled], return_index=True, return_inverse=True)
    constant = []
    for other in [other for other in table.names if other != name][:_MOST_COLUMNS]:
        cells = table.cells(other)
        values = (cells.codes if isinstance(cells, Words) else np.nan_to_num(cells))[filled]
        if np.array_equal(values, values[first][groups]) and np.any(values != values[0]):
            constant.append(values[first])
    return len(constant) > 1 and 2 * np.unique(constant, axis=1).shape[1] > len(first)

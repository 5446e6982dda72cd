"""Warnings about rows that a model can score, but perhaps not as the user thinks."""

from collections.abc import Mapping

import numpy as np

from ..._errors import excerpt, listing, note
from ..cells import Table
from ..cells.words import Words, as_words, is_gap
from .column import Column
from .quiet import QUIET
from .reading import MISSING, UNSEEN, read_positions


def note_doubts(
    table: Table, columns: Mapping[str, Column], values: Mapping[str, np.ndarray]
) -> None:
    if QUIET.get() or not columns or not table.n_rows:
        return
    empty = np.ones(table.n_rows, bool)
    for name, column in columns.items():
        if empty.any():
            empty &= np.isnan(values[name]) if column.kind == "number" else values[name] == MISSING
        if column.kind == "category" and values[name].min() == UNSEEN:
            note_unseen(table, column, values[name] == UNSEEN)
        elif column.levels and not column.part and np.isnan(values[name]).any():
            note_unseen(table, column, read_positions(column, table) == UNSEEN)
        elif column.part == "time" and np.fmax.reduce(values[name]) == 0:
            note(
                f"rules test the time of column {excerpt(column.source)}, but it is 00:00 in "
                "every row"
            )
    read = {column.input_name for column in columns.values()}
    for name in table.names:
        if name not in read and empty.any():
            empty &= _gaps(table, name)
    if empty.any():
        first = int(empty.argmax())
        place = f"row {first} (from 0)" if table.lines is None else f"line {table.lines[first]}"
        note(f"{empty.sum():,} row(s) have no values at all, the first at {place}")


def note_new_gaps(rows_by_column: Mapping[str, int]) -> None:
    for name, rows in () if QUIET.get() else rows_by_column.items():
        note(
            f"column {excerpt(name)} has no value in {rows:,} row(s), but had one in every "
            "training row. The model has not learned what a missing value there means"
        )


def note_unseen(table: Table, column: Column, rows: np.ndarray) -> None:
    if not rows.any():
        return
    text = as_words(table.cells(column.name))
    words = [text.words[code] for code in np.unique(text.codes[rows])]
    what, fate = (
        ("levels", "are read as missing")
        if column.levels
        else ("categories", "equal none of the known ones")
    )
    note(
        f"column {excerpt(column.name)} has {what} that training did not see, in "
        f"{rows.sum():,} row(s): {listing(words)}. They {fate}"
    )


def _gaps(table: Table, name: str) -> np.ndarray:
    cells = table.cells(name)
    if isinstance(cells, Words):
        return np.array(list(map(is_gap, cells.words)))[cells.codes]
    return np.isnan(cells)

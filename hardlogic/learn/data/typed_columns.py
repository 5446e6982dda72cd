"""The typed columns of a training table, with the parts of its dates, and their values."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..._errors import InputError, excerpt, listing
from ..._knowledge import Knowledge
from ...table.cells import Table
from ...table.cells.arrays import narrow_type
from ...table.cells.dates import part_of
from ...table.cells.words import as_words, filled_counts
from ...table.cells.zones import in_zone
from ...table.columns import Column
from ...table.columns.date_columns import useful_parts, with_zone
from ...table.columns.given_types import DATE_IN, TYPES
from ...table.columns.guesses import note_guess
from ...table.columns.inference import infer_column
from ...table.columns.reading import read_stamps
from .stored import Stored

ColumnTypes = Mapping[str, str | Sequence[Any]]


def type_columns(
    table: Table, counts: np.ndarray, types: ColumnTypes, ordered: Collection[str]
) -> tuple[tuple[Column, ...], Stored]:
    """All the columns, and the values of those that are not ignored.

    Args:
        counts: How many cases each row stands for.
        types: The types that the user has given.
        ordered: The columns that the user has given a trend, cuts or codes.
    """
    types, columns = _checked(table, types), list[Column]()

    def read() -> Iterator[tuple[str, np.ndarray]]:
        for column in _infer_columns(table, counts, types, ordered):
            if column.may_be_narrow:
                stored = table.fetch(table.position(column.name))
                column = replace(column, narrow=narrow_type(stored))
            if not column.is_date:
                columns.append(column)
                yield from [(column.name, column.read(table))] if column.kind != "ignored" else ()
                continue
            stamps = read_stamps(column, table)
            column = with_zone(column, as_words(table.cells(column.name)).zone, stamps[2])
            moments = in_zone(stamps, column.zone)
            # A weekday would undo a trend in its date.
            whole = types.get(column.name) == "date" or column.name in ordered
            columns.extend(own := [column, *([] if whole else _parts(table, column, moments))])
            yield from ((each.name, part_of(moments, each.part)) for each in own)

    values = Stored(read())
    return tuple(columns), values


def ordered_names(knowledge: Knowledge | None) -> list[str]:
    """The columns that have a trend, cuts or codes. Whether those are valid is checked later."""
    if not isinstance(knowledge, Knowledge):
        return []
    given = (knowledge.increasing, knowledge.decreasing, knowledge.cuts, knowledge.codes)
    return [name for names in given if isinstance(names, Collection) for name in names]


def _checked(table: Table, types: Any) -> dict[str, Any]:
    if not isinstance(types, Mapping):
        raise InputError(f"column_types must map column names to types, not {types!r}")
    for name, kind in types.items():
        table.position(str(name))
        is_list = isinstance(kind, list | tuple | range) or np.ndim(kind) == 1
        if not is_list and not (
            isinstance(kind, str) and (kind in TYPES or kind.startswith(DATE_IN))
        ):
            raise InputError(
                f"the type of {excerpt(name)} must be one of {listing(TYPES)}, "
                '"date in ZONE", or a list of levels'
            )
    return {str(name): kind for name, kind in types.items()}


def _infer_columns(
    table: Table, counts: np.ndarray, types: ColumnTypes, ordered: Collection[str]
) -> list[Column]:
    if counts.max() > 1:
        # A value that stands for several cases does not occur once, as an identifier does.
        table = table.take(np.repeat(np.arange(table.n_rows), np.minimum(counts, 4)))
    columns = [infer_column(table, n, types.get(n), ordered=n in ordered) for n in table.names]
    if all(column.kind == "ignored" for column in columns):
        # Constants are no error, as a small fold may hold nothing else. They give no rule.
        return [c if c.name in types else _if_constant(table, c) for c in columns]
    return columns


def _if_constant(table: Table, column: Column) -> Column:
    words = filled_counts(as_words(table.cells(column.name)))
    return Column(column.name, "category", tuple(map(str, words))) if len(words) == 1 else column


def _parts(table: Table, column: Column, moments: np.ndarray) -> list[Column]:
    parts = map(column.part_column, useful_parts(column.name, moments))
    offered = [part for part in parts if part.name not in table.names]
    if offered:
        names = listing(part.name for part in offered)
        note_guess(column.name, f"holds dates, and rules may also test {names}", "date")
    return offered

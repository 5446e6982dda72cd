"""From a sheet's records to tables: finding the header, and naming the columns."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from statistics import median_high
from typing import NamedTuple

from ..._errors import InputError, note
from ..cells import Table, default_names
from ..cells.numbers import looks_like_number
from ..cells.table import clean_names
from ..columns import Column
from ..limits import check_columns, check_empty_lines
from .body import Body
from .margins import data_rows
from .row_names import lacks_first_name, name_row_names
from .rows import Record, Rows, extent, filled, parts_of, table_of

# The header is sought among this many records.
HEAD = 100


class Expected(NamedTuple):
    """Column names that a file probably has.

    Attributes:
        categories: For each column whose type is settled, its categories, or none for numbers.
    """

    names: Sequence[str] = ()
    target: str | None = None
    categories: Mapping[str, Collection[str]] = {}

    @classmethod
    def of(cls, columns: Iterable[Column], target: str | None) -> "Expected":
        """The table that a model with these columns reads."""
        own = [column for column in columns if not column.part]
        typed = {c.name: c.categories or c.levels for c in own if c.kind in ("number", "category")}
        return cls([column.name for column in own], target, typed)

    @property
    def all(self) -> set[str]:
        return {*self.names, *([] if self.target is None else [self.target])}


def tables_of(
    records: Iterator[Record | Rows],
    source: str,
    *,
    header: int | None,
    expect: Expected,
    cells: int | None,
    separator: str = "",
    ragged: bool = False,
    all_rows: bool = False,
) -> Iterator[Table]:
    """At least one table, each of about `cells` cells.

    Args:
        header: The header's line, 0 for none, or None to find it.
        ragged: Short records are padded, as a workbook leaves out empty cells.
        all_rows: Units, totals and a footer are rows too.
    """
    head = _from_first_filled(records, source, header or 0)
    head, records = head[:HEAD], chain(head[HEAD:], records)
    if not head:
        raise InputError(f"{source} is empty; it needs a header row and rows of data")
    start, titled = _start(head, expect) if header is None else (0, header > 0)
    if start:
        note(f"{source}: left out the lines before line {head[start][0]} as a title; see --header")
    top, below = head[start][1], head[start + titled :]
    if ragged:
        top = top + [""] * (max(len(row) for _, row in head[start:]) - len(top))
    elif titled and lacks_first_name(top, below):
        note(f"{source}: the header is one cell short, so each row starts with its name, as in R")
        top = ["", *top]
    body, kept = Body(source, top, titled, ragged), None
    categories = set(chain(*expect.categories.values()))
    rows = data_rows(body, chain(below, records), categories, all_rows)
    for part in parts_of(rows, None if cells is None else max(1, cells // len(top))):
        if kept is None:
            # A column with neither a name nor a value comes of a stray separator.
            first = next(at for at, cell in enumerate(top) if cell.strip())
            inside = range(0) if titled else range(first, extent(top))
            kept = [
                at
                for at, name in enumerate(top)
                if name.strip() or at in inside or filled(part.texts(at))
            ]
            if titled:
                given, unused = name_row_names([top[at] for at in kept], kept, part)
                names = clean_names(given)
            else:
                names, unused = _numbered(len(kept), source, expect), {}
        yield replace(table_of(source, names, kept, part, separator), unused=unused or None)
    if body.n_empty and not ragged:
        note(f"{source}: left out {body.n_empty:,} empty row(s) at the end")


def _from_first_filled(
    records: Iterator[Record | Rows], source: str, first_line: int
) -> list[Record]:
    """At least `HEAD` records, if there are so many."""
    head: list[Record] = []
    for each in records:
        for line, row in [each] if isinstance(each, tuple) else each.records():
            check_columns(source, len(row) * (line >= first_line))
            if head or (line >= first_line and any(map(str.strip, row))):
                head.append((line, row))
            else:
                check_empty_lines(source, line, line)
        if len(head) >= HEAD:
            break
    return head


def _start(head: list[Record], expect: Expected) -> tuple[int, bool]:
    """Which record starts the table, and whether it is a header."""
    counts, wanted = [filled(row) for _, row in head], expect.all
    usual = median_high(filter(None, counts))
    width = median_high(filter(None, (extent(row) for _, row in head)))
    # A title, a comment or a "key: value" line is shorter or far emptier than a row of data.
    full = [n > usual // 2 and len(row) >= width for n, (_, row) in zip(counts, head, strict=True)]
    first = full.index(True) if any(full) else 0
    found = [len(wanted.intersection(map(str.strip, row))) for _, row in head]
    if any(found):
        return max(range(len(head)), key=lambda at: (found[at], full[at], -at)), True
    # Row names leave the header's start unnamed. With one name, it could as well be a title.
    if first and (count := counts[first - 1]) > 1 and _is_data(head[first:], default=True):
        above = head[first - 1][1]
        if filled(above[width - count : width]) == count or lacks_first_name(above, head[first:]):
            return first - 1, True
    if wanted and all(re.fullmatch(r"c[1-9]\d*", name) for name in wanted):
        return first, not _is_data(head[first:], default=True)
    return first, not _is_data(head[first:], default=False)


def _is_data(records: list[Record], default: bool) -> bool:
    """Whether the first record has numbers wherever the others do."""
    top, *rest = ([cell.strip() for cell in row] for _, row in records[:20] if filled(row))
    numeric = []
    for at, cell in enumerate(top[:200]):
        below = [row[at] for row in rest if at < len(row) and row[at]]
        if cell not in ("", "?", "NA") and below and all(map(looks_like_number, below)):
            numeric.append(looks_like_number(cell))
    # pandas numbers the columns of an array, and leaves its index unnamed.
    named = top if top[0] else top[1:]
    counting = len(named) > 2 and named[:-1] == [str(at) for at in range(len(named) - 1)]
    return (all(numeric) and not counting) if numeric else default


def _numbered(count: int, source: str, expect: Expected) -> tuple[str, ...]:
    """The names for a file with no header. It may lack the target, but no other column."""
    if len(expect.names) == count:
        return tuple(expect.names)
    trained = default_names(len(expect.names) + 1)
    if expect.names and expect.all <= set(trained) and count != len(trained):
        raise InputError(
            f"{source} has no header and {count} columns, but the model was trained on "
            f"{len(expect.names)} and a target"
        )
    note(f"{source} has no header, so its columns are c1 to c{count}")
    return default_names(count)

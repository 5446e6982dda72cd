"""From a sheet's records to tables: finding the header, and leaving out what is not data."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median_high
from typing import NamedTuple

from .._errors import InputError, note
from .cells import MOST_COLUMNS, Table, clean_names, default_names
from .numbers import looks_like_number
from .rows import Record, Rows, has_values, parts_of, table_of

# A reader's offer to take many lines at once. Given the first row and whether it is a header, it
# returns their rows, if all have that width and none is empty or repeats the header. Otherwise,
# or if it is not called, the same lines follow as records.
Offer = Callable[[list[str], bool], Rows | None]

# The header is sought among this many records.
HEAD = 100


class Expected(NamedTuple):
    """Column names that a file probably has."""

    names: Sequence[str] = ()
    target: str | None = None

    @property
    def all(self) -> set[str]:
        return {*self.names, *([] if self.target is None else [self.target])}


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def tables_of(
    records: Iterator[Record | Offer],
    source: str,
    *,
    header: int | None,
    expect: Expected,
    cells: int | None,
    doubt_points: bool = False,
    ragged: bool = False,
) -> Iterator[Table]:
    """At least one table, each of about `cells` cells.

    Args:
        header: The header's line, 0 for none, or None to find it.
        doubt_points: The separator is one that goes with decimal commas.
        ragged: Short records are padded, as a workbook leaves out empty cells.
    """
    first_line = header or 0
    singly = (each for each in records if isinstance(each, tuple) and each[0] >= first_line)
    head = list(islice(_from_first_filled(singly), HEAD))
    if not head:
        raise InputError(f"{source} is empty; it needs a header row and rows of data")
    start, titled = _start(head, expect) if header is None else (0, header > 0)
    if start:
        note(f"{source}: left out the lines before line {head[start][0]} as a title")
    widest = max(len(row) for _, row in head[start:])
    if widest > MOST_COLUMNS:
        raise InputError(f"{source} has more than {MOST_COLUMNS:,} columns, the limit")
    top = head[start][1] + [""] * (widest - len(head[start][1])) * ragged
    kept: list[int] | None = None
    body = _body(chain(head[start + titled :], records), source, top, titled, ragged)
    size = None if cells is None else max(1, cells // len(top))
    for part in parts_of(body, size):
        if kept is None:
            # A column with neither a name nor a value comes of a stray separator.
            kept = [
                at
                for at, name in enumerate(top)
                if (titled and name.strip()) or has_values(part, at)
                or (not titled and any(map(str.strip, top[:at])) and any(map(str.strip, top[at:])))
            ]  # fmt: skip
            names = clean_names([top[at] for at in kept]) if titled else _numbered(
                len(kept), source, expect
            )  # fmt: skip
        yield table_of(source, names, kept, part, doubt_points)


def _from_first_filled(records: Iterator[Record]) -> Iterator[Record]:
    for record in records:
        if filled(record[1]):
            return chain([record], records)
    return iter(())


def _start(head: list[Record], expect: Expected) -> tuple[int, bool]:
    """Which record starts the table, and whether it is a header."""
    counts, wanted = [filled(row) for _, row in head], expect.all
    usual = median_high(filter(None, counts))
    width = median_high(filter(None, (_extent(row) for _, row in head)))
    # A title, a comment or a "key: value" line is shorter or far emptier than a row of data.
    full = [n > usual // 2 and len(row) >= width for n, (_, row) in zip(counts, head, strict=True)]
    first = full.index(True)
    found = [len(wanted.intersection(map(str.strip, row))) for _, row in head]
    if any(found):
        return max(range(len(head)), key=lambda at: (found[at], full[at], -at)), True
    if wanted and all(re.fullmatch(r"c[1-9]\d*", name) for name in wanted):
        return first, not _is_data(head[first:], default=True)
    return first, not _is_data(head[first:], default=False)


def _extent(row: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0)


def _is_data(records: list[Record], default: bool) -> bool:
    """Whether the first record has numbers wherever the others do."""
    top, *rest = ([cell.strip() for cell in row] for _, row in records[:20] if filled(row))
    numeric = []
    for at, cell in enumerate(top[:200]):
        below = [row[at] for row in rest if at < len(row) and row[at]]
        if cell not in ("", "?", "NA") and below and all(map(looks_like_number, below)):
            numeric.append(looks_like_number(cell))
    counting = len(top) > 2 and top[:-1] == [str(at) for at in range(len(top) - 1)]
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


def _body(
    records: Iterable[Record | Offer], source: str, top: list[str], titled: bool, ragged: bool
) -> Iterator[Record | Rows]:
    """Records of the header's width. Empty ones count only if data follows."""
    width, repeats, waiting = len(top), 0, range(0)
    named = _extent(top) if titled else width
    for record in records:
        if not isinstance(record, tuple):
            if (rows := record(top, titled)) is not None:
                yield from ((empty, [""] * width) for empty in waiting)
                waiting = range(0)
                yield rows
            continue
        line, row = record
        if not any(map(str.strip, row)):
            waiting = range(waiting.start if waiting else line, line + 1)
            continue
        if len(row) != width:
            if (len(row) < named and not ragged) or filled(row[width:]):
                raise InputError(
                    f"{source}, line {line}: {len(row)} cell(s), but the "
                    f"{'header' if titled else 'first row'} has {width}; check for a lost or an "
                    "unquoted separator, or remove the line if it is not data"
                )
            row = (row + [""] * width)[:width]
        if titled and width > 1 and row[1:] == top[1:] and row[0].lstrip("\ufeff") == top[0]:
            repeats, waiting = repeats + 1, range(0)
            continue
        if waiting:
            yield from ((empty, [""] * width) for empty in waiting)
            waiting = range(0)
        yield line, row
    if repeats:
        note(f"{source}: left out {repeats:,} repeat(s) of the header")
    if waiting and not ragged:
        note(f"{source}: left out {len(waiting):,} empty row(s) at the end")

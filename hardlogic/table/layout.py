"""From a sheet's records to tables: finding the header, and leaving out what is not data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from statistics import median_high
from typing import NamedTuple

from .._errors import InputError, note
from .cells import MOST_COLUMNS, Table, Words, clean_names, default_names
from .numbers import evident_decimal, looks_like_number

# A line number and its cells.
Record = tuple[int, list[str]]

# The header is sought among this many records.
HEAD = 100
_EVIDENCE_CELLS = 20_000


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
    records: Iterable[Record],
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
    records = (record for record in records if record[0] >= first_line)
    records = _from_first_filled(records)
    head = list(islice(records, HEAD))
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
    while (part := list(islice(body, size))) or kept is None:
        if kept is None:
            # A column with neither a name nor a value comes of a stray separator.
            kept = [
                at
                for at, name in enumerate(top)
                if (titled and name.strip()) or any(row[at].strip() for _, row in part)
                or (not titled and any(map(str.strip, top[:at])) and any(map(str.strip, top[at:])))
            ]  # fmt: skip
            names = clean_names([top[at] for at in kept]) if titled else _numbered(
                len(kept), source, expect
            )  # fmt: skip
        yield _table(source, names, kept, part, doubt_points)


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
    records: Iterable[Record], source: str, top: list[str], titled: bool, ragged: bool
) -> Iterator[Record]:
    """Records of the header's width. Empty ones count only if data follows."""
    width, repeats, waiting = len(top), 0, range(0)
    named = _extent(top) if titled else width
    for line, row in records:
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
        yield from ((empty, [""] * width) for empty in waiting)
        waiting = range(0)
        yield line, row
    if repeats:
        note(f"{source}: left out {repeats:,} repeat(s) of the header")
    if waiting and not ragged:
        note(f"{source}: left out {len(waiting):,} empty row(s) at the end")


def _table(
    source: str, names: tuple[str, ...], kept: list[int], records: list[Record], doubt_points: bool
) -> Table:
    def raw(position: int) -> list[str]:
        at = kept[position]
        return [row[at] for _, row in records]

    @cache
    def mark() -> str | None:
        rows = records[: max(1, _EVIDENCE_CELLS // len(kept))]
        columns = ({row[at].strip() for _, row in rows} - {""} for at in kept)
        # Lists such as "1,2" in a column of text are no evidence.
        marks = {
            evident_decimal(words)
            for words in columns
            if 2 * sum(map(looks_like_number, words)) > len(words)
        } - {None}
        return marks.pop() if len(marks) == 1 else "?" if doubt_points else None

    fetch = cache(lambda position: Words.of(raw(position)))
    lines = [line for line, _ in records]
    return Table(source, names, len(records), fetch, lines, evident_decimal=mark, raw=raw)

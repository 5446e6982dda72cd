"""Consecutive rows of a file, and the tables that they make."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby
from typing import Any, Protocol

import numpy as np

from .cells import Table, Words
from .numbers import evident_decimal, looks_like_number

# A line number and its cells.
Record = tuple[int, list[str]]

_EVIDENCE_CELLS = 20_000


class Rows(Protocol):
    """Rows of one width."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice) -> "Rows": ...

    def lines(self) -> np.ndarray: ...

    def texts(self, at: int) -> list[str]:
        """A column as it stands in the file."""

    def words(self, at: int) -> Words: ...


@dataclass(frozen=True)
class _Records:
    records: list[Record]

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, rows: slice) -> "_Records":
        return _Records(self.records[rows])

    def lines(self) -> np.ndarray:
        return np.array([line for line, _ in self.records], np.intp)

    def texts(self, at: int) -> list[str]:
        return [row[at] for _, row in self.records]

    def words(self, at: int) -> Words:
        return Words.of(self.texts(at))


def parts_of(body: Iterable[Record | Rows], size: int | None) -> Iterator[list[Rows]]:
    """At least one part, each of `size` rows but the last."""
    part, count, first = list[Record | Rows](), 0, True
    for item in body:
        if isinstance(item, tuple):
            part.append(item)
            count += 1
        else:
            while size and count + len(item) > size:
                yield _gathered([*part, item[: size - count]])
                item, part, count, first = item[size - count :], [], 0, False
            part.append(item)
            count += len(item)
        if count == size:
            yield _gathered(part)
            part, count, first = [], 0, False
    if part or first:
        yield _gathered(part) or [_Records([])]


def _gathered(items: list[Record | Rows]) -> list[Rows]:
    part: list[Rows] = []
    for kind, run in groupby(items, type):
        alike: list[Any] = list(run)
        part += [_Records(alike)] if kind is tuple else alike
    return part


def has_values(part: Sequence[Rows], at: int) -> bool:
    return any(any(map(str.strip, rows.texts(at))) for rows in part)


def _words(part: Sequence[Rows], at: int) -> Words:
    columns = [rows.words(at) for rows in part]
    return columns[0] if len(columns) == 1 else Words.joined(columns)


def table_of(
    source: str, names: tuple[str, ...], kept: list[int], part: Sequence[Rows], doubt_points: bool
) -> Table:
    def raw(position: int) -> list[str]:
        return list(chain.from_iterable(rows.texts(kept[position]) for rows in part))

    @cache
    def mark() -> str | None:
        head, left, marks = list[Rows](), max(1, _EVIDENCE_CELLS // len(kept)), set[str]()
        for rows in part:
            if left:
                head.append(rows[:left])
                left -= len(head[-1])
        for at in kept:
            column = _words(head, at)
            # Plain numbers could only show a point once more.
            if "." in marks and column.numbers() is not None:
                continue
            words = set(column.words) - {""}
            found = evident_decimal(words)
            # Lists such as "1,2" in a column of text are no evidence.
            if found and (found in marks or 2 * sum(map(looks_like_number, words)) > len(words)):
                marks.add(found)
        return marks.pop() if len(marks) == 1 else "?" if doubt_points else None

    fetch = cache(lambda position: _words(part, kept[position]))
    lines = np.concatenate([rows.lines() for rows in part])
    return Table(source, names, len(lines), fetch, lines, evident_decimal=mark, raw=raw)

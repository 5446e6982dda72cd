"""Consecutive rows of a file, and the tables that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby
from typing import Any, Protocol

import numpy as np

from ..cells import Table, Words
from ..cells.numbers import evident_decimal, looks_like_number

# A line number and its cells.
Record = tuple[int, list[str]]

_EVIDENCE_CELLS = 20_000


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def extent(cells: Sequence[str]) -> int:
    """The width without the empty cells at the end."""
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


class Rows(Protocol):
    """Rows of one width."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice) -> "Rows": ...

    def take(self, rows: np.ndarray) -> "Rows": ...

    def lines(self) -> np.ndarray: ...

    def records(self) -> list[Record]: ...

    def matches(self, at: int, pattern: str, words: str) -> np.ndarray:
        """The rows whose cell matches, in any case. Each such cell has one of the `words`, a
        pattern that is quicker to rule out."""

    def texts(self, at: int) -> list[str]:
        """A column as it stands in the file."""

    def words(self, at: int) -> Words: ...


@dataclass(frozen=True)
class _Records:
    items: list[Record]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: slice) -> "_Records":
        return _Records(self.items[rows])

    def take(self, rows: np.ndarray) -> "_Records":
        return _Records([self.items[row] for row in rows.tolist()])

    def lines(self) -> np.ndarray:
        return np.array([line for line, _ in self.items], np.intp)

    def records(self) -> list[Record]:
        return self.items

    def matches(self, at: int, pattern: str, words: str) -> np.ndarray:
        texts = self.texts(at)
        if not re.search(r"[^\d\s.,+-]", "".join(texts)):
            return np.zeros(0, np.intp)
        found = set(filter(re.compile(pattern, re.I).fullmatch, set(texts)))
        return np.flatnonzero([text in found for text in texts] if found else [])

    def texts(self, at: int) -> list[str]:
        return [row[at] for _, row in self.items]

    def words(self, at: int) -> Words:
        return Words.of(self.texts(at))


class Batch:
    """Rows in pieces, which may come from different readers."""

    def __init__(self, pieces: Iterable[Rows]) -> None:
        self.pieces = [piece for piece in pieces if len(piece)]
        self._starts = np.cumsum([0, *map(len, self.pieces)]).tolist()

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, rows: slice) -> "Batch":
        start, stop, _ = rows.indices(len(self))
        return Batch(piece[max(0, start - at) : max(0, stop - at)] for at, piece in self._placed())

    def take(self, rows: np.ndarray) -> "Batch":
        """`rows` are in order."""
        shares = np.split(rows, rows.searchsorted(self._starts[1:-1]))
        return Batch(
            p.take(mine - at) for (at, p), mine in zip(self._placed(), shares, strict=False)
        )

    def records(self) -> list[Record]:
        return [record for piece in self.pieces for record in piece.records()]

    def matches(self, at: int, pattern: str, words: str) -> np.ndarray:
        found = (piece.matches(at, pattern, words) + start for start, piece in self._placed())
        return np.concatenate([np.zeros(0, np.intp), *found])

    def words(self, at: int) -> Words:
        return _words(self.pieces, at)

    def _placed(self) -> Iterator[tuple[int, Rows]]:
        return zip(self._starts, self.pieces, strict=False)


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
        if kind is _Records:
            kind, alike = tuple, [record for rows in alike for record in rows.items]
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

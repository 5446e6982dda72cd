"""Consecutive rows of a file, and the tables that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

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


def is_lone(row: Sequence[str]) -> bool:
    """Whether one of many cells is filled, as in a title."""
    return len(row) > 2 and not (row[0].strip() and row[1].strip()) and filled(row) == 1


@dataclass(frozen=True)
class Rows:
    """Records of one width."""

    items: list[Record]

    @staticmethod
    def joined(parts: Iterable["Rows"]) -> "Rows":
        """A subclass that has a part joins them all."""
        parts = [part for part in parts if len(part)]
        holder = next((part for part in parts if type(part) is not Rows), Rows([]))
        return holder._joined(parts)

    def _joined(self, parts: list["Rows"]) -> "Rows":
        return Rows([record for part in parts for record in part.items])

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: slice) -> "Rows":
        return Rows(self.items[rows])

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows([self.items[row] for row in rows.tolist()])

    def lines(self) -> np.ndarray:
        return np.array([line for line, _ in self.items], np.intp)

    def records(self) -> list[Record]:
        return self.items

    def texts(self, at: int) -> list[str]:
        """A column as it stands in the file."""
        return [row[at] for _, row in self.items]

    def words(self, at: int) -> Words:
        return Words.of(self.texts(at))

    def matches(self, at: int, pattern: str, words: str) -> np.ndarray:
        """The rows whose cell matches, in any case. Each such cell has one of the `words`, a
        pattern that is quicker to rule out."""
        texts = self.texts(at)
        lettered = re.search(r"[^\d\s.,+-]", "".join(texts))
        found = set(filter(re.compile(pattern, re.I).fullmatch, set(texts) if lettered else ()))
        return np.flatnonzero([text in found for text in texts] if found else [])

    def are_ordinary(self, top: list[str]) -> bool:
        """Whether it is evident that all are as wide as the first row `top`, that none is empty or
        repeats it, and that the last could be no title."""
        return False


def parts_of(body: Iterable[Record | Rows], size: int | None) -> Iterator[Rows]:
    """At least one part, each of `size` rows but the last."""
    pieces, records, count, first = list[Rows](), list[Record](), 0, True
    for item in body:
        if isinstance(item, tuple):
            records.append(item)
            count += 1
        else:
            pieces, records, count = [*pieces, Rows(records), item], [], count + len(item)
        while size and count >= size:
            whole = Rows.joined([*pieces, Rows(records)])
            pieces, records, count, first = [whole[size:]], [], count - size, False
            yield whole[:size]
    if count or first:
        yield Rows.joined([*pieces, Rows(records)])


def table_of(
    source: str, names: tuple[str, ...], kept: list[int], rows: Rows, separator: str
) -> Table:
    @cache
    def mark() -> str | None:
        head, marks = rows[: max(1, _EVIDENCE_CELLS // len(kept))], set[str]()
        for column in map(head.words, kept):
            # Plain numbers could only show a point once more.
            if "." in marks and column.numbers() is not None:
                continue
            words = set(column.words) - {""}
            found = evident_decimal(words)
            # Lists such as "1,2" in a column of text are no evidence.
            if found and (found in marks or 2 * sum(map(looks_like_number, words)) > len(words)):
                marks.add(found)
        return marks.pop() if len(marks) == 1 else "?" if separator == ";" else None

    fetch = cache(lambda position: rows.words(kept[position]))
    table = Table(source, names, len(rows), fetch, rows.lines(), evident_decimal=mark)
    return replace(table, raw=lambda position: rows.texts(kept[position]), separator=separator)

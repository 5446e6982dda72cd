"""JSON Lines, or one JSON array of objects."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from ..._errors import InputError, listing, note
from ..cells import Cells, Table
from ..cells.series import as_cells
from ..limits import check_columns, check_empty_lines, check_implied_cells, check_length
from .parquet import of_columns

# A line number and its object.
_Row = tuple[int, Any]

_SPACE, _PIECE = re.compile(r"[ \t\r\n]*"), 2**16


def json_rows(lines: Iterator[str], source: str, cells: int | None) -> Iterator[Table]:
    """A key that a row lacks is a missing value."""
    pending, names = _rows(lines, source), dict[str, None]()
    size = None if cells is None else max(1, cells // 50)
    while True:
        part, keys = _part(pending, size, source)
        if names and not part:
            return
        if not (names := names or keys):
            raise InputError(f"{source} is empty; it needs rows of data")
        if late := [key for key in keys if key not in names]:
            note(f"{source}: left out the keys {listing(late)}, which first occur so late")
        table = of_columns(source, list(names), len(part), partial(_column, part))
        yield replace(table, lines=[line for line, _ in part])


def _part(
    rows: Iterator[_Row], size: int | None, source: str
) -> tuple[list[_Row], dict[str, None]]:
    part, keys, held = list[_Row](), dict[str, None](), 0
    for line, row in rows:
        if not isinstance(row, dict):
            raise InputError(f"{source}, line {line}: each row must be a JSON object")
        part.append((line, row))
        held += len(row)
        if not row.keys() <= keys.keys():
            keys |= dict.fromkeys(row)
            check_columns(source, len(keys))
        check_implied_cells(source, len(part) * len(keys) - held)
        if len(part) == size:
            break
    return part, keys


def _column(rows: list[_Row], name: str) -> Cells:
    return as_cells([row.get(name) for _, row in rows])


def _rows(lines: Iterator[str], source: str) -> Iterator[_Row]:
    empty, lines = 0, ("\n" if text.startswith(("//", "```")) else text for text in lines)
    for line, text in enumerate(lines, 1):
        if text.lstrip().startswith("["):
            yield from _Array(chain([text], lines), line, source).rows()
        elif text.strip():
            try:
                yield line, json.loads(text.strip())
            except (ValueError, RecursionError) as error:
                raise _invalid(source, line, getattr(error, "msg", error)) from None
        else:
            check_empty_lines(source, line, empty := empty + 1)


def _invalid(source: str, line: int, problem: object) -> InputError:
    return InputError(f"{source}, line {line}: not valid JSON ({problem})")


class _Array:
    """Read one item at a time, so that the limits apply and memory does not grow."""

    def __init__(self, lines: Iterator[str], line: int, source: str) -> None:
        self._lines, self._line, self._source = lines, line, source
        self._text, self._at, self._decoder = "", 0, json.JSONDecoder()

    def rows(self) -> Iterator[_Row]:
        self._take()
        mark = "," if self._peek() != "]" else self._take()
        while mark == ",":
            self._peek()
            yield self._line, self._value()
            mark = self._take()
        if mark != "]" or self._peek():
            raise _invalid(self._source, self._line, "expected a comma, or the array's end")

    def _value(self) -> Any:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # The text ends with a whole line, so no token is cut in two.
                if self._text[error.pos :].strip() or not self._read():
                    self._advance(error.pos)
                    raise _invalid(self._source, self._line, error.msg) from None
            except (ValueError, RecursionError) as error:
                raise _invalid(self._source, self._line, error) from None
            else:
                self._advance(end)
                return value

    def _peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while (end := _SPACE.match(self._text, self._at).end()) == len(self._text):  # type: ignore[union-attr]
            if not self._read():
                return ""
        self._advance(end)
        return self._text[end]

    def _take(self) -> str:
        mark = self._peek()
        self._advance(self._at + 1)
        return mark

    def _advance(self, end: int) -> None:
        self._line, self._at = self._line + self._text.count("\n", self._at, end), end

    def _read(self) -> bool:
        """More lines, at least doubling what is not yet parsed. False if there are none."""
        more, size, pending = list[str](), 0, len(self._text) - self._at
        check_length(self._source, self._line, pending)
        for text in self._lines:
            more.append(text)
            if (size := size + len(text)) >= max(_PIECE, pending):
                break
        if more:
            self._text, self._at = self._text[self._at :] + "".join(more), 0
        return bool(more)

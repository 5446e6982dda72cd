"""JSON Lines, or one JSON array of objects."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any

from ..._errors import InputError
from ..cells import Cells, Table
from ..cells.series import as_cells
from ..cells.table import clean_names
from ..limits import check_columns, check_empty_lines, check_implied_cells, check_length

# A line number and its object.
_Row = tuple[int, dict[str, Any]]
_BETWEEN = re.compile(r"(?:[\s,\[\]]|(?<![^\n])(?://|```).*)*+")
_NO_MARK = re.compile(r"\s|(//|```).*")


def json_rows(
    blocks: Iterator[bytes],
    again: Callable[[], Iterator[bytes]] | None,
    source: str,
    cells: int | None,
) -> Iterator[Table]:
    """A key that a row lacks is a missing value.

    Args:
        again: Reads the text once more. Without it, the keys are those of the first part.
    """
    size, keys = None if cells is None else max(1, cells // 50), dict[str, None]()
    rows = _rows(blocks, source, keys)
    part = list(islice(rows, size))
    if again and len(part) == size:
        for _ in rows:  # a key may first occur in the last row
            pass
        rows = islice(_rows(again(), source, {}), size, None)
    if not (names := list(keys)):
        raise InputError(f"{source} is empty; it needs rows of data")
    while part:
        fetch = cache(partial(_column, part, names))
        yield Table(source, clean_names(names), len(part), fetch, [line for line, _ in part])
        part = list(islice(rows, size))


def _column(rows: list[_Row], names: list[str], at: int) -> Cells:
    return as_cells([row.get(names[at]) for _, row in rows])


def _rows(blocks: Iterator[bytes], source: str, keys: dict[str, None]) -> Iterator[_Row]:
    """It adds the rows' keys to `keys`."""
    held = 0
    for count, (line, row) in enumerate(_values(blocks, source), 1):
        if not isinstance(row, dict):
            raise InputError(f"{source}, line {line}: each row must be a JSON object")
        if not row.keys() <= keys.keys():
            keys |= dict.fromkeys(row)
            check_columns(source, len(keys))
        held += len(row)
        check_implied_cells(source, count * len(keys) - held)
        yield line, row


def _values(blocks: Iterator[bytes], source: str) -> Iterator[tuple[int, Any]]:
    """One at a time, so that the limits apply and memory does not grow."""
    decode, text, line, empty = json.JSONDecoder().raw_decode, "", 1, 0
    # The brackets and commas since the last value, and those that may stand there.
    marks, allowed = "", ["", "["]
    try:
        for block in blocks:
            text, at = text + block.decode(), 0
            while True:
                between = _BETWEEN.match(text, at)[0]  # type: ignore[index]
                at, breaks = at + len(between), between.count("\n")
                if between != "\n":
                    marks += _NO_MARK.sub("", between)
                    empty += max(0, breaks - 1)
                    check_empty_lines(source, line + breaks, empty)
                line += breaks
                if at == len(text) and len(marks) <= 2:
                    break
                if marks not in allowed:
                    raise ValueError("expected a comma, or an object")
                try:
                    value, end = decode(text, at)
                except json.JSONDecodeError as error:
                    if error.pos < len(text):
                        raise
                    break  # it goes on in the next block
                yield line, value
                line += text.count("\n", at, end)
                at, marks, allowed = end, "", ["," if marks else ""]
            text = text[at:]
            check_length(source, line, len(text))
        if text or marks not in (("]",) if "," in allowed else ("", "[]")):
            raise ValueError("it ends too soon")
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        problem = getattr(error, "msg", error)
        raise InputError(f"{source}, line {line}: not valid JSON ({problem})") from None

"""Delimited text: its separator and its records. `csv` splits the head, and Arrow the body."""

import csv
import io
import math
import re
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, repeat
from statistics import mode

import numpy as np

from ..._errors import InputError
from ..layout.header import HEAD, Expected
from ..layout.rows import Record, Rows, filled
from ..limits import check_cell, check_length
from . import sources
from .text import count_breaks, lines_of

_QUOTED = r'"(?:[^"]++|"")*+"?'
_LONGEST_TITLE, _WIDEST_IN_BULK = 5, 2000


def delimited(
    blocks: Iterator[bytes], source: str, separator: str | None, expect: Expected
) -> tuple[str, Iterator[Record | Rows]]:
    """The separator and the records."""
    head, second = next(blocks, b""), next(blocks, b"")
    # Importing Arrow takes longer than `csv` needs for a small file, so that is all head.
    if len(second) < sources.BLOCK // 2 or count_breaks(head) < HEAD:
        head, second = head + second, b""
    # Excel's hint. Its line stays as an empty one, so that the others keep their numbers.
    if hint := re.match(rb'"?sep=(.)"?[ \t]*(?=[\r\n])', head, re.I):
        separator, head = separator or hint[1].decode(), head[hint.end() :]
    first_lines = "".join(lines_of(head)[:HEAD])
    separator = separator or _separator(first_lines, expect)
    width = mode([len(row) for row in _head_rows(first_lines, separator)] or [1])
    return separator, _records(
        filter(None, chain([head, second], blocks)), source, separator, width
    )


def _separator(text: str, expect: Expected) -> str:
    fits = {each: _fit(_head_rows(text, each), expect) for each in "\t;,|"}
    best = max(fits, key=fits.__getitem__)
    _, evenness, width = fits[best]
    if not width:
        named = expect.all.intersection(map(str.strip, text.splitlines()))
        return " " if not named and _spaced_width(text, expect) else ","
    # Columns that are aligned with spaces may have a tab between them too.
    aligned = 2 * len(re.findall(r"(?m)^.*\S  +\S", text)) > len(text.splitlines())
    lengths = set(map(len, _head_rows(text, " ")))
    spaced = aligned or (evenness < 1 and len(lengths) == 1)
    return " " if best == "\t" and spaced and _spaced_width(text, expect) > width else best


def _head_rows(text: str, separator: str) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):
        lines = io.StringIO(_unpadded(text, " ") if separator == " " else text, newline="")
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            rows += [row] if filled(row) else []
    return rows


def _fit(rows: list[list[str]], expect: Expected) -> tuple[int, float, int]:
    """How well they are split: into expected names, then to one width, then into many cells."""
    split = [row for row in rows if len(row) > 1]
    common = 2 * len(split) > len(rows) or (rows and len(rows[0]) > 1 < len(rows[-1]))
    names = max((len(expect.all.intersection(map(str.strip, row))) for row in split), default=0)
    if not (common or names):
        return 0, 0, 0
    width, times = Counter(map(len, split)).most_common(1)[0]
    return names, times / len(rows), width


def _spaced_width(text: str, expect: Expected) -> int:
    """The cells in a row if spaces separate them, or 0. One column may have spaces in it, so they
    must split every line alike, but for a title and for a header as R writes it."""
    rows = _head_rows(text, " ")
    width = len(rows[-1]) if rows else 0
    start = max((at + 1 for at, row in enumerate(rows) if len(row) != width), default=0)
    if width < 2 or start > min(_LONGEST_TITLE, len(rows) // 2):
        return 0
    header = '" "' in text.splitlines()[0] or expect.all.intersection(chain(*rows[: start + 1]))
    return width if header or not start or width > 2 else 0


def _unpadded(text: str, separator: str) -> str:
    """Without spaces around quoted cells. Where spaces separate, one stands for any run of them."""
    if separator != " ":
        return re.sub(rf"(?<![^{re.escape(separator)}\r\n]) *+({_QUOTED}) *", r"\1", text)
    parts = re.split(rf'("(?<!\S"){_QUOTED[1:]})', text)
    outside = re.sub("  +", " ", "\0".join(parts[::2]).replace("\t", " ")).lstrip(" ")
    for end in "\r\n":
        outside = outside.replace(f" {end}", end).replace(f"{end} ", end)
    parts[::2] = outside.split("\0")
    return "".join(parts)


def _records(
    blocks: Iterable[bytes], source: str, separator: str, width: int
) -> Iterator[Record | Rows]:
    # Arrow splits at one byte only, and needs more rows in a block than a very wide file has.
    in_bulk = separator.isascii() and width <= _WIDEST_IN_BULK
    line, unfinished = 1, b""
    for block in blocks:
        data = unfinished + block
        odd_quote = _has_odd_quote(data, separator)
        if odd_quote or separator == " ":
            data = _unpadded(data.decode(), separator).encode()
            odd_quote = _has_odd_quote(data, separator)
        rows: Iterator[list[str] | None] = repeat(None)
        if line > 1 and in_bulk:
            from .arrow_rows import split

            even, ragged = split(data, separator, width, line)
            if len(even) == count_breaks(data) and _are_short(data) and not odd_quote:
                yield even
                line, unfinished = line + len(even), b""
                continue
            cells = (row for _, row in even.records())
            rows = (None if at in ragged else next(cells) for at in count(1))
        lines = lines_of(data)
        done = yield from _numbered(rows, lines, line, source, separator)
        line, unfinished = line + done, "".join(lines[done:]).encode()
        check_length(source, line, len(unfinished))
    if unfinished:
        raise InputError(f"{source}, line {line}: not valid CSV (a quote is not closed)")


def _has_odd_quote(data: bytes, separator: str) -> bool:
    """Whether one neither encloses a whole cell nor is doubled. Arrow would pass over a slip."""
    if b'"' not in data:
        return False
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    edge = np.isin(np.arange(256), list(f'{separator}"\r\n'.encode()))
    # Before the first byte comes the last, which ends a line.
    before, after = codes[quotes[::2] - 1], codes[quotes[1::2] + 1]
    return len(before) > len(after) or not (edge[before].all() and edge[after].all())


def _are_short(data: bytes) -> bool:
    """Whether it is evident that no line is longer than a cell may be."""
    step = csv.field_size_limit() // 2
    return all(data.find(b"\n", at, at + step) >= 0 for at in range(0, len(data) - step, step))


def _numbered(
    rows: Iterator[list[str] | None],
    lines: list[str],
    first: int,
    source: str,
    separator: str,
) -> Generator[Record, None, int]:
    """Yields the records and returns the lines they took. One with an open quote is left.

    `rows` has Arrow's cells for each record that is not empty, or None. Arrow neither counts lines
    nor objects to any quote, so `csv` reads each one with a quote here.
    """
    pending = deque(lines)
    more = iter(pending.popleft, None)
    reader = csv.reader(more, delimiter=separator, skipinitialspace=True, strict=True)
    while pending:
        done, text = len(lines) - len(pending), pending[0]
        row = next(rows) if text.strip("\r\n") else []
        try:
            if row is None or '"' in text or len(text) > csv.field_size_limit():
                row = next(reader)
            else:
                pending.popleft()
        except IndexError:
            return done
        except csv.Error as error:
            check_cell(source, first + done, math.inf if "field limit" in str(error) else 0)
            raise InputError(
                f"{source}, line {first + done}: not valid CSV ({error}); check the quotes"
            ) from None
        yield first + done, row
    return len(lines)

"""Delimited text: its separator and its records. `csv` splits the head, and Arrow the body."""

import csv
import math
import re
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, repeat
from statistics import mode

from ..._errors import InputError
from ..layout.header import HEAD, Expected
from ..layout.rows import Record, Rows, filled
from ..limits import check_cell, check_length
from .text import count_breaks, lines_of

_QUOTED = r'"(?:[^"]++|"")*+"?'
_LONGEST_TITLE = 5


def delimited(
    blocks: Iterator[str], source: str, separator: str | None, expect: Expected
) -> tuple[str, Iterator[Record | Rows]]:
    """The separator and the records."""
    head = next(blocks)
    if count_breaks(head) < HEAD:
        head += next(blocks, "")
    # Excel's hint. Its line stays as an empty one, so that the others keep their numbers.
    if hint := re.match(r'"?sep=(.)"?[ \t]*(?=[\r\n])', head, re.I):
        separator, head = separator or hint[1], head[hint.end() :]
    first_lines = "".join(lines_of(head)[:HEAD])
    separator = separator or _separator(first_lines, expect)
    width = mode([len(row) for row in _head_rows(first_lines, separator)] or [1])
    return separator, _records(chain([head], blocks), source, separator, width)


def _separator(text: str, expect: Expected) -> str:
    fits = {each: _fit(_head_rows(text, each), expect) for each in "\t;,|"}
    best = max(fits, key=fits.__getitem__)
    _, evenness, width = fits[best]
    if not width:
        named = expect.all.intersection(map(str.strip, lines_of(text)))
        return " " if not named and _spaced_width(text, expect) else ","
    # Columns that are aligned with spaces may have a tab between them too.
    aligned = best == "\t" and (evenness < 1 or re.search(r"\S  +\S", text))
    return " " if aligned and _spaced_width(text, expect) > width else best


def _head_rows(text: str, separator: str) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):
        lines = lines_of(_unpadded(text, " ") if separator == " " else text)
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
    header = '" "' in lines_of(text)[0] or expect.all.intersection(chain(*rows[: start + 1]))
    return width if header or not start or (width > 2 and "\t" not in text) else 0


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
    blocks: Iterable[str], source: str, separator: str, width: int
) -> Iterator[Record | Rows]:
    # A quote in the middle of a cell. It may be an inch, or a slip that Arrow would pass over.
    stray = re.compile('"(?<={0}"){0}'.format(rf'[^"{re.escape(separator)}\r\n]'))
    line, unfinished = 1, ""
    for block in blocks:
        text = unfinished + block
        suspect = '"' in text and stray.search(text)
        padded = ' "' in text and (f"{separator} " in text or "\n " in text)
        if separator == " " or suspect or padded:
            text = _unpadded(text, separator)
        rows: Iterator[list[str] | None] = repeat(None)
        if line > 1 and separator.isascii():  # Arrow splits at one byte only
            from .arrow_rows import split

            even, ragged = split(text, separator, width, line)
            whole = len(even) == count_breaks(text) and even.is_sound()
            if whole and not (suspect and stray.search(text)):
                yield even
                line, unfinished = line + len(even), ""
                continue
            cells = (row for _, row in even.records())
            rows = (None if at in ragged else next(cells) for at in count(1))
        lines = lines_of(text)
        done = yield from _numbered(rows, lines, line, source, separator, stray)
        line, unfinished = line + done, "".join(lines[done:])
        check_length(source, line, len(unfinished))
    if unfinished:
        raise InputError(f"{source}, line {line}: not valid CSV (a quote is not closed)")


def _numbered(
    rows: Iterator[list[str] | None],
    lines: list[str],
    first: int,
    source: str,
    separator: str,
    stray: re.Pattern[str],
) -> Generator[Record, None, int]:
    """Yields the records and returns the lines they took. One with an open quote is left.

    `rows` has Arrow's cells for each record that is not empty, or None. Arrow neither counts lines
    nor objects to any quote, so `csv` reads each record that may span lines or be misquoted.
    """
    pending = deque(lines)
    more = iter(pending.popleft, None)
    reader = csv.reader(more, delimiter=separator, skipinitialspace=True, strict=True)
    while pending:
        done, text = len(lines) - len(pending), pending[0]
        row = next(rows) if text.strip("\r\n") else []
        if row and '"' in text and (stray.search(text) or count_breaks("".join(row))):
            row = None
        try:
            if row is None or len(text) > csv.field_size_limit():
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

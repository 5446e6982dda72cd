"""Text files: their encoding, their separator and their records."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from .._errors import InputError, excerpt, note
from .layout import HEAD, Expected, Record, filled

LONGEST_LINE = 2**24
_SEPARATORS = "\t;,|"
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def lines_of(stream: io.BufferedReader, source: str, encoding: str | None) -> Iterator[str]:
    """Without an encoding: UTF-8 or UTF-16, and Windows-1252 for any line that is neither."""
    chosen, count, noted = encoding or _wide_encoding(stream.peek(4096)[:4096]), 0, False
    try:
        text = io.TextIOWrapper(
            stream, chosen or "utf-8", "strict" if chosen else "surrogateescape", newline=""
        )
    except LookupError:
        raise InputError(f"there is no text encoding {excerpt(str(encoding))}") from None
    try:
        while line := text.readline(LONGEST_LINE + 1):
            count += 1
            if len(line) > LONGEST_LINE:
                raise InputError(
                    f"{source}, line {count}: over {LONGEST_LINE:,} characters, the limit"
                )
            if "\0" in line:
                raise InputError(
                    f"{source}, line {count}: a NUL byte; it is damaged or not a table"
                )
            if not line.isascii() and _ESCAPED_BYTE.search(line):
                line = line.encode("utf-8", "surrogateescape").decode("cp1252")
                if not noted:
                    noted = True
                    note(f"{source} is not UTF-8, so it is read as Windows-1252; see --encoding")
            if line.strip("\x1a"):  # the end-of-file mark of DOS
                yield line.lstrip("\ufeff") if count == 1 else line
    except UnicodeError:
        raise InputError(
            f"{source}, from line {max(count, 1)}: this is not {chosen or 'UTF-8'} text; "
            "give --encoding, or save it as UTF-8"
        ) from None


def _wide_encoding(start: bytes) -> str | None:
    if marked := next((name for mark, name in _MARKS.items() if start.startswith(mark)), None):
        return marked
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > 8 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def delimited(
    lines: Iterator[str], source: str, separator: str | None, expect: Expected
) -> tuple[str, Iterator[Record]]:
    """The separator and the records."""
    head, size = list[str](), 0
    for line in islice(lines, HEAD):
        head.append(line)
        if (size := size + len(line)) > 2**20 and len(head) > 1:
            break
    # Excel's hint. Its line stays as an empty one, so that the others keep their numbers.
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0], re.I)):
        separator, head[0] = separator or hint[1], "\n"
    if separator is None:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(head, candidate, expect))
        if _fit(head, separator, expect) == (0, 0, 0):
            spaced = _fit(head, " ", expect)
            # One column may have spaces in it, so they must split every line alike.
            named = expect.all.intersection(map(str.strip, head))
            separator = " " if spaced[1] == 1 and not named else ","
    return separator, _records(chain(head, lines), source, separator)


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    lines = (line.strip(" \r\n") + "\n" for line in lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(head: list[str], separator: str, expect: Expected) -> tuple[float, ...]:
    """How well it splits: into expected names, then into records of one width, then into many."""
    rows = []
    with suppress(csv.Error):
        for row in _reader(head, separator, strict=False):
            rows += [row] if filled(row) else []
    widths = Counter(len(row) for row in rows if len(row) > 1)
    common = 2 * widths.total() > len(rows) or (rows and len(rows[0]) > 1 < len(rows[-1]))
    if not (common or any(len(row) > 1 and expect.all.intersection(row) for row in rows)):
        return 0, 0, 0
    width, count = widths.most_common(1)[0]
    names = max(len(expect.all.intersection(map(str.strip, row))) for row in rows if len(row) > 1)
    return names, count / len(rows), width


def _records(lines: Iterable[str], source: str, separator: str) -> Iterator[Record]:
    # Padding after a closing quote is harmless, but the strict reader refuses it.
    padding = re.compile(rf'(?<=[^"]") +(?={re.escape(separator)}|\r?\n?$)')

    def unpadded(line: str) -> str:
        if '" ' not in line or separator == " ":
            return line
        return padding.sub(lambda m: m[0] * (line.count('"', 0, m.start()) % 2), line)

    reader, line = _reader(map(unpadded, lines), separator, strict=True), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            problem = f"a cell is over {csv.field_size_limit():,} characters, the limit"
        else:
            problem = f"not valid CSV ({error})"
        raise InputError(f"{source}, line {line}: {problem}; check the quotes") from None

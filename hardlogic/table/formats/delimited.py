"""Delimited text: its separator and its records."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from ..._errors import InputError
from ..layout.body import Offer, is_lone
from ..layout.header import HEAD, Expected
from ..layout.rows import Record, Rows, filled
from ..limits import LONGEST_LINE, check_length
from .text import Block, Lines

_SEPARATORS = "\t;,|"
# With more columns, a block has too few rows for Arrow to gain anything.
_WIDEST_IN_BULK = 2000


def delimited(
    lines: Iterator[str], origin: Lines, source: str, separator: str | None, expect: Expected
) -> tuple[str, Iterator[Record | Offer]]:
    """The separator and the records. `lines` are all those of `origin`."""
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
            named = expect.all.intersection(map(str.strip, head))
            separator = " " if not named and _is_spaced(head, expect) else ","
    return separator, _records(chain(head, lines), origin, source, separator)


def _is_spaced(head: list[str], expect: Expected) -> bool:
    """One column may have spaces in it, so they must split every line alike. Only a header may
    differ, as R writes it: it is then quoted, or has an expected name."""
    if _fit(head, " ", expect)[1] == 1:
        return True
    top = "".join(head[:1]).split()
    is_header = '" "' in "".join(head[:1]) or bool(expect.all.intersection(top))
    return is_header and _fit(head[1:], " ", expect)[1] == 1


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


def _records(
    lines: Iterable[str], origin: Lines, source: str, separator: str
) -> Iterator[Record | Offer]:
    # Padding after a closing quote is harmless, but the strict reader refuses it.
    padding = re.compile(rf'(?<=[^"]") +(?={re.escape(separator)}|\r?\n?$)')
    line, passed, length = 1, 0, 0

    def unpadded(text: str) -> str:
        nonlocal length
        # Line breaks in quotes could carry one record on without end.
        if (length := length + len(text)) > LONGEST_LINE:
            check_length(source, line, length)
        if '" ' not in text or separator == " ":
            return text
        return padding.sub(lambda m: m[0] * (text.count('"', 0, m.start()) % 2), text)

    reader = _reader(map(unpadded, lines), separator, strict=True)
    try:
        for row in reader:
            yield line, row
            # Only here is it certain that the next block does not start inside quotes.
            if (read := reader.line_num) == origin.pause:
                for block in origin.blocks():
                    yield partial(_in_bulk, block, read + passed + 1, separator)
                    passed += block.taken
            line, length = read + passed + 1, 0
    except csv.Error as error:
        if "field limit" in str(error):
            problem = f"a cell is over {csv.field_size_limit():,} characters, the limit"
        else:
            problem = f"not valid CSV ({error})"
        raise InputError(f"{source}, line {line}: {problem}; check the quotes") from None


def _in_bulk(block: Block, line: int, separator: str, top: list[str], titled: bool) -> Rows | None:
    """See `Offer`."""
    if separator == " " or not "\0" < separator < "\x7f" or len(top) > _WIDEST_IN_BULK:
        return None
    try:
        from .arrow_rows import split
    except ImportError:
        return None
    rows = split(block.data, separator, len(top), line)
    if rows is None or rows.has_row_like(dict.fromkeys(range(len(top)), "")):
        return None
    if titled and len(top) > 1 and rows.has_row_like(dict(enumerate(top[1:], 1))):
        return None
    if is_lone(rows[len(rows) - 1 :].records()[0][1]):
        return None
    block.taken = len(rows)
    return rows

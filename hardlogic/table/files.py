"""Tables from files. The content decides the format, not the name."""

import re
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from typing import Any, Literal

import numpy as np

from .._disk import PathLike
from .._errors import InputError
from .cells import Cells, Table, Words
from .cells.arrays import widened, with_gaps
from .cells.numbers import parse_number
from .formats.delimited import delimited
from .formats.sources import Pipe, opened, source_name, unpacked
from .formats.text import as_utf8, lines_of
from .layout.header import Expected, tables_of

# A large file is read in chunks of about this many cells.
CHUNK_CELLS = 2_000_000
# The first line that shows the format, as empty lines, comments and a Markdown fence do not.
_FIRST_LINE = re.compile(rb"(?<![^\r\n])[ \t]*+(?!%|//|```)(\S[^\r\n]*)")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """See `read_table`."""

    separator: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    missing: Collection[str] = ()
    all_rows: bool = False

    def __post_init__(self) -> None:
        separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(
            self.separator or "", self.separator
        )
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise InputError(f"the separator must be one character or tab, not {separator!r}")
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise InputError(f"header must be a line number, or 0 for none, not {self.header!r}")
        for name, choices in (("decimal", (".", ",")), ("dates", ("dmy", "mdy"))):
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"{name} must be {choices[0]!r} or {choices[1]!r}")
        words = [self.missing] if isinstance(self.missing, str) else self.missing
        object.__setattr__(self, "missing", tuple(str(word).strip() for word in words))
        object.__setattr__(self, "separator", separator)


def read_table(path: PathLike, **options: Any) -> Table:
    """Read CSV, TSV, xlsx, Parquet, ARFF, JSON Lines, SAS, Stata or SPSS, for `fit` or `predict`.

    Those take a path as well, so this is needed only for its options.

    Args:
        path: The file, or "-" for standard input. Its content decides the format. A text file may
            be packed with gzip, bzip2, xz, zstd or zip.
        **options: How to read it. By default, each is found from the file.

            - `separator`: the character between cells, or "tab" or "space".
            - `encoding`: the text encoding, such as "cp1250".
            - `header`: the header's line number, from 1, or 0 if there is none.
            - `sheet`: the name of a workbook's sheet.
            - `decimal`: the decimal mark, "." or ",".
            - `dates`: "dmy" or "mdy", the order in a date such as 01/02/2024.
            - `missing`: a list of more words that mean a missing value.
            - `all_rows`: True keeps the lines that look like units, totals or a footer.

    Returns:
        A `Table`, to pass wherever a table is taken. `names` are its columns' names, and `n_rows`
        is its length.

    Raises:
        InputError: If the file cannot be read as a table.
    """
    return read_file(path, Reading(**options))


def read_file(
    path: PathLike, reading: Reading | None = None, expect: Expected | None = None
) -> Table:
    with opened(path) as local:
        (table,) = read_chunks(local, source_name(path), reading, expect, cells=None)
    return table


def read_chunks(
    path: PathLike | Pipe,
    source: str,
    reading: Reading | None = None,
    expect: Expected | None = None,
    cells: int | None = CHUNK_CELLS,
) -> Iterator[Table]:
    """One or more tables with the same columns. `path` comes from `opened`."""
    reading = reading or Reading()
    with closing(_chunks(path, source, reading, expect or Expected(), cells)) as chunks:  # type: ignore[type-var]
        for table in chunks:
            table = replace(table, decimal=reading.decimal, dates=reading.dates)
            yield _blanked(table, reading.missing) if reading.missing else table


def _chunks(
    path: PathLike | Pipe, source: str, reading: Reading, expect: Expected, cells: int | None
) -> Iterator[Table]:
    # The rarer formats are imported when they are met, which keeps start-up short.
    with unpacked(path, source) as (kind, content):
        if kind == "text":
            blocks = as_utf8(content, source, reading.encoding)
            yield from _text(blocks, path, source, reading, expect, cells)
        elif kind == "parquet":
            from .formats.parquet import parquet

            yield from parquet(content, source, expect, cells)
        elif kind == "xlsx":
            from .formats.workbooks import workbook

            records = workbook(content, source, reading.sheet, expect)
            yield from tables_of(records, source, ragged=True, **_layout(reading, expect, cells))
        elif kind == "xls":
            raise InputError(f"{source} is an old or encrypted workbook; save it as xlsx or CSV")
        else:
            from .formats.statistical import data_set

            yield from data_set(content, kind, source, reading.encoding, expect, cells)


def _text(
    blocks: Iterator[bytes],
    path: PathLike | Pipe,
    source: str,
    reading: Reading,
    expect: Expected,
    cells: int | None,
) -> Iterator[Table]:
    def again() -> Iterator[bytes]:
        with unpacked(path, source) as (_, content):
            yield from as_utf8(content, source, reading.encoding)

    head = list(islice(blocks, 2))  # the first may hold only comments
    blocks, found = chain(head, blocks), _FIRST_LINE.search(b"".join(head))
    first = found[1].decode().strip() if found else ""
    if first.lower().startswith("@relation"):
        from .formats.arff import arff

        yield arff(chain.from_iterable(map(lines_of, blocks)), source)
    elif re.match(r'\[?\s*\{\s*("|\}|$)|\[\s*\]?$', first):
        from .formats.json_rows import json_rows

        once = isinstance(path, Pipe) and not path.again
        yield from json_rows(blocks, None if once else again, source, cells)
    elif re.match(r"<(\?xml|!doctype|html|table)", first, re.I):
        raise InputError(f"{source} is HTML or XML; save it as CSV or xlsx")
    else:
        separator, rows = delimited(blocks, source, reading.separator, expect)
        yield from tables_of(rows, source, separator=separator, **_layout(reading, expect, cells))


def _layout(reading: Reading, expect: Expected, cells: int | None) -> dict[str, Any]:
    return {
        "header": reading.header,
        "all_rows": reading.all_rows,
        "expect": expect,
        "cells": cells,
    }


def _blanked(table: Table, missing: Collection[str]) -> Table:
    commas = (table.decimal or table.evident_decimal()) == ","

    def number_of(word: str) -> float | None:
        return parse_number(word.replace(",", ".") if commas else word)

    numbers = [number for number in map(number_of, missing) if number is not None]

    @cache
    def fetch(position: int) -> Cells:
        cells = table.fetch(position)
        if not isinstance(cells, Words):
            return with_gaps(cells, np.isin(widened(cells), numbers))
        blank = Words.of("" if w in missing or number_of(w) in numbers else w for w in cells.words)
        order = tuple(word for word in cells.order if word in blank.words)
        return Words(blank.words, blank.codes[cells.codes], cells.declared, order, cells.narrow)

    return replace(table, fetch=fetch, raw=lambda position: table.texts(table.names[position]))

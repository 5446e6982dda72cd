"""CSV files."""

import csv
import gzip
import io
import zlib
from functools import cache

from .._disk import PathLike, decode, read_bytes
from .._errors import InputError, note
from .cells import Table, Words, clean_names

_SEPARATORS = ",;\t|"


def read_table(path: PathLike) -> Table:
    """Read a CSV file with a header row, gzipped or not."""
    return read_records(path)[0]


def read_records(path: PathLike) -> tuple[Table, list[list[str]]]:
    """The table, and also its records exactly as they stand in the file."""
    source = str(path)
    text = _text(read_bytes(path), source)
    records, lines = _records(text, source)
    header = next((index for index, record in enumerate(records) if not _empty(record)), None)
    if header is None:
        raise InputError(f"{source} is empty; it needs a header row and rows of data")
    names = clean_names(records[header])
    records, lines = records[header + 1 :], lines[header + 1 :]

    end = len(records)
    while end and _empty(records[end - 1]):
        end -= 1
    if end < len(records):
        note(f"{source}: left out {len(records) - end:,} empty row(s) at the end")
    records = [record or [""] * len(names) for record in records[:end]]
    for record, line in zip(records, lines, strict=False):
        if len(record) != len(names):
            raise InputError(
                f"{source}, line {line}: {len(record)} cell(s), but the header has {len(names)}; "
                "check for a lost or an unquoted separator"
            )

    @cache
    def fetch(position: int) -> Words:
        return Words.of(record[position] for record in records)

    return Table(source, names, len(records), fetch, lines[:end]), records


def _text(content: bytes, source: str) -> str:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.decompress(content)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{source} is a damaged gzip file: {error}") from None
    if content.startswith((b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{source} is a workbook, archive or Parquet file; save it as CSV")
    return decode(content, source)


def _records(text: str, source: str) -> tuple[list[list[str]], list[int]]:
    records, lines = [], [1]
    try:
        reader = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=_separator(text),
            skipinitialspace=True,
            strict=True,
        )
        for record in reader:
            records.append([] if len(record) == 1 and _empty(record) else record)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(
            f"{source}, line {lines[-1]}: not valid CSV ({error}); check the quotes"
        ) from None
    return records, lines


def _separator(text: str) -> str:
    """The separator that splits the first records evenly, and into the most cells."""

    def quality(separator: str) -> tuple[bool, int]:
        sample = csv.reader(io.StringIO(text[:65536], newline=""), delimiter=separator)
        widths = [len(record) for record in sample if not _empty(record)][:2] or [0]
        return widths[0] == widths[-1] > 1, widths[0]

    return max(_SEPARATORS, key=quality)


def _empty(record: list[str]) -> bool:
    return not any(cell.strip() for cell in record)

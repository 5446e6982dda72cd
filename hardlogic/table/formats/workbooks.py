"""The records of an xlsx workbook."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from ..._errors import InputError, excerpt, listing, note, suggestion
from ..._optional import optional
from ..cells.values import word_of
from ..layout.header import HEAD, Expected
from ..layout.rows import Record, filled
from ..limits import check_cell
from .parquet import library_errors
from .sheet_survey import Merge, survey


def workbook(file: IO[bytes], source: str, sheet: str | None, expect: Expected) -> Iterator[Record]:
    """The named sheet, or else the first that has the most of the expected names."""
    openpyxl = optional("openpyxl", "reading a workbook")
    with library_errors(source, "xlsx"):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            page = _sheet({page.title: page for page in book.worksheets}, sheet, source, expect)
            with page._get_source() as xml:
                found = survey(xml, source)
            if found.unsaved:
                note(
                    f"{source}: {found.unsaved:,} formula(s) have no saved value, or only a 0 in "
                    f"its place, the first in row {found.first_unsaved}, and are read as missing "
                    "or 0; open the workbook in a spreadsheet and save it again"
                )
            records = _records(page, found.last_row, found.last_column)
            for line, row in _unmerged(records, found.merges, source) if found.merges else records:
                check_cell(source, line, max(map(len, row), default=0))
                yield line, row


def _sheet(pages: dict[str, Any], name: str | None, source: str, expect: Expected) -> Any:
    if name is not None:
        if name not in pages:
            raise InputError(f"{source} has no sheet {excerpt(name)}; {suggestion(name, pages)}")
        return pages[name]
    if len(pages) == 1:
        return next(iter(pages.values()))
    heads = {name: [row for _, row in islice(_records(page), HEAD)] for name, page in pages.items()}
    used = [name for name, head in heads.items() if any(map(filled, head))] or [*pages]

    def rank(name: str) -> tuple[int, bool, bool]:
        is_table = sum(filled(row) > 1 for row in heads[name]) > 1
        named = len(expect.all.intersection(map(str.strip, chain(*heads[name]))))
        return named, is_table, pages[name].sheet_state == "visible"

    name = max(used, key=rank)
    if len(used) > 1:
        note(f"{source}: read the sheet {excerpt(name)} of {listing(used)}; see --sheet")
    return pages[name]


def _records(page: Any, n_rows: int | None = None, width: int | None = None) -> Iterator[Record]:
    page.reset_dimensions()  # some programs write wrong ones
    rows = page.iter_rows(max_row=n_rows, max_col=width, values_only=True)
    for line, row in enumerate(rows, 1):
        cells = ["" if value is None else word_of(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        yield line, cells


def _unmerged(records: Iterator[Record], merges: list[Merge], source: str) -> Iterator[Record]:
    """Each cell of a merged range takes its value, but a title or a heading stays one cell."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.top].append(merge)
    active, in_data, spread = list[tuple[Merge, str]](), False, set[Merge]()
    for line, row in records:
        active = [(merge, value) for merge, value in active if merge.bottom >= line]
        active += [
            (m, row[m.left]) for m in starting.pop(line, ()) if filled(row[m.left : m.left + 1])
        ]
        grouped = any(merge.right > merge.left for merge, _ in active)
        has_data = filled(row) + sum(merge.top < line for merge, _ in active) > 1
        for merge, value in active:
            if grouped and not in_data and merge.bottom > line and merge.right == merge.left:
                # A name beside the names of groups belongs to the header's last row.
                row[merge.left : merge.left + 1] = [""] * (merge.left < len(row))
            elif (line > merge.top and merge.right == merge.left) or (in_data and has_data):
                row += [""] * (merge.right + 1 - len(row))
                row[merge.left : merge.right + 1] = [value] * (merge.right + 1 - merge.left)
                spread.add(merge)
        in_data |= filled(row) > 1 and not grouped
        yield line, row
    if spread:
        note(
            f"{source}: each cell of {len(spread):,} merged range(s) is read as the range's value, "
            f"the first in row {min(spread).top}"
        )

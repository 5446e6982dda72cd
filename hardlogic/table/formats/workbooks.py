"""The records of an xlsx workbook."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from ..._errors import InputError, excerpt, listing, note, suggestion
from ..._optional import optional
from ..cells.values import word_of
from ..layout.header import HEAD, Expected
from ..layout.rows import Record, extent, filled
from ..limits import check_cell, check_implied_cells
from .formulas import unsaved_formulas
from .sources import library_errors


class Merge(NamedTuple):
    """Rows count from 1 and columns from 0, and both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int


def workbook(file: IO[bytes], source: str, sheet: str | None, expect: Expected) -> Iterator[Record]:
    """The named sheet, or else the first that has the most of the expected names."""
    calamine = optional("python_calamine", "reading a workbook")
    with library_errors(source, "not valid xlsx"):
        book = calamine.load_workbook(file)
        visible = {
            each.name: each.visible == calamine.SheetVisibleEnum.Visible
            for each in book.sheets_metadata
            if each.typ == calamine.SheetTypeEnum.WorkSheet
        }
        load = partial(book.get_sheet_by_name, load_merged_cells=True)
        page = load(name := _sheet(load, visible, sheet, source, expect))
        _check_formulas(unsaved_formulas(file, name), page, source, expect)
        bottom, right = page.end or (0, 0)
        merges = [
            Merge(top + 1, left, min(end[0], bottom) + 1, min(end[1], right))
            for (top, left), end in page.merged_cell_ranges
            if top <= bottom and left <= right
        ]
        areas = ((m.bottom - m.top + 1) * (m.right - m.left + 1) for m in merges)
        check_implied_cells(source, sum(areas))
        for line, row in _unmerged(_records(page), merges, source) if merges else _records(page):
            check_cell(source, line, max(map(len, row), default=0))
            yield line, row


def _check_formulas(unsaved: Counter[int], page: Any, source: str, expect: Expected) -> None:
    """They are an error in the target, and in a column that had values in training."""
    problem = (
        f"{source}: {unsaved.total():,} formula(s) have no saved value, or only a 0 in its place"
    )
    remedy = "open the workbook in a spreadsheet and save it again"
    for _, row in islice(_records(page), HEAD) if unsaved else ():
        names = (cell.strip() for at, cell in enumerate(row) if at in unsaved)
        if needed := [name for name in names if name in (*expect.categories, expect.target)]:
            raise InputError(f"{problem}, so {listing(needed)} cannot be read; {remedy}")
    if unsaved:
        note(f"{problem}, and are read as missing or 0; {remedy}")


def _sheet(
    load: Any, visible: dict[str, bool], name: str | None, source: str, expect: Expected
) -> str:
    if name is not None and name not in visible:
        raise InputError(f"{source} has no sheet {excerpt(name)}; {suggestion(name, visible)}")
    if name is not None or len(visible) == 1:
        return name or next(iter(visible))
    heads = {name: [row for _, row in islice(_records(load(name)), HEAD)] for name in visible}
    used = [name for name, head in heads.items() if any(map(filled, head))] or [*visible]

    def rank(name: str) -> tuple[int, bool, bool]:
        is_table = sum(filled(row) > 1 for row in heads[name]) > 1
        named = len(expect.all.intersection(map(str.strip, chain(*heads[name]))))
        return named, is_table, visible[name]

    name = max(used, key=rank)
    if len(used) > 1:
        note(f"{source}: read the sheet {excerpt(name)} of {listing(used)}; see --sheet")
    return name


def _records(page: Any) -> Iterator[Record]:
    margin = [""] * page.start[1] if page.start else []
    for line, row in enumerate(page.iter_rows() if page.start else (), 1):
        cells = margin + list(map(word_of, row))
        yield line, cells[: extent(cells)]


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

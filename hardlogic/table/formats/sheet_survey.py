"""What openpyxl does not tell of a sheet as it streams it: its true size, its merged ranges, and
its formulas that have no value."""

from typing import IO, Any, NamedTuple
from xml.parsers import expat

from ..._errors import InputError
from ..._optional import optional
from ..limits import check_cell, check_implied_cells

_LAST_ROW, _LAST_COLUMN = 2**20, 2**14


class Merge(NamedTuple):
    """Rows count from 1 and columns from 0, and both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int


class Survey:
    """One pass over a sheet's XML.

    Attributes:
        last_row: The last that holds a value. A cell that has only a style does not count.
        last_column: Likewise, counted from 1.
        unsaved: The formulas that no spreadsheet has worked out.
    """

    def __init__(self, source: str) -> None:
        utils = optional("openpyxl.utils", "reading a workbook")
        self._index, self._bounds = utils.column_index_from_string, utils.range_boundaries
        self._source = source
        self.last_row = self.last_column = 1
        self.merges: list[Merge] = []
        self.unsaved = self.first_unsaved = 0
        self._row = self._column = self._n_rows = self._n_cells = self._merged = 0
        self._formulas = self._zeros = self._first_formula = 0
        self._text, self._in_value, self._is_text, self._is_formula = "", False, False, False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self._in_value = tag in ("v", "t")
        if tag == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = self._index(letters) if letters else self._column + 1
            self._text, self._is_formula, self._is_text = "", False, attributes.get("t") == "str"
            self._check(self._column, _LAST_COLUMN, "columns")
        elif tag == "f":
            self._is_formula = True
        elif tag == "row":
            self._row, self._column = int(float(attributes.get("r", self._row + 1))), 0
            self._n_rows += 1
            self._check(max(self._row, self._n_rows), _LAST_ROW, "rows")
        elif tag == "mergeCell":
            left, top, right, bottom = self._bounds(attributes["ref"])
            if None not in (left, top, right, bottom) and left <= self.last_column:
                merge = Merge(
                    top, left - 1, min(bottom, self.last_row), min(right, self.last_column) - 1
                )
                self._merged += max(0, merge.bottom - top + 1) * (merge.right - merge.left + 1)
                check_implied_cells(self._source, self._merged)
                self.merges.append(merge)

    def characters(self, text: str) -> None:
        if self._in_value:
            self._text += text
            check_cell(self._source, self._row, len(self._text))

    def end(self, tag: str) -> None:
        self._in_value = False
        if tag.rpartition(":")[2] != "c":
            return
        if self._text:
            self.last_row = max(self.last_row, self._row)
            self.last_column = max(self.last_column, self._column)
            self._n_cells += 1
            check_implied_cells(self._source, self.last_row * self.last_column - self._n_cells)
        if self._is_formula:
            self._formulas, self._zeros = self._formulas + 1, self._zeros + (self._text == "0")
            self._first_formula = self._first_formula or self._row
            # An empty text is a value.
            if not self._text and not self._is_text:
                self.unsaved, self.first_unsaved = self.unsaved + 1, self.first_unsaved or self._row

    def finish(self) -> None:
        # XlsxWriter, and pandas through it, saves 0 for every formula.
        if self._formulas == self._zeros > 1:
            self.unsaved, self.first_unsaved = self._zeros, self._first_formula

    def _check(self, count: int, most: int, what: str) -> None:
        if count > most:
            raise InputError(f"{self._source} has over {most:,} {what}, the limit of a sheet")


def survey(xml: IO[bytes], source: str) -> Survey:
    def refuse(*_: Any) -> None:
        raise InputError(f"{source} is not valid xlsx: a sheet declares XML entities")

    found, parser = Survey(source), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = found.start, found.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = found.characters, refuse
    parser.buffer_text = True
    while piece := xml.read(2**20):
        parser.Parse(piece)
    found.finish()
    return found

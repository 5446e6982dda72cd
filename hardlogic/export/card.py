"""A scorecard as a spreadsheet: a row for the base, and one for each bin."""

import io
import math
from typing import Any

from .._literals import quote
from .._optional import optional
from .._spreadsheet import csv_cell
from ..model.cards import card_columns, card_records
from ..model.plain import PlainModel
from ..model.points_text import factor

_WIDEST_COLUMN = 70


def write_csv(model: PlainModel) -> str:
    def cell(value: str | float | None) -> str:
        return "" if value is None else csv_cell(value) if isinstance(value, str) else repr(value)

    return "".join(",".join(map(cell, row)) + "\n" for row in _rows(model))


def write_xlsx(model: PlainModel) -> bytes:
    openpyxl, rows = optional("openpyxl", "a workbook"), _rows(model)
    sheet = (book := openpyxl.Workbook()).active
    sheet.title, sheet.freeze_panes = "Scorecard", "A2"
    percentages = ("share",) if model.is_regression else ("share", "rate")
    for number, row in enumerate(rows, 1):
        for position, value in enumerate(row, 1):
            # XML cannot hold control characters, so such a name is written as in the text form.
            is_text = isinstance(value, str)
            cell = sheet.cell(
                number,
                position,
                quote(value, "`") if is_text and not value.isprintable() else value,
            )
            if is_text:
                cell.data_type = "s"
            elif rows[0][position - 1] in percentages:
                cell.number_format = "0.0%"
    for column in sheet.columns:
        column[0].font = openpyxl.styles.Font(bold=True)
        longest = max(len(cell.value) for cell in column if isinstance(cell.value, str))
        sheet.column_dimensions[column[0].column_letter].width = 4 + min(longest, _WIDEST_COLUMN)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _rows(model: PlainModel) -> list[tuple[Any, ...]]:
    def cell(value: Any) -> Any:
        if not isinstance(value, float):
            return value
        if math.isnan(value):
            return None
        # A small rate keeps its digits.
        return float(f"{value:.6g}") if model.is_regression else round(value, 6)

    names, base = card_columns(model), {"bin": "base", "points": model.base[0]}
    if "factor" in names:
        base["factor"] = factor(model, model.base[0] - model.origin)
    records = [base, *card_records(model)]
    return [tuple(names), *(tuple(cell(own.get(name)) for name in names) for own in records)]

"""Cells of CSV in which users' text stays text."""

import re

from .table.cells.numbers import parse_number

_FORMULA = re.compile(r"\s*(=|[-+@]\s*\S)|[\t\r]")


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it."""
    return bool(_FORMULA.match(text)) and parse_number(text.strip()) is None


def csv_cell(text: str) -> str:
    """The csv module would leave a carriage return, a tab or a semicolon unquoted, and some readers
    split cells at those."""
    text = "'" * is_formula(text) + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text

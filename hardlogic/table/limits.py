"""The limits on a file. Each is checked as the file is read, since a pipe may never end."""

import csv

from .._errors import InputError
from .cells.table import MOST_COLUMNS

LONGEST_LINE = 2**24
# Past the first size, a file may unpack to this many times its own. Tables reach about 50.
ALWAYS_ALLOWED, MOST_EXPANSION = 2**25, 500
# The rows of a worksheet, which Excel may save as lines of bare separators.
MOST_EMPTY_LINES = 2**20
MOST_IMPLIED_CELLS = 100_000_000


def check_expansion(source: str, packed: int, size: int) -> None:
    if size > max(ALWAYS_ALLOWED, MOST_EXPANSION * packed):
        raise InputError(
            f"{source} unpacks to more than {MOST_EXPANSION} times its size, the limit; "
            "if it really is a table, save it without compression"
        )


def check_pipe(source: str, size: int) -> None:
    """For a format that is read out of order, and so must be copied whole."""
    if size > 2**31:
        raise InputError(
            f"{source} is over 2 GiB, the limit for a pipe that is not text; save it as a file"
        )


def check_columns(source: str, count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(f"{source} has more than {MOST_COLUMNS:,} columns, the limit")


def check_length(source: str, line: int, length: int) -> None:
    """For a line, or a row that runs over many."""
    if length > LONGEST_LINE:
        raise InputError(f"{source}, line {line}: over {LONGEST_LINE:,} bytes, the limit")


def check_cell(source: str, line: int, length: float) -> None:
    if length > (limit := csv.field_size_limit()):
        raise InputError(f"{source}, line {line}: a cell is over {limit:,} characters, the limit")


def check_empty_lines(source: str, line: int, empty: int) -> None:
    """`empty` of the lines up to this one held no data. Each of the others allows ten more."""
    if empty > MOST_EMPTY_LINES + 10 * (line - empty):
        raise InputError(
            f"{source}, line {line}: over {MOST_EMPTY_LINES:,} lines are empty or hold no data, "
            "the limit; remove them"
        )


def check_implied_cells(source: str, count: int) -> None:
    """For the cells that a sparse file leaves out: they take memory, but no room in the file."""
    if count > MOST_IMPLIED_CELLS:
        raise InputError(
            f"{source} is sparse, and stands for over {MOST_IMPLIED_CELLS:,} cells that it does "
            "not hold, the limit; use fewer rows or columns"
        )

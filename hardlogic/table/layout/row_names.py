"""R's row names and pandas' index. In a table sorted by class, they give the class away."""

import re
from collections.abc import Sequence
from itertools import count, pairwise

from ..cells.numbers import looks_like_number
from .rows import Record, Rows, filled

REASON = "it holds row names or an index; a --type (in Python, column_types) keeps it"
# What pandas and R call a column with no name, which stays when the file is saved again.
_STAND_IN = re.compile(r"|Unnamed: 0(\.\d+)*|\.\.\.\d|row[. _]?names|__index_level_\d+__")
_SAMPLE = 1000


def lacks_first_name(top: Sequence[str], below: Sequence[Record]) -> bool:
    """Whether the header is as R's `write.table` leaves it: one cell short of every row."""
    rows = [row for _, row in below if filled(row)]
    longer = [row for row in rows if len(row) == len(top) + 1]
    names = [row[0].strip() for row in longer]
    return (
        filled(top) == len(top)
        and 2 * len(longer) > len(rows)
        and not any(len(row) == len(top) > 1 for row in rows)
        # An empty last cell in every row comes of a stray separator.
        and any(row[-1].strip() for row in longer)
        and len(set(names) - {""}) == len(names)
        and are_row_names([names])
    )


def are_row_names(columns: Sequence[Sequence[str]]) -> bool:
    """Whether these cells tell rows apart or count them, and are no measurements."""
    rows = list(zip(*columns, strict=True))
    # R names the copies of row 7 "7.1" and "7.2", so a few fractions do not count.
    cells = [cell for column in columns for cell in column]
    fractions = sum(looks_like_number(cell) and not re.fullmatch(r"-?\d+", cell) for cell in cells)
    if 2 * fractions > len(cells):
        return False
    numbers = [int(cell) for cell in columns[-1] if re.fullmatch(r"\d{1,18}", cell)]
    # Frames that were stacked count from the start again.
    counted = sum(after == before + 1 for before, after in pairwise(numbers))
    return 2 * len(set(rows)) > len(rows) or 5 * counted > 3 * len(rows)


def name_row_names(
    names: list[str], columns: list[int], rows: Rows
) -> tuple[list[str], dict[str, str]]:
    """A header with names for the leading columns that hold row names, and `Table.unused`."""
    names = [name.strip() for name in names]
    leading = next((at for at, name in enumerate(names) if not _STAND_IN.fullmatch(name)), 0)
    sample = [row for _, row in rows[: _SAMPLE * bool(leading)].records() if filled(row)]
    if not sample or not are_row_names(
        [[row[at].strip() for row in sample] for at in columns[:leading]]
    ):
        return names, {}
    for at in range(leading):
        choices = (f"c{at + 1}{'_' * more}" for more in count())
        names[at] = names[at] or next(name for name in choices if name not in names)
    return names, dict.fromkeys(names[:leading], REASON)

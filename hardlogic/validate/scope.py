"""What a figure from held-out rows does not show."""

import numpy as np

from .._errors import excerpt
from ..learn.data.dataset import Dataset
from ..learn.options import Options
from ..table.columns import Column
from ..table.columns.date_columns import is_birth
from ..table.columns.guesses import name_words

_TIME_WORDS = {"date", "day", "month", "period", "quarter", "time", "timestamp", "week", "year"}


def scope_notes(rows: Dataset, options: Options) -> list[str]:
    """`rows` are in the table's order."""
    notes = []
    if rows.times is None and (name := _time_column(rows)):
        notes.append(
            "the held-out rows are of the same period as the others, and later rows may fare "
            f"worse; to hold out the latest, give --time {excerpt(name)} (in Python, times=...)"
        )
    if options.teacher:
        notes.append("the figures are too good if the teacher was fitted on these rows")
    return notes


def _time_column(rows: Dataset) -> str | None:
    """One by which the rows are ordered, or else any dates but those of birth."""
    numbers = [c for c in rows.usable if c.kind == "number" and not (c.part or is_birth(c.name))]
    dated = [column for column in numbers if column.is_date]
    named = [column for column in numbers if _TIME_WORDS.intersection(name_words(column.name))]
    found = [column for column in (*dated, *named) if _is_in_order(rows, column)] or dated
    return found[0].name if found else None


def _is_in_order(rows: Dataset, column: Column) -> bool:
    values = rows.in_order(column)
    steps = np.diff(values[~np.isnan(values)])
    return bool(np.all(steps >= 0) or np.all(steps <= 0))

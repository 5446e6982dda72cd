"""What is known of each row beside its label: its weight, its cases, its exposure, its event."""

from typing import Any

import numpy as np

from .._errors import InputError, excerpt
from .._literals import number
from .cells import Table
from .cells.arrays import widened
from .cells.series import as_cells
from .cells.words import as_words
from .columns import MISSING
from .labels import match_labels, target_numbers

# More would overflow an int64 when added up, or drown a rule's gain in rounding.
_MOST_CASES = 10**12


def read_weights(table: Table, given: Any, what: str = "sample weight") -> np.ndarray:
    """`given` is a column's name, one number for each row or for all, or None for 1."""
    if isinstance(given, str):
        amounts, what = target_numbers(table, given), f"{what} in column {excerpt(given)}"
    else:
        try:
            amounts = widened(np.asarray(1 if given is None else given)).astype(float)
        except (TypeError, ValueError):
            raise InputError(f"each {what} must be a number") from None
    if amounts.shape not in ((), (table.n_rows,)):
        raise InputError(
            f"{what} has the shape {amounts.shape}, but there are {table.n_rows:,} rows"
        )
    if not np.all(np.isfinite(amounts) & (amounts >= 0)):
        raise InputError(f"each {what} must be a finite number, and not negative")
    return np.full(table.n_rows, amounts)


def read_counts(table: Table, given: Any) -> np.ndarray:
    counts = read_weights(table, given, "count")
    if np.any(counts % 1):
        fraction = excerpt(float(counts[np.argmax(counts % 1 > 0)]))
        raise InputError(f"each count must be a whole number, not {fraction}; use weights for that")
    if counts.sum() > _MOST_CASES:
        raise InputError(f"the counts add up to more than {_MOST_CASES:,}, the limit")
    return counts.astype(np.int64)


def refuse_labels(
    labels: np.ndarray, is_wrong: np.ndarray, origins: np.ndarray | None, problem: str
) -> None:
    """Name the first wrong one. `origins` are the rows' positions in the user's table."""
    if is_wrong.any():
        at = int(is_wrong.argmax())
        row = at if origins is None else int(origins[at])
        raise InputError(f"{problem} {number(float(labels[at]))} in row {row + 1} (counted from 1)")


def check_times(target: str, times: np.ndarray, origins: np.ndarray | None) -> None:
    refuse_labels(times, times < 0, origins, f"a time cannot be negative, but {excerpt(target)} is")


def read_exposure(table: Table, given: Any) -> np.ndarray | None:
    return None if given is None else read_weights(table, given, "exposure")


def exposed_rows(
    target: str, labels: np.ndarray, exposure: np.ndarray | None, origins: np.ndarray | None = None
) -> np.ndarray:
    """Which rows have any exposure."""
    if exposure is None:
        return np.ones(len(labels), bool)
    problem = f"nothing can happen in an exposure of 0, but {excerpt(target)} is"
    refuse_labels(labels, (exposure == 0) & (abs(labels) > 0), origins, problem)
    return exposure > 0


def read_events(table: Table, given: Any) -> np.ndarray | None:
    """Whether each time ended in the event. `given` is a column's name, or a value for each row."""
    if given is None:
        return None
    cells = table.cells(given) if isinstance(given, str) else as_cells(given)
    codes = np.maximum(match_labels(cells, (0, 1)), match_labels(cells, ("no", "yes")))
    if len(codes) != table.n_rows:
        raise InputError(f"there are {table.n_rows:,} times and {len(codes):,} events")
    if (wrong := np.flatnonzero(codes < 0)).size:
        text, where = (
            as_words(cells),
            f" in column {excerpt(given)}" if isinstance(given, str) else "",
        )
        word = (
            "missing" if codes[wrong[0]] == MISSING else excerpt(text.words[text.codes[wrong[0]]])
        )
        raise InputError(
            f"an event{where} is {word}; it must be 1, true or yes if the event happened at the "
            "row's time, and 0, false or no if the row was censored then"
        )
    return codes == 1


def split_survival(y: Any) -> tuple[Any, Any]:
    """The times and the events, as names or as values, from the ways in which users give both."""
    if isinstance(y, list | tuple) and len(y) == 2 and all(isinstance(name, str) for name in y):
        return y[0], y[1]
    names = getattr(getattr(y, "dtype", None), "names", None)
    names = names or getattr(y, "column_names", None) or getattr(y, "columns", None)
    if names is not None:
        columns = [y[name] for name in names]
    else:
        rows = np.asarray(y, object)
        columns = [column.tolist() for column in rows.T] if rows.ndim == 2 else []
    if len(columns) != 2:
        raise InputError(
            "survival needs a time and an event for each row: give rows of (time, event), the "
            "names of those two columns, or a record array"
        )
    # scikit-survival puts the event first.
    first, second = (set(as_words(as_cells(column)).words) for column in columns)
    is_swapped = all(match_labels(as_cells(list(first)), (0, 1)) >= 0) and len(second) > 2
    return (columns[1], columns[0]) if is_swapped else (columns[0], columns[1])


def weighed(counts: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Each row's cases times its weight, scaled to add up to the cases."""
    if weights is None or not len(weights) or not np.ptp(weights):
        return counts
    amounts = counts * (weights / weights.max())
    amounts *= counts.sum() / amounts.sum()
    return amounts

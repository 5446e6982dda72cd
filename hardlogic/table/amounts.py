"""How much each row matters, and how many cases it stands for."""

from typing import Any

import numpy as np

from .._errors import InputError, excerpt
from .cells import Table
from .cells.arrays import widened
from .labels import target_numbers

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


def weighed(counts: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Each row's cases times its weight, scaled to add up to the cases."""
    if weights is None or not len(weights) or not np.ptp(weights):
        return counts
    amounts = counts * (weights / weights.max())
    amounts *= counts.sum() / amounts.sum()
    return amounts

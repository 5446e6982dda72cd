"""Numbers that seem to stand for "missing", such as −200 among concentrations."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ..._errors import listing, note
from ..._literals import number

_LEAST_ROWS = 3
_LEAST_OTHER_VALUES = 4


def note_sentinels(columns: Iterable[tuple[str, np.ndarray]]) -> None:
    """They stay numbers, since only the user can know."""
    found = defaultdict(list)
    for name, values in columns:
        for value in sentinels(values):
            found[number(value)].append(name)
    for text, names in found.items():
        note(
            f"{text} recurs far from the other values in column(s) {listing(names)}, and is read "
            f"as a number; if it means missing, give --missing={text}, or --codes for one column "
            "(in Python, read_table's missing, or Knowledge's codes)"
        )


def sentinels(values: np.ndarray) -> list[float]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    ends = [low] * (low <= -9 and (low.is_integer() or _is_nines(low))) + [high] * _is_nines(high)
    return [end for end in ends if _stands_apart(end, values)]


def _is_nines(value: float) -> bool:
    return bool(re.fullmatch(r"-?99+(\.9+)?", number(value)))


def _stands_apart(end: float, values: np.ndarray) -> bool:
    if np.count_nonzero(values == end) < _LEAST_ROWS:
        return False
    others = values[(values != end) & np.isfinite(values)]
    if len(np.unique(others[:10_000])) < _LEAST_OTHER_VALUES:
        return False
    gap = min(abs(others.min() - end), abs(others.max() - end))
    return bool(gap > np.ptp(others) or end < 0 <= others.min())

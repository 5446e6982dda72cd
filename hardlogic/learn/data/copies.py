"""Equal rows: different cases that happen to look alike, or copies of one case."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from ...model.circuit import Values

# So many equal rows may be expected by chance, and they still count as copies.
_CHANCE = 0.01
# Copies share their label. Some slips aside, rows that differ only in that are different cases.
_MOST_CONFLICTS = 0.1
# Fewer different targets than this may well be a list of exact values, such as prices.
_FEWEST_MEANS = 20


def are_copies(cases: np.ndarray, columns: Iterable[np.ndarray]) -> bool:
    """Whether equal rows are far commoner than these columns would make them by chance.

    In a table of a few coarse columns, equal rows are different cases, which new rows repeat too.
    """
    if np.sum(cases[cases > 1]) < 0.1 * cases.sum():
        return False
    chance = float(cases.sum())
    for values in columns:
        chance *= np.average(_shares(values, cases), weights=cases)
    # The commonest rows of a sparse table repeat far more than that too, but few of the others.
    return bool(chance < _CHANCE and np.mean(cases > 1) > 0.1)


def without_copies(cases: np.ndarray, labels: np.ndarray, values: Values) -> np.ndarray:
    """The cases of distinct rows, with 1 for each row whose repeats are far beyond chance."""
    if not are_copies(cases, values.values()):
        return cases
    expected, hashes = np.full(len(cases), float(cases.sum())), np.zeros(len(cases), np.uint64)
    for column in values.values():
        expected *= _shares(column, cases)
        hashes = mix(hashes, column)
    conflicts = len(np.unique(mix(hashes, labels))) - len(np.unique(hashes))
    if conflicts > _MOST_CONFLICTS * np.count_nonzero(cases > 1):
        return cases
    return np.where(expected < _CHANCE, 1, cases)


def are_means(cases: np.ndarray, labels: np.ndarray, values: Values) -> bool:
    """Whether each counted row has the mean target of its cases, as in a table of rates.

    Measured cases would differ among themselves. Here they never do, though the rows differ finely.
    """
    fractions = len(np.unique(labels[labels % 1 != 0]))
    if fractions < max(_FEWEST_MEANS, len(labels) / 2) or np.mean(cases > 1) < 0.5:
        return False
    return len(np.unique(reduce(mix, values.values(), np.zeros(len(cases), np.uint64)))) == len(
        cases
    )


def _shares(values: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """For each row, the share of the cases that have its value."""
    position = np.unique(values, return_inverse=True)[1]
    return np.bincount(position, cases)[position] / cases.sum()


def mix(hashes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64. Both zeros hash alike, and so does every NaN."""
    hashes = hashes ^ np.where(np.isnan(values), np.nan, values + 0.0).astype(float).view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(factor)
    return hashes ^ (hashes >> np.uint64(31))

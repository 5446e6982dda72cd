"""The tests that boosting draws from. Each is a run of one column's bins."""

import math

import numpy as np

from ..data.bins import BinnedColumn, bin_columns
from ..data.dataset import Dataset

# Random thresholds cannot overfit as the best of many can, so they are finer than the search's.
_THRESHOLDS = 127
# The cases that a category needs to be tested in a set with others.
_FEWEST_IN_SET = 300
# A category is drawn like a threshold from this share of the cases on, and a number like so many.
_COMMON, _NUMBER_TESTS = 0.05, 8
_TESTS_PER_COLUMN = 512
# The share of a round's tests that is drawn by what their columns have lately gained, and the share
# of those gains that a round keeps.
_FOCUS, _MEMORY = 0.5, 0.95


def boosting_bins(data: Dataset) -> list[BinnedColumn]:
    """Fine bins, with the categories in an order in which a run of them is a useful set."""
    bins = bin_columns(data, _THRESHOLDS)
    return [each if each.is_number else _ranked(data, each) for each in bins]


class CandidateSplits:
    """Draws tests at random, and more often on columns that have paid."""

    def __init__(self, bins: list[BinnedColumn], seed: int) -> None:
        tests, chances = zip(*map(_tests_of, bins), strict=True)
        self._tests, self._prior = np.array(tests), np.array(chances) / sum(chances)
        self._gains, self._rng = np.zeros(len(bins)), np.random.default_rng(seed)

    def draw(self, count: int) -> np.ndarray:
        """`(count, 3)`: a column, its first bin that passes, and the bin after its last."""
        paid = np.sqrt(self._gains + 1e-9 * self._prior)
        ends = np.cumsum(_FOCUS * paid / paid.sum() + (1 - _FOCUS) * self._prior)
        # One draw from each equal share of the chances covers more columns than free draws would.
        columns = ends[:-1].searchsorted((np.arange(count) + self._rng.random(count)) / count)
        runs = self._tests[columns, self._rng.integers(_TESTS_PER_COLUMN, size=count)]
        return np.column_stack([columns, runs])

    def credit(self, columns: np.ndarray, gains: np.ndarray) -> None:
        """With what a round's splits on these columns have gained."""
        self._gains = _MEMORY * self._gains + np.bincount(columns, gains, len(self._gains))


def _tests_of(each: BinnedColumn) -> tuple[np.ndarray, float]:
    """A column's tests, the commoner more often, and its chance of being drawn."""
    lows, named = range(1, each.n_ordered), list(each.named)[each.is_binary :]
    runs = np.array([*((low, each.n_ordered) for low in lows), *((at, at + 1) for at in named)])
    shares = each.cases[named] / each.cases.sum()
    chances = [*(_NUMBER_TESTS / len(lows) for _ in lows), *shares / _COMMON]
    ends = np.cumsum(np.minimum(1, chances))
    places = (np.arange(_TESTS_PER_COLUMN) + 0.5) / _TESTS_PER_COLUMN * ends[-1]
    return runs[ends.searchsorted(places)], math.sqrt(ends[-1])


def _ranked(data: Dataset, each: BinnedColumn) -> BinnedColumn:
    """By the leading direction of the categories' own Newton steps."""
    cases = each.cases * (each.cases >= _FEWEST_IN_SET)
    if not cases.any():
        return each
    loss = data.loss
    at = loss.evaluate(np.tile(loss.baseline()[:, None], data.n_rows))
    sums = [np.bincount(each.codes, -own, each.n_bins) for own in at.gradient]
    means = np.transpose(sums) / (
        np.bincount(each.codes, at.hessian.mean(axis=0), each.n_bins)[:, None] + 1e-9
    )
    means -= np.average(means, axis=0, weights=cases)
    direction = np.linalg.svd(np.sqrt(cases[:, None]) * means, full_matrices=False)[2][0]
    return each.ranked(means @ direction, _FEWEST_IN_SET)

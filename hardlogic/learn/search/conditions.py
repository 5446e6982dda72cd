"""The candidate conditions of some binned columns, and sums over the rows of all of them at once.

A candidate covers a run of its column's bins, or all but a run, so its sum is the difference of two
entries of a cumulative histogram.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ...table.conditions import Condition
from ..data.bins import BinnedColumn, histogram_of


class Conditions:
    """Candidates are numbered column by column.

    Attributes:
        columns: Each candidate's position in `bins`.
        first_candidates: Where each column's candidates start, and where the last ones end.
        negated: Whether it is the negation of its condition.
        is_threshold: Whether that condition is one side of a threshold, and not a named bin.
        rises: Whether it is the upper side.
        is_number: Whether its column is a number.
        is_category: Whether it picks out categories.
        is_value: Whether its condition names one value within a number's order.
        lengths: Its printed literals.
    """

    def __init__(self, bins: list[BinnedColumn], n_rows: int) -> None:
        self.bins, self._histogram = bins, histogram_of(bins, n_rows)
        runs = [_runs(each) for each in bins] or [np.empty((4, 0), int)]
        self.columns = np.repeat(np.arange(len(runs)), [run.shape[1] for run in runs])
        self.first_candidates = np.cumsum([0, *(run.shape[1] for run in runs)])
        self._low, self._high, *flags = np.hstack(runs)
        self.negated, self.is_threshold = (flag.astype(bool) for flag in flags)
        self.rises = self.is_threshold & (self._low > 0)

        def of_columns(facts: list[Any]) -> np.ndarray:
            return np.array(facts, int)[self.columns]

        self.is_number = of_columns([each.is_number for each in bins]) > 0
        in_order = self._low < of_columns([each.n_ordered for each in bins])
        self.is_value = self.is_number & ~self.is_threshold & in_order
        categorical = of_columns([each.column.kind == "category" for each in bins]) > 0
        self.is_category = categorical & ~self.negated
        # A set of ranked categories is printed by those that it leaves out, if they are fewer.
        listed = self._high - self._low
        others = of_columns([each.n_ordered for each in bins]) - listed
        complete = of_columns([not each.has_gaps for each in bins]) > 0
        self._by_others = self.is_threshold & ~self.is_number & complete & (others < listed)
        listed = np.where(self._by_others, others, listed)
        self.lengths = np.where(self.is_number, 1 + (self.negated & self.is_threshold), listed)
        self._differences = self._difference_matrix()

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def work(self) -> int:
        """About the additions that one histogram takes."""
        return self._histogram.work + 10 * len(self)

    def of_column(self, column: int) -> slice:
        return slice(*self.first_candidates[column : column + 2])

    def condition(self, index: int) -> tuple[Condition, bool]:
        """And whether the candidate is its negation."""
        each, low, high = self.bins[self.columns[index]], self._low[index], self._high[index]
        if not self.is_threshold[index]:
            return each.named[low], bool(self.negated[index])
        if self._by_others[index]:
            return each.condition(*((0, low) if low else (high, each.n_ordered))), True
        return each.condition(low, high), bool(self.negated[index])

    def sums(self, amounts: np.ndarray, offsets: np.ndarray | float = 0.0) -> np.ndarray:
        """`offsets` plus each candidate's sum of float32 `(k, rows)`, as `(k, candidates)`."""
        return self._by_candidate(self._histogram.sums(amounts), offsets)

    def counts(
        self, rows: np.ndarray, groups: np.ndarray, weights: np.ndarray, size: int
    ) -> np.ndarray:
        """Each candidate's weight in each group, `(size, candidates)`, from just these rows."""
        return self._by_candidate(self._histogram.counts(rows, groups, weights, size), 0.0)

    def _by_candidate(self, histogram: np.ndarray, offsets: np.ndarray | float) -> np.ndarray:
        starts = self._histogram.starts
        totals = histogram[: starts[min(1, len(self.bins))]].sum(axis=0)
        # Each column then adds up to 0, so rounding errors do not pile up across them.
        histogram[starts[:-1]] -= totals
        cumulative = np.empty((len(histogram) + 3, len(totals)), np.float32)
        cumulative[0], cumulative[-2], cumulative[-1] = 0, totals, offsets
        np.cumsum(histogram, axis=0, out=cumulative[1:-2])
        return (self._differences @ cumulative).T

    def _difference_matrix(self) -> csr_array:
        """It reads the cumulative histogram, followed by the total and the offset."""
        start, n_bins = self._histogram.starts[self.columns], int(self._histogram.starts[-1])
        sign, one = 1 - 2 * self.negated, np.ones(len(self), int)
        has_first_bin = (self._low == 0) ^ self.negated
        factors = np.array([-sign, sign, has_first_bin, one], np.float32).T
        entries = [start + self._low, start + self._high, one * (n_bins + 1), one * (n_bins + 2)]
        parts = factors.ravel(), np.stack(entries, axis=1).ravel(), 4 * np.arange(len(self) + 1)
        matrix = csr_array(parts, (len(self), n_bins + 3))
        matrix.eliminate_zeros()
        return matrix


def _runs(each: BinnedColumn) -> np.ndarray:
    """For each candidate: its first bin, the bin after its last, whether it is negated, and whether
    it is a threshold's side."""
    above, named = np.arange(1, each.n_ordered), np.array(list(each.named), int)
    sides: list[tuple[Any, Any, int]] = [(above, each.n_ordered, 1), (0, above, 1)]
    singles: list[tuple[Any, Any, int]] = [(named, named + 1, 0)]
    # Elsewhere a negation is another candidate's twin.
    negated = (sides if each.has_gaps else []) + ([] if each.is_binary else singles)
    groups = [(low, high, 0, is_side) for low, high, is_side in sides + singles]
    groups += [(low, high, 1, is_side) for low, high, is_side in negated]
    return np.hstack([np.array(np.broadcast_arrays(*group)) for group in groups])

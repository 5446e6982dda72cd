"""How well a score orders the rows: the AUC, the average precision and the KS distance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from .batch import Batch, PerRow
from .influence import Statistic
from .intervals import UPPER_TAIL, Interval, Spread, bounded

_KS_DRAWS, _KS_STEPS = 400, 128
# Noise also exaggerates how far the other gaps trail the largest, so only this share counts.
_KS_TRUST = 0.5


@dataclass(frozen=True)
class Histogram:
    """A bin for each distinct score, lowest first.

    Attributes:
        scores: The score of each bin.
        cases: Those in each bin.
        sums: `(terms, bins)`: each term's sum over them.
    """

    score: PerRow
    scores: np.ndarray
    cases: np.ndarray
    sums: np.ndarray

    def bins(self, batch: Batch) -> np.ndarray:
        # A search among many bins is far faster for scores that come in order.
        distinct, at = np.unique(self.score(batch), return_inverse=True)
        return self.scores.searchsorted(distinct, "right")[at] - 1


def histogram_of(rows: Batch, score: PerRow, terms: Sequence[PerRow]) -> Histogram:
    scores, bins = np.unique(score(rows), return_inverse=True)
    sums = [np.bincount(bins, rows.counts * term(rows)) for term in terms]
    return Histogram(score, scores, np.bincount(bins, rows.counts), np.array(sums))


class Ranking:
    """One class against the rest. The histogram's first term is `is_positive`, and both occur."""

    def __init__(self, histogram: Histogram, is_positive: PerRow) -> None:
        self.histogram, self.is_positive = histogram, is_positive
        positives = histogram.sums[0]
        # Along the first axis, the negative cases and then the positive ones.
        counts = np.array([np.maximum(0, histogram.cases - positives), positives])
        self.sizes = counts.sum(axis=1)
        self.shares = counts / self.sizes[:, None]
        self.up_to = np.minimum(1, counts.cumsum(axis=1) / self.sizes[:, None])

    def is_rarer(self, batch: Batch) -> np.ndarray:
        return self.is_positive(batch) == (self.sizes[1] <= self.sizes[0])

    def auc(self) -> Statistic:
        """The influences are DeLong's placements."""
        below = self.up_to - self.shares / 2
        placements = np.array([1 - below[1], below[0]])
        if (value := float(np.sum(self.shares[1] * placements[1]))) > 1 - 1e-12:
            value = 1.0
        return Statistic(value, self._influence(placements), bounded, self.is_rarer)

    def average_precision(self) -> Statistic:
        """The precision at each score, averaged over the positive cases."""
        positives, size = self.histogram.sums[0], self.sizes[1]
        found, flagged = (np.cumsum(own[::-1])[::-1] for own in (positives, self.histogram.cases))
        precision = found / flagged
        value = min(1.0, float(positives @ precision / size))
        # A case is flagged at its own score and at each lower one, whose precision it moves.
        moved = np.cumsum(positives / flagged * np.array([-precision, 1 - precision]), axis=1)
        moved[1] += precision - value
        return Statistic(value, self._by_bin(moved / size), bounded, self.is_rarer)

    def ks(self) -> Statistic:
        gaps = self.up_to[0] - self.up_to[1]
        at = int(abs(gaps).argmax())
        below = np.sign(gaps[at]) * (np.arange(len(gaps)) <= at)
        influence = self._influence(np.array([below, -below]))
        return Statistic(abs(gaps[at]), influence, partial(self._ks_interval, at), self.is_rarer)

    def _influence(self, terms: np.ndarray) -> PerRow:
        """Of the sum of two means: `terms[0]` over negative cases, and `terms[1]` over positive."""
        centred = terms - np.sum(self.shares * terms, axis=1, keepdims=True)
        return self._by_bin(centred / self.sizes[:, None])

    def _by_bin(self, table: np.ndarray) -> PerRow:
        return lambda batch: table[self.is_positive(batch).astype(int), self.histogram.bins(batch)]

    def _ks_interval(self, at: int, value: float, spread: Spread) -> Interval:
        """The largest of many noisy gaps is too large. So the lower end allows for how far the
        largest overshoots when both distributions get their sampling noise again."""
        low, high = bounded(value, spread)
        low = min(low, value - spread.critical * spread.error)  # unlike a proportion, it may be 0
        steps = np.linspace(0, 2, _KS_STEPS, endpoint=False)
        up_to = self.up_to[:, np.union1d(self.up_to.sum(axis=0).searchsorted(steps), [at])]
        widths = np.diff(up_to, prepend=0, append=1)[:, None]
        noise = np.random.default_rng(0).normal(size=(2, _KS_DRAWS, widths.shape[-1]))
        walks = np.cumsum(noise * np.sqrt(widths / self.sizes[:, None, None]), axis=-1)
        bridges = walks[..., :-1] - up_to[:, None] * walks[..., -1:]
        independent = np.sqrt(np.sum(self.up_to[:, at] * (1 - self.up_to[:, at]) / self.sizes))
        inflation = spread.error / independent if independent else 1.0
        gaps, noise = up_to[0] - up_to[1], inflation * (bridges[0] - bridges[1])
        gaps, noise = np.append(gaps, -gaps), np.hstack([noise, -noise])
        largest = np.max(noise - _KS_TRUST * (gaps.max() - gaps), axis=1)
        ends = np.quantile([largest, noise[:, gaps.argmax()]], UPPER_TAIL, axis=1)
        return max(0.0, low - (ends[0] - ends[1])), high

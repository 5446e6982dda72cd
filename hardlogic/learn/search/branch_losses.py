"""What an ordered search lowers. Each follows from the classes' weights in the branches alone.

Counts are `(branches, classes, trials)`, with the `else` last, and of two classes the positive one
second. For a new rule at each position, `caught` are the counts that it would take there, and
`left` those that each branch would keep.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..losses import Softmax
from ..points.operating import Goal

# Each branch's rates start from the classes' shares, as if from so many cases.
PRIOR_CASES = 1.0
_POSITIVE = slice(1, 2)


class BranchLoss(Protocol):
    @property
    def sought(self) -> slice:
        """The classes for which a rule may stand."""

    def __call__(self, counts: np.ndarray) -> float:
        """Of one list. Infinite if it is not allowed."""

    def inserted(self, whole: np.ndarray, caught: np.ndarray, left: np.ndarray) -> np.ndarray:
        """With each new rule at each position, `(positions, trials)`."""


class Likelihood(NamedTuple):
    """The log-loss, with each branch's rates fitted anew.

    Attributes:
        shares: The classes', `(classes, 1)`.
        falling: Whether the positive class's rate must fall, from the branch `n_kept` on.
    """

    shares: np.ndarray
    falling: bool = False
    n_kept: int = 0

    @property
    def sought(self) -> slice:
        return _POSITIVE if self.falling else slice(None)

    def __call__(self, counts: np.ndarray) -> float:
        rates = self._rates(counts)[self.n_kept :, 0]
        if self.falling and np.any(np.diff(rates) > 1e-6):
            return np.inf
        return float(self._losses(counts).sum())

    def inserted(self, whole: np.ndarray, caught: np.ndarray, left: np.ndarray) -> np.ndarray:
        values = _before(self._losses(whole)) + self._losses(caught) + from_end(self._losses(left))
        if self.falling:
            # It must fit between its neighbours. Later branches that it upsets are dropped later.
            standing, new, after = map(self._rates, (whole, caught, left))
            above = np.vstack([[1.0], standing[:-1]])
            above[: 1 + self.n_kept] = 1
            values[(new > above) | (new < after)] = np.inf
        return values

    def _losses(self, counts: np.ndarray) -> np.ndarray:
        return Softmax.of_counts(counts, PRIOR_CASES * self.shares)

    def _rates(self, counts: np.ndarray) -> np.ndarray:
        hits = counts[:, 1] + PRIOR_CASES * self.shares[1]
        return hits / (counts.sum(axis=1) + PRIOR_CASES)


class Curve(NamedTuple):
    """Less the area under the curve of precision against recall, which the first rule, the first
    two and so on draw, and less the worth of some goals.

    Attributes:
        scale: The loss for each unit of worth.
        area: The area's weight beside the goals'.
        final: Goals for all the rules together.
        anywhere: Goals that count at whichever number of rules serves each best.
    """

    scale: float
    area: float
    final: Sequence[Goal] = ()
    anywhere: Sequence[Goal] = ()

    @property
    def sought(self) -> slice:
        return _POSITIVE

    def __call__(self, counts: np.ndarray) -> float:
        # A rule that holds for no row changes nothing, wherever it stands.
        return float(self.inserted(counts, 0 * counts, counts)[-1, 0])

    def inserted(self, whole: np.ndarray, caught: np.ndarray, left: np.ndarray) -> np.ndarray:
        total, rate = whole[:, 1].sum(), whole[:, 1].sum() / whole.sum()
        # Where the curve stands before each branch, now and once the new rule has had its turn.
        old = _before(whole.sum(axis=1)), _before(whole[:, 1])
        new = old[0] + caught.sum(axis=1), old[1] + caught[:, 1]
        areas = _before(_area(*old, whole, rate)) + _area(*old, caught, rate)
        worth = self.area / total * (areas + from_end(_area(*new, left, rate)))
        for goal in self.final:
            worth += goal(new[0][-1], new[1][-1])
        for goal in self.anywhere:
            later = np.maximum.accumulate(goal(*new)[::-1])[::-1]
            worth += np.maximum(np.maximum.accumulate(goal(*old)), later)
        return -self.scale * worth


class Sum(NamedTuple):
    """Two losses together."""

    first: BranchLoss
    second: BranchLoss

    @property
    def sought(self) -> slice:
        return self.first.sought

    def __call__(self, counts: np.ndarray) -> float:
        return self.first(counts) + self.second(counts)

    def inserted(self, whole: np.ndarray, caught: np.ndarray, left: np.ndarray) -> np.ndarray:
        return self.first.inserted(whole, caught, left) + self.second.inserted(whole, caught, left)


def from_end(amounts: np.ndarray) -> np.ndarray:
    """The sum of each branch's and the later ones'."""
    sums = amounts.copy()
    # For a few long rows, this is several times as fast as `cumsum`.
    for at in reversed(range(len(sums) - 1)):
        sums[at] += sums[at + 1]
    return sums


def _before(amounts: np.ndarray) -> np.ndarray:
    return np.cumsum(amounts, axis=0) - amounts


def _area(rows: np.ndarray, hits: np.ndarray, counts: np.ndarray, base: float) -> np.ndarray:
    """The integral of precision over the hits of each branch, whose rows come in a random order
    after so many `rows` with so many `hits` (Davis and Goadrich, 2006)."""
    own, rows, hits = counts.sum(axis=1), rows + PRIOR_CASES, hits + PRIOR_CASES * base
    rate = counts[:, 1] / (own + 1e-9)
    return rate * (counts[:, 1] + (hits - rate * rows) * np.log1p(own / rows))

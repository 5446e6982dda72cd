"""The search's literals as steps of a scorecard, whose budget counts bins."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..constraints import Constraints
from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..search.literals import LiteralTable
from ..search.rules import HOLE, Rule

# The size of a column that has a bin under the coverage. No budget has room for it.
_TOO_THIN = 10**6


class CardTable(LiteralTable):
    """A rule is a step on one column, and the `size` of some rules is that of the card on which
    none of them changes within a bin.

    Attributes:
        budget: The largest size that keeps to the limits on both bins and literals.
    """

    def __init__(
        self, data: Dataset, bins: list[BinnedColumn], limits: Constraints, earlier: LiteralTable
    ) -> None:
        super().__init__(data, bins, limits.trends, earlier)
        self.lengths = np.ones_like(self.lengths)
        self.budget = min(limits.rules, limits.literals)
        self._per_literal = self.budget / limits.literals if limits.literals < np.inf else 0
        self._least_cases = limits.coverage * data.n_cases
        self._bins = {each.column.name: each for each in bins}
        self._count, self._examples = cache(self._count_bins), cache(self._find_examples)

    def size(self, rules: Sequence[Rule]) -> int:
        steps = defaultdict[str | None, set[Rule]](set)
        for rule in rules:
            (name,) = self.forms.columns(rule)
            steps[name].add(rule)
        counts = [self._count(name, frozenset(own)) for name, own in steps.items()]
        bins, literals = map(sum, zip((0, 0), *counts, strict=True))
        return max(bins, math.ceil(self._per_literal * literals))

    def marginal_lengths(self, rules: Sequence[Rule], candidates: Sequence[Rule]) -> list[int]:
        size = self.size(rules)
        fewer = (size - self.size([other for other in rules if other != rule]) for rule in rules)
        return [*fewer, *(self.size([*rules, rule]) - size for rule in candidates)]

    def is_one_condition(self, rule: Rule) -> bool:
        return True

    def _length(self, rule: Rule) -> int:
        return 0 if rule == HOLE else 1

    def _count_bins(self, name: str, steps: frozenset[Rule]) -> tuple[int, int]:
        """A column's bins and their literals. Each gap has a bin of its own."""
        each = self._bins[name]
        ordinary, rows, n_gaps = self._examples(name)
        truth = np.array([self.truth(step)[rows] for step in steps])
        if each.is_number:
            groups = np.r_[0, np.cumsum(np.diff(truth).any(axis=0))][: len(rows)]
        else:
            groups = np.unique(truth, axis=1, return_inverse=True)[1].ravel()
        cases = np.bincount(groups, each.cases[ordinary])
        if cases.min(initial=np.inf) < self._least_cases:
            return _TOO_THIN, 0
        literals = max(1, 2 * len(cases) - 2) if each.is_number else len(ordinary)
        return len(cases) + n_gaps, literals + n_gaps

    def _find_examples(self, name: str) -> tuple[np.ndarray, np.ndarray, int]:
        """A column's ordinary bins, a row in each, and its number of codes and missing values."""
        each = self._bins[name]
        used, rows = np.unique(each.codes, return_index=True)
        is_gap = np.isin(used, each.gaps)
        return used[~is_gap], rows[~is_gap], int(is_gap.sum())

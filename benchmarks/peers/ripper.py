"""RIPPER, from the package wittgenstein, with what it needs to be a fair peer.

On its own it tests a number only for lying in one of ten bins, so it is given thresholds. Its
pruning rates any rule with no wrong row as perfect, however few rows it covers, so one long rule
can use up a budget: a rule's length is therefore limited. It answers only yes or no, so a row
is scored by the training rows that the same rule caught first.
"""

from functools import partial

import numpy as np
import pandas as pd

from .common import Fitted, threshold_bits
from .sizing import Budget, Candidates

LENGTH = 3


def ripper(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    from wittgenstein import RIPPER

    bits, rarer = threshold_bits(x, 10), int(y.mean() <= 0.5)
    most = int(min(budget.rules, budget.literals / LENGTH + 1))
    learner = RIPPER(k=1, max_rules=most, max_rule_conds=LENGTH, random_state=0)
    learner.fit(pd.DataFrame(bits(x).astype(int)).add_prefix("x"), y, pos_class=rarer)
    rules = [[(int(c.feature[1:]), c.val) for c in rule.conds] for rule in learner.ruleset_.rules]

    def make(size: int) -> Fitted:
        kept = rules[:size]

        def first(rows: np.ndarray) -> np.ndarray:
            held = bits(rows)
            caught = [np.all([held[:, at] == value for at, value in rule], axis=0) for rule in kept]
            return np.argmax([*caught, np.ones(len(rows), bool)], axis=0)

        counts = np.ones((len(kept) + 1, 2))
        np.add.at(counts, (first(x), y), 1)
        shares = counts / counts.sum(axis=1, keepdims=True)
        return Fitted(lambda rows: shares[first(rows)], len(kept), sum(map(len, kept)))

    return {size: partial(make, size) for size in budget.sizes}

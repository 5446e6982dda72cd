"""Candidates for at-least-k rules.

Where a label depends on how many of some conditions hold, each of them interacts with the count of
the others, even if it says nothing alone. So a count is grown from each of the best single
conditions, by the condition that interacts with it most.
"""

import numpy as np

from .objective import Objective, State
from .rules import Rule, gate

# The conditions from which a count is grown, the most in one, and the counts that are tried.
_SEEDS, _LONGEST, _BEST_COUNTS = 16, 8, 2


def count_rules(objective: Objective, state: State) -> list[list[Rule]]:
    """For each of the best counts, the at-least-k rule of every k."""
    table, at = objective.table, state.solution.at
    conditions, score = table.conditions, np.argmax(np.vecdot(at.gradient, at.gradient))
    gradient, hessian = at.gradient[score], at.hessian[score]
    shares = hessian / hessian.sum()
    coverage, alone = conditions.sums(np.array([shares, gradient]))
    ranking = np.argsort(-(alone**2) / (abs(coverage * (1 - coverage)) + 0.01), kind="stable")
    seeds = ranking[:_SEEDS].tolist()

    # From each seed, one count for a label that peaks in its middle and one for a label that dips.
    groups, signs = [[seed] for seed in 2 * seeds], np.repeat([1, -1], len(seeds))[:, None]
    counts = np.array([table.truth(table.candidate(seed)) for seed in 2 * seeds], int)
    gains: dict[frozenset[int], float] = {}
    for size in range(2, min(_LONGEST, len(conditions.bins)) + 1):
        amounts = (gradient * (counts - (counts @ shares)[:, None])).astype(np.float32)
        slopes = signs * (conditions.sums(amounts) - amounts.sum(axis=1)[:, None] * coverage)
        for group, count, slope in zip(groups, counts, slopes, strict=True):
            for used in conditions.columns[group]:
                slope[conditions.of_column(used)] = -np.inf
            group.append(int(slope.argmax()))
            count += table.truth(table.candidate(group[-1]))
            levels = np.bincount(count, hessian) + objective.ridge
            gain = np.sum(np.bincount(count, gradient) ** 2 / levels) / 2
            gains[frozenset(map(table.candidate, group))] = gain - objective.per_literal * size
    best = sorted((group for group in gains if gains[group] > 0), key=gains.__getitem__)
    return [[gate(k, group) for k in range(1, len(group) + 1)] for group in best[-_BEST_COUNTS:]]

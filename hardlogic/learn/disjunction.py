"""The best single OR of rules, for two classes.

Where labels follow a formula but for some noise, a row that meets two of its terms is no surer
than one that meets one. Points that add up can say so only with many corrections.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from .local_search import charge
from .terms import Rule, Terms

_MOST_TERMS = 12


def best_disjunction(
    terms: Terms, candidates: Sequence[Rule], truth: np.ndarray, classes: np.ndarray, price: float
) -> list[Rule]:
    """The terms of an OR that picks out the first class. Terms are added, shortened and dropped.

    Args:
        truth: Of the candidates, `(candidates, rows)`.
        classes: Each row's weight in each of the two classes, `(rows, 2)`.
    """
    total = classes.sum(axis=0)

    def loss(inside: np.ndarray) -> np.ndarray:
        favours = inside[..., 0] * total[1] >= inside[..., 1] * total[0]
        return np.where(favours, _entropy(inside) + _entropy(total - inside), np.inf)

    def covered(rules: Sequence[Rule]) -> np.ndarray:
        return np.any([np.zeros(len(classes), bool), *map(terms.truth, rules)], axis=0)

    def charges(rules: Sequence[Rule]) -> np.ndarray:
        return charge(np.array([terms.cost(rule) for rule in rules]), price)

    def objective(rules: Sequence[Rule]) -> float:
        return float(loss(covered(rules) @ classes) + charges(rules).sum())

    chosen: list[Rule] = []
    for _ in range(_MOST_TERMS):
        inside = covered(chosen)
        losses = loss(inside @ classes + truth @ (classes * ~inside[:, None]))
        trial = [*chosen, candidates[int(np.argmin(losses + charges(candidates)))]]
        while (shorter := min(_shortenings(trial), key=objective)) and objective(
            shorter
        ) < objective(trial):
            trial = shorter
        if objective(trial) >= objective(chosen):
            break
        chosen = trial
    return chosen


def _shortenings(rules: list[Rule]) -> list[list[Rule]]:
    found = []
    for at, rule in enumerate(rules):
        before, after = rules[:at], rules[at + 1 :]
        rests = (tuple(other for other in rule if other != term) for term in rule)
        found += [before + after, *([*before, rest, *after] for rest in rests if rest)]
    return found


def _entropy(counts: np.ndarray) -> np.ndarray:
    counts = np.maximum(counts, 0).astype(float)
    return xlogy(counts.sum(axis=-1), counts.sum(axis=-1)) - xlogy(counts, counts).sum(axis=-1)

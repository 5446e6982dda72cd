"""Improving one rule, and growing a new one, a term at a time."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from .head import Likelihood, shrinkage
from .terms import Rule, Terms, rule_of
from .trends import ban_on

# A changed rule may want other points, so each change is tried at these multiples of them.
_MULTIPLES = np.array([1.0, 0.7, 1.4])
# Columns more often act alone than together, so joining two takes this much more evidence.
_JOINING = 3.0
_MOST_MOVES = 8
_LONGEST_GROWN = 5


def charge(literals: np.ndarray, price: float) -> np.ndarray:
    """What a rule costs, in nats. Each further literal is dearer than the last, since a long rule
    is harder to read and is one of far more that might have fitted by chance."""
    return price * literals * (1 + (literals - 1) / 10) + _JOINING * np.maximum(literals - 1, 0)


def improved(
    terms: Terms,
    likelihood: Likelihood,
    rule: Rule,
    weight: np.ndarray,
    other_scores: np.ndarray,
    *,
    ridge: float,
    price: float,
    most_literals: float,
) -> tuple[Rule, np.ndarray]:
    """Add, drop or swap terms while the true loss, plus the rule's charge, falls."""
    weights = (_MULTIPLES[:, None] * weight).astype(np.float32)
    without = likelihood.evaluate(other_scores)[0]
    # What each row would gain or lose if the rule held for it.
    changes = [likelihood.evaluate(other_scores + w[:, None])[0] - without for w in weights]
    change = np.stack(changes, axis=1, dtype=np.float64)
    penalty = ridge * shrinkage(weights).sum(axis=1)

    banned = terms.bans & ban_on(weight[0])

    @cache
    def sums(rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        return terms.sums(rule, change)

    def value(total: np.ndarray, literals: np.ndarray | int) -> np.ndarray:
        charged = (total + penalty).min(axis=-1) + charge(np.asarray(literals), price)
        return np.where(literals <= min(most_literals, terms.longest), charged, np.inf)

    def moves(rule: Rule) -> Iterator[tuple[np.ndarray, Rule]]:
        for dropped in (*rule, None):
            rest = tuple(term for term in rule if term != dropped)
            alone, extended = sums(rest)
            if rest:
                yield value(alone, terms.cost(rest)), rest
            values = np.where(banned, np.inf, value(extended, terms.cost(rest) + terms.costs))
            yield values.min(), rule_of([*rest, terms.candidate(int(values.argmin()))])
            if dropped is not None and (edits := list(terms.other_sets(dropped))):
                indices, directions = np.array(edits).T
                edited = sums(rule)[0] + directions[:, None] * extended[indices]
                values = value(edited, terms.cost(rule) + directions)
                yield (
                    values.min(),
                    rule_of([*rest, terms.toggled(dropped, indices[values.argmin()])]),
                )

    for _ in range(_MOST_MOVES):
        lowest, better = min(moves(rule), key=lambda move: float(move[0]))
        if lowest > value(sums(rule)[0], terms.cost(rule)) - 1e-3:
            break
        rule = better
    return rule, weights[(sums(rule)[0] + penalty).argmin()]


def grown(terms: Terms, gradient: np.ndarray, curvature: np.ndarray, ridge: float) -> list[Rule]:
    """Rules made by adding the term with the best Newton gain, again and again: every stage of
    the best rule that raises a score, and of the best that lowers one."""
    width = len(gradient)
    amounts = np.ascontiguousarray(np.vstack([gradient, curvature]).T, np.float64)
    everywhere = terms.sums((), amounts)[1]
    rules: list[Rule] = []
    for direction in (1, -1):
        rule: Rule = ()
        reached = 0.0
        for _ in range(_LONGEST_GROWN):
            sums = terms.sums(rule, amounts)[1] if rule else everywhere
            pull = np.maximum(direction * sums[:, :width], 0)
            gains = (pull**2 / (sums[:, width:] + ridge)).sum(axis=1)
            gains[terms.bans & ban_on(-direction) > 0] = 0
            gains[terms.cost(rule) + terms.costs > terms.longest] = 0
            if gains.max() <= reached * 1.01:
                break
            rule, reached = rule_of([*rule, terms.candidate(int(gains.argmax()))]), gains.max()
            rules.append(rule)
    return rules

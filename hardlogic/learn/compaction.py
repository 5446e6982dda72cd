"""From a network's hundreds of rules to a few good ones, within a budget.

The search lowers one objective, in nats: the negative log-likelihood, shrinkage of the weights, and
a price for each literal. The price is what keeps the model of a small or noisy table small.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..model.circuit import Circuit
from .dataset import Dataset
from .head import RIDGE, Likelihood, design_of, scores_of
from .local_search import charge, grown, improved
from .options import Budget
from .saliency import Quadratic
from .terms import Rule, Terms
from .trends import ban_on

# The network's rules are thinned to this many, or to the budget, before any is edited.
_THINNED = 40
_FAILED_ADDITIONS = 4
_PILOT_RULES = 5
_BLENDED = 60
# With fewer rows than this per literal, fitting every label may be luck.
_ROWS_PER_EXACT_LITERAL = 25


@dataclass(frozen=True)
class _Fit:
    rules: tuple[Rule, ...]
    design: np.ndarray
    weights: np.ndarray
    loss: float


def compact(
    data: Dataset, network: Circuit, budget: Budget, keep: Circuit | None = None
) -> tuple[Circuit, np.ndarray]:
    """The chosen rules, and their weights `(1 + rules, scores)` with the base first. The rules
    `keep` lead, unchanged."""
    terms = Terms(data)
    kept = [] if keep is None else terms.unopened(keep)
    fit = _Search(terms, Likelihood(data), terms.rules_of(network), kept).within(budget)
    # A reader takes a rule for an exception to the base, so say "job = x -5", not "job != x +5".
    rules, weights = [*kept, *map(terms.rarer_side, fit.rules[len(kept) :])], fit.weights.copy()
    flipped = np.array([False, *(new != old for new, old in zip(rules, fit.rules, strict=True))])
    weights[0] += weights[flipped].sum(axis=0)
    weights[flipped] *= -1
    return terms.circuit(rules), weights


def blend(data: Dataset, network: Circuit) -> tuple[Circuit, np.ndarray]:
    """Like `compact`, but for accuracy at any size: a weighted mean of a compact model and of all
    the network's rules under a refitted head."""
    terms, likelihood = Terms(data), Likelihood(data)
    pool = terms.rules_of(network)
    few = _Search(terms, likelihood, pool).within(Budget(_BLENDED))
    circuit = terms.circuit([*pool, *few.rules])
    design = design_of(circuit.truth(data.values, data.n_rows)[: len(pool)])
    # So many rules need far more shrinkage, and the more so the noisier the labels.
    zero = np.zeros((len(design), likelihood.n_scores))
    many, loss = likelihood.fit(design, zero, RIDGE, 30)
    unexplained = loss / likelihood.fit(design[:1], zero[:1], RIDGE, 30)[1]
    many = likelihood.fit(design, many, max(RIDGE, 80 * unexplained**1.5), 100)[0]
    weights = np.vstack([2 * many, few.weights[1:]])
    weights[0] += few.weights[0]
    return circuit, weights / 3


class _Search:
    def __init__(
        self, terms: Terms, likelihood: Likelihood, pool: list[Rule], kept: Sequence[Rule] = ()
    ) -> None:
        self._kept = tuple(kept)
        self._terms, self._likelihood, self._pool = terms, likelihood, pool
        self._pool_truth = self._truth(pool)
        # Naming one of more candidate tests takes more evidence.
        self._price = math.log(max(len(terms.costs), 8))

    def within(self, budget: Budget) -> _Fit:
        zero = np.zeros((1 + len(self._kept), self._likelihood.n_scores))
        empty = self._fitted(self._kept, zero, iterations=100)
        if not len(self._terms.costs):
            return empty
        self._price *= self._strictness(empty)

        # Overshooting and pruning back lets late rules replace early ones.
        roomy = Budget(1.2 * min(budget.rules, budget.literals) + 2, 2 * budget.literals + 10)
        fit = self._thin(empty, min(roomy.rules, max(_THINNED, roomy.rules / 2)))
        fit = self._grow(self._prune(self._polish(fit)), roomy)
        fit = self._prune(self._polish(fit), budget.rules)

        usual_price = self._price
        while self._literals(fit) > budget.literals:
            self._price *= 1.25
            fit = self._prune(self._polish(fit), down_to=budget.literals)
        self._price = usual_price

        fit = self._grow(self._polish(fit, budget.literals), budget)
        return self._barest(self._prune(fit))

    def _barest(self, fit: _Fit) -> _Fit:
        """Where short logic gives every label, drop the rules that only add confidence."""
        if not self._likelihood.all_right(scores_of(fit.design, fit.weights)):
            return fit
        self._price *= 4
        bare = self._prune(self._polish(self._prune(fit), self._literals(fit)))
        proven = self._likelihood.n_rows >= _ROWS_PER_EXACT_LITERAL * self._literals(bare)
        exact = self._likelihood.all_right(scores_of(bare.design, bare.weights))
        return bare if proven and exact else fit

    def _strictness(self, empty: _Fit) -> float:
        """The share of the full price to charge. Few rows can give only weak evidence, so they
        pay less, unless a pilot at the full price finds next to nothing but noise."""
        unexplained = self._grow(empty, Budget(len(self._kept) + _PILOT_RULES)).loss / empty.loss
        return min(0.4, math.sqrt(self._likelihood.n_rows) / 110) + 0.35 * unexplained**6

    def _thin(self, empty: _Fit, most_rules: float) -> _Fit:
        """Start from all the network's rules, since some are good only in each other's company."""
        start = np.pad(empty.weights, ((0, len(self._pool)), (0, 0)))
        fit = self._fitted((*self._kept, *self._pool), start, iterations=30)
        while len(fit.rules) > max(most_rules, len(self._kept)):
            fit = self._without_weakest(fit, max(1, (len(fit.rules) - len(self._kept)) // 5))
        return fit

    def _grow(self, fit: _Fit, budget: Budget) -> _Fit:
        tried: set[Rule] = set()
        failures = 0
        while len(fit.rules) + 1 <= budget.rules and failures < _FAILED_ADDITIONS:
            room = budget.literals - self._literals(fit)
            if (rule := self._best_addition(fit, room, tried)) is None:
                break
            tried.add(rule)
            larger = self._fitted((*fit.rules, rule), np.pad(fit.weights, ((0, 1), (0, 0))))
            larger = self._polish(larger, budget.literals, only=[len(fit.rules)])
            if self._objective(larger) < self._objective(fit):
                fit, failures = larger, 0
            else:
                failures += 1
        return fit

    def _best_addition(self, fit: _Fit, room: float, tried: set[Rule]) -> Rule | None:
        near = Quadratic(self._likelihood, fit.design, fit.weights, RIDGE)
        fresh = grown(self._terms, near.gradient, near.curvature, RIDGE)
        candidates = self._pool + fresh
        gains = np.concatenate([near.gains(self._pool_truth), near.gains(self._truth(fresh))])
        for index, rule in enumerate(self._pool):
            if ban := self._terms.ban(rule):
                gains[index] *= not ban & ban_on(-self._pool_truth[index] @ near.gradient[0])
        for index in np.argsort(self._charges(candidates) - gains, kind="stable"):
            rule = candidates[index]
            if self._terms.cost(rule) <= room and rule not in tried and rule not in fit.rules:
                return rule
        return None

    def _polish(
        self, fit: _Fit, most_literals: float = math.inf, only: Sequence[int] | None = None
    ) -> _Fit:
        rules, weights = list(fit.rules), fit.weights.copy()
        scores = scores_of(fit.design, weights)
        for index in range(len(self._kept), len(rules)) if only is None else only:
            scores -= scores_of(fit.design[None, index + 1], weights[None, index + 1])
            others = sum(map(self._terms.cost, rules[:index] + rules[index + 1 :]))
            rules[index], weights[index + 1] = improved(
                self._terms,
                self._likelihood,
                rules[index],
                weights[index + 1],
                scores,
                ridge=RIDGE,
                price=self._price,
                most_literals=most_literals - others,
            )
            scores += scores_of(self._truth([rules[index]]), weights[None, index + 1])
        return fit if tuple(rules) == fit.rules else self._fitted(tuple(rules), weights)

    def _prune(self, fit: _Fit, most_rules: float = math.inf, down_to: float = 0) -> _Fit:
        """Drop the rules that do not earn their price, and as many more as `most_rules` needs.
        Stop early at `down_to` literals."""
        while self._literals(fit) > down_to and len(fit.rules) > len(self._kept):
            smaller = self._without_weakest(fit, 1)
            if len(fit.rules) <= most_rules and self._objective(smaller) > self._objective(fit):
                break
            fit = smaller
        return fit

    def _without_weakest(self, fit: _Fit, count: int) -> _Fit:
        near = Quadratic(self._likelihood, fit.design, fit.weights, RIDGE)
        kept, weights = near.without_weakest(self._charges(fit.rules), count, len(self._kept))
        return self._fitted(tuple(compress(fit.rules, kept)), weights)

    def _fitted(self, rules: tuple[Rule, ...], start: np.ndarray, iterations: int = 10) -> _Fit:
        design = design_of(self._truth(rules))
        bans, active = [0, *map(self._terms.ban, rules)], np.ones(len(design), bool)
        weights, loss = self._likelihood.fit(design, start, RIDGE, iterations)
        # A rule whose weight goes against a trend gets none, and the others are fitted again.
        while wrong := [at for at, ban in enumerate(bans) if ban and ban & ban_on(weights[at, 0])]:
            active[wrong], weights[wrong] = False, 0
            weights[active], loss = self._likelihood.fit(
                design[active], weights[active], RIDGE, iterations
            )
        return _Fit(rules, design, weights, loss)

    def _truth(self, rules: Sequence[Rule]) -> np.ndarray:
        truth = np.empty((len(rules), self._likelihood.n_rows), np.float32)
        for row, rule in zip(truth, rules, strict=True):
            row[:] = self._terms.truth(rule)
        return truth

    def _literals(self, fit: _Fit) -> int:
        return sum(map(self._terms.cost, fit.rules))

    def _charges(self, rules: Sequence[Rule]) -> np.ndarray:
        return self._price * charge(np.array([self._terms.cost(rule) for rule in rules]))

    def _objective(self, fit: _Fit) -> float:
        return fit.loss + self._charges(fit.rules).sum()

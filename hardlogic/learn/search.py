"""From a network's hundreds of rules to a few good ones, within a budget.

The search lowers one objective, in nats: the negative log-likelihood, shrinkage of the weights, and
a price for each literal. The price is what keeps the model of a small or noisy table small.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..model.circuit import Circuit
from .dataset import Dataset
from .disjunction import best_disjunction
from .head import Likelihood, design_of, scores_of
from .local_search import charge, grown, improved
from .options import Budget
from .saliency import Quadratic
from .terms import Rule, Terms
from .trends import ban_on

# The network's rules are thinned to this many, or to the budget, before any is edited.
_THINNED = 40
_FAILED_ADDITIONS = 4
_PILOT_RULES = 5
_TWINS = 0.93  # their correlation
_EXCHANGES, _FAILED_EXCHANGES = 6, 2
_MOST_JOINED, _LONGEST_JOINED, _JOINS_TRIED = 60, 8, 3
# With fewer rows than this per literal, fitting every label may be luck.
_ROWS_PER_EXACT_LITERAL = 25


@dataclass(frozen=True)
class Fit:
    """`weights` are `(1 + rules, scores)`, with the base first."""

    rules: tuple[Rule, ...]
    design: np.ndarray
    weights: np.ndarray
    loss: float


class Search:
    """A search on one set of rows.

    Args:
        network: Its outputs are the rules to start from, and to come back to.
        keep: Rules that lead every fit, unchanged.
    """

    def __init__(
        self,
        data: Dataset,
        budget: Budget,
        network: Circuit | None = None,
        keep: Circuit | None = None,
    ) -> None:
        self._budget, self._likelihood = budget, Likelihood(data)
        self._ridge = self._likelihood.ridge
        self._terms = terms = Terms(data, budget.length)
        self._kept = () if keep is None else tuple(terms.unopened(keep))
        self._joins = False
        self._pool: list[Rule] = []
        self._pool_truth = self._truth([])
        # Naming one of more candidate tests takes more evidence.
        self._price = math.log(max(len(terms.costs), 8))
        if len(terms.costs):
            self._price *= self._strictness(data)
        self._pool = [] if network is None else terms.rules_of(network)
        self._pool_truth = self._truth(self._pool)

    def best(self, *, thorough: bool = False) -> Fit:
        """Within the budget. Where that binds, `thorough` also joins rules and exchanges them."""
        budget, empty, self._joins = self._budget, self._empty(), thorough
        if not len(self._terms.costs):
            return empty
        # Overshooting and pruning back lets late rules replace early ones.
        rules = max(1.2 * budget.rules, min(2.5 * budget.rules, _MOST_JOINED) * thorough)
        roomy = Budget(min(rules, 0.8 * budget.literals) + 2, 2 * budget.literals + 10)
        fit = self._thin(empty, min(roomy.rules, max(_THINNED, roomy.rules / 2)))
        fit = self._grow(self._prune(self._polish(fit)), roomy)
        fit, tight = self._squeezed(fit, self._price)
        failures = 0
        for turn in range(_EXCHANGES if thorough else 0):
            binds = len(fit.rules) >= budget.rules or tight > self._price
            if not binds or failures >= _FAILED_EXCHANGES or budget.late:
                break
            more = Budget(len(fit.rules) + 2 + turn % 3 * 2, 2 * budget.literals + 10)
            other = self._squeezed(self._grow(fit, more), max(self._price, tight / 1.5))[0]
            if self._objective(other) < self._objective(fit) - 0.5:
                fit, failures = other, 0
            else:
                failures += 1
        fit = self._without_twins(self._prune(fit))
        if self._likelihood.all_right(scores_of(fit.design, fit.weights)):
            return self._barest(fit)
        return min([fit, *self._formulas(fit)], key=self._objective)

    def adopted(self, circuit: Circuit) -> Fit:
        """Another model's rules, edited to suit these rows."""
        rules = self._terms.as_printed(circuit)
        kept = [self._terms.truth(rule).tobytes() for rule in self._kept]
        rules = [rule for rule in rules if self._terms.truth(rule).tobytes() not in kept]
        zero = np.zeros((1 + len(self._kept) + len(rules), self._likelihood.n_scores))
        fit = self._fitted((*self._kept, *rules), zero, iterations=50)
        return self._polish(fit, self._budget.literals)

    def extended(self, fit: Fit) -> Fit:
        if not len(self._terms.costs):
            return fit
        return self._without_twins(self._prune(self._grow(self._prune(fit), self._budget)))

    def shrinking(self, fit: Fit, *, edit: bool) -> Iterator[Fit]:
        """This fit, and then each with one rule fewer."""
        yield fit
        while len(fit.rules) > len(self._kept):
            fit = self._without_weakest(fit, 1)
            yield (fit := self._polish(fit, self._budget.literals) if edit else fit)

    def circuit(self, fit: Fit) -> tuple[Circuit, np.ndarray]:
        """The rules and their weights."""
        # A reader takes a rule for an exception, so say "job = x -5", not "job != x +5".
        own = list(map(self._terms.plainest, fit.rules[len(self._kept) :]))
        rules = [*self._kept, *(rule for rule, _ in own)]
        flipped = np.array([False] * (1 + len(self._kept)) + [opposite for _, opposite in own])
        weights = fit.weights.copy()
        weights[0] += weights[flipped].sum(axis=0)
        weights[flipped] *= -1
        return self._terms.circuit(rules), weights

    def _empty(self) -> Fit:
        zero = np.zeros((1 + len(self._kept), self._likelihood.n_scores))
        return self._fitted(self._kept, zero, iterations=100)

    def _strictness(self, data: Dataset) -> float:
        """The share of the full price to charge. Few rows can give only weak evidence, so they
        pay less, unless a pilot at the full price finds next to nothing but noise."""
        empty, pilot = self._empty(), Budget(len(self._kept) + _PILOT_RULES)
        fit = self._grow(empty, pilot)
        unexplained = (fit.loss + 1e-9) / (empty.loss + 1e-9)
        if self._likelihood.regression:
            # Evidence is measured against the noise, which a longer pilot shows.
            fit = self._grow(fit, replace(pilot, rules=pilot.rules + 3 * _PILOT_RULES))
            self._likelihood = self._likelihood.sharpened(scores_of(fit.design, fit.weights))
        if fit.rules == empty.rules:
            return 0.7
        if self._likelihood.regression:
            # With little noise, shrinkage no longer damps a chance rule, so the price must.
            return 0.12 + 0.45 * (1 - unexplained) ** 4 + 0.35 * unexplained**6
        return min(0.3, math.sqrt(data.n_rows) / 200) + 0.35 * unexplained**6

    def _squeezed(self, fit: Fit, price: float) -> tuple[Fit, float]:
        """The fit within the budget, and the price at which its literals came within it."""
        budget, usual, self._price = self._budget, self._price, price
        fit = self._prune(self._polish(fit), math.inf if self._joins else budget.rules)
        while self._literals(fit) > budget.literals:
            self._price *= 1.25
            fit = self._prune(self._polish(fit), down_to=budget.literals)
        while len(fit.rules) > budget.rules:
            joined = () if budget.late else self._joined(fit)
            fit = min([self._without_weakest(fit, 1), *joined], key=self._objective)
        tight, self._price = self._price, usual
        return self._grow(self._polish(fit, budget.literals), budget), tight

    def _joined(self, fit: Fit) -> Iterator[Fit]:
        """Fits in which two rules with like points have become one OR."""
        near = Quadratic(self._likelihood, fit.design, fit.weights, self._ridge)
        lengths = np.array(list(map(self._terms.cost, fit.rules)))
        allowed = np.triu(
            lengths[:, None] + lengths <= min(_LONGEST_JOINED, self._terms.longest), 1
        )
        allowed[: len(self._kept)] = False
        costs = np.where(allowed, near.joining_costs(), np.inf)
        for at in np.argsort(costs, axis=None)[: min(_JOINS_TRIED, allowed.sum())]:
            first, second = divmod(int(at), len(costs))
            rules, weights = list(fit.rules), fit.weights.copy()
            rules[first] = self._terms.either(rules[first], rules.pop(second))
            shares = fit.design[[first + 1, second + 1]].sum(axis=1) + 1
            weights[first + 1] = np.average(weights[[first + 1, second + 1]], 0, shares)
            yield self._fitted(tuple(rules), np.delete(weights, second + 1, axis=0))

    def _without_twins(self, fit: Fit) -> Fit:
        """Splitting a rule into near copies eases its shrinkage, but tells a reader nothing."""
        centred = fit.design[1:] - fit.design[1:].mean(axis=1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
        for first, second in np.argwhere(np.triu(abs(centred @ centred.T) > _TWINS, 1)):
            weaker = min(second, first, key=lambda at: abs(fit.weights[at + 1]).sum())
            if (at := second if weaker < len(self._kept) else weaker) >= len(self._kept):
                rules, start = (
                    fit.rules[:at] + fit.rules[at + 1 :],
                    np.delete(fit.weights, at + 1, 0),
                )
                smaller = self._fitted(rules, start, iterations=30)
                if self._objective(smaller) < self._objective(fit) + self._ridge:
                    return self._without_twins(smaller)
        return fit

    def _formulas(self, fit: Fit) -> Iterator[Fit]:
        """For each of two classes, the fit of one OR."""
        likelihood, budget = self._likelihood, self._budget
        if likelihood.regression or likelihood.n_scores > 1 or self._kept or budget.late:
            return
        candidates, truth = [*fit.rules, *self._pool], np.vstack([fit.design[1:], self._pool_truth])
        for classes in (likelihood.classes, likelihood.classes[:, ::-1]) if candidates else ():
            if parts := best_disjunction(self._terms, candidates, truth, classes, self._price):
                rule = self._terms.either(*parts)
                if self._terms.cost(rule) <= min(budget.literals, budget.length):
                    yield self._fitted((rule,), np.zeros((2, 1)), iterations=50)

    def _barest(self, fit: Fit) -> Fit:
        """Where short logic gives every label, drop the rules that only add confidence."""
        usual, self._price = self._price, 4 * self._price
        bare = self._prune(self._polish(self._prune(fit), self._literals(fit)))
        self._price = usual
        proven = self._likelihood.n_rows >= _ROWS_PER_EXACT_LITERAL * self._literals(bare)
        exact = self._likelihood.all_right(scores_of(bare.design, bare.weights))
        return bare if proven and exact else fit

    def _thin(self, empty: Fit, most_rules: float) -> Fit:
        """Start from all the network's rules, since some are good only in each other's company."""
        start = np.pad(empty.weights, ((0, len(self._pool)), (0, 0)))
        fit = self._fitted((*self._kept, *self._pool), start, iterations=30)
        while len(fit.rules) > max(most_rules, len(self._kept)):
            fit = self._without_weakest(fit, max(1, (len(fit.rules) - len(self._kept)) // 5))
        return fit

    def _grow(self, fit: Fit, budget: Budget) -> Fit:
        tried: set[Rule] = set()
        failures = 0
        while len(fit.rules) + 1 <= budget.rules and failures < _FAILED_ADDITIONS:
            if self._budget.late and fit.rules:
                break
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

    def _best_addition(self, fit: Fit, room: float, tried: set[Rule]) -> Rule | None:
        near = Quadratic(self._likelihood, fit.design, fit.weights, self._ridge)
        fresh = grown(self._terms, near.gradient, near.curvature, self._ridge)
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
        self, fit: Fit, most_literals: float = math.inf, only: Sequence[int] | None = None
    ) -> Fit:
        rules, weights = list(fit.rules), fit.weights.copy()
        scores = scores_of(fit.design, weights)
        for index in range(len(self._kept), len(rules)) if only is None else only:
            if self._budget.late:
                break
            scores -= scores_of(fit.design[None, index + 1], weights[None, index + 1])
            others = sum(map(self._terms.cost, rules[:index] + rules[index + 1 :]))
            rules[index], weights[index + 1] = improved(
                self._terms,
                self._likelihood,
                rules[index],
                weights[index + 1],
                scores,
                ridge=self._ridge,
                price=self._price,
                most_literals=most_literals - others,
            )
            scores += scores_of(self._truth([rules[index]]), weights[None, index + 1])
        return fit if tuple(rules) == fit.rules else self._fitted(tuple(rules), weights)

    def _prune(self, fit: Fit, most_rules: float = math.inf, down_to: float = 0) -> Fit:
        """Drop the rules that do not earn their price, and as many more as `most_rules` needs.
        Stop early at `down_to` literals."""
        while self._literals(fit) > down_to and len(fit.rules) > len(self._kept):
            smaller = self._without_weakest(fit, 1)
            if len(fit.rules) <= most_rules and self._objective(smaller) > self._objective(fit):
                break
            fit = smaller
        return fit

    def _without_weakest(self, fit: Fit, count: int) -> Fit:
        near = Quadratic(self._likelihood, fit.design, fit.weights, self._ridge)
        kept, weights = near.without_weakest(self._charges(fit.rules), count, len(self._kept))
        return self._fitted(tuple(compress(fit.rules, kept)), weights)

    def _fitted(self, rules: tuple[Rule, ...], start: np.ndarray, iterations: int = 10) -> Fit:
        design = design_of(self._truth(rules))
        bans, active = [0, *map(self._terms.ban, rules)], np.ones(len(design), bool)
        weights, loss = self._likelihood.fit(design, start, self._ridge, iterations)
        # A rule whose weight goes against a trend gets none, and the others are fitted again.
        while wrong := [at for at, ban in enumerate(bans) if ban and ban & ban_on(weights[at, 0])]:
            active[wrong], weights[wrong] = False, 0
            weights[active], loss = self._likelihood.fit(
                design[active], weights[active], self._ridge, iterations
            )
        return Fit(rules, design, weights, loss)

    def _truth(self, rules: Sequence[Rule]) -> np.ndarray:
        truth = np.empty((len(rules), self._likelihood.n_rows), np.float32)
        for row, rule in zip(truth, rules, strict=True):
            row[:] = self._terms.truth(rule)
        return truth

    def _literals(self, fit: Fit) -> int:
        return sum(map(self._terms.cost, fit.rules))

    def _charges(self, rules: Sequence[Rule]) -> np.ndarray:
        return charge(np.array([self._terms.cost(rule) for rule in rules]), self._price)

    def _objective(self, fit: Fit) -> float:
        return fit.loss + self._charges(fit.rules).sum()

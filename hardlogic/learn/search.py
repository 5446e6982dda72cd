"""From a network's hundreds of rules to a few good ones, within a budget."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..model.circuit import Circuit
from .dataset import Dataset
from .disjunction import best_disjunction
from .head import scores_of, with_negations
from .moves import Fit, Moves
from .options import Budget

# The network's rules are thinned to this many, or to the budget, before any is edited.
_THINNED = 40
_PILOT_RULES = 5
_TWINS = 0.93  # their correlation
_EXCHANGES, _FAILED_EXCHANGES = 6, 2
_MOST_JOINED = 60
# With fewer rows than this per literal, fitting every label may be luck.
_ROWS_PER_EXACT_LITERAL = 25


class Search(Moves):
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
        super().__init__(data, budget, keep)
        self._joins, terms = False, self._terms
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
        flipped = [False] * len(self._kept) + [opposite for _, opposite in own]
        return self._terms.circuit(rules), with_negations(fit.weights, flipped)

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
        usual, self._price = (
            self._price,
            max(4 * self._price, self._ridge * self._likelihood.n_scores),
        )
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

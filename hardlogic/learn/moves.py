"""The steps of a search: growing, editing, joining and dropping rules.

Each lowers one objective, in nats: the negative log-likelihood, shrinkage of the weights, and a
price for each literal. The price is what keeps the model of a small or noisy table small.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..model.circuit import Circuit
from .dataset import Dataset
from .head import Likelihood, design_of, scores_of
from .local_search import charge, grown, improved
from .options import Budget
from .saliency import Quadratic
from .terms import Rule, Terms
from .trends import ban_on

_FAILED_ADDITIONS = 4
_LONGEST_JOINED, _JOINS_TRIED = 8, 3


@dataclass(frozen=True)
class Fit:
    """`weights` are `(1 + rules, scores)`, with the base first."""

    rules: tuple[Rule, ...]
    design: np.ndarray
    weights: np.ndarray
    loss: float


class Moves:
    def __init__(self, data: Dataset, budget: Budget, keep: Circuit | None) -> None:
        self._budget, self._likelihood = budget, Likelihood(data)
        self._ridge = self._likelihood.ridge
        self._terms = Terms(data, budget.length)
        self._kept = () if keep is None else tuple(self._terms.unopened(keep))
        self._pool: list[Rule] = []
        self._pool_truth = self._truth([])
        # Naming one of more candidate tests takes more evidence.
        self._price = math.log(max(len(self._terms.costs), 8))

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

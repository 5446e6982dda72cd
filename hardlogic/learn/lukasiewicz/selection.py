"""From the neurons of several crystallized networks to a few good ones, within a budget.

The objective, in nats, is the head's penalised loss plus a price for each literal. Every rule
descends from one of the neurons given: none is grown from nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..head import Likelihood, design_of, scores_of
from ..options import Budget
from ..saliency import Quadratic
from .editing import Editor, charge
from .neurons import Neuron, Neurons

_THINNED = 24
_FAILED_ADDITIONS = 6


@dataclass(frozen=True)
class Fit:
    """Neurons with their head. `weights` are `(1 + neurons, scores)`, with the base first."""

    neurons: tuple[Neuron, ...]
    design: np.ndarray
    weights: np.ndarray
    loss: float
    literals: int


class Selection:
    def __init__(self, neurons: Neurons, likelihood: Likelihood, budget: Budget) -> None:
        self._budget = budget
        self._neurons, self._likelihood = neurons, likelihood
        # Few rows can give only weak evidence, so their literals are cheaper.
        self._price = float(np.clip(likelihood.n_rows**0.5 / 22, 0.7, 2))

    def whole(self, networks: Sequence[Sequence[Neuron]]) -> Fit:
        """The best of these networks, as it is."""
        return min((self._fresh(self._distinct(each)) for each in networks), key=self._objective)

    def within(self, networks: Sequence[Sequence[Neuron]]) -> Fit:
        budget = self._budget
        pool = self._distinct([neuron for network in networks for neuron in network])
        # Some neurons are good only together, so the best whole network is a start of its own.
        starts = [self.whole(networks), self._fresh(pool)]
        fit = min((self._refined(start, pool, budget) for start in starts), key=self._objective)
        # Where the logic gives every label, drop the neurons that only add confidence.
        while fit.neurons and self._exact(fit):
            smaller = self._polished(self._without_weakest(fit, 1), fit.literals)
            if not self._exact(smaller):
                break
            fit = smaller
        return fit

    def _exact(self, fit: Fit) -> bool:
        return self._likelihood.all_right(scores_of(fit.design, fit.weights))

    def _refined(self, fit: Fit, pool: Sequence[Neuron], budget: Budget) -> Fit:
        most = max(_THINNED, min(budget.rules, len(pool) / 3))
        while len(fit.neurons) > most:
            fit = self._without_weakest(fit, max(1, len(fit.neurons) // 5))
        fit = self._pruned(self._polished(fit), budget.rules)
        usual_price = self._price
        while fit.literals > budget.literals:
            self._price *= 1.3
            fit = self._pruned(self._polished(fit), down_to=budget.literals)
        self._price = usual_price
        fit = self._grown(self._polished(fit, budget.literals), pool, budget)
        return self._pruned(self._polished(self._pruned(fit), budget.literals))

    def _distinct(self, neurons: Sequence[Neuron]) -> tuple[Neuron, ...]:
        """The shortest neuron for each function of the rows, counting a negation as the same."""
        found: dict[bytes, Neuron] = {}
        for neuron in sorted(map(self._neurons.shortest, neurons), key=lambda n: len(n.literals)):
            truth = self._neurons.truth([neuron])[0]
            if truth.min() < truth.max():
                found.setdefault(min(truth.tobytes(), (1 - truth).tobytes()), neuron)
        return tuple(found.values())

    def _grown(self, fit: Fit, pool: Sequence[Neuron], budget: Budget) -> Fit:
        truth, untried, failures = self._neurons.truth(pool), np.ones(len(pool), bool), 0
        while untried.any() and failures < _FAILED_ADDITIONS and not budget.late:
            if len(fit.neurons) + 1 > budget.rules or fit.literals + 1 > budget.literals:
                break
            gains = Quadratic(
                self._likelihood, fit.design, fit.weights, self._likelihood.ridge
            ).gains(truth)
            # Editing will shorten a long neuron, so it is not charged in full here.
            index = int(np.where(untried, gains - self._charges(pool) / 2, -np.inf).argmax())
            untried[index] = False
            larger = self._fitted(
                (*fit.neurons, pool[index]), np.pad(fit.weights, ((0, 1), (0, 0)))
            )
            larger = self._polished(larger, budget.literals, only=[len(fit.neurons)])
            if larger.literals <= budget.literals and self._objective(larger) < self._objective(
                fit
            ):
                fit, failures = larger, 0
            else:
                failures += 1
        return fit

    def _polished(
        self, fit: Fit, most_literals: float = math.inf, only: Sequence[int] | None = None
    ) -> Fit:
        neurons, design, weights = list(fit.neurons), fit.design.copy(), fit.weights.copy()
        for index in range(len(neurons)) if only is None else only:
            if self._budget.late:
                break
            weight, mean = weights[index + 1].copy(), float(design[index + 1].mean())
            weights[index + 1] = 0
            scores = scores_of(design, weights)
            editor = Editor(
                self._neurons,
                self._likelihood,
                weight,
                scores,
                mean=mean,
                ridge=self._likelihood.ridge,
            )
            others = sum(map(self._neurons.printed, neurons[:index] + neurons[index + 1 :]))
            neurons[index], weights[index + 1] = editor.improved(
                neurons[index], self._price, most_literals - others
            )
            weights[0] += mean * (weight - weights[index + 1])
            design[index + 1] = self._neurons.truth([neurons[index]])[0]
        return fit if tuple(neurons) == fit.neurons else self._fitted(tuple(neurons), weights)

    def _pruned(self, fit: Fit, most_rules: float = math.inf, down_to: float = 0) -> Fit:
        """Without the neurons that do not earn their price, and as many more as `most_rules`
        needs. Stops early at `down_to` literals."""
        while fit.literals > down_to:
            smaller = self._without_weakest(fit, 1)
            if len(fit.neurons) <= most_rules and self._objective(smaller) > self._objective(fit):
                break
            fit = smaller
        return fit

    def _without_weakest(self, fit: Fit, count: int) -> Fit:
        near = Quadratic(self._likelihood, fit.design, fit.weights, self._likelihood.ridge)
        kept, weights = near.without_weakest(self._charges(fit.neurons), count, 0)
        return self._fitted(tuple(compress(fit.neurons, kept)), weights)

    def _fresh(self, neurons: tuple[Neuron, ...]) -> Fit:
        return self._fitted(neurons, np.zeros((1 + len(neurons), self._likelihood.n_scores)), 40)

    def _fitted(self, neurons: tuple[Neuron, ...], start: np.ndarray, iterations: int = 15) -> Fit:
        design = design_of(self._neurons.truth(neurons))
        weights, loss = self._likelihood.fit(design, start, self._likelihood.ridge, iterations)
        return Fit(neurons, design, weights, loss, sum(map(self._neurons.printed, neurons)))

    def _charges(self, neurons: Sequence[Neuron]) -> np.ndarray:
        return charge(neurons, self._price)

    def _objective(self, fit: Fit) -> float:
        return fit.loss + self._charges(fit.neurons).sum()

"""Rounds of decision trees, each of which may test gates that the earlier ones suggest."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..learn.data.bins import bin_columns
from ..learn.data.dataset import Dataset
from ..learn.networks.inputs import network_inputs
from ..model.plain import PlainModel
from .candidates import Candidate, Task, model_of_decisions, with_fitted_scale
from .features import Features
from .packing import packed
from .trees import Rows, Tree, as_gates, choice, grow, predict, pruned

_MOST_ROUNDS, _PATIENCE = 64, 12
_CONDITIONS, _MOST_THRESHOLDS = 600, 32
# A tree's work is its rows times its features times its classes.
_MOST_ROWS, _MOST_WORK = 50_000, 30_000_000
# The mistakes that a test must save. They go on rising by this factor until one leaf is left.
_FIRST_COSTS, _COST_FACTOR = (0.0, 0.3, 0.5, 0.75, 1.0), 1.4
_FRINGE_COST = 0.75
# The weights of the prior, which the rounds take in turn.
_PRIOR_WEIGHTS = (1.0, 0.3)


class _Settings(NamedTuple):
    """What makes a tree from rows. It learns where the second class differs from `flip`."""

    literals: list[int]
    prior: np.ndarray
    flip: int
    cost: float = 0.0


class _Scored(NamedTuple):
    mistakes: float
    size: int
    tree: Tree
    settings: _Settings


def learn_trees(task: Task) -> Iterator[Candidate]:
    """The best pruned tree of any round that is within the budget."""
    per_number = int(np.clip(_CONDITIONS // len(task.training.values), 1, _MOST_THRESHOLDS))
    sample = task.training.sample(_MOST_ROWS, task.options.seed)
    conditions = network_inputs(sample, bin_columns(sample), per_number)
    if not conditions:
        return
    learner = _Learner(task, Features(sample, conditions), len(conditions))
    learner.run()
    if learner.best:
        best = learner.best
        model = learner.model(best.tree, best.settings)
        yield Candidate("tree", model, partial(learner.refit, best.settings, model.scale))


class _Learner:
    def __init__(self, task: Task, features: Features, width: int) -> None:
        self._task, self._features, self._n_classes = task, features, len(task.training.classes)
        self._most_rows = min(_MOST_ROWS, _MOST_WORK // (width * self._n_classes) + 1)
        self._training = task.training.sample(self._most_rows, task.options.seed)
        self.best: _Scored | None = None

    def run(self) -> None:
        features, never = self._features, -self._features.builder.true
        self._round(never, 0.0)
        if self._is_exact:
            return
        features.add_parities_and_sums(self._training)
        starts = {flip: self._round(flip, 1.0) for flip in dict.fromkeys([never, *features.flips])}
        flip = min(starts, key=lambda each: starts[each][0])
        (lowest, tree), waited = starts[flip], 0
        for number in range(_MOST_ROUNDS):
            if self._is_exact or waited == _PATIENCE:
                break
            features.add_fringes(pruned(tree, _FRINGE_COST))
            mistakes, tree = self._round(flip, _PRIOR_WEIGHTS[number % len(_PRIOR_WEIGHTS)])
            lowest, waited = min(lowest, mistakes), 0 if mistakes < lowest else waited + 1

    def model(self, tree: Tree, settings: _Settings) -> PlainModel:
        return with_fitted_scale(self._unscaled(tree, settings), self._task.validation)

    def refit(self, settings: _Settings, scale: float, data: Dataset) -> PlainModel:
        data = data.sample(self._most_rows, self._task.options.seed)
        tree = grow(self._rows(data, settings), self._n_classes, settings.prior)[0]
        fitting = self._within_budget(_prunings(tree, settings.cost), settings)
        return replace(self._unscaled(next(fitting), settings), scale=scale)

    @property
    def _is_exact(self) -> bool:
        return self.best is not None and not self.best.mistakes

    def _round(self, flip: int, weight: float) -> tuple[float, Tree]:
        """Grow a tree, and keep its best pruning if that is the best so far. Returns the least
        mistakes of a pruning that may fit the budget, and the whole tree."""
        features = self._features
        settings = _Settings(list(features.literals), weight * features.prior(), flip)
        tree, nats = grow(self._rows(self._training, settings), self._n_classes, settings.prior)
        features.credit(nats)
        held, scored = self._rows(self._task.validation, settings), []
        for cost, part in _prunings(tree):
            if self._may_fit(part):
                mistakes = held.weights @ (predict(part, held.bits) != held.labels)
                scored.append(_Scored(mistakes, _size(part), part, settings._replace(cost=cost)))
        too_large = math.inf
        scored.sort(key=lambda each: each[:2])
        for each in scored:
            if self.best and self.best[:2] <= each[:2]:
                break
            if each.size < too_large:
                if self._task.budget.allows(self._unscaled(each.tree, each.settings)):
                    self.best = each
                too_large = each.size
        return scored[0].mistakes, tree

    def _within_budget(
        self, prunings: Iterator[tuple[float, Tree]], settings: _Settings
    ) -> Iterator[Tree]:
        """The last has no test, and is given whether or not it fits."""
        for _, part in prunings:
            if not part.levels or (
                self._may_fit(part) and self._task.budget.allows(self._unscaled(part, settings))
            ):
                yield part

    def _may_fit(self, tree: Tree) -> bool:
        """Counting is slow, and a tree seldom shares so much that a larger one would fit."""
        return _size(tree) <= 8 * self._task.budget.rough_luts

    def _rows(self, data: Dataset, settings: _Settings) -> Rows:
        bits = self._features.bits(data, [*settings.literals, settings.flip])
        return Rows(bits[:-1], data.labels ^ bits[-1], data.weights)

    def _unscaled(self, tree: Tree, settings: _Settings) -> PlainModel:
        data, builder = self._training, self._features.builder
        labels = [data.classes.index(data.positive)] if self._n_classes == 2 else None
        outputs = [
            as_gates(tree, builder, settings.literals, label)
            for label in labels or range(self._n_classes)
        ]
        if settings.flip != -builder.true:
            outputs = [choice(builder, settings.flip, -outputs[0], outputs[0])]
        model = model_of_decisions(data, builder.finish(outputs))
        return packed(model) if self._task.budget.max_luts else model


def _size(tree: Tree) -> int:
    return sum(map(len, tree.levels))


def _prunings(tree: Tree, least_cost: float = 0.0) -> Iterator[tuple[float, Tree]]:
    """Ever smaller ones with their costs, down to a single leaf."""
    cost, size = least_cost, math.inf
    while size:
        tree = pruned(tree, cost)
        if _size(tree) < size:
            yield cost, tree
        size = _size(tree)
        cost = next((each for each in _FIRST_COSTS if each > cost), _COST_FACTOR * cost)

"""Models of any size: the boosted ensemble as rules, or a network kept whole."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.circuit import Builder, Circuit, joined
from ..constraints import Constraints
from ..data.dataset import Dataset
from ..networks.proposals import Network
from ..options import AUTO_RULES, Options
from ..problem import Problem
from ..search.path import Path
from ..search.stages import finish, missed_rules, significant_rules, strict_objective
from ..search.stopping import leaves_signal
from ..solver import design_for, fit_weights, scores_of
from ..teachers.boosting import FEWEST_BOOSTED_CASES, Recipe, bagged_recipe, train_ensemble
from ..teachers.candidate_splits import boosting_bins
from ..teachers.wide_model import boosted_rules

Rules = tuple[Circuit, np.ndarray]

# With so many cases, depth and small steps gain more than bagging.
_MANY_CASES = 12_000
_FOR_MANY_CASES = Recipe(members=1, folds=16, depth=6, rounds=2048, patience=80, tree_rate=0.12)
# Among whole networks, what a literal must gain in nats.
_LITERAL_COST = 2


def is_wide(constraints: Constraints, options: Options) -> bool:
    """Whether the most accurate model is wanted, and is free of what only a search can obey."""
    if not (options.wide and options.compact):
        return False
    if constraints.monotonic or options.ands_only is True or options.teacher or options.graded:
        return False
    has_limits = constraints.n_kept or options.max_rule_length or options.min_coverage
    return options.family == "auto" or not has_limits


def wide_rules(problem: Problem, networks: Sequence[Network]) -> Rules | None:
    """The significant rules if they explain the labels, as exact logic does. Otherwise a named
    family's network or the boosted ensemble, if there can be one."""
    data, limits = problem.sample, problem.constraints
    short = replace(limits, rules=limits.n_kept + AUTO_RULES["rules"])
    starts = [problem.start, *(each.circuit for each in networks)]
    significant = significant_rules(strict_objective(data, problem.bins, short), starts)
    objective, state = significant.objective, significant.state
    if not leaves_signal(objective, state):
        return finish(objective, state, problem.data)
    if problem.options.family != "auto":
        headed = [each for each in networks if each.weights is not None]
        return whole_network(data, headed) if headed else None
    return _boosted(problem, significant) if data.n_cases >= FEWEST_BOOSTED_CASES else None


def whole_network(data: Dataset, networks: Sequence[Network]) -> Rules:
    """The best of these networks, with its own head if it has one."""

    def with_weights(network: Network) -> tuple[float, Rules]:
        design = design_for(data, network.circuit)
        weights = fit_weights(data.loss, design) if network.weights is None else network.weights
        value = data.loss.evaluate(scores_of(design, weights)).value
        return value + _LITERAL_COST * network.circuit.n_literals, (network.circuit, weights)

    empty = Network(Builder(data.columns).finish([]), None, {})
    return min(map(with_weights, networks or [empty]), key=lambda each: each[0])[1]


def _boosted(problem: Problem, significant: Path) -> Rules:
    """The kept rules come first, and then any significant ones that the ensemble has missed."""
    data, limits = problem.sample, problem.constraints
    recipe = bagged_recipe(data) if data.n_cases < _MANY_CASES else _FOR_MANY_CASES
    bins = boosting_bins(data)
    ensemble = train_ensemble(data, bins, recipe, problem.options.seed, limits.deadline)
    circuit, weights = boosted_rules(data, bins, ensemble, limits)
    first, own = missed_rules(significant, data.loss.shifted(ensemble.held_out))
    return joined(first, circuit), np.vstack([own[:1] + weights[:1], own[1:], weights[1:]])

"""Moving thresholds off the bins' edges: to the best value, and to the roundest good one."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...table.conditions import Compare, shortest_threshold
from .edits import may_replace
from .objective import Objective, State
from .rules import Rule, fill, leaves, replace_leaves, replacements
from .splits import SplitEvaluator
from .stepwise import exchange

# Nats that a threshold between the bins' edges must gain, at most.
_FINER = 4.0
# A rounder threshold may lose as much as a literal costs, but no more nats than this.
_ROUNDER = 1.0


class _Profile(NamedTuple):
    """By how much the loss rises if one of a rule's thresholds moves to just above each of the
    column's distinct values but the last, with every weight held."""

    leaf: int
    test: Compare
    template: Rule
    rises: np.ndarray


def refine_thresholds(objective: Objective, state: State) -> State:
    """Move thresholds to any value between two rows. One of so many more fits better by chance, so
    it must gain more."""
    table, moved = objective.table, False
    finest = max(each.n_ordered for each in table.conditions.bins)
    margin = min(_FINER, np.log(max(2, table.data.n_rows / finest)))
    for index in range(objective.constraints.n_kept, len(state.rules)):
        for _ in leaves(state.rules[index]):
            rules, profiles = list(state.rules), _profiles(objective, state, index)
            best = min(profiles, key=lambda profile: profile.rises.min(), default=None)
            # With its weight fitted anew, a rule may gain several times as much.
            if best is None or best.rises.min() > -margin / 4:
                break
            value = float(table.ranks(best.test.column)[0][best.rises.argmin()])
            rule = fill(best.template, _moved(objective, best.leaf, best.test, value))
            if not may_replace(objective, state, rules, index, rule):
                break
            rules[index] = rule
            trial = objective.fit(rules, state.weights)
            if objective(trial) > objective(state) - margin or len(trial.rules) < len(rules):
                break
            state, moved = trial, True
    # A rule that only made up for a coarse threshold can now go.
    return exchange(objective, state, ()) if moved else state


def round_thresholds(objective: Objective, state: State) -> State:
    """Give each threshold no more digits than the rows can tell apart. Rules that share one go on
    sharing it."""
    n_kept, table = objective.constraints.n_kept, objective.table
    shared: dict[tuple[str, float], list[_Profile]] = defaultdict(list)
    for index in range(n_kept, len(state.rules)):
        for profile in _profiles(objective, state, index):
            shared[profile.test.column, profile.test.value].append(profile)
    rounded = {}
    for (name, value), profiles in shared.items():
        column = table.column(name)
        if column.whole_range:  # no day or level is rounder than another
            continue
        distinct, rises = table.ranks(name)[0], np.sum([each.rises for each in profiles], axis=0)
        now = distinct.searchsorted(value, "right") - 1
        worse = np.r_[-1, np.flatnonzero(rises > min(_ROUNDER, objective.per_literal)), len(rises)]
        low, high = distinct[[worse[worse < now].max() + 1, worse[worse > now].min()]].tolist()
        for leaf, test, _, _ in profiles:
            rounded[leaf] = _moved(objective, leaf, test, shortest_threshold(low, high))
    rules = list(state.rules)
    for index in range(n_kept, len(rules)):
        rule = replace_leaves(rules[index], lambda leaf: rounded.get(leaf, leaf))
        if may_replace(objective, state, rules, index, rule):
            rules[index] = rule
    return state if tuple(rules) == state.rules else objective.fit(rules, state.weights)


def _moved(objective: Objective, leaf: int, test: Compare, value: float) -> int:
    value = max(value, np.finfo(float).min)
    return objective.table.literal(replace(test, value=value), leaf < 0)


def _profiles(objective: Objective, state: State, index: int) -> list[_Profile]:
    table, profiles = objective.table, []
    (slopes,) = objective.effects(state, [index]).slopes
    for leaf, template in replacements(state.rules[index]):
        test = table.condition(leaf)
        if not isinstance(test, Compare) or test.op not in (">", "<="):
            continue
        distinct, ranks = table.ranks(test.column)
        now = distinct.searchsorted(test.value, "right") - 1
        if test.column in table.data.cuts or not 0 <= now < len(distinct) - 1:
            continue
        (pivotal,) = SplitEvaluator(objective, [template]).pivotal
        below = np.cumsum(np.bincount(ranks, pivotal * slopes)[: len(distinct) - 1])
        holds_below = (test.op == "<=") == (leaf > 0)
        rises = below - below[now] if holds_below else below[now] - below
        profiles.append(_Profile(leaf, test, template, rises))
    return profiles

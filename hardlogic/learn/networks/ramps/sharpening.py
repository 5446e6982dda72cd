"""From trained ramps to printed ones: short ends, and a threshold where a ramp does not pay."""

import numpy as np

from ....table.conditions import Compare, Ramp, shortest_threshold
from ...search.objective import Objective, State
from ...search.rules import Rule, fill, replacements
from ...solver import hessians, ridge_share
from .network import Span


def short_ramp(objective: Objective, span: Span, slack: float) -> int:
    """Its ends are the roundest numbers within `slack` of its width."""
    table, ends = objective.table, [span.start, span.stop]
    column = table.column(span.column)
    reach = slack * abs(span.stop - span.start)
    if column.whole_range:
        ends = np.clip(np.round(ends), *column.whole_range).tolist()
    elif all(-np.inf < end - reach < end + reach < np.inf for end in ends):
        ends = [shortest_threshold(end - reach, end + reach) for end in ends]
    if not 0 < abs(ends[1] - ends[0]) < np.inf:
        return _threshold(objective, span)
    return table.literal(Ramp(span.column, *ends), span.literal < 0)


def sharpen(objective: Objective, state: State) -> State:
    """With only those ramps that gain their second literal, and that the limits have room for."""
    length, limits = objective.table.length, objective.constraints
    while options := _sharper_rules(objective, state):
        costs = _costs(objective, state, options)
        costs[[length(state.rules[at]) > limits.length for at, _ in options]] = -np.inf
        excess = objective.table.size(state.rules) - limits.literals
        unpaid = int(np.count_nonzero(costs < objective.per_literal))
        if not (count := int(max(excess, unpaid))):
            break
        # Each one that becomes sharp changes what the others are worth.
        cheapest = np.argsort(costs, kind="stable")[: -(-count // 2)]
        sharper = dict(options[at] for at in reversed(cheapest))
        state = refit(objective, state, [sharper.get(*each) for each in enumerate(state.rules)])
    # A rule whose ends have moved may have become too rare.
    rules = [*state.rules[: limits.n_kept], *filter(objective.allows, state.rules[limits.n_kept :])]
    return state if len(rules) == len(state.rules) else objective.fit(rules)


def refit(objective: Objective, state: State, rules: list[Rule]) -> State:
    """With these in place of its own rules. Of two that are alike, one goes."""
    first = [at for at, rule in enumerate(rules) if rule not in rules[:at]]
    weights = state.weights[[0, *(at + 1 for at in first)]]
    return objective.fit([rules[at] for at in first], weights)


def _sharper_rules(objective: Objective, state: State) -> list[tuple[int, Rule]]:
    """For each ramp, its rule's position, and that rule with a threshold in its place."""
    return [
        (at, fill(template, _threshold(objective, Span(leaf, test.column, test.low, test.high))))
        for at in range(objective.constraints.n_kept, len(state.rules))
        for leaf, template in replacements(state.rules[at])
        if isinstance(test := objective.table.condition(leaf), Ramp)
    ]


def _threshold(objective: Objective, span: Span) -> int:
    """The one at its middle."""
    distinct, _ = objective.table.ranks(span.column)
    distinct = distinct[np.isfinite(distinct)]
    at = distinct[:-1].searchsorted(span.start / 2 + span.stop / 2, "right")
    test = Compare(span.column, ">" if span.stop > span.start else "<=", distinct[max(0, at - 1)])
    return objective.table.literal(test, span.literal < 0)


def _costs(objective: Objective, state: State, options: list[tuple[int, Rule]]) -> np.ndarray:
    """By how much each would raise the loss, with all weights fitted anew, by a parabola."""
    at, costs = state.solution.at, []
    ridges = objective.ridges(state.rules) * ridge_share(state.weights)
    grams = hessians(state.design, at.hessian, ridges)
    inverses = np.linalg.inv(grams)
    for index, rule in options:
        change = objective.table.truth(rule) - state.design[1 + index]
        shift = state.weights[1 + index, :, None].astype(np.float32) * change
        pulls = (shift * at.hessian) @ state.design.T
        regained = np.einsum("ki,kij,kj", pulls, inverses, pulls) / 2
        costs.append(np.vdot(shift, at.gradient + shift * at.hessian / 2) - regained)
    return np.array(costs)

"""Improving rules one literal at a time, by the true loss with every weight held."""

from collections.abc import Sequence

import numpy as np

from ..constraints import Form
from ..solver import sign_flag
from .objective import TOLERANCE, Effects, Objective, State
from .rules import HOLE, Rule, and_templates, any_of, other_kinds, shortenings, templates
from .splits import SplitEvaluator, batches

# Edits to one rule in a sweep, at most.
_ROUNDS = 3


def edit_rules(objective: Objective, state: State) -> State:
    """Add, drop or replace a literal, or change a gate's kind. Edited rules get another turn."""
    limits, form_of = objective.constraints, objective.table.forms.of
    positions = [
        at
        for at in range(limits.n_kept, len(state.rules))
        if form_of(state.rules[at]) <= limits.form
    ]
    for _ in range(_ROUNDS):
        rules = _edit_once(objective, state, positions) if positions else state.rules
        edited = set(rules) - set(state.rules)
        if not edited:
            break
        state = min(state, objective.fit(rules, state.weights), key=objective)
        positions = [index for index, rule in enumerate(state.rules) if rule in edited]
    return state


def may_replace(
    objective: Objective, state: State, rules: list[Rule], index: int, rule: Rule
) -> bool:
    """Whether one of a state's rules, as they are now edited, may become this with its weight."""
    return (
        rule not in rules
        and objective.allows(rule)
        and not objective.table.forbidden(rule) & sign_flag(state.weights[1 + index, 0])
        and objective.may_grow(state, [*rules[:index], rule, *rules[index + 1 :]])
    )


def _edit_once(objective: Objective, state: State, positions: Sequence[int]) -> Sequence[Rule]:
    truth, rules, at = objective.table.truth, list(state.rules), state.solution.at
    effects = objective.effects(state, positions)
    neighbours = _neighbours(objective, state, positions, effects)
    for place, (index, others) in enumerate(zip(positions, neighbours, strict=True)):
        old, inflation = rules[index], state.inflation[index]
        costs = {rule: inflation * objective.complexity(rule) for rule in (old, *others)}
        values = {rule: effects.of(place, truth(rule)) + costs[rule] for rule in costs}
        better = [rule for rule in values if values[rule] < values[old] - TOLERANCE]
        allowed = [rule for rule in better if may_replace(objective, state, rules, index, rule)]
        if allowed:
            # An earlier edit may have made the same gain already.
            new, weight = min(allowed, key=values.__getitem__), state.weights[1 + index]
            shift = weight[:, None].astype(np.float32) * (truth(new) - state.design[1 + index])
            trial = objective.loss.evaluate(at.scores + shift)
            if trial.value + costs[new] < at.value + costs[old]:
                rules[index], at = new, trial
    return rules


def _neighbours(
    objective: Objective, state: State, positions: Sequence[int], effects: Effects
) -> list[list[Rule]]:
    table, limits = objective.table, objective.constraints
    rules = [state.rules[index] for index in positions]
    found = [list(shortenings(rule)) for rule in rules]
    if limits.form == Form.ANY:
        for own, rule in zip(found, rules, strict=True):
            own += other_kinds(rule, table.opposite)
    stems = [(at, each) for at, rule in enumerate(rules) for each in _templates(objective, rule)]
    room = limits.literals - table.size(state.rules)
    rooms = np.array([room + table.length(rule) for rule in rules])
    present = [
        effects.of(at, table.truth(rule)) + objective.complexity(rule)
        for at, rule in enumerate(rules)
    ]
    for batch in batches(len(stems)):
        owners, own_templates = map(list, zip(*stems[batch], strict=True))
        evaluator = SplitEvaluator(objective, own_templates)
        values = evaluator.losses(effects, owners) + evaluator.costs(rooms[owners])
        if limits.trends:
            flags = [[sign_flag(state.weights[1 + positions[at], 0])] for at in owners]
            values[table.signs & flags > 0] = np.inf
        for index, (owner, best) in enumerate(zip(owners, values.argmin(axis=1), strict=True)):
            if values[index, best] < present[owner] - TOLERANCE:
                found[owner].append(evaluator.fill(index, best))
    return found


def _templates(objective: Objective, rule: Rule) -> list[Rule]:
    form, is_set = objective.constraints.form, objective.table.forms.is_set
    if form == Form.SINGLE:
        return [HOLE, any_of(rule, HOLE)] if is_set(rule) else [HOLE]
    if form == Form.ANY:
        return templates(rule, is_set)
    lists_numbers = objective.table.forms.lists_values(rule) and not is_set(rule)
    return and_templates(rule, is_set) + [any_of(rule, HOLE)] * lists_numbers

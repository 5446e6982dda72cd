"""One path of falling penalties, on which each step starts from the last."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from .edits import edit_rules
from .moves import descend
from .objective import Objective, State
from .rules import Rule
from .stepwise import Plan, drop_weakest, exchange

Move = Callable[[Objective, State], State]

# Where a path from no rules starts, in nats for each case.
_FIRST_PENALTY = 0.01
# Of each penalty to the one before.
_RATIO = 0.4
# While the penalty only rations a budget, a rule's further literals cost this many penalties.
_FURTHER_LITERALS = 2.0
# A budget binds if even the weakest rule gains this many times what it must.
_BINDING = 3
# How often some rules are then dropped and grown again.
_SHAKES = 3
# The share of them that is, and by which the budget is exceeded for a while.
_OVERSHOOT = 0.25
_SWEEPS, _LAST_SWEEPS = 1, 3


class Path(NamedTuple):
    """The last state with its objective, and the rules at each earlier penalty."""

    objective: Objective
    state: State
    visited: Sequence[tuple[Rule, ...]] = ()


def follow_path(
    end: Objective,
    state: State,
    penalty: float | None = None,
    pool: Sequence[Rule] = (),
    move: Move | None = None,
) -> Path:
    """Lower the penalty to that of `end`, or until its budget of literals is used up.

    The penalty falls slowly, so that the last literals go where they gain most. A budget that
    binds is then exceeded and restored, and rules are dropped at random and grown again, so that
    late rules can replace early ones. Significant rules are spared that, as weak ones will follow.

    Args:
        penalty: The first. None suits a state without rules.
        pool: Rules to try along the way.
        move: One more move, for after each descent.
    """
    limits, visited = end.constraints, []
    longer = replace(limits, literals=(1 + _OVERSHOOT) * limits.literals + 1)
    larger = replace(longer, rules=(1 + _OVERSHOOT) * limits.rules + 1)

    def improve(objective: Objective, state: State, sweeps: int) -> State:
        state = descend(objective, state, sweeps, pool)
        return move(objective, state) if move else state

    first = _FIRST_PENALTY * end.loss.mass if penalty is None else penalty
    objective, start, further = _at(end, first), state, _FURTHER_LITERALS
    while True:
        state = improve(replace(objective, constraints=longer), state, _SWEEPS)
        visited.append(state.rules)
        if objective is end or end.table.size(state.rules) >= limits.literals:
            break
        is_early = objective.penalty > _BINDING * end.penalty and not limits.late
        if len(state.rules) >= limits.rules and is_early and further == _FURTHER_LITERALS:
            # The rules have run out before the literals, so start again with longer ones.
            further = _FURTHER_LITERALS * limits.rules / max(limits.literals, limits.rules + 1)
            objective, state = _at(end, first, further), start
        else:
            objective = _at(end, _RATIO * objective.penalty, further)
    objective, state = _within_budget(objective, state, end)
    state = improve(objective, state, _LAST_SWEEPS)
    if end.is_significant or not _budget_binds(end, state):
        return Path(objective, state, visited)
    other = improve(replace(objective, constraints=larger), state, 1)
    other = improve(objective, _within_budget(objective, other, end)[1], 2)
    state, rng = min(state, other, key=objective), np.random.default_rng(0)
    for _ in range(_SHAKES):
        if not limits.late:
            state = min(state, improve(objective, _shaken(objective, state, rng), 2), key=objective)
    return Path(objective, state, visited)


def smaller_states(path: Path, most_rules: int) -> list[State]:
    """The best state known of each smaller size up to `most_rules`, from the smallest."""
    objective, state, states = path.objective, path.state, []
    n_kept = objective.constraints.n_kept
    while len(state.rules) - 1 > max(most_rules, n_kept):
        excess = len(state.rules) - 1 - max(most_rules, n_kept)
        state = drop_weakest(objective, state, (excess + 1) // 2)
    while len(state.rules) > max(1, n_kept):
        trials = [edit_rules(objective, drop_weakest(objective, state, 1))]
        known = (rules for rules in set(path.visited) if len(rules) == len(state.rules) - 1)
        trials += map(objective.fit, filter(objective.within_budget, known))
        state = min(trials, key=objective)
        states.append(state)
    return states[::-1]


def _budget_binds(end: Objective, state: State) -> bool:
    if end.constraints.late or not end.is_full(state.rules):
        return False
    return bool(_BINDING < Plan(end, state, []).worths().min() < np.inf)


def _shaken(objective: Objective, state: State, rng: np.random.Generator) -> State:
    stays = rng.random(len(state.weights)) > _OVERSHOOT
    stays[: 1 + objective.constraints.n_kept] = True
    return objective.fit(list(compress(state.rules, stays[1:])), state.weights[stays])


def _at(end: Objective, penalty: float, further: float = _FURTHER_LITERALS) -> Objective:
    if penalty <= end.penalty:
        return end
    per_literal = max(end.per_literal, further * penalty)
    return replace(end, penalty=penalty, per_literal=per_literal)


def _within_budget(objective: Objective, state: State, end: Objective) -> tuple[Objective, State]:
    """The penalty rises until the literals fit. The objective is that of one step further down,
    at which any that are left get used."""
    limits, penalty = end.constraints, objective.penalty
    while len(state.rules) > limits.rules:
        state = drop_weakest(objective, state, 1)
    if end.table.size(state.rules) < limits.literals:
        return objective, state
    while end.table.size(state.rules) > limits.literals:
        penalty *= 1 + _OVERSHOOT
        dearer = _at(end, penalty)
        state = edit_rules(dearer, exchange(dearer, state, ()))
        if (limits.late or penalty > end.loss.mass) and len(state.rules) > limits.n_kept:
            state = drop_weakest(dearer, state, 1)
    return _at(end, _RATIO * penalty), state

"""Labels that are a formula: finding it, and telling it from a rule that just fits better."""

from collections.abc import Sequence
from dataclasses import replace

from ..constraints import Form
from .candidates import grow_rules, screen_rules
from .counting import count_rules
from .covering import covers
from .edits import edit_rules
from .moves import PROPOSALS, as_printed, descend, restart
from .objective import Objective, State
from .rules import Rule, leaves, other_kinds
from .stepwise import exchange

# Freer rules are the label's logic if they gain this share of what plain ones have explained, or of
# what those have left, whichever is less. Or if they are no worse with this share of the literals.
_DECISIVE, _SHORTER = 0.1, 0.5
# Additions that one step of the wide beam may take, for each rule of the model.
_BEAM_WORK = 1.5e6
# Below the first width it is not worth it, and the second is enough.
_BEAM_WIDTHS = (16, 64)
# The share of the penalty at which its finds may stay for a while.
_TRIAL_PENALTY = 0.35
_SWEEPS = 4


def find_logic(
    objective: Objective, state: State, empty: State, restarts: Sequence[Sequence[Rule]]
) -> State:
    """A better state, whose rules have the objective's form unless freer ones are far better.

    Args:
        empty: The state of only the kept rules.
        restarts: Sets of rules to start again from, such as networks'.
    """
    limits = objective.constraints
    free = replace(objective, constraints=replace(limits, form=limits.logic_form))
    value, loss = objective(state), objective.loss
    # A regression's loss has no floor.
    left = float("inf") if loss.has_dispersion else value
    margin = max(2 * objective.penalty, _DECISIVE * min(objective(empty) - value, left))
    logic = _explore(free, descend(free, state, _SWEEPS, least_gain=margin / _SWEEPS))
    for rules in restarts:
        logic = restart(free, logic, rules)
    logic = condense(free, logic)
    n_kept, form_of = limits.n_kept, objective.table.forms.of
    own = as_printed(objective, logic.rules[n_kept:])
    if all(form_of(rule) <= limits.form for rule in own):
        return objective.fit([*logic.rules[:n_kept], *own]) if logic is not state else state
    size, gain = objective.table.size, value - objective(logic)
    is_shorter = size(logic.rules[n_kept:]) <= _SHORTER * size(state.rules[n_kept:])
    return logic if gain > (0 if is_shorter else margin) else state


def condense(objective: Objective, state: State) -> State:
    """In place of rules that only correct each other, try one OR of ANDs, those ANDs, or another
    kind of gate on the inputs of one of them, such as parity."""
    n_kept = objective.constraints.n_kept
    kept, opposite = state.rules[:n_kept], objective.table.opposite
    others = [other for rule in state.rules[n_kept:] for other in other_kinds(rule, opposite)]
    others = screen_rules(objective, objective.fit(kept), list(filter(objective.allows, others)), 1)
    for rules in [*covers(objective, state), *([other] for other in others)]:
        if all(map(objective.allows, rules)) and objective.within_budget([*kept, *rules]):
            trial = exchange(objective, objective.fit([*kept, *rules]), ())
            state = min(state, edit_rules(objective, trial), key=objective)
    return state


def _explore(objective: Objective, state: State) -> State:
    """Where histograms are cheap, look for logic of which no single condition gives a hint: by
    counts, and by a wide beam whose finds may stay for a while at a lower penalty."""
    table, limits = objective.table, objective.constraints
    width = int(min(_BEAM_WORK / table.conditions.work / (1 + len(state.rules)), _BEAM_WIDTHS[1]))
    if width < _BEAM_WIDTHS[0] or limits.late or limits.length == 1:
        return state
    if limits.form == Form.ANY:
        own = state.rules[limits.n_kept :]
        for counts in count_rules(objective, state):
            state = restart(objective, state, [*own, *filter(objective.allows, counts)])
    penalty = _TRIAL_PENALTY * objective.penalty
    cheap = replace(objective, penalty=penalty, per_literal=penalty)
    for _ in range(_SWEEPS):
        found = grow_rules(objective, state, width, 3)
        others = [other for rule in found for other in other_kinds(rule, table.opposite)]
        found += screen_rules(objective, state, others, PROPOSALS)
        trial = descend(cheap, exchange(cheap, state, as_printed(objective, found)), 2)
        trial = descend(objective, trial, _SWEEPS)
        if objective(trial) > objective(state) - 1:
            break
        state = trial
    # Gates may only spell out a sum of their own conditions, which no single step can show.
    own = state.rules[limits.n_kept :]
    parts = as_printed(objective, [leaf for rule in own for leaf in leaves(rule)])
    parts = [part for part in dict.fromkeys(parts) if objective.allows(part)]
    return restart(objective, state, parts) if set(parts) - set(own) else state

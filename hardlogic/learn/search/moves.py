"""The search's one loop, and its ways out of a local minimum. None returns a worse state."""

from collections.abc import Sequence

from ..constraints import Form
from .candidates import grow_rules, merge_rules, screen_rules, vary_rules
from .edits import edit_rules
from .objective import Objective, State
from .rules import Rule, leaves
from .stepwise import drop_weakest, exchange

# The rules that the beam search extends at each length, and its longest rule.
_BEAM_WIDTH, _BEAM_DEPTH = 4, 4
# Candidates that a sweep takes from a long list, such as a network's rules.
PROPOSALS = 30
# A restart first cuts its rules to this many.
THINNED = 24


def descend(
    objective: Objective,
    state: State,
    sweeps: int,
    pool: Sequence[Rule] = (),
    least_gain: float | None = None,
) -> State:
    """Exchange and edit rules, until a sweep gains less than `least_gain` or half the penalty.
    Rules may also be taken from `pool`."""
    limits = objective.constraints
    depth = 1 if limits.form == Form.SINGLE else int(min(_BEAM_DEPTH, limits.length))
    for _ in range(sweeps):
        if limits.late and state.rules:
            break
        before = objective(state)
        found = grow_rules(objective, state, _BEAM_WIDTH, depth) + merge_rules(objective, state)
        if depth > 1:
            found += vary_rules(objective, state)
        proposed = screen_rules(objective, state, pool, PROPOSALS)
        state = exchange(objective, state, as_printed(objective, found) + proposed)
        state = edit_rules(objective, state)
        if before - objective(state) < (least_gain or objective.penalty / 2):
            break
    return state


def restart(objective: Objective, state: State, rules: Sequence[Rule]) -> State:
    """Start again from all these rules at once, since some are good only in each other's company.
    The better of the two states may then take rules from the other."""
    n_kept = objective.constraints.n_kept
    other = objective.fit([*state.rules[:n_kept], *rules])
    while len(other.rules) > n_kept + THINNED or not objective.within_budget(other.rules):
        other = drop_weakest(objective, other, max(1, (len(other.rules) - n_kept) // 4))
    other = descend(objective, exchange(objective, other, ()), 4)
    better, worse = sorted((state, other), key=objective)
    return exchange(objective, better, worse.rules[n_kept:])


def as_printed(objective: Objective, rules: Sequence[Rule]) -> list[Rule]:
    return [on_rarer_side(objective, rule) for rule in dict.fromkeys(rules)]


def on_rarer_side(objective: Objective, rule: Rule) -> Rule:
    """The rule or its negation: the one that the form allows, or else the rarer. A reader takes a
    rule for an exception, so say `job = x  -5`, and not `job != x  +5`."""
    table, form = objective.table, objective.constraints.form
    opposite = table.negate(rule)
    fits, opposite_fits = (table.forms.of(side) <= form for side in (rule, opposite))
    if fits != opposite_fits:
        return rule if fits else opposite
    if 2 * (table.truth(rule) @ table.cases) <= table.data.n_cases:
        return rule
    # The opposite of a ramp on a column with gaps is no longer, but it does take a "not".
    takes_not = table.is_graded(rule) and min(leaves(opposite)) < 0
    return rule if takes_not or table.length(opposite) > table.length(rule) else opposite

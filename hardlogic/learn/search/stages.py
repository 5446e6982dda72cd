"""The stages of a search. Each is a stretch of the path.

Down to the *strict* penalty, which chance seldom beats, rules are *significant* and hardly shrunk.
Unless those explain the labels, the path goes on to *weak* rules, which are shrunk more: either on
the labels, or on a teacher's soft targets.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.circuit import Circuit
from ..constraints import NEITHER, Constraints, Form
from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..data.distillation import DistillationSet
from ..losses import Loss
from ..solver import default_ridge, design_for, scores_of, solve
from .candidates import screen_rules
from .cut_points import refine_thresholds, round_thresholds
from .literals import COMMON_SHARE, LiteralTable
from .logic import find_logic
from .moves import THINNED, as_printed, descend, restart
from .objective import Objective, State
from .path import Move, Path, follow_path
from .rules import Gate, Rule, shortenings
from .stepwise import exchange

# Nats added to the strict penalty for each class past the second, whose points fit by chance too.
_CLASS_PENALTY = 0.7
# The shrinkage of significant rules, as a share of that of weak ones.
_STRICT_RIDGE = 0.055
# A run of zero costs is soon significant, and a factor near 0 then makes one large claim dearer
# than all that the rule has gained. So there they are shrunk as weak ones are, and so many times
# more where they correct a teacher.
_COST_RIDGE = 3
# The penalty on a weak rule, as a share of what chance gains, and on its further literals, as a
# share of the strict penalty. Columns more often act alone than together.
_WEAK_PENALTY, _WEAK_PER_LITERAL = 0.2, 0.65
# Fewer cases can give only weaker evidence, so below this many the penalty falls further, by the
# square root. Not in a regression, whose ridge hardly damps a chance rule.
_WEAK_CASES = 3600
# Soft targets have no noise, so a student's penalty only weighs length against fit, and its ridge
# is light. With a budget of literals, the penalty falls until that is used up.
_STUDENT_PENALTY, _STUDENT_PER_LITERAL, _LEAST_PENALTY, _STUDENT_RIDGE = 0.004, 2, 0.03, 0.5
# Nats that a significant rule must still gain beside a teacher: two standard errors.
_MISSED_PENALTY = 2
# Of a network's rules, and of a wide model's, only so many are fitted together.
_LONGEST_START, _MOST_FITTED = 256, 1500


def strict_objective(data: Dataset, bins: list[BinnedColumn], limits: Constraints) -> Objective:
    table = LiteralTable(data, bins, limits.trends)
    # About what the best of so many conditions gains on random labels.
    chance = math.log(max(len(table.conditions), 8))
    penalty = chance + _CLASS_PENALTY * max(0, data.loss.n_scores - 2)
    return Objective(
        table=table,
        loss=data.loss,
        constraints=limits,
        penalty=penalty,
        per_literal=penalty,
        rare_penalty=chance,
        ridge=_strict_ridge(data),
    )


def weak_objective(strict: Objective) -> Objective:
    loss = strict.loss
    few = 1 if loss.has_dispersion else min(1, math.sqrt(loss.mass / _WEAK_CASES))
    return replace(
        strict,
        penalty=few * _WEAK_PENALTY * strict.rare_penalty,
        per_literal=_WEAK_PER_LITERAL * strict.penalty,
        ridge=default_ridge(loss),
    )


def significant_rules(strict: Objective, starts: Sequence[Circuit] = ()) -> Path:
    """By its objective, the result is no worse than any of the `starts` that it allows."""
    empty = strict.fit(strict.kept_rules())
    if not strict.table.conditions.bins:
        return Path(strict, empty)
    return with_starts(follow_path(strict, empty), starts)


def with_starts(path: Path, starts: Sequence[Circuit]) -> Path:
    """Start again from these circuits' rules, and look for exact logic."""
    objective, state, limits = path.objective, path.state, path.objective.constraints
    empty = objective.fit(objective.kept_rules())
    for rules in _restarts(objective, empty, starts):
        state = restart(objective, state, rules)
    if limits.form > Form.SINGLE:
        free = replace(objective, constraints=replace(limits, form=limits.logic_form))
        freer = _restarts(free, empty, starts) if limits.logic_form > limits.form else []
        state = find_logic(objective, state, empty, freer)
    objective = replace(objective, significant=frozenset(state.rules))
    state = _no_worse_than(objective, _with_any_form(objective, state, refine_thresholds), starts)
    objective = replace(objective, significant=frozenset(state.rules))
    return Path(objective, state, [*path.visited, state.rules])


def weak_rules(significant: Path, starts: Sequence[Circuit] = ()) -> Path:
    """Go on from the significant rules, on the same rows."""
    strict, state = significant.objective, significant.state
    weak, empty = weak_objective(strict), strict.fit(strict.kept_rules())
    pool = [rule for rules in _shortlists(weak, empty, starts) for rule in rules]
    path = follow_path(weak, weak.fit(state.rules, state.weights), strict.penalty / 2, pool)
    state = _no_worse_than(path.objective, refine_thresholds(path.objective, path.state), starts)
    return Path(path.objective, state, [*significant.visited, *path.visited])


def student_objective(strict: Objective, table: LiteralTable, penalty: float) -> Objective:
    """On the soft targets of this table's rows, with this penalty on every literal."""
    return replace(
        strict,
        table=table,
        loss=table.data.loss,
        penalty=penalty,
        per_literal=penalty,
        ridge=_STUDENT_RIDGE,
        is_distilled=True,
    )


def distil(
    significant: Path,
    rows: DistillationSet,
    bins: list[BinnedColumn],
    *,
    is_shrunk: bool,
    move: Move | None = None,
) -> Path:
    """Go on from the significant rules, on a teacher's soft targets. Unless those are known to be
    shrunk, a rule must gain as much as it would have to on the labels."""
    strict, state = significant.objective, significant.state
    penalty = _STUDENT_PENALTY * math.sqrt(strict.loss.mass)
    end = student_objective(strict, strict.table.for_rows(rows, bins), penalty)
    if strict.constraints.literals < math.inf:
        end = replace(end, penalty=_LEAST_PENALTY)
    elif not is_shrunk:
        end = replace(end, penalty=weak_objective(strict).penalty)
    end = replace(end, per_literal=_STUDENT_PER_LITERAL * end.penalty, is_shrunk=is_shrunk)
    first = end.fit(state.rules, state.weights)
    path = follow_path(end, first, strict.penalty / 3, state.rules, move)
    return path._replace(state=_without_idle_literals(path.objective, path.state))


def missed_rules(significant: Path, loss: Loss) -> tuple[Circuit, np.ndarray]:
    """The kept rules, and the significant ones that still gain under a loss that is shifted by a
    teacher's scores, with their weights."""
    objective = replace(significant.objective, loss=loss, per_literal=0, rare_penalty=0)
    data = objective.table.data
    ridge = (_COST_RIDGE if _is_cost(data) else 1) * _strict_ridge(data)
    objective = replace(objective, penalty=_MISSED_PENALTY, ridge=ridge)
    kept, table = objective.kept_rules(), objective.table
    state = objective.fit(kept, np.zeros((1 + len(kept), loss.n_scores)))
    state = exchange(objective, state, significant.state.rules)
    return table.circuit(state.rules, len(kept), table.data), state.weights


def resume_search(data: Dataset, bins: list[BinnedColumn], earlier: Path) -> Path:
    """Go on from the end of a search of nearly the same rows."""
    old = earlier.objective
    objective = replace(old, table=old.table.for_rows(data, bins), loss=data.loss)
    state = objective.fit(earlier.state.rules, earlier.state.weights)
    if bins:
        state = refine_thresholds(objective, descend(objective, state, 1))
    return Path(objective, state)


def path_ending_in(strict: Objective, circuit: Circuit) -> Path:
    """For a model that no search has made, so that smaller ones can be taken from it."""
    weak, kept = weak_objective(strict), strict.kept_rules()
    best = screen_rules(weak, weak.fit(kept), _open(weak, circuit), _MOST_FITTED)
    return Path(weak, weak.fit([*kept, *best]))


def finish(objective: Objective, state: State, data: Dataset) -> tuple[Circuit, np.ndarray]:
    """A state's rules as they are printed, with weights fitted to `data`, of which the search may
    have seen only a sample. A student gets its weights from the soft targets."""
    table, limits = objective.table, objective.constraints
    is_significant = [rule in objective.significant for rule in state.rules]
    state = _with_any_form(objective, state, round_thresholds)
    real, data = data, table.data if objective.is_distilled else data
    weights = state.weights.copy()
    rules = [*state.rules[: limits.n_kept]]
    rules += [as_printed(objective, [rule])[0] for rule in state.rules[limits.n_kept :]]
    flipped = np.array([False, *(new != old for new, old in zip(rules, state.rules, strict=True))])
    weights[0] += weights[flipped].sum(axis=0)
    weights[flipped] *= -1
    circuit = table.circuit(rules, limits.n_kept, data)
    design, signs = design_for(data, circuit), [0, *map(table.forbidden, rules)]
    for at in range(1 + limits.n_kept, len(design)):
        # On all rows, a rule may prove too rare for the user. It then gets no points.
        if limits.coverage and not limits.covers((design[at] >= 0.5) @ data.cases, data.n_cases):
            signs[at] = NEITHER
    ridges = objective.ridges(rules)[1:]
    weights = solve(data.loss, design, weights, ridges, signs=signs).weights
    if objective.is_shrunk:
        weights = _with_rare_rules_refitted(real, circuit, weights, is_significant, signs)
    return circuit, weights


def _with_rare_rules_refitted(
    data: Dataset, circuit: Circuit, weights: np.ndarray, allowed: list[bool], signs: list[int]
) -> np.ndarray:
    """Boosting understates a rare, strong effect, so such a rule gets its weight from labels."""
    design = design_for(data, circuit)
    is_rare = design[1:] @ data.cases < COMMON_SHARE * data.n_cases
    chosen = [0, *(1 + np.flatnonzero(is_rare & allowed))]
    if len(chosen) == 1:
        return weights
    held = weights.copy()
    held[chosen] = 0
    loss, ridge = data.loss.shifted(scores_of(design, held)), _strict_ridge(data)
    own = [signs[at] for at in chosen]
    held[chosen] = solve(loss, design[chosen], weights[chosen], ridge, signs=own).weights
    return held


def _strict_ridge(data: Dataset) -> float:
    return (1 if _is_cost(data) else _STRICT_RIDGE) * default_ridge(data.loss)


def _is_cost(data: Dataset) -> bool:
    return 1 < (data.power or 1) < 2


def _with_any_form(objective: Objective, state: State, move: Move) -> State:
    """For a move that changes no rule's form."""
    limits = replace(objective.constraints, form=Form.ANY)
    return move(replace(objective, constraints=limits), state)


def _without_idle_literals(objective: Objective, state: State) -> State:
    """Synthetic rows are no evidence. So a literal goes if hardly any real row depends on it, or if
    few do and it gains less than a rare rule's would have to."""
    table, rules = objective.table, list(state.rules)
    effects = objective.effects(state, range(len(rules)))

    def is_idle(at: int, shorter: Rule) -> bool:
        old, new = table.truth(rules[at]), table.truth(shorter)
        changed = table.data.evidence * ((old != new) @ table.cases)
        is_weak = effects.of(at, new) - effects.of(at, old) < objective.rare_penalty
        needed = table.common_support if is_weak else table.least_support
        return changed < needed and objective.allows(shorter)

    for at in range(objective.constraints.n_kept, len(rules)):
        while isinstance(rules[at], Gate) and rules[at] not in objective.significant:
            same = [other for other in shortenings(rules[at]) if is_idle(at, other)]
            if not same:
                break
            rules[at] = same[0]
    if tuple(rules) == state.rules:
        return state
    return exchange(objective, objective.fit(list(dict.fromkeys(rules))), ())


def _no_worse_than(objective: Objective, state: State, starts: Sequence[Circuit]) -> State:
    wholes = (
        [*objective.kept_rules(), *_open(objective, start)] for start in starts if start.outputs
    )
    others = map(objective.fit, filter(objective.within_budget, wholes))
    return min([state, *others], key=objective)


def _shortlists(objective: Objective, empty: State, starts: Sequence[Circuit]) -> list[list[Rule]]:
    opened = (_open(objective, start) for start in starts)
    return [screen_rules(objective, empty, rules, _LONGEST_START) for rules in opened if rules]


def _restarts(objective: Objective, empty: State, starts: Sequence[Circuit]) -> list[list[Rule]]:
    """Each large start and, of the small ones, the best and their union."""
    given = _shortlists(objective, empty, starts)
    small = [rules for rules in given if len(rules) <= THINNED]
    if len(small) > 1:
        best = min(small, key=lambda rules: objective(objective.fit([*empty.rules, *rules])))
        small = [best, list(dict.fromkeys(rule for rules in small for rule in rules))]
    return [rules for rules in given if len(rules) > THINNED] + small


def _open(objective: Objective, start: Circuit) -> list[Rule]:
    """Its outputs that are allowed, each the shortest of those with its truth on these rows."""
    table = objective.table
    found: dict[bytes, Rule] = {}
    kept = {_digest(table.truth(rule)) for rule in objective.kept_rules()}
    for rule in as_printed(objective, sorted(table.opened(start), key=table.length)):
        if objective.allows(rule):
            found.setdefault(_digest(table.truth(rule)), rule)
    return [rule for digest, rule in found.items() if digest not in kept]


def _digest(truth: np.ndarray) -> bytes:
    return hashlib.sha256((np.packbits(truth) if truth.dtype == bool else truth).tobytes()).digest()

"""Rules that might be worth adding, by rough estimates of their gain."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..constraints import Form
from ..losses import Evaluation
from ..solver import NOT_NEGATIVE, NOT_POSITIVE, hessians, ridge_share
from .objective import Objective, State
from .rules import (
    HOLE,
    Gate,
    Rule,
    all_of,
    any_of,
    conjuncts,
    extensions,
    fill,
    other_kinds,
    replacements,
)
from .splits import SplitEvaluator, batches

# The columns whose best condition is a candidate.
_SINGLES = 12
# Candidates that are made from the model's own rules: by one condition, and from their gates.
_VARIANTS, _MERGES = 40, 5
# In standard deviations, the largest error that may draw the beam towards its row.
_LARGEST_ERROR = 4


class Found(NamedTuple):
    """A rule, what it would gain less its complexity, and the score that it would move."""

    gain: float
    rule: Rule
    score: int


def grow_rules(objective: Objective, state: State, width: int, depth: int) -> list[Rule]:
    """A beam search from the best single conditions."""
    n_scores, at = objective.loss.n_scores, _without_large_errors(objective, state)
    singles, sets = _best_conditions(objective, state, at, max(_SINGLES, width))
    rules, beam = [*(found.rule for found in singles), *sets], singles
    for _ in range(depth - 1):
        stems = [
            (template, found.score)
            for found in beam[: width + n_scores - 1]
            for template in _splits(objective, found.rule)
        ]
        beam = _best_fillings(objective, at, stems, max(2, width // 4))
        rules += [found.rule for found in beam[: 2 * (width + n_scores)]]
    return rules


def vary_rules(objective: Objective, state: State) -> list[Rule]:
    """Rules one step from the model's own."""
    at, form = _without_large_errors(objective, state), objective.constraints.form
    scores = abs(state.weights[1:]).argmax(axis=1).tolist()
    own = [*zip(state.rules, scores, strict=True)][objective.constraints.n_kept :]
    own = [(rule, k) for rule, k in own if objective.table.forms.of(rule) <= form]
    gates = [(rule, k) for rule, k in own if isinstance(rule, Gate)]
    splits = [(template, k) for rule, k in own for template in _splits(objective, rule)]
    siblings = [(template, k) for rule, k in gates for _, template in replacements(rule)]
    found = _best_fillings(objective, at, splits, 1, split=True)
    found += _best_fillings(objective, at, siblings, 1)
    rules = [each.rule for each in _ranked(found)[:_VARIANTS]]
    rules += [part for rule, _ in gates for part in rule.inputs]
    # Beside the rule `a`, `a and not b` says what `a and b` does, perhaps without offsetting it.
    for rule, _ in gates:
        for leaf, template in replacements(rule):
            if _without_hole(template) in state.rules:
                rules.append(fill(template, objective.table.mirrored(leaf)))
    if form == Form.ANY:
        others = [x for rule, _ in gates for x in other_kinds(rule, objective.table.opposite)]
        rules += screen_rules(objective, state, others, _MERGES)
    return rules


def screen_rules(
    objective: Objective, state: State, rules: Sequence[Rule], count: int
) -> list[Rule]:
    """The `count` most promising of these rules."""
    if len(rules) <= count:
        return list(rules)
    at, costs = state.solution.at, np.array([objective.length_cost(rule) for rule in rules])
    whole = at.hessian.sum(axis=1)
    for batch in batches(len(rules)):
        truth = np.array(list(map(objective.table.truth, rules[batch])), np.float32)
        curvatures = _centred(truth @ at.hessian.T, whole)
        costs[batch] -= _gains(truth @ at.gradient.T, curvatures, whole, objective.ridge).sum(1)
    return [rules[index] for index in np.argsort(costs, kind="stable")[:count]]


def merge_rules(objective: Objective, state: State) -> list[Rule]:
    """The ORs of pairs of rules with like weights, as far as the form allows."""
    forms, rules, at = objective.table.forms, state.rules, state.solution.at
    own = range(objective.constraints.n_kept, len(rules))
    if objective.constraints.form == Form.ANY:
        pairs = list(combinations(own, 2))
    else:
        sets = combinations([index for index in own if forms.is_set(rules[index])], 2)
        pairs = [(i, j) for i, j in sets if forms.columns(rules[i]) == forms.columns(rules[j])]
    if not pairs:
        return []
    grams = hessians(state.design, at.hessian, _curvatures(objective, state))
    inverse, weights = np.linalg.inv(grams)[:, 1:, 1:], state.weights[1:].T[..., None]
    variances = np.einsum("kii->ki", inverse)[..., None]
    # The pair must share one weight, and a row that meets both gets it only once.
    apart = (weights - weights.mT) ** 2 / (variances + variances.mT - 2 * inverse + 1e-12)
    shared = (weights + weights.mT) / 2
    slopes = np.array([(state.design[1:] * each) @ state.design[1:].T for each in at.gradient])
    costs = ((apart + shared**2 * grams[:, 1:, 1:]) / 2 - shared * slopes).sum(axis=0)
    return [any_of(rules[i], rules[j]) for i, j in sorted(pairs, key=costs.__getitem__)[:_MERGES]]


def _without_hole(template: Rule) -> Rule:
    rest = [part for part in conjuncts(template) if part != HOLE]
    return all_of(*rest)


def _curvatures(objective: Objective, state: State) -> np.ndarray:
    return objective.ridges(state.rules) * ridge_share(state.weights)


def _without_large_errors(objective: Objective, state: State) -> Evaluation:
    at, loss = state.solution.at, objective.loss
    if not loss.has_dispersion:
        return at
    largest = _LARGEST_ERROR * np.sqrt(at.hessian * loss.weight)
    return at._replace(gradient=at.gradient.clip(-largest, largest))


def _splits(objective: Objective, rule: Rule) -> list[Rule]:
    """Templates for a part of a rule's rows and, of a single condition, for a part of the rest."""
    if objective.constraints.form == Form.ANY:
        return extensions(rule)[: 2 if isinstance(rule, int) else 1]
    if isinstance(rule, int):
        return [all_of(rule, HOLE), all_of(objective.table.mirrored(rule), HOLE)]
    return [all_of(*conjuncts(rule), HOLE)]


def _best_conditions(
    objective: Objective, state: State, at: Evaluation, count: int
) -> tuple[list[Found], list[Rule]]:
    """For each score, the best conditions of `count` columns, with all weights fitted anew, and
    the sets of categories."""
    found: list[Found] = []
    sets: list[Rule] = []
    evaluator, sums = SplitEvaluator(objective, [HOLE]), objective.table.conditions.sums
    for score, gram in enumerate(hessians(state.design, at.hessian, _curvatures(objective, state))):
        hessian, inverse = at.hessian[score], np.linalg.inv(gram).astype(np.float32)
        overlaps = sums(state.design * hessian)
        # Only the part of a condition that the rules cannot imitate resists its weight.
        imitations = inverse @ overlaps
        curvatures = abs(overlaps[0] - np.sum(overlaps * imitations, axis=0))
        # What is clipped from the errors must not look like a pattern that the rules have missed.
        clipped = state.design @ (at.gradient - state.solution.at.gradient)[score]
        gradients = sums(at.gradient[[score]]) - clipped @ imitations
        gains = _gains(gradients, curvatures, gram[0, 0], objective.ridge)
        found += _choose(objective, evaluator, [score], gradients, gains, count)
        sets += _category_sets(objective, gradients[0], gains[0])
    return _ranked(found), sets


def _category_sets(objective: Objective, gradients: np.ndarray, gains: np.ndarray) -> list[Rule]:
    """For each column and sign, its categories that would each pay for a literal, as one rule.
    Edits, which add one at a time, would never gather hundreds."""
    table, limits, conditions = objective.table, objective.constraints, objective.table.conditions
    is_single = conditions.is_category & ~conditions.is_threshold
    paying, sets = np.flatnonzero(is_single & (gains > objective.per_literal)), defaultdict(list)
    for index in paying[np.argsort(-gains[paying], kind="stable")].tolist():
        sets[conditions.columns[index], gradients[index] > 0].append(index)
    most = int(min(limits.length, limits.literals, len(gains)))
    return [any_of(*map(table.candidate, own[:most])) for own in sets.values() if len(own) > 1]


def _best_fillings(
    objective: Objective,
    at: Evaluation,
    stems: Sequence[tuple[Rule, int]],
    count: int,
    split: bool = False,
) -> list[Found]:
    """For each template and score, the best conditions of `count` columns.

    With `split`, the rows that a template's hole decides are those of a rule of the model, or all
    others, so the gain is that of splitting them.
    """
    found: list[Found] = []
    stems = list(dict.fromkeys(stems))
    for batch in batches(len(stems)):
        templates, scores = zip(*stems[batch], strict=True)
        evaluator = SplitEvaluator(objective, templates)
        rows = list(scores) if len(at.gradient) > 1 else 0
        gradients, hessian = evaluator.sums(at.gradient[rows], split), at.hessian[rows]
        whole = np.vecdot(abs(evaluator.pivotal), hessian) if split else hessian.sum(-1)
        whole = whole[..., None]
        curvatures = _centred(evaluator.sums(hessian, split), whole)
        gains = _gains(gradients, curvatures, whole, objective.ridge)
        found += _choose(objective, evaluator, scores, gradients, gains, count)
    return _ranked(found)


def _choose(
    objective: Objective,
    evaluator: SplitEvaluator,
    scores: Sequence[int],
    gradients: np.ndarray,
    gains: np.ndarray,
    count: int,
) -> Iterator[Found]:
    table, starts = objective.table, objective.table.conditions.first_candidates
    gains = gains - evaluator.costs(objective.constraints.literals)
    if objective.constraints.trends:
        signs = table.signs | np.array([[table.forbidden(t)] for t in evaluator.templates])
        gains[signs & np.where(gradients < 0, NOT_POSITIVE, NOT_NEGATIVE) > 0] = -np.inf
    if count == 1:
        chosen = gains.argmax(axis=1)[:, None].tolist()
    else:
        ranking = np.argsort(-np.maximum.reduceat(gains, starts[:-1], axis=1), kind="stable")
        chosen = [
            [starts[c] + row[starts[c] : starts[c + 1]].argmax() for c in columns]
            for row, columns in zip(gains, ranking[:, :count], strict=True)
        ]
    for index, candidates in enumerate(chosen):
        for candidate in candidates:
            gain = float(gains[index, candidate])
            if gain > -np.inf:
                yield Found(gain, evaluator.fill(index, candidate), scores[index])


def _ranked(found: list[Found]) -> list[Found]:
    """The best first, and each rule once."""
    distinct: dict[Rule, Found] = {}
    for each in sorted(found, key=lambda each: -each.gain):
        distinct.setdefault(each.rule, each)
    return list(distinct.values())


def _centred(curvatures: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The curvature in a rule's weight if that of the `whole`, of which it is a part, moves too."""
    return abs(curvatures * (1 - curvatures / (whole + 1e-9)))


def _gains(
    gradients: np.ndarray, curvatures: np.ndarray, whole: np.ndarray, ridge: float
) -> np.ndarray:
    """Newton's estimate. The term in `whole` outweighs float32 rounding in the curvatures."""
    return gradients**2 / (2 * curvatures + (2 * ridge + 2e-5 * whole))

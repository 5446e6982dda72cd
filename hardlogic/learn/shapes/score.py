"""A few items with small whole points. They are searched as integers, since the best real weights
seldom round to the best whole ones."""

from dataclasses import replace

import numpy as np

from ...model.plain import PlainModel, offsets_above
from ...model.trends import movements
from ..data.dataset import Dataset
from ..options import MAX_POINTS, Options
from ..points.calibration import calibrated
from ..points.decision import cut_at
from ..points.losses import Loss
from ..points.solver import NOT_NEGATIVE, default_ridge, design_of, solve
from ..points.trends import signs_against
from ..search.moves import on_rarer_side
from ..search.objective import Objective
from ..search.path import Path
from ..search.rules import Rule
from .additive import base_scores
from .briefing import Briefing, brief
from .integer_search import IntegerSearch, Item, Offer, allowed_points, is_twin, offered_item
from .problem import Problem, with_whole_points
from .quadratic import RIDGE
from .selection import Menu, select
from .steps import Steps

# Nats for each item, and for each further category that it lists, against a teacher's targets.
_PER_ITEM, _PER_CATEGORY = 0.2, 2.0


def learn_score(problem: Problem) -> PlainModel:
    rows, n_kept = problem.data, problem.constraints.n_kept
    if problem.bins:
        briefing = brief(problem)
        path, items = briefing.path, _best_items(problem, briefing)
        rows = briefing.lessons if problem.options.teacher else rows
    else:
        path = problem.search_conditions()
        search = IntegerSearch(rows, path.objective.ridge, problem.options.max_points)
        items = search.best(_searched_items(path, problem.options))
    objective, kept = path.objective, path.state.rules[:n_kept]
    pairs = [(rule, item.points) for rule, item in zip(kept, items, strict=False)]
    own = [(item.rule, item.points) for item in items if item.rule is not None and item.points]
    if not problem.options.positive_points:
        own = [_plainer_side(objective, *pair) for pair in own]
    pairs += sorted(own, key=lambda pair: -pair[1])
    circuit = objective.vocabulary.circuit([rule for rule, _ in pairs], n_kept, problem.data)
    model = with_whole_points(problem.data, circuit, [points for _, points in pairs])
    return replace(cut_at(calibrated(model, rows, objective.ridge), 0), shape="score")


def refit_score(model: PlainModel, data: Dataset) -> PlainModel:
    """Points no larger than before, or than the default. Positive ones all stay positive."""
    loss, old = Loss(data), [points[0] for points in model.rule_points]
    ridge, most = default_ridge(loss), max([MAX_POINTS, *map(abs, old)])
    barred = NOT_NEGATIVE * (min(old, default=0) >= 0)
    signs = [signs_against(flags) | barred for flags in movements(model.circuit, model.trends)]
    truth = model.circuit.truth(data.values, data.n_rows)
    design = design_of(truth, data.n_rows)
    weights = solve(loss, design, np.zeros((len(design), 1)), ridge, signs=[0, *signs]).weights
    items = [
        Item(None, x, allowed_points(most, sign)) for x, sign in zip(truth, signs, strict=True)
    ]
    search = IntegerSearch(data, ridge, most)
    points = [item.points for item in search.best((items, weights[1:, 0]))]
    fitted = calibrated(with_whole_points(data, model.circuit, points), data, ridge)
    # The cut-off, midway between two totals, keeps its risk.
    edge = offsets_above(model, 0)[0] - model.offsets[0] + 0.5
    return cut_at(fitted, (edge - model.origin) / model.scale)


def _best_items(problem: Problem, briefing: Briefing) -> list[Item]:
    """The kept ones first. They start from the search's rules, and from those that best imitate
    the teacher."""
    (path, steps, lessons, _, is_better), most = briefing, problem.options.max_points
    objective, starts = path.objective, [_searched_items(path, problem.options)]
    if not is_better:
        offer = _offer(steps, problem, objective.penalty, objective.per_literal)
        return IntegerSearch(problem.sample, objective.ridge, most, offer).best(*starts)
    _, menu, limits = offer = _offer(steps, problem, _PER_ITEM, _PER_CATEGORY)
    items, loss = starts[0][0][: limits.n_kept], Loss(lessons)
    literals = limits.literals - sum(item.length for item in items)
    room = replace(limits, rules=limits.rules - len(items), literals=literals)
    scores, fixed = base_scores(loss, lessons.n_rows), [item.truth for item in items]
    indices, weights = select(steps, menu, loss, scores, room, fixed)
    stays = [True] * len(items)
    for at in menu.indices.searchsorted(indices):
        item = offered_item(steps, menu, at, most)
        stays.append(not is_twin(item.truth, items))
        items += [item] * stays[-1]
    return IntegerSearch(lessons, RIDGE, most, offer).best(*starts, (items, weights[stays]))


def _searched_items(path: Path, options: Options) -> tuple[list[Item], np.ndarray]:
    most, barred = options.max_points, NOT_NEGATIVE * options.positive_points
    vocabulary, n_kept = path.objective.vocabulary, path.objective.constraints.n_kept
    items, weights = [], path.state.weights[1:, 0].copy()
    for at, found in enumerate(path.state.rules):
        rule = found
        if barred and at >= n_kept and weights[at] < 0:
            rule, weights[at] = _other_side(path.objective, found), -weights[at]
        allowed = allowed_points(most, vocabulary.forbidden(rule) | barred)
        truth, length = vocabulary.truth(rule), vocabulary.length(rule)
        items.append(Item(rule if at >= n_kept else None, truth, allowed, length))
    return items, weights


def _plainer_side(objective: Objective, rule: Rule, points: int) -> tuple[Rule, int]:
    """An item or its opposite: the one without a "not", or else the rarer."""
    shown = on_rarer_side(objective, rule)
    shown = abs(shown) if isinstance(shown, int) else shown
    return shown, points if shown == rule else -points


def _other_side(objective: Objective, rule: Rule) -> Rule:
    """The opposite as one condition, which a missing number fails as well."""
    vocabulary = objective.vocabulary
    return vocabulary.mirrored(rule) if isinstance(rule, int) else vocabulary.negate(rule)


def _offer(steps: Steps, problem: Problem, per_item: float, per_category: float) -> Offer:
    """Each single condition that the limits allow. An item's first category is free."""
    histograms, n_cases, limits = steps.histograms, problem.sample.n_cases, problem.constraints
    is_number = np.array([each.column.kind == "number" for each in steps.bins])[histograms.columns]
    single = ~(histograms.negated & histograms.is_threshold & is_number)
    allowed = single & (steps.lengths <= limits.length) & limits.covers(steps.cases, n_cases)
    indices = np.flatnonzero(allowed & (steps.cases > 0) & (steps.cases < n_cases))
    sizes = np.column_stack([np.ones(len(indices)), steps.lengths[indices]])
    signs = steps.signs[indices] | NOT_NEGATIVE * problem.options.positive_points
    shared, prices = np.zeros((len(steps.bins), 2)), (per_item - per_category, per_category)
    return Offer(steps, Menu(indices, sizes, shared, signs, prices), limits)

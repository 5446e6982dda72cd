"""A few items with small whole points. They are searched as integers, since the best real weights
seldom round to the best whole ones."""

from dataclasses import replace

import numpy as np

from ...model.plain import PlainModel, offsets_above
from ...model.simplify import simplify
from ...model.trends import movements
from ..data.dataset import Dataset
from ..data.distillation import DistillationSet
from ..options import MAX_POINTS, Options
from ..points.calibration import calibrated
from ..points.decision import cut_at
from ..points.rounding import with_whole_points
from ..points.trends import signs_against
from ..problem import Problem
from ..search.integer import IntegerSearch, Item, Offer, allowed_points
from ..search.moves import on_rarer_side
from ..search.objective import Objective
from ..search.path import Path, follow_path
from ..search.rules import Rule
from ..search.stages import student_objective
from ..solver import NOT_NEGATIVE, default_ridge, design_of, fit_weights, scores_of
from .soft_targets import AdditiveTeacher, additive_teacher, significant_conditions

# Nats for each item, and for each further category that it lists, against a teacher's targets.
_PER_ITEM, _PER_CATEGORY = 0.2, 2.0


def learn_score(problem: Problem) -> PlainModel:
    rows, n_kept, options = problem.data, problem.constraints.n_kept, problem.options
    if problem.bins:
        teacher = additive_teacher(problem)
        path, items = teacher.significant, _best_items(problem, teacher)
        rows = teacher.taught.rows if options.teacher and rows.classes else rows
    else:
        path = significant_conditions(problem)
        search = IntegerSearch(
            _rows_for(rows, path.state.solution.at.scores), path.objective.ridge, options.max_points
        )
        items = search.best(_items_of(path, path.objective, options))
    objective, kept = path.objective, path.state.rules[:n_kept]
    pairs = [(rule, item.points) for rule, item in zip(kept, items, strict=False)]
    own = [(item.rule, item.points) for item in items if item.rule is not None and item.points]
    if not options.positive_points:
        own = [_plainer_side(objective, *pair) for pair in own]
    pairs += sorted(own, key=lambda pair: -pair[1])
    circuit = simplify(objective.table.circuit([rule for rule, _ in pairs], n_kept, problem.data))
    model = with_whole_points(problem.data, circuit, [points for _, points in pairs])
    model = calibrated(model, rows, objective.ridge)
    return replace(cut_at(model, 0) if model.classes else model, shape="score")


def refit_score(model: PlainModel, data: Dataset) -> PlainModel:
    """Points no larger than before, or than the default. Positive ones all stay positive."""
    loss, old = data.loss, [points[0] for points in model.rule_points]
    ridge, most = default_ridge(loss), max([MAX_POINTS, *map(abs, old)])
    barred = NOT_NEGATIVE * (min(old, default=0) >= 0)
    signs = [signs_against(flags) | barred for flags in movements(model.circuit, model.trends)]
    truth = model.circuit.truth(data.values, data.n_rows)
    design = design_of(truth, data.n_rows)
    weights = fit_weights(loss, design, ridge, [0, *signs])
    items = [
        Item(None, x, allowed_points(most, sign)) for x, sign in zip(truth, signs, strict=True)
    ]
    search = IntegerSearch(_rows_for(data, scores_of(design, weights)), ridge, most)
    points = [item.points for item in search.best((items, weights[1:, 0]))]
    fitted = calibrated(with_whole_points(data, model.circuit, points), data, ridge)
    if fitted.is_survival:
        return fitted
    # The cut-off, midway between two totals, keeps its risk.
    edge = offsets_above(model, 0)[0] - model.offsets[0] + 0.5
    return cut_at(fitted, (edge - model.origin) / model.scale)


def _best_items(problem: Problem, teacher: AdditiveTeacher) -> list[Item]:
    """The kept ones first. They start from the significant conditions, and from those that best
    imitate the teacher."""
    (significant, (rows, bins), is_better), options = teacher, problem.options
    strict, paths = significant.objective, [significant]
    if is_better:
        objective = student_objective(strict, strict.table.for_rows(rows, bins), _PER_ITEM)
        objective = replace(objective, per_literal=_PER_CATEGORY)
        empty = objective.fit(objective.kept_rules())
        paths.append(follow_path(objective, empty, pool=significant.state.rules))
    else:
        objective = replace(strict, table=strict.table.for_rows(problem.sample, bins))
    searched = objective.table.data
    if not is_better:
        searched = _rows_for(searched, significant.state.solution.at.scores)
    offer = Offer(objective, NOT_NEGATIVE if options.positive_points else 0)
    search = IntegerSearch(searched, objective.ridge, options.max_points, offer)
    return search.best(*(_items_of(path, objective, options) for path in paths))


def _rows_for(data: Dataset, scores: np.ndarray) -> Dataset:
    """For the integer search, which counts two classes. Times are replaced by these scores."""
    return data if data.classes else DistillationSet.from_rows(data, scores, data.weights)


def _items_of(path: Path, objective: Objective, options: Options) -> tuple[list[Item], np.ndarray]:
    """Its rules as items on the objective's rows, and their weights."""
    most, barred = options.max_points, NOT_NEGATIVE if options.positive_points else 0
    table, n_kept = objective.table, objective.constraints.n_kept
    items, weights = [], path.state.weights[1:, 0].copy()
    for at, found in enumerate(path.state.rules):
        rule = found
        if barred and at >= n_kept and weights[at] < 0:
            rule, weights[at] = _other_side(objective, found), -weights[at]
        allowed = allowed_points(most, table.forbidden(rule) | barred)
        truth, length = table.truth(rule), table.length(rule)
        items.append(Item(rule if at >= n_kept else None, truth, allowed, length))
    return items, weights


def _plainer_side(objective: Objective, rule: Rule, points: int) -> tuple[Rule, int]:
    """An item or its opposite: the one without a "not", or else the rarer."""
    shown = on_rarer_side(objective, rule)
    shown = abs(shown) if isinstance(shown, int) else shown
    return shown, points if shown == rule else -points


def _other_side(objective: Objective, rule: Rule) -> Rule:
    """The opposite as one condition, which a missing number fails as well."""
    table = objective.table
    return table.mirrored(rule) if isinstance(rule, int) else table.negate(rule)

"""For each column, bins that do not overlap. Stepwise regression finds the steps between them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...model.circuit import Builder, Circuit
from ...model.plain import PlainModel
from ...model.shapes import bins_by_column
from ...table.columns import Column
from ...table.conditions import Compare, OneOf
from ..data.dataset import Dataset
from ..points.decision import cut_at
from ..points.losses import Loss
from ..points.rounding import replace_points_on_scale, with_points
from ..points.solver import default_ridge, design_for, sign_flag, solve
from ..points.trends import with_trends
from ..search.constraints import Constraints
from .briefing import brief
from .card_bins import is_special, within_limits
from .monotone import evident_trends
from .problem import Problem
from .quadratic import RIDGE
from .selection import Menu, select
from .steps import Steps

# Nats for each bin, against a teacher's targets.
_PER_BIN = 0.03
# Points for a unit of log-odds. Fewer would round the steps of weak columns away.
_LEAST_SCALE = 50


def learn_scorecard(problem: Problem) -> PlainModel:
    limits, options = problem.constraints, problem.options
    if options.monotone == "auto":
        trends = evident_trends(problem.sample, problem.bins) | dict(limits.monotonic)
        limits = replace(limits, monotonic=trends)
    card, rows, ridge = _learn_bins(problem._replace(constraints=limits))
    weights = _weights(card, rows, limits.monotonic, ridge)
    model = with_points(rows, card, weights)
    scale, origin = options.card_scale or (max(model.scale, _LEAST_SCALE), 0.0)
    scaled = cut_at(replace(model, scale=scale, origin=origin), 0)
    model = replace_points_on_scale(scaled, rows, weights)
    used = card.tested.keys() | problem.constraints.monotonic.keys()
    trends = {name: trend for name, trend in limits.monotonic.items() if name in used}
    return replace(with_trends(model, trends), shape="scorecard")


def refit_scorecard(model: PlainModel, data: Dataset) -> PlainModel:
    weights = _weights(model.circuit, data, model.trends, default_ridge(Loss(data)))
    return replace_points_on_scale(model, data, weights)


def _learn_bins(problem: Problem) -> tuple[Circuit, Dataset, float]:
    """The bins, and the rows and the ridge for their points."""
    data, limits = problem.data, problem.constraints
    if not problem.bins:
        return Builder(data.columns).finish([]), data, RIDGE
    (objective, state, *_), steps, lessons, scores, is_better = brief(problem)
    if not is_better:
        card, fewer = within_limits(objective, state, data, limits)
        if len(fewer.rules) == len(state.rules):
            return card, data, objective.ridge
    taught = replace(objective, loss=Loss(lessons), ridge=RIDGE)
    indices, _ = select(steps, _menu(steps, limits), taught.loss, scores, limits)
    # All rows may have gaps, categories or thin bins that the sample has not.
    card, _ = within_limits(taught, taught.fit(list(map(steps.rule, indices))), data, limits)
    is_whole = data is problem.sample or problem.options.teacher
    return (card, lessons, RIDGE) if is_whole else (card, data, objective.ridge)


def _menu(steps: Steps, limits: Constraints) -> Menu:
    """A step adds a bin. With a column's first come its lowest bin and those of its gaps, whose
    own weights are then free."""
    histograms, data = steps.histograms, steps.vocabulary.data
    shared, ordered = np.zeros((len(steps.bins), 2)), np.zeros(len(steps.bins))
    is_gap, literals = np.zeros(len(histograms), bool), np.zeros(len(histograms))
    for at, (each, ranked) in enumerate(zip(steps.bins, histograms.bins, strict=True)):
        own = np.arange(*histograms.first_candidates[at : at + 2])
        gaps, is_number = ranked.outside_order, each.column.kind == "number"
        for index in own[~histograms.is_threshold[own]]:
            is_gap[index] = histograms.condition(index) in gaps
        shared[at] = 1 + len(gaps), len(gaps if is_number else each.named)
        ordered[at] = data.cases @ (ranked.codes <= len(ranked.thresholds))
        literals[own] = 2 * is_number
    below = np.where(histograms.rises, ordered[histograms.columns] - steps.cases, steps.cases)
    least = max(1, limits.coverage * data.n_cases)
    is_step = histograms.is_threshold & (
        np.minimum(below, ordered[histograms.columns] - below) >= least
    )
    # Beside gaps, which fail both, the two sides of a step differ.
    is_step &= histograms.rises | (shared[histograms.columns, 0] > 1)
    indices = np.flatnonzero((is_step | is_gap) & ~histograms.negated)
    columns, below, is_step = histograms.columns[indices], below[indices], is_step[indices]

    def clashes(some: list[int]) -> np.ndarray:
        near = (columns[some, None] == columns) & (abs(below[some, None] - below) < least)
        return near & is_step[some, None] & is_step

    sizes = np.column_stack([is_step, is_step * literals[indices]])
    return Menu(indices, sizes, shared, steps.signs[indices], (_PER_BIN, 0), clashes)


def _in_order(card: Circuit, rules: Sequence[int], column: Column) -> list[int]:
    """The bins that lie along the column's order, from the lowest."""

    def start(at: int) -> float:
        tests = card.only([card.outputs[at]]).nodes
        lows = [x.value for x in tests if isinstance(x, Compare) and x.op[0] == ">"]
        values = [min(x.values) for x in tests if isinstance(x, OneOf)]
        return float(max(lows + values, default=-math.inf))

    ordinary = (at for at in rules if not is_special(card.only([card.outputs[at]])))
    return [] if column.kind == "category" else sorted(ordinary, key=start)


def _weights(card: Circuit, data: Dataset, trends: Mapping[str, int], ridge: float) -> np.ndarray:
    """Each bin's weight, less its column's average. The ridge acts on the step from one bin to the
    next, and draws a category, a code or the missing values towards the average."""
    design = design_for(data, card)
    shares = design @ data.weights / data.weights.sum()
    # Each row of `basis` says what one fitted number adds to each bin.
    basis, signs = np.eye(len(design)), [0] * len(design)
    for name, rules in bins_by_column(card).items():
        order = [1 + at for at in _in_order(card, rules, card.tested[name])]
        for step, at in enumerate(order):
            above = np.arange(len(order)) >= step
            mean = shares[order] @ above / (shares[order].sum() or 1)
            basis[at, order], signs[at] = (
                (above - mean) * bool(step),
                sign_flag(-trends.get(name, 0)),
            )
    start = np.zeros((len(design), 1))
    steps = solve(Loss(data), basis.astype(np.float32) @ design, start, ridge, signs=signs).weights
    weights = basis.T @ steps
    for rules in bins_by_column(card).values():
        own = 1 + np.array(rules)
        mean = shares[own] @ weights[own]
        weights[own] -= mean
        weights[0] += mean
    return weights

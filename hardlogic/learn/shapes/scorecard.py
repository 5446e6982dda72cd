"""For each column, bins that do not overlap. Stepwise regression finds the steps between them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...model.cards import extreme_blanks
from ...model.circuit import Builder, Circuit
from ...model.plain import PlainModel
from ...model.shapes import bins_by_column
from ...table.columns import Column
from ...table.conditions import Compare, OneOf
from ..constraints import Trends, Turn, direction_at
from ..data.dataset import Dataset
from ..points.decision import cut_at
from ..points.rounding import replace_points_on_scale, with_points
from ..points.trends import with_trends
from ..problem import Problem
from ..search.cut_points import round_thresholds
from ..search.path import follow_path
from ..search.stages import student_objective
from ..solver import default_ridge, design_for, fit_weights, sign_flag
from .card_bins import is_special, within_limits
from .card_table import CardTable
from .monotone import evident_trends
from .soft_targets import additive_teacher

# Nats for each bin, against a teacher's targets.
_PER_BIN = 0.03
# Points for a unit of log-odds. Fewer would round the steps of weak columns away.
_LEAST_SCALE = 50


def learn_scorecard(problem: Problem) -> PlainModel:
    limits, options = problem.constraints, problem.options
    if options.monotone == "auto":
        monotonic, turns = evident_trends(problem.sample, problem.bins)
        turns = {name: turn for name, turn in turns.items() if name not in limits.monotonic}
        limits = replace(limits, monotonic=monotonic | dict(limits.monotonic), turns=turns)
    card, rows, ridge = _learn_bins(replace(problem, constraints=limits))
    turns = {name: turn for name, turn in limits.turns.items() if name in card.tested}
    weights = _weights(card, rows, limits.trends, ridge, options.knowledge.bounded_missing)
    model = with_points(rows, card, weights)
    if model.classes:
        scale, origin = options.card_scale or (max(model.scale, _LEAST_SCALE), 0.0)
        scaled = cut_at(replace(model, scale=scale, origin=origin), 0)
        model = replace_points_on_scale(scaled, rows, weights)
    used = card.tested.keys() | problem.constraints.monotonic.keys()
    trends = {name: trend for name, trend in limits.monotonic.items() if name in used}
    peak, valley = (tuple(n for n in turns if turns[n].direction == sign) for sign in (1, -1))
    return replace(with_trends(model, trends), shape="scorecard", peak=peak, valley=valley)


def refit_scorecard(model: PlainModel, data: Dataset) -> PlainModel:
    """A peak or a valley stays in its bin."""
    card, trends = model.circuit, dict[str, int | Turn](model.trends)
    for name, rules in bins_by_column(card).items():
        if direction := (name in model.peak) - (name in model.valley):
            order = _in_order(card, rules, card.tested[name])
            turn = max(order, key=lambda at: direction * model.rule_points[at][0])
            trends[name] = Turn(direction, _start(card, turn))
    is_bounded = model.metadata.get("options", {}).get("bounded_missing") is True
    weights = _weights(card, data, trends, default_ridge(data.loss), is_bounded)
    return replace_points_on_scale(model, data, weights)


def _learn_bins(problem: Problem) -> tuple[Circuit, Dataset, float]:
    """The bins, and the rows and the ridge for their points."""
    data, limits = problem.data, problem.constraints
    if not problem.bins:
        return Builder(data.columns).finish([]), data, default_ridge(data.loss)
    (strict, state, _), (rows, bins), is_better = additive_teacher(problem)
    if not is_better:
        card, fewer = within_limits(strict, round_thresholds(strict, state), data, limits)
        if len(fewer.rules) == len(state.rules):
            return card, data, strict.ridge
    table = CardTable(rows, bins, limits, strict.table)
    steps = replace(strict.constraints, rules=math.inf, literals=table.budget, coverage=0)
    end = student_objective(replace(strict, constraints=steps), table, _PER_BIN)
    path = follow_path(end, end.fit([]), pool=state.rules)
    rounded = round_thresholds(path.objective, path.state)
    # All rows may have gaps, categories or thin bins that the sample has not.
    card, _ = within_limits(path.objective, rounded, data, limits)
    if problem.options.teacher or problem.sample.n_rows == data.n_rows:
        return card, rows, end.ridge
    return card, data, strict.ridge


def _in_order(card: Circuit, rules: Sequence[int], column: Column) -> list[int]:
    """The bins that lie along the column's order, from the lowest."""
    ordinary = (at for at in rules if not is_special(card.only([card.outputs[at]])))
    return [] if column.kind == "category" else sorted(ordinary, key=partial(_start, card))


def _start(card: Circuit, at: int) -> float:
    """A bin's lower edge."""
    tests = card.only([card.outputs[at]]).nodes
    lows = [x.value for x in tests if isinstance(x, Compare) and x.op[0] == ">"]
    values = [min(x.values) for x in tests if isinstance(x, OneOf)]
    return float(max(lows + values, default=-math.inf))


def _weights(
    card: Circuit, data: Dataset, trends: Trends, ridge: float, bounded_missing: bool
) -> np.ndarray:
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
            basis[at, order] = above - mean if step else 0
            signs[at] = sign_flag(-direction_at(trends.get(name, 0), _start(card, at - 1)))

    def fit() -> np.ndarray:
        return basis.T @ fit_weights(data.loss, basis.astype(np.float32) @ design, ridge, signs)

    weights = fit()
    if bounded_missing and (bounds := _passed_bounds(card, weights)):
        # Such a blank shares the weight of the answer that it had passed.
        for blank, answer in bounds.items():
            basis[:, blank] = basis[:, answer]
        weights = fit()
        for blank, answer in _passed_bounds(card, weights).items():
            weights[blank] = weights[answer]
    for rules in bins_by_column(card).values():
        own = 1 + np.array(rules)
        mean = shares[own] @ weights[own]
        weights[own] -= mean
        weights[0] += mean
    return weights


def _passed_bounds(card: Circuit, weights: np.ndarray) -> dict[int, int]:
    """For each blank beyond all its column's answers, the nearest, as places in the weights."""
    return {1 + blank: 1 + answer for blank, answer in extreme_blanks(card, weights[1:, 0])}

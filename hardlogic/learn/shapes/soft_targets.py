"""Which teacher each of the other shapes learns from."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...table.conditions import Compare
from ..constraints import Form
from ..data.bins import BinnedColumn, with_thresholds
from ..data.dataset import Dataset
from ..data.distillation import DistillationSet
from ..options import AUTO_RULES
from ..problem import Problem
from ..search.objective import Objective
from ..search.path import Path
from ..search.rules import leaves
from ..search.stages import (
    missed_rules,
    significant_rules,
    strict_objective,
    student_objective,
    weak_rules,
)
from ..search.stopping import leaves_signal
from ..solver import design_for, scores_of
from ..teachers.additive import fit_additive
from ..teachers.soft_targets import Taught, teacher_noise
from .added_rules import boosted_teacher, search_oracle


class AdditiveTeacher(NamedTuple):
    """What a scorecard or a score learns from.

    Attributes:
        significant: The single conditions that are significant.
        taught: Soft targets, with the categories of their bins ranked by their effects.
        is_better: Whether to trust those over the significant conditions. Where these are the whole
            story, a teacher would only add noise.
    """

    significant: Path
    taught: Taught
    is_better: bool


def additive_teacher(problem: Problem) -> AdditiveTeacher:
    """The user's teacher, or else a smooth additive model. There must be bins."""
    data, limits = problem.sample, problem.constraints
    if problem.options.teacher:
        significant, (rows, bins) = search_oracle(single_conditions(problem), [problem.start])
        effects = fit_additive(rows.loss, bins, limits.deadline).effects
        return AdditiveTeacher(significant, Taught(rows, _ranked(bins, effects)), True)
    significant = significant_conditions(problem)
    bins = _with_finer_edges(data, problem.bins, significant)
    scores, effects, _ = fit_additive(data.loss, bins, limits.deadline)
    circuit, weights = missed_rules(significant, data.loss.shifted(scores))
    scores = scores + scores_of(design_for(data, circuit), weights)
    targets, noise = data.loss.inverse_link(scores), teacher_noise(data.loss, scores)
    rows = DistillationSet.from_rows(data, targets, data.weights, noise)
    is_better = leaves_signal(significant.objective, significant.state)
    return AdditiveTeacher(significant, Taught(rows, _ranked(bins, effects)), is_better)


def single_conditions(problem: Problem) -> Problem:
    limits = replace(problem.constraints, form=Form.SINGLE, logic_form=Form.SINGLE)
    return replace(problem, constraints=limits)


def significant_conditions(problem: Problem) -> Path:
    limits = single_conditions(problem).constraints
    return significant_rules(
        strict_objective(problem.sample, problem.bins, limits), [problem.start]
    )


def taught_objective(problem: Problem, penalty: float) -> Objective:
    """For an ordered search: on the soft targets of a teacher, or else of added rules, and with
    this penalty on each literal."""
    limits = problem.constraints
    free = replace(limits, literals=math.inf, length=math.inf, coverage=0, logic_form=Form.AND)
    rules = max(AUTO_RULES["rules"], len(problem.data.classes)) + limits.n_kept
    added = replace(problem, constraints=replace(free, rules=rules))
    if problem.options.teacher and problem.bins:
        significant, taught = search_oracle(added, [problem.start])
    else:
        strict = strict_objective(added.sample, added.bins, added.constraints)
        significant = significant_rules(strict, [problem.start])
        taught = _own_teacher(added, significant)
    table = significant.objective.table.for_rows(
        taught.rows, _with_finer_edges(*taught, significant)
    )
    objective = student_objective(significant.objective, table, penalty)
    # A branch is an AND, and is plain unless the labels are logic that needs longer ones.
    forms = map(objective.table.forms.of, significant.state.rules[limits.n_kept :])
    form = min(Form.AND, max([limits.form, *forms]))
    return replace(objective, constraints=replace(limits, form=form))


def _own_teacher(problem: Problem, significant: Path) -> Taught:
    data, path = problem.sample, significant
    if leaves_signal(significant.objective, significant.state):
        if taught := boosted_teacher(problem, significant):
            return taught
        path = weak_rules(significant)
    targets = data.loss.inverse_link(path.state.solution.at.scores)
    return Taught(DistillationSet.from_rows(data, targets, data.weights), problem.bins)


def _ranked(bins: list[BinnedColumn], effects: list[np.ndarray]) -> list[BinnedColumn]:
    return [each.ranked(effect[:, 0]) for each, effect in zip(bins, effects, strict=True)]


def _with_finer_edges(data: Dataset, bins: list[BinnedColumn], path: Path) -> list[BinnedColumn]:
    """The bins, cut also where the search has put a threshold between their edges."""
    condition = path.objective.table.condition
    tests = [condition(leaf) for rule in path.state.rules for leaf in leaves(rule)]
    values = defaultdict(list)
    for test in tests:
        if isinstance(test, Compare):
            values[test.column].append(test.value)
    return [with_thresholds(data, each, values[each.column.name]) for each in bins]

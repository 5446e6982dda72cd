"""An ordered list: if, else if, else.

A branch takes its rows for good, so on labels a greedy list peels off every chance cluster. It is
learned from a teacher's probabilities instead, which have shrunk that noise away.
"""

from dataclasses import replace

import numpy as np

from ..._errors import InputError
from ...model.circuit import Circuit
from ...model.plain import PlainModel, printed_rules
from ...model.shapes import first_to_hold
from ...model.simplify import simplify
from ...model.trends import FALLS, movements
from ..data.dataset import Dataset
from ..points.rounding import replace_points_on_scale, with_points
from ..problem import Problem
from ..search.branch_losses import BranchLoss, Curve, Likelihood, Sum
from ..search.objective import Objective
from ..search.ordered import OrderedSearch, Rules, branch_counts, branch_rates, label_weights
from ..search.rules import Gate, leaves
from ..solver import NOT_POSITIVE
from .soft_targets import taught_objective

# Nats for each literal. The targets have no noise, so this only weighs length against fit.
_PENALTY = 0.4
# Nats for each positive case that the first branches catch within an operating point.
_PER_CASE = 0.2
# The log-odds between two ranked branches, which is a point on the coarsest scale.
_LEAST_STEP = 0.101
# A branch's rates start from the teacher's, as if from so many cases.
_TEACHER_CASES = 30


def learn_list(problem: Problem) -> PlainModel:
    # A list follows the trends if each condition does, and its rates fall.
    point = problem.options.operating_point
    flags_first = point is not None and point.measure != "sensitivity"
    ranked = flags_first and not problem.constraints.n_kept
    falling = bool(problem.constraints.monotonic) or ranked
    objective = taught_objective(problem, _PENALTY)
    targets = label_weights(objective.table.data)
    shares = (targets.sum(axis=1, keepdims=True) + 1e-9) / targets.sum()
    loss: BranchLoss = Likelihood(shares.astype(np.float32), falling, problem.constraints.n_kept)
    if point and flags_first:
        # The likelihood alone might make no branch small or sure enough to flag.
        total = targets.sum(axis=1)
        loss = Sum(loss, Curve(_PER_CASE * float(total[1]), 0, anywhere=point.goals(total)))
    lists = OrderedSearch(objective, targets, loss)
    rules = lists.run(first_rules(objective, problem))
    conditions = conditions_of(lists, rules, problem.data)
    if any(flags & FALLS for flags in movements(conditions, problem.constraints.monotonic)):
        raise InputError("in a list, a rule to keep must rise with the declared trends")
    taught = branch_counts(list(map(objective.table.truth, rules)), targets)
    rows = objective.table.data if problem.options.teacher else problem.data
    weights = _weights(conditions, rows, falling, branch_rates(taught))
    if ranked:
        # Branches that tied could only be flagged together.
        steps = _LEAST_STEP * np.arange(len(weights) - 1, 0, -1)[:, None]
        weights[1:] = steps + np.maximum.accumulate((weights[1:] - steps).clip(0)[::-1])[::-1]
    return replace(with_points(rows, first_to_hold(conditions), weights), shape="list")


def refit_list(model: PlainModel, data: Dataset) -> PlainModel:
    weights = _weights(printed_rules(model), data, bool(model.trends))
    return replace_points_on_scale(model, data, weights)


def first_rules(objective: Objective, problem: Problem) -> Rules:
    """The kept rules, and the ANDs among those to start from."""
    given = filter(objective.allows, objective.table.opened(problem.start))
    ands = (
        r for r in given if not isinstance(r, Gate) or (r.is_and and len(leaves(r)) == r.needed)
    )
    rising = (rule for rule in ands if not objective.table.forbidden(rule) & NOT_POSITIVE)
    return (*objective.kept_rules(), *rising)


def conditions_of(lists: OrderedSearch, rules: Rules, data: Dataset) -> Circuit:
    objective = lists.objective
    return simplify(objective.table.circuit(rules, objective.constraints.n_kept, data))


def _weights(
    conditions: Circuit, data: Dataset, falling: bool, taught: np.ndarray | None = None
) -> np.ndarray:
    counts = branch_counts(conditions.truth(data.values, data.n_rows), label_weights(data))
    rates = branch_rates(counts if taught is None else counts + _TEACHER_CASES * taught)
    if len(data.classes) == 2:
        rates = rates[:, 1]
        if falling:
            from scipy.optimize import isotonic_regression  # slow to import

            rates = isotonic_regression(rates, weights=counts.sum(axis=1) + 1, increasing=False).x
        scores = np.log(rates / (1 - rates))[:, None]
    else:
        scores = np.log(rates)
    return np.vstack([scores[-1:], scores[:-1] - scores[-1]])

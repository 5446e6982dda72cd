"""A head wired straight to the conditions. Where thousands of columns each say a little, as words
do, a network cannot give every one its own points."""

import math

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from rns_jax import quantile_bounds

from ..model.circuit import Builder
from ..table.conditions import Compare, Condition, holds
from .compaction import Rules
from .conditions import distinct_conditions, thresholds
from .dataset import Dataset
from .head import Likelihood, ridge_terms

_BOUNDS = 15
_RIDGES, _USUAL_RIDGE = (256, 64, 16, 4, 1), 1
# True conditions times scores. Past this it is slow, and a table so dense suits the network.
_MOST_WORK = 3e7


def additive(data: Dataset, validation: Dataset | None) -> Rules | None:
    """One rule for each condition, with the shrinkage that suits the validation rows."""
    likelihood, conditions = Likelihood(data), _conditions(data)
    design = _design(data, conditions, _MOST_WORK / likelihood.n_scores)
    if design is None or not conditions:
        return None
    weights = np.zeros((1 + len(conditions), likelihood.n_scores))
    if validation is None or (held := _design(validation, conditions, math.inf)) is None:
        weights = _fitted(likelihood, design, weights, _USUAL_RIDGE)
    else:
        trials = [weights := _fitted(likelihood, design, weights, ridge) for ridge in _RIDGES]
        weights = min(trials, key=lambda each: Likelihood(validation).loss((held @ each).T))
    builder = Builder(data.columns)
    return builder.finish(list(map(builder.condition, conditions))), weights


def _conditions(data: Dataset) -> list[Condition]:
    found: list[Condition] = []
    for column in data.usable:
        values = data.in_order(column)
        if column.kind == "number":
            for cut in thresholds(values, quantile_bounds(values, _BOUNDS)):
                found.append(
                    Compare(column.name, ">" if np.mean(values > cut) < 0.5 else "<=", cut)
                )
        found += distinct_conditions(column, data.values[column.name])
    return list(dict.fromkeys(found))


def _design(data: Dataset, conditions: list[Condition], most: float) -> sparse.csr_array | None:
    """`(rows, 1 + conditions)`, with the base first."""
    columns, rows = {column.name: column for column in data.columns}, [np.arange(data.n_rows)]
    for test in conditions:
        rows.append(np.flatnonzero(holds(test, columns[test.column], data.values[test.column])))
        if (most := most - len(rows[-1])) < 0:
            return None
    ends = np.cumsum([0, *map(len, rows)])
    parts = np.ones(ends[-1]), np.concatenate(rows), ends
    return sparse.csc_array(parts, (data.n_rows, len(rows))).tocsr()


def _fitted(
    likelihood: Likelihood, design: sparse.csr_array, start: np.ndarray, ridge: float
) -> np.ndarray:
    ridges = ridge_terms(len(start), ridge)[:, None]
    step = 1 / np.sqrt(design.sum(axis=0)[:, None] / 8 + ridges)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = step * point.reshape(start.shape)
        scores = (design @ weights).T
        gradient = design.T @ likelihood.derivatives(scores)[0].T + ridges * weights
        return likelihood.loss(scores) + (ridges * weights**2).sum() / 2, (step * gradient).ravel()

    first = (start / step).ravel()
    found = minimize(objective, first, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return step * found.x.reshape(start.shape)

"""Whether the significant rules explain the labels, or weak ones are worth adding."""

import numpy as np

from ..solver import hessians, ridge_terms
from ..teachers.additive import fit_additive
from .objective import Objective, State

_DRAWS = 40
# Where every row is certain, the draws hardly differ, and the least residual would seem a signal.
_LEAST_SPREAD = 0.3
# The standard deviations of the score test that count as a signal.
_EVIDENCE = 2.0
# With more significant rules than this, weak ones are likelier: by so much for each doubling.
_USUAL_RULES, _PER_DOUBLING = 4, 2
# The log-odds, before the rows are seen, that all columns have small effects.
_DENSE_PRIOR = 5.5
# Nats by which the penalty overstates what it takes to name a literal, since neighbouring
# conditions are near twins.
_TWIN_DISCOUNT = 2.5
# Nats by which some model must beat none, or the labels count as random.
_LEAST_SIGNAL = 3


def leaves_signal(strict: Objective, state: State) -> bool:
    if not strict.table.conditions.bins:
        return False
    return _score_test(strict, state) > _EVIDENCE or _is_dense(strict, state)


def _score_test(objective: Objective, state: State) -> float:
    """By how many standard deviations the residuals depend on the columns more than noise would.

    It adds up the evidence of all conditions, so it sees many weak effects of which none is
    significant alone. The more rules there are already, the less it takes.
    """
    at, design, conditions = state.solution.at, state.design, objective.table.conditions
    shares = 1 / np.bincount(conditions.columns)[conditions.columns]
    rng, totals = np.random.default_rng(0), np.zeros(1 + _DRAWS)
    grams = hessians(design, at.hessian, ridge_terms(state.weights.shape, 1e-3))
    for gradient, hessian, gram in zip(at.gradient, at.hessian, grams, strict=True):
        # Rows that are noisier or heavier than the loss expects are so in the draws too.
        spread = np.sqrt(_variances(objective, gradient, hessian))
        noise = spread * np.sqrt(12, dtype=np.float32)
        noise = noise * (rng.random((_DRAWS, len(hessian)), np.float32) - 0.5)
        residuals = np.vstack([gradient, noise])
        explained = np.linalg.solve(gram, design @ residuals.T).T.astype(np.float32) @ design
        sums = conditions.sums(np.vstack([residuals - hessian * explained, hessian]))
        variances = abs(sums[-1] * (1 - sums[-1] / hessian.sum()))
        totals += (sums[:-1] ** 2 / (variances + 1)) @ shares
    spread = totals[1:].std()
    prior = _PER_DOUBLING * np.log2((1 + len(state.rules)) / (1 + _USUAL_RULES))
    return float((totals[0] - totals[1:].mean() + prior * spread) / (spread + _LEAST_SPREAD))


def _variances(objective: Objective, gradient: np.ndarray, hessian: np.ndarray) -> np.ndarray:
    """Of each row's gradient, if the rules were the whole truth."""
    data, loss = objective.table.data, objective.loss
    variances = gradient**2 / loss.weight if loss.has_dispersion else hessian
    per_case = data.weight_per_case
    return variances if per_case is None else variances * per_case.astype(np.float32)


def _is_dense(objective: Objective, state: State) -> bool:
    """Whether all columns have small effects, and not these rules large ones.

    On few rows, rules that were picked to fit them leave residuals that look clean, and the score
    test misses what they are only a sample of. Bayesian evidence does not.
    """
    table, loss = objective.table, objective.loss
    dense = fit_additive(loss, table.conditions.bins, objective.constraints.deadline).cost
    empty = objective(objective.fit(objective.kept_rules()))
    sparse = objective(state) - _TWIN_DISCOUNT * table.size(state.rules)
    # Real tables are nearly always dense, unless the rules leave nothing to explain.
    prior = min(_DENSE_PRIOR, loss.mass * loss.mean(state.solution.at.scores))
    if empty - min(dense, objective(state)) < _LEAST_SIGNAL:
        return False
    return dense < sparse + prior

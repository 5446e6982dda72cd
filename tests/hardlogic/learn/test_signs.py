"""Weights with forbidden signs, against a bounded optimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize

from hardlogic.learn.solver import NOT_NEGATIVE, NOT_POSITIVE, design_of, shrinkage, solve

from .datasets import dataset


@pytest.mark.parametrize("seed", range(6))
def test_a_weight_held_at_zero_is_released(seed):
    rng = np.random.default_rng(seed)
    # Near copies take each other's signs, so holding one frees another.
    truth = (rng.random(400) < 0.5) ^ (rng.random((8, 400)) < 0.1)
    labels = 2 * rng.normal(size=8) @ (truth - 0.5) + rng.logistic(size=400) > 0
    data, design = dataset({"x": truth[0]}, labels), design_of(truth, 400)
    signs = [0, *rng.choice([NOT_NEGATIVE, NOT_POSITIVE], 8).tolist()]

    def objective(weights):
        losses = np.logaddexp(0, (1 - 2 * data.is_positive) * (weights @ design))
        return losses.sum() + shrinkage(weights) @ [1e-3, *[0.5] * 8]

    bounds = {0: (None, None), NOT_NEGATIVE: (0, None), NOT_POSITIVE: (None, 0)}
    best = minimize(objective, np.zeros(9), bounds=[bounds[sign] for sign in signs])
    for start in (np.zeros((9, 1)), rng.normal(size=(9, 1))):
        found = solve(data.loss, design, start, 0.5, signs=signs).weights[:, 0]
        assert objective(found) == pytest.approx(best.fun, abs=0.01)

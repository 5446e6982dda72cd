"""Values worked out in float64 from the paper's formulas."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import dbnets

from .readings import assert_close


def of_two(operator):
    return lambda pair: operator(pair[0], pair[1])


def neuron(layer):
    return lambda x: layer.apply({"params": {"w_bits": jnp.array([[0.9, 0.2, 0.7]])}}, x)[0]


def loss(label):
    return lambda logits: dbnets.cross_entropy(logits, label)


OPERATORS = {
    "xnor": of_two(dbnets.soft_xnor),
    "and": dbnets.soft_and,
    "or": dbnets.soft_or,
    "implies": of_two(dbnets.soft_implies),
    "majority": dbnets.soft_majority,
    "count_hot": dbnets.soft_count_hot,
    "xor": dbnets.soft_xor,
    "threshold": of_two(dbnets.soft_threshold),
    "and neuron": neuron(dbnets.And(1)),
    "or neuron": neuron(dbnets.Or(1)),
    "loss of class 0": loss(0),
    "loss of class 1": loss(1),
}
VALUES = {
    "xnor": {(0.9, 0.8): 0.74, (0.2, 0.8): 0.32, (0.2, 0.3): 0.62},
    "and": {(0.9, 0.2): 0.365, (0.6, 0.6): 0.56, (0.7, 0.8, 0.9): 0.66, (1, 0): 0.25},
    "or": {(0.9, 0.2): 0.72, (0.1, 0.3): 0.34, (0.1, 0.2, 0.9): 0.66, (1, 0): 0.75},
    "implies": {(0.9, 0.2): 0.245, (0.501, 0): 0.49925, (0.3, 0): 0.57, (0.3, 1): 0.925},
    "majority": {
        (0.4, 0.9, 0.2): 0.45,
        (0.6, 0.9, 0.2): 0.556667,
        (0.1, 0.4, 0.6, 0.9): 0.45,
        (0.1, 0.7, 0.8, 0.9): 0.625,
    },
    "count_hot": {
        (0.1, 0.9, 0.2): (0.32, 0.365, 0.755, 0.32),
        (0.6, 0.9, 0.7): (0.58, 0.455, 0.42, 0.32),
    },
    "xor": {(0.9, 0.2): 0.8, (0.9, 0.7, 0.6): 0.6},
    "threshold": {(0.4, 0.1): 0.125, (0.4, 0.7): 0.75},
    "and neuron": {(0.8, 0.1, 0.6): 0.545},
    "or neuron": {(0.8, 0.1, 0.6): 0.755},
    "loss of class 0": {(1, 0, 0): 0.551445},
    "loss of class 1": {(1, 0, 0): 1.551445},
}


@pytest.mark.parametrize("name", VALUES)
def test_values(name):
    operator = jax.jit(OPERATORS[name])
    for x, expected in VALUES[name].items():
        np.testing.assert_allclose(operator(np.float32(x)), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "x", "expected"),
    [
        ("xnor", (0.9, 0.8), (0.6, 0.8)),
        ("and", (0.9, 0.2), (0.15, 0.6)),
        ("and", (0.6, 0.6), (0.35, 0.35)),
        ("or", (0.9, 0.2), (0.75, 0.2)),
        ("majority", (0.4, 0.9, 0.2), (16 / 30, 1 / 30, 1 / 30)),
    ],
)
def test_gradients(name, x, expected):
    assert_close(jax.jit(jax.grad(OPERATORS[name]))(np.float32(x)), np.array(expected), 1e-6)

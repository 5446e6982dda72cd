"""Awkward inputs and weights, and the comparison of a net's three readings."""

from functools import partial
from itertools import product

import jax
import numpy as np
import pytest

import dbnets
import hardlogic

HALF = np.float32(0.5)
AWKWARD = np.array([0, np.nextafter(HALF, 0), HALF, np.nextafter(HALF, 1), 1], np.float32)


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


def all_rows(n, values=(False, True)):
    return np.array(list(product(values, repeat=n)))


def awkward(rng, shape):
    """Soft bits: half of them from AWKWARD, and the others near ½ or anywhere."""
    ordinary = 0.5 + rng.uniform(-0.5, 0.5, shape) * rng.choice([1, 1e-3], shape)
    return np.where(rng.random(shape) < 0.5, rng.choice(AWKWARD, shape), ordinary).astype("f4")


def interior(rng, shape):
    return rng.uniform(0.02, 0.98, shape).astype(np.float32)


def awkward_or_outside(rng, shape):
    return np.where(rng.random(shape) < 0.1, rng.choice([-0.5, 1.5], shape), awkward(rng, shape))


def weight_shapes(net, x):
    return jax.eval_shape(net.init, jax.random.key(0), x)


def drawn_weights(net, x, rng, draw=awkward_or_outside):
    return jax.tree.map(lambda w: draw(rng, w.shape).astype(np.float32), weight_shapes(net, x))


def circuit_outputs(net, variables, x, reals):
    gates, flat = dbnets.to_gates(net, variables, x.shape[1:]), x.reshape(len(x), -1)
    bits = flat > 0.5
    if reals:
        tests = dbnets.to_symbolic(net, variables, x.shape[1:]).tests
        bits = np.stack([flat[:, position] > t for position, t in tests], axis=1)
    return hardlogic.lower(gates, bits.shape[1]).evaluate(bits)


def agreed_output(net, variables, x, *, reals=False):
    """The hard net's output, once the soft net and the circuit are seen to give the same."""

    def both(variables, x):
        return net.apply(variables, x), dbnets.apply_hard(net, dbnets.harden_weights(variables), x)

    soft, hard = map(np.asarray, jax.jit(both)(variables, x))
    assert soft.dtype == np.float32
    if hard.dtype == bool:
        assert ((soft >= 0) & (soft <= 1) & (soft != 0.5)).all()
        np.testing.assert_array_equal(soft > 0.5, hard)
        outputs = hard
    else:
        np.testing.assert_array_equal(soft, hard)
        outputs = hard.argmax(axis=-1)[..., None] == np.arange(hard.shape[-1])
    circuit = circuit_outputs(net, variables, x, reals)
    np.testing.assert_array_equal(circuit, outputs.reshape(len(x), -1))
    return hard


def value_and_pullback(function, *arguments):
    """The value, and the gradients of a fixed random mixture of its elements."""

    def run(*arguments):
        y, pull = jax.vjp(function, *arguments)
        return y, pull(np.random.default_rng(0).uniform(0.5, 1.5, y.shape).astype(y.dtype))

    return jax.device_get(jax.jit(run)(*arguments))


def assert_close(got, expected, tolerance=1e-5):
    jax.tree.map(partial(np.testing.assert_allclose, rtol=tolerance, atol=tolerance), got, expected)

"""The paper's two problems of when to wear a coat."""

import flax.linen as nn
import jax
import numpy as np
import optax
import pytest

import dbnets
import hardlogic

from .readings import agreed_output

# very-cold, cold, warm, very-warm, outside
WEATHER = np.array([[*hot, outside] for hot in np.eye(4) for outside in (0, 1)], np.float32)
COAT = np.array([1, 1, 1, 1, 0, 0, 0, 1])


def toy(width):
    layers = [dbnets.Not(width), dbnets.Reshape((2, -1)), dbnets.Majority(), dbnets.Harden()]
    return nn.Sequential(layers)


def trained(net, x, labels):
    """The first weights, and those of the first of 1,000 epochs that gets the most rows right."""
    optimizer = optax.radam(0.01)

    def loss(variables):
        logits = net.apply(variables, x)
        return dbnets.cross_entropy(logits, labels), (logits.argmax(axis=1) == labels).sum()

    def epoch(carried, _):
        variables, state = carried
        gradient, right = jax.grad(loss, has_aux=True)(variables)
        updates, state = optimizer.update(gradient, state)
        return (optax.apply_updates(variables, updates), state), (variables, right)

    @jax.jit
    def run(key):
        variables = net.init(key, x)
        return jax.lax.scan(epoch, (variables, optimizer.init(variables)), length=1000)[1]

    history, right = jax.device_get(run(jax.random.key(0)))
    return [jax.tree.map(lambda w, at=at: w[at], history) for at in (0, right.argmax())]


@pytest.mark.slow
def test_toy_1_learns_the_papers_program():
    variables = trained(toy(2), np.float32([[0], [1]]), np.array([0, 1]))[1]
    circuit = hardlogic.lower(dbnets.to_gates(toy(2), variables, 1), ["outside"])
    assert str(circuit).splitlines() == ["outside != true", "outside = true"]


def test_toy_2_has_a_perfect_net():
    plain = np.array([[1, 1, 4, 2, 1], [2, 2, 0, 1, 3]])
    w = (np.arange(4)[:, None] < plain[:, None]).reshape(8, 5)
    output = agreed_output(toy(8), {"params": {"layers_0": {"w_bits": w}}}, WEATHER)
    np.testing.assert_array_equal(output.argmax(axis=1), COAT)


@pytest.mark.slow
def test_toy_2_is_learned_and_the_readings_agree_before_and_after():
    net = toy(8)
    before, after = (agreed_output(net, each, WEATHER) for each in trained(net, WEATHER, COAT))
    assert (before.argmax(axis=1) != COAT).any()
    np.testing.assert_array_equal(after.argmax(axis=1), COAT)

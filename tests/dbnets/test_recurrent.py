"""A cell that is scanned over time, and one step of it as gates."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import dbnets
import hardlogic
import train
from dbnets._symbolic import evaluate_gates

from .readings import (
    agreed_output,
    assert_close,
    awkward,
    drawn_weights,
    interior,
    value_and_pullback,
)

CELL = nn.Sequential([dbnets.Lookup(6, 3), dbnets.Xor(3)])
MACHINE = dbnets.Recurrent(CELL, state=3, initial=(True, False, True))


def in_a_loop(variables, x):
    state, states = jnp.broadcast_to(jnp.float32(MACHINE.initial), (len(x), 3)), []
    for step in range(x.shape[1]):
        both = jnp.hstack([x[:, step], state])
        state = CELL.apply({"params": variables["params"]["cell"]}, both)
        states.append(state)
    return jnp.stack(states, axis=1)


def test_all_readings_and_the_gradient_are_those_of_a_loop():
    rng = np.random.default_rng(2)
    x = awkward(rng, (30, 3, 2))
    variables = drawn_weights(MACHINE, x, rng, interior)
    expected = value_and_pullback(in_a_loop, variables, x)
    assert (expected[0] > 0.5).std(axis=0)[1:].all()
    np.testing.assert_array_equal(agreed_output(MACHINE, variables, x), expected[0] > 0.5)
    assert_close(value_and_pullback(MACHINE.apply, variables, x), expected)


def test_a_long_run_is_one_scan_and_can_go_on_from_a_state():
    rng = np.random.default_rng(2)
    x = rng.random((4, 500, 2)) < 0.5
    variables = drawn_weights(MACHINE, x, rng, interior)
    for form in (MACHINE.apply, lambda w, x: dbnets.apply_hard(MACHINE, w, x)):
        short, long = (str(jax.make_jaxpr(form)(variables, x[:, :steps])) for steps in (2, 500))
        assert short.count("\n") < 1.5 * long.count("\n") < 2 * short.count("\n")
    whole = jax.jit(MACHINE.apply)(variables, x)
    assert_close(jax.jit(MACHINE.apply)(variables, x[:, 7:], whole[:, 6]), whole[:, 7:])


def test_the_gates_of_one_step_run_as_the_net_does():
    front = [dbnets.Not(2), dbnets.Reshape()]
    second = dbnets.Recurrent(dbnets.Lookup(2, 3), state=2)
    net, rng = nn.Sequential([*front, MACHINE, second, dbnets.Votes(2)]), np.random.default_rng(1)
    x = rng.random((20, 12, 2)) < 0.5
    variables = drawn_weights(net, x, rng, interior)
    gates, initial = dbnets.to_machine(net, variables, 2)
    assert initial.tolist() == [True, False, True, False, False]
    expected = jax.jit(lambda w: dbnets.apply_hard(net, w, x))(variables).argmax(axis=-1)
    assert expected.std(axis=0).any()
    state = np.tile(initial, (20, 1))
    for step in range(12):
        winners, state = np.hsplit(evaluate_gates(gates, np.hstack([x[:, step], state])), [2])
        np.testing.assert_array_equal(winners.argmax(axis=1), expected[:, step])


def test_a_module_of_ones_own_may_read_the_input_beside_the_state():
    class Mealy(nn.Module):
        @nn.compact
        def __call__(self, x):
            state = dbnets.Recurrent(dbnets.Lookup(2, 3), state=2)(x)
            return dbnets.Lookup(3, 4)(jnp.concatenate([x, state], axis=-1))

    rng = np.random.default_rng(0)
    variables = drawn_weights(Mealy(), x := rng.random((8, 40, 2)) < 0.5, rng, interior)
    expected = jax.jit(lambda w: dbnets.apply_hard(Mealy(), w, x))(variables)
    np.testing.assert_array_equal(hardlogic.to_circuit(Mealy(), variables, 2).evaluate(x), expected)


@pytest.mark.parametrize(
    ("net", "arguments", "message"),
    [
        (
            dbnets.Recurrent(dbnets.Xor(3), 2),
            [],
            r"2 bits of state, so its cell must give.*\(4, 2\)",
        ),
        (dbnets.Recurrent(dbnets.Xor(2), 2, (True,)), [], "so initial must be 2 Booleans"),
        (
            dbnets.Recurrent(dbnets.Xor(2), 2),
            [np.zeros((4, 3))],
            r"start must have the shape \(4, 2\)",
        ),
        (dbnets.Recurrent(dbnets.Xor(2), 0), [], "state must be a whole number"),
        (dbnets.Recurrent(dbnets.Xor, 2), [], "cell must be a layer or a net"),
    ],
)
def test_a_state_of_the_wrong_width_is_named(net, arguments, message):
    with pytest.raises(ValueError, match=message):
        jax.eval_shape(net.init, jax.random.key(0), np.zeros((4, 5, 1), bool), *arguments)


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([dbnets.Xor(2)], "no Recurrent"),
        ([MACHINE, dbnets.Reshape()], "maps .* joins the steps"),
        ([MACHINE, dbnets.AllOf(), dbnets.AnyOf()], "maps .* joins the steps"),
        ([MACHINE, lambda x: x[..., ::-1, :]], "depends on the inputs of another"),
        (
            [MACHINE, lambda x: jnp.where(jnp.arange(x.shape[-2])[:, None] == 9, x < 0.5, x)],
            "differs",
        ),
        ([dbnets.Encoder(1), dbnets.Reshape(), MACHINE], "cannot hold Encoder"),
        ([dbnets.Not(2), MACHINE], "a row of bits at each step"),
        ([MACHINE, nn.Dense(2)], "whole"),
    ],
)
def test_a_net_that_is_no_machine_is_refused(layers, message):
    net = nn.Sequential(layers)
    variables = drawn_weights(net, np.zeros((3, 2), bool), np.random.default_rng(0))
    with pytest.raises(ValueError, match=message):
        dbnets.to_machine(net, variables, 2)


def test_a_model_has_no_state():
    variables = drawn_weights(MACHINE, np.zeros((3, 2), bool), np.random.default_rng(0))
    with pytest.raises(hardlogic.InputError, match="keeps no state"):
        hardlogic.to_model(MACHINE, variables, 6, shape=(3, 2))


@pytest.mark.slow
def test_it_learns_parity_for_any_length():
    net, rng = dbnets.Recurrent(dbnets.Lookup(1, 2), state=1), np.random.default_rng(0)
    x, longer = rng.random((64, 6, 1)) < 0.5, rng.random((8, 300, 1)) < 0.5
    algorithm = train.from_optax(
        lambda key, batch: net.init(key, batch[0]),
        lambda w, key, batch, hyper: dbnets.bit_loss(net.apply(w, batch[0]), batch[1]),
        optax.chain(optax.adam(0.05), dbnets.stay_in_range()),
    )
    variables = train.run(algorithm, (x, x.cumsum(axis=1) % 2 == 1), epochs=100).state.params
    assert (dbnets.apply_hard(net, variables, longer) == longer.cumsum(axis=1) % 2).all()

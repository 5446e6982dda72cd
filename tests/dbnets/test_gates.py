"""Two-input gates, trees of them, noise, the loss for bits, and the ready nets."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import dbnets

from .readings import (
    agreed_output,
    all_rows,
    assert_close,
    awkward,
    drawn_weights,
    interior,
    slow,
    value_and_pullback,
    weight_shapes,
)

KEY = jax.random.key(0)
SIXTEEN = all_rows(4).astype(np.float32)


def with_tables(variables, tables):
    return {"params": variables["params"] | {"tables_bits": tables}}


def wiring(layer, variables, n):
    """The input that each pin reads, `(2, gates)`, as seen from gates that copy that pin."""
    hard, one_hot = jax.jit(lambda w, x: dbnets.apply_hard(layer, w, x)), np.eye(n, dtype=bool)
    copies = (np.tile(np.float32(t), (layer.width, 1)) for t in ([0, 1, 0, 1], [0, 0, 1, 1]))
    seen = np.array([hard(with_tables(variables, tables), one_hot) for tables in copies])
    assert (seen.sum(axis=1) == 1).all()
    return seen.argmax(axis=1)


@pytest.mark.parametrize("choices", [1, 3])
def test_a_gate_is_any_of_the_sixteen_functions_of_its_two_inputs(choices):
    layer, rng = dbnets.Gates(16, choices), np.random.default_rng(0)
    x = np.vstack([all_rows(7), awkward(rng, (50, 7))]).astype(np.float32)
    variables = with_tables(jax.jit(layer.init)(KEY, x), SIXTEEN)
    first, second = (x[:, sources] > 0.5 for sources in wiring(layer, variables, 7))
    expected = SIXTEEN[np.arange(16), first + 2 * second]
    np.testing.assert_array_equal(agreed_output(layer, variables, x), expected)


def test_fixed_wiring_reads_all_inputs_evenly_and_follows_the_key():
    layer, x = dbnets.Gates(20, choices=1), np.zeros(8, bool)
    one, other = (wiring(layer, layer.init(jax.random.key(seed), x), 8) for seed in (0, 1))
    assert np.bincount(one.ravel()).tolist() == [5] * 8
    assert (one[0] != one[1]).all()
    assert (one != other).any()


def test_a_deep_net_starts_as_wires():
    net, x = dbnets.gate_net([6] * 4, 6), np.eye(6, dtype=bool)
    votes = jax.jit(lambda: net.apply(net.init(KEY, x), x))()
    assert votes.sum(axis=0).tolist() == [1] * 6


@pytest.mark.parametrize("choices", [1, 3])
def test_a_relaxed_gate_is_the_mixture_of_sixteen_real_valued_gates(choices):
    layer, rng = dbnets.Gates(5, choices, relaxed=True), np.random.default_rng(0)
    x, tables = interior(rng, (9, 7)), interior(rng, (5, 4))
    variables = jax.jit(layer.init)(KEY, x)
    first, second = wiring(layer, variables, 7)

    def mixture(tables, x):
        a, b = x[:, first], x[:, second]
        cases = jnp.stack([(1 - a) * (1 - b), a * (1 - b), (1 - a) * b, a * b], axis=-1)
        shares = jnp.where(SIXTEEN, tables[:, None], 1 - tables[:, None]).prod(axis=-1)
        return jnp.sum(cases @ SIXTEEN.T * shares, axis=-1)

    ours = value_and_pullback(lambda t, x: layer.apply(with_tables(variables, t), x), tables, x)
    assert_close(ours, value_and_pullback(mixture, tables, x))


@pytest.mark.parametrize("layer", [dbnets.Gates(4000, 1, noise=1), dbnets.Lookup(4000, 2, noise=1)])
def test_with_noise_an_entry_is_high_as_often_as_its_weight_says(layer):
    x = np.zeros(4, bool)
    variables = with_tables(
        drawn_weights(layer, x, np.random.default_rng(0)), np.full((4000, 4), 0.8)
    )
    noisy, quiet = jax.jit(lambda w: (layer.apply(w, x, rngs={"dropout": KEY}), layer.apply(w, x)))(
        variables
    )
    assert np.mean(noisy > 0.5) == pytest.approx(0.8, abs=0.025)
    assert_close(quiet, np.full(4000, 0.8))


@pytest.mark.parametrize("choices", [1, *slow(4)])
def test_a_tree_of_ors_is_the_or_of_its_padded_window(choices):
    """Eight leaves read the eight bits of a window, once the wiring is fixed."""
    layer = dbnets.ConvGates(1, choices, size=2, stride=2, padding=1, depth=3)
    rng = np.random.default_rng(0)
    x = (rng.random((20, 4, 6, 2)) < 0.15).astype(np.float32)
    variables = jax.tree.map_with_path(
        lambda path, w: w.at[:].set([0.1, 0.9, 0.9, 0.9]) if "_bits" in path[-1].key else w,
        jax.jit(layer.init)(KEY, x),
    )
    expected = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)]).reshape(20, 3, 2, 4, 4).any(axis=(2, 4))
    found = agreed_output(layer, variables, x)[..., 0]
    assert found.any()
    assert (found == expected).all() if choices == 1 else (found <= expected).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layer", "shape"), [(dbnets.Gates(5, 1), 1), (dbnets.ConvGates(2, None, size=2), (3, 2, 2))]
)
def test_gates_are_hard_equivalent(layer, shape):
    dbnets.check_hard_equivalent(layer, shape, rows=64, draws=2)


def test_the_cost_counts_the_pins_that_matter():
    layer, x = dbnets.Gates(16, choices=1), np.zeros(4, bool)
    variables = with_tables(layer.init(KEY, x), SIXTEEN)
    # Two of the sixteen are constants, and four are a wire or its negation.
    assert jax.jit(lambda w: dbnets.lut_cost(layer, w, 4))(variables) == 10


def test_the_loss_for_bits_leaves_out_what_does_not_count():
    bits, where = np.float32([[0.25, 1], [0.5, 0]]), np.array([[True], [False]])
    loss, slopes = jax.value_and_grad(dbnets.bit_loss)(
        bits, np.float32([[1, 1], [np.nan, -1]]), where
    )
    assert_close((loss, slopes), (0.75**2 / 2, np.array([[-0.75, 0], [0, 0]])))
    for arguments, message in [
        ((bits, bits[0]), "one shape"),
        ((bits, 2 * bits - 1), "targets must hold soft bits"),
        ((bits, bits, where[:, 0]), "where must be Booleans with 2 axes"),
    ]:
        with pytest.raises(ValueError, match=message):
            dbnets.bit_loss(*arguments)


@pytest.mark.parametrize(
    ("net", "shape"),
    [
        (dbnets.gate_net([8, 6], 3), (5,)),
        (dbnets.conv_gate_net([2, 2], [6], 3), (4, 4, 1)),
        (dbnets.lookup_net(6, 3), (6,)),
        (dbnets.conv_lookup_net(6, 6, 3), (7, 7, 1)),
        (dbnets.clause_net(4, 3), (5,)),
        (dbnets.threshold_net(2, 2, 3), (12, 12, 1)),
    ],
)
def test_a_ready_net_gives_votes_on_its_smallest_input(net, shape):
    x = np.zeros((2, *shape), bool)
    assert jax.eval_shape(net.apply, weight_shapes(net, x), x).shape == (2, 3)


@pytest.mark.parametrize(
    ("layer", "shape", "message"),
    [
        (dbnets.Gates(0), (5,), "width must be a whole number"),
        (dbnets.Gates(2, choices=0), (5,), "choices must be a whole number"),
        (dbnets.Gates(2, noise=-1), (5,), "noise must be a number of at least 0"),
        (dbnets.ConvGates(2), (2, 4, 1), "at least 3 × 3"),
        (dbnets.ConvGates(2, padding=-1), (4, 4, 1), "padding must be"),
    ],
)
def test_bad_settings_are_named(layer, shape, message):
    with pytest.raises(ValueError, match=message):
        weight_shapes(layer, np.zeros(shape, bool))

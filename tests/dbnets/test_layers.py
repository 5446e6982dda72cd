import flax.linen as nn
import jax
import numpy as np
import pytest

import dbnets

from .readings import AWKWARD, agreed_output, all_rows, awkward, drawn_weights, value_and_pullback

X = np.vstack([all_rows(5), awkward(np.random.default_rng(0), (200, 5))]).astype(np.float32)
X[-5:] = AWKWARD[:, None]


def in_runs(bits, runs):
    return bits.reshape(*bits.shape[:-1], runs, -1)


def whole(w, most):
    return np.clip(np.round((w - 0.5) * (2 * most + 1)), -most, most)


def at_least(x, t, w):
    agreeing = (x == w).sum(axis=-1)
    return agreeing - 5 / 2 > (np.clip(t, 0, 1) - 0.5) * 3 * np.sqrt(5)


# Each layer's meaning, from bits (rows, 1, n) and its weights in alphabetical order.
MEANINGS = [
    (dbnets.Not(6), lambda x, w: x == w),
    (dbnets.MaskToTrue(6), lambda x, w: np.where(w, x, True)),
    (dbnets.MaskToTrue(6, packed=False), lambda x, w: np.where(w, x, True)),
    (dbnets.MaskToFalse(6), lambda x, w: np.where(w, x, False)),
    (dbnets.MaskToFalse(6, packed=False), lambda x, w: np.where(w, x, False)),
    (dbnets.And(6), lambda x, w: np.where(w, x, True).all(axis=-1)),
    (dbnets.Or(6), lambda x, w: (w & x).any(axis=-1)),
    (dbnets.Xor(6), lambda x, w: (w & x).sum(axis=-1) % 2 == 1),
    (dbnets.MaskedMajority(6, 5), lambda x, w: in_runs(x | ~w, 1).sum(axis=-1) >= 3),
    (dbnets.Clauses(40), lambda x, w: ((x | ~w[0]) & (~x | ~w[1])).all(axis=-1)),
    (dbnets.AtLeast(6), at_least),
    (dbnets.NotVotes(6, 3), lambda x, w: (x == w).reshape(len(x), 3, -1).sum(axis=-1)),
    (dbnets.WeightedVotes(3), lambda x, base, votes: x[:, 0] @ whole(votes, 7).T + whole(base, 28)),
    (dbnets.WithNegations(), lambda x: np.hstack([x[:, 0], ~x[:, 0]])),
    (dbnets.AllOf(), lambda x: x.all(axis=(1, 2))),
    (dbnets.AnyOf(), lambda x: x.any(axis=(1, 2))),
    (dbnets.Majority(), lambda x: x.sum(axis=(1, 2)) >= 3),
    (dbnets.CountHot(), lambda x: (~x).sum(axis=2) == np.arange(6)),
    (dbnets.Harden(), lambda x: x[:, 0]),
    (dbnets.Dropout(0.5), lambda x: x[:, 0]),
    (dbnets.CountHead(3), lambda x: (~x).sum(axis=2) * 3 // 6 == np.arange(3)),
]
NAMES = [type(layer).__name__ for layer, _ in MEANINGS]


def weights_and_output(layer, meaning):
    variables = drawn_weights(layer, X, np.random.default_rng(1))
    named = sorted(variables.get("params", {}).items())
    expected = meaning(X[:, None] > 0.5, *(w > 0.5 if "_bits" in n else w for n, w in named))
    assert np.any(expected != expected[0])
    return variables, expected


@pytest.mark.parametrize(("layer", "meaning"), MEANINGS, ids=NAMES)
def test_three_readings_of_a_layer_have_its_meaning(layer, meaning):
    variables, expected = weights_and_output(layer, meaning)
    np.testing.assert_array_equal(agreed_output(layer, variables, X), expected)


@pytest.mark.slow
@pytest.mark.parametrize(("layer", "meaning"), MEANINGS, ids=NAMES)
def test_layers_are_exact_without_jit(layer, meaning):
    variables, expected = weights_and_output(layer, meaning)
    soft = np.asarray(layer.apply(variables, X))
    np.testing.assert_array_equal(soft > 0.5 if expected.dtype == bool else soft, expected)


@pytest.mark.slow
@pytest.mark.parametrize("layer", [layer for layer, _ in MEANINGS], ids=NAMES)
def test_gradients_are_finite_at_awkward_inputs_and_weights(layer):
    variables = drawn_weights(layer, X, np.random.default_rng(3))
    gradients = jax.tree.leaves(value_and_pullback(layer.apply, variables, X)[1])
    assert all(np.isfinite(gradient).all() and gradient.any() for gradient in gradients)


@pytest.mark.parametrize("layer", [layer for layer, _ in MEANINGS], ids=NAMES)
def test_layers_take_any_batch_axes(layer):
    variables = drawn_weights(layer, X, np.random.default_rng(0))
    shapes = [
        jax.eval_shape(layer.apply, variables, np.zeros((*batch, 5), np.float32)).shape
        for batch in [(), (2, 0)]
    ]
    assert shapes[1] == (2, 0, *shapes[0])


@pytest.mark.parametrize(("layer", "empty"), [(dbnets.And(1), True), (dbnets.Or(1), False)])
def test_a_neuron_of_no_inputs_is_a_constant(layer, empty):
    variables = {"params": {"w_bits": np.float32([[0.5]])}}
    assert (agreed_output(layer, variables, AWKWARD[:, None]) == empty).all()


def test_the_encoder_tests_each_real_against_its_thresholds():
    t = np.float32([[0.25, 0.5, 0.25], [0.7, -1, 2]])
    x = all_rows(2, np.float32([*AWKWARD, 0.25, 0.7, -2, 3]))
    output = agreed_output(dbnets.Encoder(3), {"params": {"t_reals": t}}, x, reals=True)
    np.testing.assert_array_equal(output, x[..., None] > np.clip(t, 1e-6, 1 - 1e-6))


def test_votes_count_contiguous_buckets_and_a_tie_goes_to_the_first():
    x = all_rows(4, AWKWARD)
    output = agreed_output(dbnets.Votes(2), {}, x)
    np.testing.assert_array_equal(output, in_runs(x > 0.5, 2).sum(axis=-1))


def test_a_high_bit_means_class_0():
    output = agreed_output(dbnets.BitHead(), {}, AWKWARD[:, None])
    assert output.argmax(axis=1).tolist() == [1, 1, 1, 0, 0]


def test_patches_are_the_windows_in_row_major_order():
    x = awkward(np.random.default_rng(0), (20, 5, 7, 2))
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), axis=(1, 2))[:, ::2, ::2]
    output = agreed_output(nn.Sequential([dbnets.Patches(3, 2), dbnets.Harden()]), {}, x)
    np.testing.assert_array_equal(output, np.moveaxis(windows, 3, -1).reshape(20, 2, 3, 18) > 0.5)


def test_dropout_acts_only_when_it_has_a_key():
    layer, x = dbnets.Dropout(1.0), np.float32([0.25, 1])
    dropped = jax.jit(lambda key: layer.apply({}, x, rngs={"dropout": key}))(jax.random.key(0))
    assert dropped.tolist() == [0.75, 0]
    assert jax.jit(layer.apply)({}, x).tolist() == [0.25, 1]

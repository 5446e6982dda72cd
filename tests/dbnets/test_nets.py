import flax.linen as nn
import jax
import numpy as np
import pytest

import dbnets
import hardlogic

from .readings import agreed_output, all_rows, awkward, drawn_weights, slow

X = np.vstack([all_rows(6), awkward(np.random.default_rng(0), (200, 6))]).astype(np.float32)
# Each maps six bits to six.
BLOCKS = [
    lambda: [dbnets.WithNegations(), dbnets.And(6)],
    lambda: [dbnets.Or(3), dbnets.WithNegations()],
    lambda: [dbnets.Xor(6)],
    lambda: [dbnets.AtLeast(6)],
    lambda: [dbnets.Not(6), dbnets.Majority()],
    lambda: [dbnets.MaskToTrue(6), dbnets.AllOf()],
    lambda: [dbnets.MaskToFalse(6), dbnets.AnyOf()],
    lambda: [dbnets.MaskedMajority(3, 3), dbnets.Reshape()],
    lambda: [dbnets.Reshape((3, 2), 1), dbnets.CountHot(), dbnets.Xor(2), dbnets.Reshape()],
    lambda: [dbnets.Clauses(6), dbnets.Dropout(0.5)],
]
HEADS = [
    lambda: [dbnets.Votes(3)],
    lambda: [dbnets.NotVotes(4, 2)],
    lambda: [dbnets.WeightedVotes(3)],
    lambda: [dbnets.CountHead(7)],
    lambda: [dbnets.Xor(1), dbnets.BitHead()],
]


def varies(output):
    return np.any(output != output[0])


@pytest.mark.parametrize("seed", [3, *slow(0, 1, 2, 4)])
def test_three_readings_of_a_random_net_agree(seed):
    rng = np.random.default_rng(seed)
    blocks = [BLOCKS[index]() for index in rng.permutation([seed, seed + 5, rng.choice(10)])]
    front = [dbnets.Encoder(1), dbnets.Reshape()] if seed == 1 else []
    net = nn.Sequential([*front, *(layer for each in blocks for layer in each), *HEADS[seed]()])
    apply = jax.jit(lambda variables: dbnets.apply_hard(net, variables, X))
    # Many random nets are constants, which would show nothing.
    draws = (drawn_weights(net, X, rng) for _ in range(100))
    variables = next(each for each in draws if varies(np.asarray(apply(each))))
    assert varies(agreed_output(net, variables, X, reals=bool(front)))


@pytest.mark.slow
def test_fifty_layers_that_each_shrink_the_margin_lose_no_bit():
    layers = [layer for _ in range(50) for layer in (dbnets.Not(1), dbnets.Reshape())]
    net = nn.Sequential(layers)
    variables = drawn_weights(net, X, np.random.default_rng(0))
    negations = sum(w[0] <= 0.5 for w in jax.tree.leaves(variables))
    expected = (X > 0.5) ^ (negations % 2 == 1)
    np.testing.assert_array_equal(agreed_output(net, variables, X), expected)
    np.testing.assert_array_equal(net.apply(variables, X) > 0.5, expected)


def test_gates_give_the_votes_before_and_after_simplifying():
    net = nn.Sequential([dbnets.Xor(4), dbnets.AtLeast(5), dbnets.WeightedVotes(3)])
    variables, bits = drawn_weights(net, X, np.random.default_rng(0)), all_rows(6)
    symbolic = dbnets.to_symbolic(net, variables, 6)
    nodes = bits
    for sources, weights, bias, parity in symbolic.gates:
        sums = (nodes[:, sources] * weights).sum(axis=-1) + bias
        voters = np.where(parity, sums % 2, sums.clip(0, 1))
        nodes = np.hstack([nodes, voters])
    votes = np.asarray(jax.jit(net.apply)(variables, bits))
    assert varies(votes)
    np.testing.assert_array_equal(symbolic.base + voters @ symbolic.points, votes)
    np.testing.assert_array_equal(hardlogic.lower(symbolic.gates, 6).evaluate(bits), voters)


def test_a_constant_net_keeps_its_votes():
    net = nn.Sequential([dbnets.And(4), dbnets.Votes(2)])
    variables = {"params": {"layers_0": {"w_bits": np.zeros((4, 6), bool)}}}
    symbolic = dbnets.to_symbolic(net, variables, 6)
    assert (symbolic.base.tolist(), symbolic.points.shape) == ([2, 2], (0, 2))


def test_the_circuit_prints_the_chosen_literals():
    net = nn.Sequential([dbnets.WithNegations(), dbnets.And(1)])
    variables = {"params": {"layers_1": {"w_bits": np.float32([[0.9, 0.5, 0.1, 0.6]])}}}
    circuit = hardlogic.lower(dbnets.to_gates(net, variables, 2), ["rain", "roof"])
    assert str(circuit) == "rain = true and roof != true"


class Mixed(nn.Module):
    """Two reals and four bits, of which the bits also skip a layer."""

    @nn.compact
    def __call__(self, x):
        tests = dbnets.Reshape()(dbnets.Encoder(2)(x[..., :2]))
        bits = dbnets.WithNegations()(x[..., 2:])
        return dbnets.Xor(4)(jax.numpy.concatenate([dbnets.AtLeast(3)(tests), bits], axis=-1))


@pytest.mark.slow
def test_a_module_may_slice_and_join_reals_and_bits():
    variables = drawn_weights(Mixed(), X, np.random.default_rng(0))
    assert varies(agreed_output(Mixed(), variables, X, reals=True))


def test_a_jitted_layer_does_not_reuse_the_trace_of_another_reading():
    net = nn.jit(dbnets.Encoder)(1)
    variables, x = {"params": {"t_reals": np.float32([[0.25]])}}, np.float32([[0.125], [1]])
    for _ in range(2):
        assert dbnets.apply_hard(net, variables, x).tolist() == [[[False]], [[True]]]
        assert net.apply(variables, x).tolist() == [[[0.25]], [[1]]]
        assert dbnets.to_symbolic(net, variables, 1).tests == [(0, 0.25)]

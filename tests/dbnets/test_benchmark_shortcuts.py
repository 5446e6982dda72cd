"""The benchmarks merge repeated work, which must change neither loss nor gradient."""

import flax.linen as nn
import jax
import numpy as np
import optax
import pytest

import dbnets
from benchmarks.dbnet import distinct_runs, nets, noisy_xor
from benchmarks.dbnet.training import Recipe

from .readings import assert_close, drawn_weights, interior

pytestmark = pytest.mark.slow


def test_scoring_distinct_runs_gives_the_plain_loss_and_gradient():
    rng = np.random.default_rng(0)
    # The places have from 1 to over 128 distinct runs, so they fill unequal numbers of blocks.
    x, labels = rng.random((300, 24)) < np.repeat([0.5, 0, 0.1], 8), rng.integers(2, size=300)
    net = nn.Sequential([dbnets.MaskedMajority(3, 8), dbnets.Reshape(), dbnets.NotVotes(4, 2)])
    variables = drawn_weights(net, x, rng, interior)
    table, positions = distinct_runs.tabulate(x, 8)
    assert np.bincount(table.places).tolist() == [3, 1, 1]

    def measured(votes):
        loss = jax.value_and_grad(lambda w: dbnets.cross_entropy(votes(w), labels))
        return jax.device_get(jax.jit(loss)(variables))

    expected = measured(lambda w: net.apply(w, x))
    assert all(each.any() for each in jax.tree.leaves(expected))
    assert_close(measured(lambda w: distinct_runs.votes(net, w, table, positions)), expected, 1e-6)


class Probe(Recipe):
    """Its first step keeps the gradient in place of the optimizer's state."""

    def init(self, key, batch):
        return drawn_weights(self.net, batch[0], np.random.default_rng(0), interior)

    def optimizer(self, rows):
        return optax.trace(0)


def test_merged_rows_give_the_plain_loss_and_gradient():
    rng = np.random.default_rng(0)
    x, labels = rng.random((200, 4)) < 0.3, rng.integers(2, size=200)
    recipe, key = Probe(net=nets.noisy_xor(), epochs=1, batch_size=200), jax.random.key(0)
    algorithm, rows = noisy_xor.merged(recipe, x, labels)
    assert len(rows[0]) <= 16
    state, metrics = jax.jit(lambda: algorithm.step(key, algorithm.init(key, rows, {}), rows, {}))()
    plain = jax.value_and_grad(lambda w: dbnets.cross_entropy(recipe.net.apply(w, x), labels))
    loss, gradient = jax.jit(plain)(recipe.init(key, (x,)))
    assert_close(metrics["loss"], loss, 1e-6)
    for got, expected in zip(*map(jax.tree.leaves, (state.opt_state, gradient)), strict=True):
        scale = abs(np.asarray(expected)).max()
        assert scale > 0
        assert_close(np.asarray(got) / scale, np.asarray(expected) / scale, 1e-3)

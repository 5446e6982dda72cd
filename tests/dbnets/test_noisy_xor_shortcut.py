"""The noisy XOR benchmark selects its median in NumPy, which must change nothing."""

import os
import subprocess
import sys

import flax.linen as nn
import jax
import numpy as np
import pytest

import dbnets
from benchmarks.dbnet import noisy_xor
from benchmarks.dbnet.training import Recipe
from benchmarks.versions import ROOT

from .readings import drawn_weights, interior


@pytest.mark.slow
def test_selecting_gives_the_loss_and_gradient_of_sorting():
    rng, recipe = np.random.default_rng(0), noisy_xor.RECIPES["paper"]
    x, labels = rng.random((50, 4)) < 0.5, rng.integers(2, size=50)
    *front, _, head = recipe.net.layers
    net = nn.Sequential([*front, dbnets.Majority(direct=True), head])
    variables = jax.tree.map(np.array, drawn_weights(net, x, rng, interior))
    # Equal NOTs tie for the median, and one beyond 1 is clipped.
    nots = variables["params"]["layers_3"]["w_bits"]
    nots[1:4], nots[5, 0] = nots[0], 1.2
    ours, oracle = (
        jax.jit(jax.value_and_grad(each.loss))(variables, jax.random.key(0), x, labels)
        for each in (recipe, Recipe(net=net, epochs=1, batch_size=50))
    )
    for got, expected in zip(*map(jax.tree.leaves, (ours, oracle)), strict=True):
        scale = abs(np.asarray(expected)).max()
        assert scale > 0
        np.testing.assert_allclose(got, expected, atol=1e-4 * scale)


_ON_ONE_CORE = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

import jax
import numpy as np
from benchmarks.dbnet.noisy_xor import RECIPES

recipe, key = RECIPES["paper"], jax.random.key(0)
variables = recipe.init(key, (np.zeros((1, 12)),))
logits = jax.jit(lambda x: recipe.logits(variables, key, x[:, :12]))
# JAX copies so large an input in the background, and then runs the call in that thread.
inputs = (np.full((500, 4000), n % 2, np.float32) for n in range(300))
print(sum(len(jax.device_get(logits(x))) for x in inputs))
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to choose its cores")
def test_selecting_does_not_deadlock_on_one_core():
    command = [sys.executable, "-c", _ON_ONE_CORE]
    assert int(subprocess.check_output(command, cwd=ROOT, timeout=120)) == 300 * 500

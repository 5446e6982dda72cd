import re

import chex
import jax
import numpy as np
import pytest

import train

from .families import ALGORITHMS, DATA


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rns", "dbnet", "gradual"])
def test_seeds_and_a_sweep_in_one_call(name):
    chex.clear_trace_counter()
    algorithm = ALGORITHMS[name]
    once = train.Algorithm(algorithm.init, chex.assert_max_traces(algorithm.step, n=1))

    def losses(seeds, rates):
        sweep = {"learning_rate": rates}
        return train.run(once, DATA, epochs=40, seed=seeds, sweep=sweep).history["loss"]

    first, second = losses([0, 0, 1], [0.02, 0.0, 0.02]), losses([1, 2, 0], [0.02, 0.5, 0.0])
    np.testing.assert_allclose(first[[2, 1]], second[[0, 2]], rtol=1e-4)
    assert first[0, 0] == pytest.approx(first[1, 0])
    assert first[0, 0] != first[2, 0]
    assert first[0, -1] < 0.8 * first[1, -1]


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_step_lowers_for_cuda(name):
    algorithm, key, hyper = ALGORITHMS[name], jax.random.key(0), {"learning_rate": 0.01}
    state = jax.eval_shape(algorithm.init, key, DATA, hyper)

    def step(leaves, batch):  # flat, since export wants every pytree class registered
        whole = jax.tree.unflatten(jax.tree.structure(state), leaves)
        return jax.tree.leaves(algorithm.step(key, whole, batch, hyper))

    exported = jax.export.export(jax.jit(step), platforms=["cuda"])(jax.tree.leaves(state), DATA)
    assert exported.platforms == ("cuda",)
    products = re.findall(r"stablehlo\.dot_general.*", exported.mlir_module())
    assert products
    # The RNS layer's count is exact at any precision, and only its gradient is rounded.
    if name != "dbnet":
        rounded = [product for product in products if "HIGHEST" not in product]
        assert len(rounded) <= {"rns": 4, "rns, two layers": 10}.get(name, 0)

import jax
import numpy as np
import pytest

import dbnets
from benchmarks.dbnet import nets

from .readings import AWKWARD, assert_close, weight_shapes


@pytest.mark.parametrize(
    ("net", "inputs", "weights"),
    [(nets.iris, 16, 1888), (nets.noisy_xor, 12, 2304), (nets.mnist, 784, 105_840)],
)
def test_the_papers_nets_have_its_numbers_of_weights(net, inputs, weights):
    shapes = weight_shapes(net(), np.zeros((1, inputs), bool))
    assert sum(w.size for w in jax.tree.leaves(shapes)) == weights


@pytest.mark.slow
@pytest.mark.parametrize(
    ("initializer", "least", "most", "high"),
    [
        (dbnets.Not(1).initializer, 0.49, 0.51, 0.5),
        (dbnets.MaskToTrue(1).initializer, 0, 1, 0.5),
        (dbnets.And(1).initializer, 0.001, None, 0.00135),
        (dbnets.Or(1).initializer, 0.001, 0.999, 0.8413),
        (dbnets.bernoulli(0.01, 0.501, 0.3), 0.3, 0.501, 0.01),
    ],
)
def test_initial_weights(initializer, least, most, high):
    w = np.asarray(initializer(jax.random.key(0), (200, 200)))
    assert w.min() == pytest.approx(least, abs=2e-4)
    assert w.max() <= 0.999 if most is None else w.max() == pytest.approx(most, abs=2e-4)
    assert (w > 0.5).mean() == pytest.approx(high, abs=4 * np.sqrt(high / w.size))


def test_only_bit_weights_harden():
    hard = dbnets.harden_weights({"w_bits": AWKWARD, "t_reals": AWKWARD, "kernel": AWKWARD})
    assert hard["w_bits"].tolist() == [False, False, False, True, True]
    assert hard["t_reals"].tolist() == hard["kernel"].tolist() == AWKWARD.tolist()


def test_updates_stop_just_inside_the_range_for_the_layers_weights_alone():
    names, link = ("w_bits", "t_reals", "kernel"), dbnets.stay_in_range()
    weights = dict.fromkeys(names, np.float32([0.1, 0.5, 0.9]))
    updates = dict.fromkeys(names, np.float32([-0.3, 0.2, 0.3]))
    shortened, _ = jax.jit(link.update)(updates, link.init(weights), weights)
    inside = np.array([-0.099, 0.2, 0.099])
    assert_close(shortened, {"w_bits": inside, "t_reals": inside, "kernel": updates["kernel"]})

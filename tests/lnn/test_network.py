import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose

import lnn
from lnn import LNN, Layer, forward
from lnn._network import as_network, live_weights

from .random_logic import integer_network, numpy_forward, points


@pytest.mark.parametrize("seed", range(4))
def test_forward_pass_and_closure_of_the_grid(seed):
    network, x = integer_network(seed, outputs=2), points()
    values = np.asarray(jax.jit(forward)(network, x))
    assert_allclose(values, numpy_forward(network, x), atol=1e-5)
    assert set(values[:81].ravel()) <= {0, 0.5, 1}


@pytest.mark.parametrize(("merge", "expected"), [(-2, 0), (-1, 0.3), (0, 1), (1, 1)])
def test_merge_neuron(merge, expected):
    assert_allclose(forward([Layer([[0]], [0.7], [merge])], [0.6]), [expected], atol=1e-6)


def test_the_flax_module_is_the_pure_function():
    net, x = LNN(widths=(3, 2), blocks=2), points()
    variables = jax.jit(net.init)(jax.random.key(0), x)
    layers = as_network(variables)
    assert [(layer.weights.shape, layer.merge is not None) for layer in layers] == [
        ((3, 4), False),
        ((3, 3), True),
        ((3, 3), True),
        ((2, 3), False),
    ]
    assert 0 < abs(layers[0].weights).max() <= 1 / 8
    assert_allclose(jax.jit(net.apply)(variables, x), numpy_forward(layers, x), atol=1e-6)
    assert lnn.to_formula(lnn.crisp_crystallize(variables), output=1) == lnn.parse("0")


def test_a_leak_changes_gradients_and_no_value():
    def value(x, leak):
        return forward([Layer([[1.0]], [2.0])], x, leak=leak)[0]

    assert [float(v.sum()) for v in jax.value_and_grad(value)(np.array([0.5]), 0.5)] == [1, 0.5]


def test_only_weights_that_reach_the_output_are_live():
    network = [Layer([[1, 1], [1, -1]], [0, 0]), Layer([[0, 0], [1, 1]], [0, 0], [0, 0])]
    assert live_weights(as_network([*network, Layer([[1, 0]], [0])])) == 3
    assert live_weights(as_network([*network, Layer([[0, 1]], [0])])) == 7


@pytest.mark.parametrize(
    ("network", "x", "message"),
    [
        ([], [0], "at least one layer"),
        ([Layer([1], [0])], [0], "layer 0 needs weights"),
        ([Layer([[1]], [0]), Layer([[1, 1]], [0])], [0], "layer 1 has 2 inputs"),
        ([Layer([[1, 1]], [0], [0])], [0, 0], "needs square weights"),
        ([Layer([[1]], [0])], [0, 0], "has 1 inputs"),
        ([Layer([[1]], [0])], [2], r"must lie in \[0, 1\]"),
        ({"params": {"Dense_0": {}}}, [0], "variables of an LNN"),
    ],
)
def test_bad_networks_and_inputs(network, x, message):
    with pytest.raises(ValueError, match=message):
        forward(network, x)

import itertools

import numpy as np
import pytest

from hardlogic import InputError, lower

BITS = np.array(list(itertools.product([0, 1], repeat=6)))


@pytest.mark.parametrize("seed", range(30))
def test_random_integer_networks_keep_their_truth_table(seed):
    rng = np.random.default_rng(seed)
    nodes, layers = BITS, []
    for _ in range(4):
        layer = {
            "sources": rng.integers(nodes.shape[1], size=(7, 4)),
            "weights": rng.integers(-2, 3, (7, 4)),
            "bias": rng.integers(-1, 3, 7),
            "parity": rng.random(7) < 0.25,
        }
        total = (nodes[:, layer["sources"]] * layer["weights"]).sum(axis=-1) + layer["bias"]
        nodes = np.hstack([nodes, np.where(layer["parity"], total % 2, total.clip(0, 1))])
        layers.append(layer)
    np.testing.assert_array_equal(lower(layers, 6).evaluate(BITS), nodes[:, -7:])
    np.testing.assert_array_equal(lower(layers, 6, outputs=[9, 0]).evaluate(BITS), nodes[:, [9, 0]])


def test_a_circuit_prints():
    layer = {"sources": [[0, 1, 2]] * 2, "weights": [[1, 1, 1], [1, 1, 0]], "bias": [-1, 0]}
    assert str(lower([layer], ["a", "b", "c"])).splitlines() == [
        "at_least(2; a = true, b = true, c = true)",
        "a = true or b = true",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [[0.5, 1]]}, "weights as an array of 32-bit integers"),
        ({"bias": None}, "needs bias"),
        ({"bias": [0, 0]}, r"shape \(1,\)"),
        ({"sources": [[0, 2]]}, "only the nodes 0 to 1"),
        ({"sources": [[0, -1]]}, "only the nodes 0 to 1"),
    ],
)
def test_bad_layers_are_named(change, message):
    with pytest.raises(InputError, match=message):
        lower([{"sources": [[0, 1]], "weights": [[1, 1]], "bias": [0]} | change], 2)

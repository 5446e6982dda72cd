"""Random nets against their circuits. The oracle is each net's own forward pass."""

import flax.linen as nn
import jax
import numpy as np
import pytest

import dbnets
import lnn
import rns_jax
from hardlogic import InputError, to_circuit, to_model

from ...notes import allow_notes
from .test_to_model import AS_BITS, BITS, TABLE, hard, random_variables

pytestmark = allow_notes("that training did not see", "no values at all")
MACHINE = nn.Sequential(
    (dbnets.Recurrent(dbnets.Lookup(3, 3), state=3, initial=(1, 0, 1)), dbnets.Lookup(2, 3))
)


def drawn(net, x):
    return random_variables(net, x, draw=np.random.default_rng(1).random)


def test_separate_bits_stay_apart():
    net = nn.Sequential((dbnets.Lookup(6, 3), dbnets.Lookup(3, 3)))
    circuit = to_circuit(net, variables := drawn(net, BITS), TABLE, ["z", "x", "y"], **AS_BITS)
    assert (circuit.input_names, circuit.output_names) == (list(TABLE), ("z", "x", "y"))
    assert np.array_equal(circuit.evaluate(TABLE), hard(net, variables, BITS))
    with pytest.raises(InputError, match="to_circuit"):
        to_model(net, variables, TABLE, **AS_BITS)


def test_votes_on_real_inputs_give_the_winner():
    x = np.random.default_rng(0).random((200, 2))
    net = nn.Sequential((dbnets.Encoder(3), dbnets.Reshape(), dbnets.Lookup(9, 2), dbnets.Votes(3)))
    votes = hard(net, variables := drawn(net, x), x)
    winners = np.eye(3, dtype=bool)[votes.argmax(axis=1)]
    for head, expected in ("auto", winners), ("winner", winners), ("positive", votes > 0):
        assert np.array_equal(to_circuit(net, variables, 2, head=head).evaluate(x), expected)


def test_an_rns_gives_its_rules_or_what_its_head_decides():
    net, x = rns_jax.RNS(3, rns_jax.Config(widths=(12,))), 2.0 * BITS - 1
    rng = np.random.default_rng(0)
    variables = random_variables(net, x, draw=lambda shape: rng.normal(size=shape))
    scores = np.asarray(jax.jit(net.apply)(variables, x))
    assert len(to_circuit(net, variables, 6).outputs) == len(variables["params"]["head"]["kernel"])
    assert np.array_equal(to_circuit(net, variables, 6, head="positive").evaluate(BITS), scores > 0)
    winners = to_circuit(net, variables, 6, head="winner").evaluate(BITS)
    assert np.array_equal(winners, np.eye(3)[scores.argmax(axis=1)])


def test_a_lukasiewicz_network_gives_its_outputs():
    rng = np.random.default_rng(0)
    layers = [lnn.Layer(rng.integers(-1, 2, (4, n)), rng.integers(-1, 2, 4)) for n in (6, 4)]
    assert np.array_equal(to_circuit(None, layers, 6).evaluate(BITS), lnn.forward(layers, BITS))
    with pytest.raises(InputError, match="use thresholds"):
        to_circuit(None, layers, 6, ranges=(0, 1))


def test_a_recurrent_net_keeps_its_state():
    x = BITS[:, 4:].reshape(10, 40, 2)
    circuit = to_circuit(MACHINE, variables := drawn(MACHINE, x), ["s1", "y1"])
    assert circuit.initial
    assert np.array_equal(circuit.evaluate(x), expected := hard(MACHINE, variables, x))
    circuit = to_circuit(MACHINE, variables, ["age"], thresholds=[30, 60])
    assert np.array_equal(circuit.evaluate({"age": TABLE["age"][:40]}), expected[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outputs": ["y"]}, "there are 2 outputs, but 1 names"),
        ({"outputs": "yz"}, "outputs must be a list"),
        ({"outputs": ["a", "z"]}, '"a" is used twice'),
        ({"state": ["s", "t"]}, "there are 3 bits of state, but 2 names"),
        ({"head": "top"}, "head must be one of"),
        ({"head": "none"}, "takes neither head nor shape"),
    ],
)
def test_wrong_names_are_named(options, message):
    with pytest.raises(InputError, match=message):
        to_circuit(MACHINE, drawn(MACHINE, np.zeros((1, 2), bool)), ["a", "b"], **options)

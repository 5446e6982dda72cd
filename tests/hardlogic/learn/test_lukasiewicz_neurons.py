import numpy as np
import pytest

from hardlogic.learn.dataset import Dataset
from hardlogic.learn.head import Likelihood
from hardlogic.learn.lukasiewicz.editing import Editor
from hardlogic.learn.lukasiewicz.formulas import formulas_of
from hardlogic.learn.lukasiewicz.inputs import conditions_of
from hardlogic.learn.lukasiewicz.neurons import Neuron, Neurons
from hardlogic.table.conditions import Ramp
from hardlogic.table.frames import as_table

from ..tables import loans


def dataset(table, labels):
    return Dataset.of(as_table(table), "class", (0, 1), np.asarray(labels, int))


@pytest.mark.parametrize("graded", [False, True])
def test_spelling_and_lowering_keep_each_neurons_values(graded):
    rng, (frame, labels) = np.random.default_rng(0), loans()
    frame["town"], frame["floor"] = rng.choice(list("abcd"), 400), rng.integers(4, size=400)
    data = dataset(frame, labels == "bad")
    neurons = Neurons(data, conditions_of(data, graded=graded))
    weights = rng.choice([-1, 0, 1], (150, len(neurons.inputs)), p=[0.2, 0.6, 0.2])
    sums = weights @ neurons.inputs
    biases = -np.floor(np.median(sums, axis=1))
    expected = np.clip(sums + biases[:, None], 0, 1)

    plain = list(map(Neuron.of_weights, weights, biases))
    short = list(map(neurons.shortest, plain))
    assert sum(len(n.literals) for n in short) < sum(len(n.literals) for n in plain)
    circuit = neurons.circuit(short)
    assert np.array_equal(neurons.truth(short), expected)
    assert np.array_equal(circuit.truth(data.values, data.n_rows), expected)
    assert circuit.n_literals <= sum(map(neurons.printed, short))
    assert len(formulas_of(circuit)) == 150


def test_editing_repairs_a_neuron_within_its_budget():
    bits = np.random.default_rng(0).random((500, 6)) < 0.5
    data = dataset(bits, bits[:, :3].sum(axis=1) + ~bits[:, 3] >= 3)
    neurons = Neurons(data, conditions_of(data, graded=False))
    scores = np.full((1, 500), -2, np.float32)
    editor = Editor(neurons, Likelihood(data), np.array([4.0]), scores, mean=0.3, ridge=1)
    assert editor.improved(Neuron(2, (1, 2, 6)), 2, np.inf)[0] == Neuron(3, (1, 2, 3, -4))
    assert len(editor.improved(Neuron(2, (1, 2, 6)), 2, 3)[0].literals) <= 3


def test_ramps_have_round_ends_that_cover_the_values():
    values = np.random.default_rng(0).uniform(18.3, 79.1, 300)
    data = dataset({"age": [*values, np.inf, np.nan]}, [0, 1] * 151)
    ramps = [c for c in conditions_of(data, graded=True) if isinstance(c, Ramp)]
    assert ramps[0].low <= values.min() < values.max() <= ramps[0].high
    assert all(ramp.low % 1 == ramp.high % 1 == 0 for ramp in ramps)
    assert len(ramps) == 5

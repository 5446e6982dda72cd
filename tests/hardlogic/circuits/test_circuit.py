import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hardlogic import InputError, Model, NamedCircuit, load, lower
from hardlogic.report import plot_circuit

from ...notes import allow_notes
from ..random_models import ROWS, ROWS_2
from .machines import Machine, counter, on_columns, random_runs

RELEASED = Path(__file__).parent.parent / "model" / "released"
SEEDS = range(12)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_machine_runs_as_written_and_as_simplified(seed):
    machine, runs = Machine(seed, state=seed % 6), random_runs()
    expected, shorter = list(map(machine.run, runs)), machine.circuit.simplify()
    assert (
        machine.circuit.evaluate(runs).tolist()
        == shorter.evaluate(runs.tolist()).tolist()
        == expected
    )
    assert (
        machine.circuit.evaluate({"b": runs[0, :, 1], "a": runs[0, :, 0]}).tolist() == expected[0]
    )
    assert (shorter.input_names, shorter.output_names) == (["a", "b"], ("p", "q"))
    outputs, state = machine.circuit.step(runs[:, 0])
    assert machine.circuit.step(runs[:, 1], state)[0].tolist() == [run[1] for run in expected]
    assert outputs.tolist() == [run[0] for run in expected]


def test_simplifying_drops_constant_copied_and_idle_state():
    circuit = NamedCircuit.from_text("""
        input a
        state own, low, idle
        state opposite, initially true
        output y = (own and not opposite) or low
        next own = parity(a, own)
        next opposite = parity(a, opposite)
        next low = low and a
        next idle = not idle
    """)
    short = "input a\nstate own\noutput y = own\nnext own = parity(a, own)"
    assert circuit.simplify() == NamedCircuit.from_text(short)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_form_reads_back_equal(seed, tmp_path):
    for circuit in Machine(seed, state=seed % 4).circuit, on_columns(seed, seed % 2 == 1)[0]:
        for name in "c.json", "c.txt":
            circuit.save(tmp_path / name)
            assert load(tmp_path / name) == circuit
        assert pickle.loads(pickle.dumps(circuit)) == circuit


@pytest.mark.parametrize("seed", SEEDS)
@allow_notes("that training did not see", "no values at all")
def test_other_inputs_are_read_as_a_model_reads_them(seed):
    circuit, model = on_columns(seed, seed % 2 == 1)
    rows = ROWS_2 if seed % 2 else [row for row in ROWS if row["and"] is not None]
    assert np.array_equal(circuit.simplify().evaluate(rows), model.circuit.evaluate(rows))


def test_any_name_stays_a_name():
    names = ["g1", "input", "state", "previous", "initially", "a b\n`", "not", "circuit"]
    layer = {"sources": [range(8)], "weights": [[1] * 8], "bias": [-3]}
    copies = {"sources": [[8], [8]], "weights": [[1], [-1]], "bias": [0, 1]}
    circuit = NamedCircuit.from_circuit(lower([layer, copies], names), ["output", "g2"])
    assert NamedCircuit.from_text(str(circuit)) == circuit
    assert circuit.prove("g1 and input and state and previous implies output and not g2")


@pytest.mark.parametrize("name", ["v3-circuit.json", "v3-circuit.txt"])
def test_a_stored_circuit_keeps_its_meaning(name):
    rows = {"press": [1, 0, 1, 1, 0], "level": [9, 9, 1, None, 3], "mode": list("abbaa")}
    circuit = load(RELEASED / name)
    assert (circuit.output_names, circuit.state_names) == (("light", "alarm"), ["on", "armed"])
    assert circuit.evaluate(rows).T.tolist() == [[1, 1, 0, 1, 1], [1, 1, 0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("input a", "at least one output"),
        ("input a\ny = b", 'line 2.*"b" is neither'),
        ("input a\na = not a", '"a" is defined twice'),
        ("input a, a\ny = a", "declared twice"),
        ("input a\nstate s\ny = s", 'no next line for "s"'),
        ("input a\ny = a\nnext s = a", '"s" is not declared as state'),
        ("column x: number\ny = ramp(x, 0, 1)", "a ramp is graded"),
        ("hardlogic 99\ncircuit", "upgrade hardlogic"),
        ("hardlogic 2\nscale 1", "not a circuit"),
    ],
)
def test_a_wrong_text_is_named(text, message):
    with pytest.raises(InputError, match=message):
        NamedCircuit.from_text(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outputs": [{"name": "y", "node": 99}]}, "output 1: it refers to a node"),
        ({"outputs": [{"name": ["y"], "node": 1}]}, "a name must be text"),
        ({"state": [{"initial": 1, "node": 1}]}, "starts as true or false"),
        ({"state": [{"initial": True, "node": 1}] * 9}, "one for each bit of state"),
        ({"state": 2}, "must be a list"),
        ({"clock": "falling"}, 'unknown key "clock"'),
    ],
)
def test_a_damaged_file_is_named(change, message, tmp_path):
    counter(2).save(path := tmp_path / "c.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"damaged.*{message}"):
        load(path)


@allow_notes("no values at all")
def test_wrong_rows_and_states_are_named():
    circuit = counter(3)
    with pytest.raises(InputError, match=r"3 bits of state.*not \(2,\)"):
        circuit.step([[1]], [0, 1])
    with pytest.raises(InputError, match="must hold bits"):
        circuit.step([[1]], [0, 1, 2])
    with pytest.raises(InputError, match="cannot be missing"):
        circuit.evaluate({"tick": [True, None]})
    with pytest.raises(InputError, match="4 columns, but the circuit has 1 inputs"):
        circuit.evaluate(np.zeros((2, 5, 4), bool))
    with pytest.raises(InputError, match="is a circuit"):
        Model.from_text(str(circuit))


def test_a_drawing_names_the_ports():
    texts = [text.get_text().strip() for text in plot_circuit(counter(2)).axes[0].texts]
    assert {"tick", "n0", "n1", "full", "next n0", "next n1", "parity"} <= set(texts)


@pytest.mark.slow
def test_using_a_circuit_imports_no_jax():
    program = (
        f"import sys, hardlogic; c = hardlogic.load({str(RELEASED / 'v3-circuit.json')!r})\n"
        "assert c.diff(c.simplify()); c.export('verilog'); assert 'jax' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.utils.estimator_checks import parametrize_with_checks

import hardlogic
from benchmarks.hardware import tools
from hardlogic import CircuitClassifier, InputError
from hardlogic.budgeted import fit
from hardlogic.cli import main

from ...notes import allow_notes
from ..export.engines import need
from ..learn.test_scikit_learn import weights_are_not_repeats
from ..tables import loans


def bits(n_rows, n_inputs, seed=0):
    return np.random.default_rng(seed).random((n_rows, n_inputs)) < 0.5


def number(x):
    return x @ 2 ** np.arange(x.shape[1])


def ands_in_aiger(model):
    return int(model.export("aiger").split()[5])


@pytest.fixture
def no_nets(monkeypatch):
    monkeypatch.setattr(fit, "_FEWEST_FOR_NETS", np.inf)


FUNCTIONS = {
    "a parity of 25 inputs": (30, lambda x: x[:, :25].sum(axis=1) % 2),
    "a symmetric function": (14, lambda x: np.isin(x.sum(axis=1), [3, 6, 7, 10])),
    "a bit of a sum": (12, lambda x: (number(x[:, :4]) + number(x[:, 4:8])) >> 3 & 1),
    "three classes": (10, lambda x: number(x[:, :4]) % 3),
}


@pytest.mark.parametrize(("n_inputs", "function"), FUNCTIONS.values(), ids=FUNCTIONS)
def test_it_learns_logic_of_which_no_input_gives_a_hint(n_inputs, function, no_nets):
    x, new = bits(2000, n_inputs), bits(2000, n_inputs, 1)
    fitted = CircuitClassifier(max_ands=500).fit(x, function(x))
    assert fitted.score(new, function(new)) > 0.99
    assert ands_in_aiger(fitted.model_) == fitted.circuit_["ands"] <= 500


def test_noise_gives_a_constant():
    x = bits(1000, 13)
    fitted = CircuitClassifier(max_ands=1000).fit(x[:, 1:], x[:, 0])
    assert fitted.circuit_["ands"] == 0


def test_the_order_and_the_names_of_the_columns_make_no_difference(no_nets):
    x, new = bits(600, 12), bits(500, 12, 1)
    y, order = number(x[:, :6]) * number(x[:, 6:]) > 700, np.random.default_rng(0).permutation(12)
    first, second = (CircuitClassifier(max_ands=150).fit(each, y) for each in (x, x[:, order]))
    assert (first.predict_proba(new) == second.predict_proba(new[:, order])).all()


def test_a_larger_budget_buys_accuracy_and_none_is_exceeded(no_nets):
    x, new = bits(1000, 11), bits(2000, 11, 1)
    scores = []
    for most in (3, 30, 150):
        fitted = CircuitClassifier(max_ands=most).fit(x, x.sum(axis=1) > 5)
        assert ands_in_aiger(fitted.model_) <= most
        scores.append(fitted.score(new, new.sum(axis=1) > 5))
    assert 0.6 < scores[0] < scores[1] < scores[2] == 1


def test_a_table_of_all_types_with_both_limits_is_saved_and_read_again(tmp_path, no_nets):
    frame, risk = loans()
    fitted = CircuitClassifier(max_luts=12, max_ands=60).fit(frame, risk)
    assert fitted.circuit_["luts"] <= 12
    assert ands_in_aiger(fitted.model_) <= 60
    assert fitted.score(frame, risk) > pd.Series(risk).value_counts(normalize=True).max() + 0.05
    assert (
        fitted.classes_[fitted.predict_proba(frame).argmax(axis=1)] == fitted.predict(frame)
    ).all()
    fitted.model_.save(tmp_path / "m.json")
    assert hardlogic.load(tmp_path / "m.json") == fitted.model_


@pytest.mark.parametrize(("limit", "unit"), [("max_luts", "LUTs"), ("max_ands", "AND nodes")])
def test_a_budget_that_cannot_be_met_is_refused_and_the_one_it_names_is_met(limit, unit, no_nets):
    x = bits(300, 6)
    y = number(x[:, :3])
    with pytest.raises(
        InputError, match=f"a budget of 2 {unit} cannot be met.* 8 classes"
    ) as error:
        CircuitClassifier(**{limit: 2}).fit(x, y)
    needed = int(re.search(r"takes (\d+)", str(error.value))[1])
    assert CircuitClassifier(**{limit: needed + 20}).fit(x, y).score(x, y) > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_luts": 0}, "max_luts must be a whole number of at least 1"),
        ({"max_ands": 2.5}, "max_ands must be a whole number"),
        ({"epochs": 0}, "epochs must be a whole number"),
        ({"image_shape": 6}, r"image_shape must be \(height, width\)"),
        ({"image_shape": (2, 2)}, "has 4 values, but the table has 6 columns"),
        ({"image_shape": (2, 3), "column_types": {"c1": "category"}}, "pixels are numbers"),
    ],
)
def test_bad_options_are_named(options, message):
    x = bits(50, 6)
    with pytest.raises(InputError, match=message):
        CircuitClassifier(**options).fit(x, x[:, 0])


def test_images_of_another_shape_are_refused():
    images = bits(100, 6).reshape(-1, 2, 3)
    fitted = CircuitClassifier().fit(images, images[:, 1, 0] & images[:, 0, 1])
    assert set(fitted.model_.circuit.tested) == {"c2", "c4"}
    with pytest.raises(InputError, match=r"the images are \(3, 2\)"):
        fitted.predict(images.reshape(-1, 3, 2))


@pytest.mark.slow
def test_exact_logic_needs_no_jax():
    code = (
        "import sys, numpy, hardlogic; x = numpy.random.default_rng(0).random((600, 9)) < 0.5; "
        "hardlogic.CircuitClassifier(max_luts=9).fit(x, x.sum(1) % 2); "
        "assert 'jax' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_a_net_for_images_stays_within_its_budget_as_yosys_and_abc_count():
    need("iverilog", "yosys", "yosys-abc")
    x, y = load_digits().images, load_digits().target
    fitted = CircuitClassifier(max_luts=450).fit(x[::2], y[::2])
    assert fitted.circuit_["learner"] == "lookups"
    assert fitted.score(x[1::2], y[1::2]) > 0.92
    assert 300 < tools.count_luts(fitted.model_, points=True).luts <= 450
    assert tools.count_ands(fitted.model_) <= fitted.circuit_["ands"]
    assert tools.count_wrong(fitted.model_, x[1:200:2].reshape(-1, 64)) == 0


@pytest.mark.slow
def test_images_without_a_budget_get_convolutions():
    x, y = np.kron(load_digits().images, np.ones((2, 2))), load_digits().target
    fitted = CircuitClassifier(epochs=15).fit(x[::2], y[::2])
    assert fitted.circuit_["learner"] == "convolutions"
    assert fitted.score(x[1::2], y[1::2]) > 0.94


@pytest.mark.slow
def test_a_table_without_a_budget_gets_boosting(no_nets, monkeypatch):
    monkeypatch.setattr(fit, "learn_trees", lambda task: ())  # they are slow here, and lose
    x = np.random.default_rng(0).normal(size=(6000, 12))
    y = x.sum(axis=1) > 0
    fitted = CircuitClassifier().fit(x[:3000], y[:3000])
    assert fitted.circuit_["learner"] == "boosting"
    assert fitted.score(x[3000:], y[3000:]) > 0.9


@pytest.mark.slow
@parametrize_with_checks(
    [CircuitClassifier(max_ands=300)], expected_failed_checks=weights_are_not_repeats
)
@allow_notes("away by itself")
def test_estimator_checks(estimator, check, no_nets, monkeypatch):
    # Hundreds of fits test the interface, and the trees add nothing to that.
    monkeypatch.setattr(fit, "learn_trees", lambda task: ())
    check(estimator)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = bits(400, 8)
    frame = pd.DataFrame(x.astype(int), columns=list("abcdefgh"))
    frame.assign(odd=x[:, :7].sum(axis=1) % 2).to_csv("t.csv", index=False)

    def run(*options):
        status = main(["fit", "t.csv", "--target", "odd", "-o", "m.json", *options])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("options", [["--max-ands", "18"], ["--max-luts=3", "--image-shape=2,4"]])
def test_the_command_saves_a_circuit_within_the_budget(command, options):
    status, out, _ = command(*options)
    assert (status, out.splitlines()[0]) == (
        0,
        "Saved a circuit of 2 LUTs or 18 AND nodes to m.json",
    )
    new = bits(200, 8, 1)
    assert (hardlogic.load("m.json").predict(new.astype(int)) == new[:, :7].sum(axis=1) % 2).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-luts 9 --max-rules 3", "--max-rules cannot go with --max-luts"),
        ("--max-ands 9 --increasing a", "--increasing cannot go with --max-ands"),
        ("--max-ands 9 --checkpoint c", "--checkpoint cannot go with --max-ands"),
        ("--max-ands 9 --task regress", "--max-ands is for classes"),
        ("--max-luts 0", "max_luts must be a whole number of at least 1"),
        ("--image-shape 3,3", "has 9 values, but the table has 8 columns"),
        ("--image-shape 2,4 --type a=category", "pixels are numbers"),
    ],
)
def test_the_command_refuses_what_a_circuit_would_ignore(command, options, message):
    status, out, err = command(*options.split())
    assert (status, out) == (2, "")
    assert message in err

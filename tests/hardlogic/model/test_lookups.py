import itertools
import pickle

import numpy as np
import pytest

from hardlogic import InputError, Model, load
from hardlogic.model.circuit import Builder
from hardlogic.table.columns import Column
from hardlogic.table.conditions import Compare, OneOf

from ..random_models import rule_lines, text_model

A, B, C = "age > 1", "debt > 2", "smoker = true"


def lookup_net(widths, n_inputs, n_classes, seed=0):
    """Layers of random six-input tables, each of the last voting for one class, and their votes."""
    rng = np.random.default_rng(seed)
    builder = Builder(Column(f"c{index}", "boolean") for index in range(n_inputs))
    nodes = np.array([builder.condition(OneOf(name, (True,))) for name in builder.columns])
    layers = []
    for width in widths:
        wiring, tables = rng.integers(len(nodes), size=(width, 6)), rng.random((width, 64)) < 0.5
        nodes = np.array(list(map(builder.lookup, tables, nodes[wiring])))
        layers.append((wiring, tables))
    points = np.eye(n_classes, dtype=int)[np.arange(len(nodes)) % n_classes]

    def votes(bits):
        for wiring, tables in layers:
            bits = tables[np.arange(len(tables)), bits[:, wiring] @ 2 ** np.arange(6)]
        return bits @ points

    zeros = np.zeros(n_classes, int)
    model = Model(target="y", classes=np.arange(n_classes), positive=None, scale=1, base=zeros,
                  circuit=builder.finish(nodes), rule_points=points, offsets=zeros)  # fmt: skip
    return model, votes


def test_layers_of_tables_give_their_votes_in_every_form(tmp_path):
    model, votes = lookup_net([70, 50], 30, 4)
    bits = np.random.default_rng(1).random((1100, 30)) < 0.5
    model.save(tmp_path / "m.json")
    assert load(tmp_path / "m.json") == Model.from_text(str(model)) == model
    for form in (model, model.simplify(), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(form.points(bits), votes(bits))


def test_the_first_input_is_the_lowest_bit_and_the_first_digit_is_entry_0():
    model = text_model(f'lookup("01001110"; {A}, {B}, {C}) +1')
    cases = itertools.product([False, True], [0, 5], [0, 5])
    rows = [{"smoker": c, "debt": b, "age": a} for c, b, a in cases]
    assert model.points(rows).tolist() == [0, 1, 0, 0, 1, 1, 1, 0]
    assert model.prove(f"{A} and not ({B}) implies yes")
    assert not model.prove("increasing debt")


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (f'lookup("0001"; {A}, {B})', f"{A} and {B}"),
        (f'lookup("0111"; {A}, {B})', f"{A} or {B}"),
        (f'lookup("1001"; {A}, {B})', f"not parity({A}, {B})"),
        (f'lookup("0011"; {A}, {B})', B),
        (f'lookup("01001110"; {A}, {A}, true)', f"not ({A})"),
        (f'lookup("01001110"; not {A}, {B}, {C})', f'lookup("10001101"; {A}, {B}, {C})'),
    ],
)
def test_a_table_is_simplified(rule, expected):
    model = text_model(f"{rule} +1").simplify()
    assert rule_lines(model) == [f"{expected} +1"]


def test_lookup_is_not_reserved():
    model = text_model("lookup > 3 +2", "column lookup: number")
    assert Model.from_text(str(model)).points({"lookup": [2, 5]}).tolist() == [0, 2]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (f'lookup("011"; {A}, {B})', "table of 4 digits"),
        (f'lookup("0120"; {A}, {B})', "each 0 or 1"),
        (f"lookup(0110; {A}, {B})", "double quotes"),
        ('lookup("01"; ramp(age, 0, 1))', "graded"),
        (f'lookup("{"01" * 256}"; {", ".join([A] * 9)})', "at most 8 inputs"),
    ],
    ids=["short", "digit", "number", "graded", "wide"],
)
def test_a_bad_table_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        text_model(f"{rule} +1")


@pytest.mark.parametrize("classes", [[3, 5], ["a", "b"], [False, True], [0.5, 1.5]])
def test_numpys_values_make_the_same_model_as_pythons(classes, tmp_path):
    def made(given):
        (name,), words = given(["job"]), given(["a", "b"])
        columns = [Column("x", "number", codes=given([-7])), Column(name, "category", words)]
        builder = Builder([*columns, Column("on", "boolean")])
        tests = [Compare("x", ">", given([2])[0]), OneOf(name, words), OneOf("on", given([True]))]
        rule = builder.at_least(
            given([3])[0], given([*map(builder.condition, tests)]), given([1, 2, 1])
        )
        return Model(
            target=given(["y"])[0],
            classes=given(classes),
            positive=given(classes)[1],
            circuit=builder.finish(given([rule])),
            rule_points=(given([4]),),
            base=tuple(given([-1])),
            offsets=given([0]),
            scale=given([10])[0],
            origin=np.float32(0.1) if given is np.array else 0.1,
            metadata={"rows": given([9])[0]},
        )

    for given in (tuple, np.array):
        made(given).save(tmp_path / f"{given.__name__}.json")
    assert (tmp_path / "array.json").read_text() == (tmp_path / "tuple.json").read_text()
    assert made(np.array).export("python") == made(tuple).export("python")
    assert made(np.array) == made(tuple)

import contextlib
import re
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hardlogic import InputError, Model, load
from hardlogic.model.circuit import Builder
from hardlogic.table.columns import Column
from hardlogic.table.conditions import OneOf

from ..random_models import COLUMNS, random_model, text_model


def test_random_models_parse_back_to_equal_ones():
    for seed in range(300):
        for model in (random_model(seed), random_model(seed).simplify()):
            assert Model.from_text(str(model)) == model, seed


def test_n_literals_is_the_number_of_printed_values():
    for seed in range(100):
        rules = str(random_model(seed).circuit)
        rules = re.sub(r'let g\d+ = |lookup\("\d+";', "", rules)
        rules = re.sub(r'"(?:[^"\\]|\\.)*"|(?<== | {)(true|false)|true(?=})', "Q", rules)
        rules = re.sub(r"`2 fast`|g\d+|at_least\(-?\d+;|\d+ \*", "", rules)
        printed = re.findall(r"Q|missing|\d[\d.e-]*", rules)
        assert len(printed) == random_model(seed).n_literals, seed


@pytest.mark.slow
@given(st.text(), st.text(min_size=1).filter(lambda text: text == text.strip()))
@example("base", "*/ \x1b[2J \u202e \\ `")
@example("g1", "a\r\nb\u2028c")
@example("1e5", "#")
def test_any_name_and_category_survive_as_text(tmp_path_factory, name, category):
    builder = Builder([Column(name, "category", (category,))])
    circuit = builder.finish([builder.condition(OneOf(name, (category,)))])
    model = replace(random_model(0), target=name, circuit=circuit, rule_points=((1,),))
    assert Model.from_text(str(model)) == model
    assert str(model).replace("\n", "").isprintable()
    path = tmp_path_factory.getbasetemp() / "names.json"
    model.save(path)
    assert load(path) == model


@pytest.mark.slow
def test_a_circuit_deeper_than_the_stack_round_trips():
    builder = Builder(COLUMNS)
    tests = [builder.condition(OneOf("job", (category,))) for category in COLUMNS[2].categories]
    literal = builder.condition(OneOf("and", (True,)))
    for depth in range(3000):
        literal = -builder.all_of([literal, -tests[depth % 4]])
    model = replace(random_model(0), circuit=builder.finish([literal]), rule_points=((1,),))
    assert Model.from_text(str(model)) == model
    assert Model.from_text(str(model.simplify())) == model.simplify()


def test_not_binds_tighter_than_and_and_that_than_or():
    loose = text_model("not age > 1 and debt > 1 or age > 9 +1")
    assert loose == text_model("((not (age > 1)) and debt > 1) or (age > 9) +1")


def test_a_file_saved_on_windows_loads(tmp_path):
    model = random_model(3)
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "m.txt").write_bytes(str(model).replace("\n", "\r\n").encode(encoding))
        assert load(tmp_path / "m.txt") == model


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "age > 1 and agee > 3 +1",
            'line 5, position 13: there is no column "agee"; did you mean "age"',
        ),
        ('job = "e" +1', 'no category "e"'),
        ("job > 3 +1", "has no order"),
        ("job = 3 +1", "double quotes"),
        ("age > 1e999 +1", "finite"),
        ("age > 3", "expected a whole number, but found the end of the line"),
        ("age > 3 +1.5", "expected a whole number"),
        ("age > 3 +99999999999", "whole number within"),
        ("smoker +1", 'a test on the column "smoker"'),
        ("g9 +1", "neither a column nor defined"),
        ("(" * 60 + "age > 1" + ")" * 60 + " +1", "more than 50 deep"),
        ("base 3", "line 5.* a second base line"),
        ("column age: boolean", "declared twice"),
        ('job = "\\q" +1', "unknown escape"),
    ],
)
def test_errors_name_the_place_and_the_cause(line, message):
    with pytest.raises(InputError, match=message):
        text_model(line)


def test_a_newer_version_is_named():
    with pytest.raises(InputError, match=r"version 4, which is newer.*upgrade"):
        Model.from_text("hardlogic 4\nanything at all")


@given(
    st.integers(0, 30),
    st.integers(0, 900),
    st.integers(0, 20),
    st.text('(){}"`\\,-> 1e.\n', max_size=4),
)
def test_damaged_text_parses_or_is_refused_cleanly(seed, start, length, inserted):
    text = str(random_model(seed))
    with contextlib.suppress(InputError):
        model = Model.from_text(text[:start] + inserted + text[start + length :])
        assert Model.from_text(str(model)) == model

import numpy as np
import pandas as pd
import pytest

from hardlogic import InputError, Knowledge, RuleClassifier, RuleRegressor, load
from hardlogic.cli import main
from hardlogic.table.conditions import Compare, Ramp


def table(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(0, 100, (rows, 3)).round(1), columns=["dose", "age", "z"])
    frame["dose"] = frame.dose.where(rng.random(rows) > 0.05)
    truth = 10 * ((frame.dose - 20) / 50).clip(0, 1).fillna(0) + 4 * (frame.age > 65)
    return frame, truth + rng.normal(0, 0.3, rows)


def graded(**options):
    return RuleRegressor(effort="quick", graded=True, **options).fit(*table())


@pytest.mark.slow
def test_a_ramp_is_found_and_a_step_stays_sharp():
    model = graded().model_
    (ramp,) = (node for node in model.circuit.nodes if isinstance(node, Ramp))
    assert ramp.column == "dose"
    assert sorted([ramp.low, ramp.high]) == [20, 70]
    (step,) = (node for node in model.circuit.nodes if getattr(node, "column", "") == "age")
    assert isinstance(step, Compare)
    assert step.value == pytest.approx(65, abs=0.2)
    assert model.n_literals <= 4
    assert np.array_equal(
        type(model).from_text(str(model)).points(table(seed=1)[0]), model.points(table(seed=1)[0])
    )


@pytest.mark.slow
@pytest.mark.parametrize("literals", [1, 2, 3])
def test_a_ramp_pays_for_its_second_literal(literals):
    assert graded(max_literals=literals).model_.n_literals <= literals


@pytest.mark.slow
def test_ramps_obey_the_users_knowledge():
    assert not graded(
        knowledge=Knowledge(cuts={"dose": [30, 60]}), max_rules=5
    ).model_.circuit.graded
    assert not graded(max_rule_length=1, max_rules=5).model_.circuit.graded
    model = graded(knowledge=Knowledge(increasing="dose", decreasing="age", keep="z > 50")).model_
    assert model.circuit.graded
    assert model.prove("increasing dose")
    assert model.prove("decreasing age")
    assert "z > 50" in str(model.circuit).splitlines()


@pytest.mark.slow
def test_graded_rules_draw_a_slanted_boundary(tmp_path):
    x = pd.DataFrame(np.random.default_rng(0).random((3000, 2)).round(3), columns=["a", "b"])
    labels = x.a + x.b > 1
    x.assign(y=labels)[:900].to_csv(tmp_path / "t.csv", index=False)
    options = f"--target y --effort quick --graded --max-literals 6 -o {tmp_path / 'm.json'}"
    assert main(["fit", str(tmp_path / "t.csv"), *options.split()]) == 0
    model = load(tmp_path / "m.json")
    crisp = RuleClassifier(effort="quick", max_literals=6).fit(x[:900], labels[:900])
    assert crisp.score(x[900:], labels[900:]) < 0.95
    assert np.mean(model.predict(x[900:]).astype(str) == labels[900:].astype(str)) > 0.98


@pytest.mark.parametrize("options", [{"shape": "score"}, {"compact": False}])
def test_what_cannot_be_graded_is_refused(options):
    with pytest.raises(InputError, match=r"graded|ramps"):
        RuleClassifier(graded=True, **options).fit(table()[0], table()[1] > 5)

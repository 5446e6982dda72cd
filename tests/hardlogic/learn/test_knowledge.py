from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from hardlogic import DataWarning, InputError, Knowledge, RNSClassifier, RuleClassifier
from hardlogic._model import public
from hardlogic.learn.constraints import Constraints, Form
from hardlogic.learn.data.bins import bin_columns
from hardlogic.learn.data.dataset import Dataset
from hardlogic.learn.points.rounding import rounded_model
from hardlogic.learn.search.stages import finish, significant_rules, strict_objective, weak_rules
from hardlogic.table.conditions import Compare, OneOf
from hardlogic.table.frames import as_table

from ...notes import allow_notes
from ..random_models import COLUMNS, TABLE, random_model, rule_lines, text_model
from .test_boosting import weak_effects


def applicants(rows=1500):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "debt": np.where(rng.random(rows) < 0.2, -7, rng.integers(-20, 50, rows)),
            "job": rng.choice(list("abcd"), rows),
            "smoker": rng.random(rows) < 0.3,
        }
    )
    odds = 3.0 * frame.age.between(30, 55) + 4 * (frame.debt == -7) + 2 * (frame.debt > 30) - 3
    return frame, np.where(rng.random(rows) < 1 / (1 + np.exp(-odds)), "yes", "no")


def fit(knowledge, **options):
    options = {"effort": "quick" if options.get("compact", True) else "normal"} | options
    learner = RuleClassifier(knowledge=knowledge, positive="yes", **options)
    return learner.fit(*applicants()).model_


def test_a_declared_trend_is_proved_where_the_free_model_is_refuted():
    assert fit(None).prove("increasing age").status == "refuted"
    model = fit(Knowledge(increasing=["age", "debt"], decreasing="smoker", codes={"debt": [-7]}))
    for claim in ("increasing age", "increasing debt", "decreasing smoker"):
        assert model.prove(claim)
    assert not model.prove("ignores age")
    assert model.prove("debt = -7 and age > 40 implies yes")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
@allow_notes("have no values at all", "that training did not see")
def test_trends_hold_whatever_rules_are_proposed(seed):
    proposals, table = random_model(seed).circuit, as_table(TABLE)
    truth = proposals.evaluate(table)
    labels = (truth[:, 0] ^ truth[:, 1] ^ (np.array(TABLE["x"], float) > 1)).astype(int)
    values = {column.name: column.read(table) for column in COLUMNS[:4]}
    trends = {"x": -1, "2 fast": 1, "and": 1}
    data = Dataset("y", (0, 1), 1, labels, COLUMNS, values)
    limits = Constraints(rules=6, monotonic=trends, form=Form.ANY)
    strict = strict_objective(data, bin_columns(data), limits)
    path = weak_rules(significant_rules(strict, [proposals]), [proposals])
    model = public(rounded_model(data, *finish(path.objective, path.state, data)))
    assert all(map(model.prove, ["decreasing x", "increasing `2 fast`", "increasing `and`"]))


def test_kept_rules_stay_and_starting_ones_may_go():
    keep = ['job = "a" or smoker = true', "age > 500"]
    model = fit(Knowledge(keep=keep, start=['job = "b"', "28 < age <= 57"]), max_rules=6)
    rules = str(model.circuit).splitlines()
    assert set(keep) <= set(rules)
    assert len(rules) <= 6
    assert 'job = "b"' not in rules
    assert "29 < age <= 55" in rules


def test_a_starting_rule_that_no_search_would_find_is_used():
    frame = pd.DataFrame(np.random.default_rng(0).random((1500, 8)) < 0.5, columns=list("abcdefgh"))
    labels, rule = frame.sum(axis=1) % 2, f"parity({', '.join(f'{c} = true' for c in frame)})"
    learner = RNSClassifier(knowledge=Knowledge(start=rule), max_rules=3)
    assert learner.fit(frame, labels).score(frame, labels) == 1


def test_the_most_accurate_model_keeps_rules_too():
    model = fit(Knowledge(keep="age > 500"), max_rules=None)
    assert "age > 500" in str(model.circuit).splitlines()
    frame, labels, _ = weak_effects(600, 0)
    wide = RuleClassifier(knowledge=Knowledge(keep="b > 9"), max_rules=None).fit(frame, labels)
    assert "b > 9" in str(wide.model_.circuit).splitlines()
    assert wide.model_.n_rules > 300


@pytest.mark.parametrize("effort", ["quick", "normal"])
def test_only_the_given_cuts_are_used(effort):
    knowledge = Knowledge(cuts={"age": [25, 29.5, 55.5, 1000]}, codes={"debt": [-7]})
    model = fit(knowledge, max_literals=5, effort=effort)
    bounds = {n.value for n in model.circuit.nodes if isinstance(n, Compare) and n.column == "age"}
    assert bounds == {29.5, 55.5}
    assert OneOf("debt", (-7,)) in model.circuit.nodes
    assert model.n_literals <= 5


@allow_notes("with the new points")
def test_refit_gives_edited_rules_the_points_of_a_logistic_regression():
    frame, labels = applicants(20_000)
    edited = text_model("29 < age <= 55 +0", "age > 500 +9", "debt = -7 +0", "debt > 30 -50")
    with pytest.warns(DataWarning, match="1 rule"):
        model = replace(edited, offsets=(4,)).refit(frame.assign(y=labels))
    peer = LogisticRegression(C=100).fit(edited.circuit.evaluate(frame), labels)
    assert np.allclose(np.ravel(model.rule_points) / model.scale, peer.coef_[0], atol=0.07)
    assert (model.circuit.nodes, model.offsets) == (edited.circuit.nodes, (4,))
    assert rule_lines(model)[2] == "age > 500 +0"


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["yes", "maybe"], '"maybe" is none of'), (["yes"] * 2, 'class "no"'), (["no"], "1 labels")],
)
def test_refit_names_bad_labels(labels, message):
    with pytest.raises(InputError, match=message):
        text_model("age > 1 +1").refit({"age": [0, 5]}, labels)


@pytest.mark.parametrize(
    ("knowledge", "options", "message"),
    [
        (Knowledge(keep="agee > 1"), {}, 'did you mean "age"'),
        (Knowledge(start="age > 1 +5"), {}, "position 9: expected the end"),
        (Knowledge(keep="ramp(age, 0, 1)"), {}, "graded"),
        (Knowledge(keep=["age > 1", "age > 2"]), {"max_rules": 1}, "exceed the budget"),
        (Knowledge(increasing="job"), {}, "not a number"),
        (Knowledge(increasing="age", decreasing="age"), {}, "both"),
        (Knowledge(increasing="age"), {"compact": False}, "only the search"),
        (Knowledge(cuts={"dept": [1]}), {}, 'did you mean "debt"'),
        (Knowledge(codes={"debt": ["x"]}), {}, "finite numbers"),
        ({"keep": []}, {}, "hardlogic.Knowledge"),
    ],
)
def test_bad_knowledge_is_named(knowledge, options, message):
    with pytest.raises(InputError, match=message):
        fit(knowledge, **options)

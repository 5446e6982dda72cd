"""Scorecards, scores, rule sets and lists."""

import pickle
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from hardlogic import InputError, Knowledge, Model, RuleClassifier, load

from ...notes import allow_notes
from ..random_models import rule_lines
from .datasets import quick

pytestmark = allow_notes("-7 is taken for a special code")
SHAPES = ["scorecard", "score", "any", "list"]


def applicants(rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 75, rows).astype(float),
            "debt": rng.random(rows).round(1),
            "job": rng.choice(list("abcde"), rows),
            "owner": rng.random(rows) < 0.4,
        }
    )
    table.loc[rng.random(rows) < 0.1, "age"] = np.nan
    table.loc[rng.random(rows) < 0.1, "debt"] = -7
    effects = [table.age < 30, table.debt > 0.6, table.debt == -7, table.job == "a", table.owner]
    odds = np.array([2, 2, 1, 1, -1]) @ np.array(effects) - 2
    return table, np.where(odds + rng.logistic(size=rows) > 0, "bad", "good")


X, Y = applicants(1500, 0)
NEW, NEW_Y = applicants(20_000, 1)
CODES = {"codes": {"debt": [-7]}}


@cache
def fitted(shape):
    return quick(X, Y, shape=shape, knowledge=Knowledge(**CODES))


@pytest.mark.parametrize("shape", SHAPES)
def test_text_json_and_pickles_keep_the_shape(shape, tmp_path):
    model = fitted(shape)
    model.save(tmp_path / "m.json")
    assert model.shape == shape
    assert Model.from_text(str(model)) == load(tmp_path / "m.json") == model
    assert pickle.loads(pickle.dumps(model)) == model
    assert model.simplify().shape == model.refit(NEW[:900], NEW_Y[:900]).shape == shape
    assert roc_auc_score(NEW_Y == "bad", model.points(NEW)) > (0.7 if shape == "any" else 0.75)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rules", "literals"), [(1, 9), (4, 4), (9, 3), (7, 99)])
@allow_notes("flags none")
def test_budgets_are_obeyed(shape, rules, literals):
    model = quick(X[:500], Y[:500], shape=shape, max_rules=rules, max_literals=literals)
    assert model.n_rules <= rules
    assert model.n_literals <= literals


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
@allow_notes("with the new points")
def test_trends_hold_after_a_refit_on_contrary_rows(shape):
    known = Knowledge(**CODES, increasing=["debt"], decreasing=["age"])
    model = quick(X, Y, shape=shape, knowledge=known)
    contrary = X.assign(age=93 - X.age)
    for each in (model, model.refit(contrary, Y)):
        assert "debt" in each.circuit.tested
        assert each.prove("increasing debt")
        assert each.prove("decreasing age")


@pytest.mark.parametrize("shape", SHAPES)
@allow_notes("for every training row")
def test_random_labels_give_next_to_nothing(shape):
    model = quick(X[:400], np.random.default_rng(0).random(400) < 0.3, shape=shape)
    assert model.n_rules <= 2
    assert Model.from_text(str(model)) == model


def test_each_row_lies_in_one_bin_of_each_column():
    model, card = fitted("scorecard"), fitted("scorecard").card()
    holds = pd.DataFrame(model.circuit.evaluate(X))
    assert (holds.T.groupby(card.column).sum() == 1).all(axis=None)
    assert {"age is missing", "debt = -7"} <= set(card.bin)
    np.testing.assert_allclose(card.share, holds.mean())
    np.testing.assert_allclose(card.rate, [np.mean(Y[holds[at]] == "bad") for at in holds])
    assert (model.points(X) == model.base[0] + holds @ card.points).all()


@allow_notes("that training did not see")
def test_a_value_in_no_bin_is_neutral():
    model = fitted("scorecard")
    card = model.card()
    assert abs((card.share * card.points).groupby(card.column).sum()).max() <= 0.5
    assert (model.contributions(X[:1].assign(job="new", debt=np.nan))[["job", "debt"]] == 0).all(
        axis=None
    )


def test_a_card_is_scaled_to_double_the_odds():
    model = quick(X, Y, shape="scorecard", positive="good", pdo=40, base_score=500, base_odds=10)
    good = model.predict_proba(NEW)[:, 1]
    np.testing.assert_allclose(good / (1 - good), 10 * 2 ** ((model.points(NEW) - 500) / 40), 1e-5)
    assert abs(good.mean() - np.mean(NEW_Y == "good")) < 0.03
    assert ((model.predict(NEW) == "good") == (good > 0.5)).all()
    assert model.refit(NEW, NEW_Y).origin == model.origin


def test_trends_are_chosen_only_where_the_rates_show_one():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(2000, 3)), columns=["up", "down", "valley"])
    labels = table.up - table.down + table.valley**2 - 2 + rng.logistic(size=2000) > 0
    model = quick(table, labels, shape="scorecard", monotone="auto", min_coverage=0.05)
    assert model.trends == {"up": 1, "down": -1}
    assert "valley" in model.circuit.tested
    assert model.card().share.min() >= 0.05


@pytest.mark.slow
def test_a_score_has_the_best_whole_points():
    rng = np.random.default_rng(0)
    bits = rng.random((20_000, 3)) < 0.4
    labels = bits @ [2.0, -1.45, 0.4] - 1 + rng.logistic(size=len(bits)) > 0

    def loss(points):
        total = (bits @ points)[:, None]
        return log_loss(labels, LogisticRegression().fit(total, labels).predict_proba(total))

    best = min(map(loss, product([1, 2, 3], [-1, -2, -3], [0, 1])))
    model = quick(bits, labels, shape="score", max_points=3)
    assert max(abs(points) for (points,) in model.rule_points) <= 3
    assert log_loss(labels, model.predict_proba(bits)) < best + 1e-4


def test_positive_points_and_the_table_of_risks():
    model = quick(X, Y, shape="score", max_rules=4, max_points=2, positive_points=True)
    assert {points for (points,) in model.rule_points} <= {1, 2}
    assert (model.n_rules, model.n_literals, model.base) == (4, 4, (0,))
    risks = model.risk_table().set_index("total").risk
    np.testing.assert_allclose(risks[model.points(X)], model.predict_proba(X)[:, 0])
    assert f"#     0  {risks[0]:6.1%}" in str(model)


TYPED = """hardlogic 2
predict y: "bad" if points > 2, else "good"
shape score
scale 1
age < 30  +2
debt > 0.6  +3
column age: number
column debt: number
"""


def test_a_typed_score_is_calibrated_with_its_points_kept():
    typed = Model.from_text(TYPED)
    model, total = typed.calibrate(X, Y), typed.points(X)[:, None]
    assert (model.rule_points, model.offsets) == (typed.rule_points, typed.offsets)
    oracle = LogisticRegression(C=1e6).fit(total, Y == "bad").predict_proba(total)
    np.testing.assert_allclose(model.predict_proba(X), oracle, atol=2e-3)
    with pytest.raises(InputError, match="more points do not make"):
        typed.calibrate(X, np.where(Y == "bad", "good", "bad"))


def test_any_finds_the_terms_of_a_formula_and_counts_their_cases():
    bits = pd.DataFrame(np.random.default_rng(0).random((3000, 6)) < 0.4, columns=list("abcdef"))
    labels = (bits.a & bits.b) | (bits.c & bits.d & ~bits.e)
    model = quick(bits, labels, shape="any")
    assert (model.n_rules, model.n_literals) == (2, 5)
    assert (model.predict(bits) == labels).all()
    assert model.rule_table().adds.sum() == labels.sum()
    assert "true if any rule holds, else false" in str(model)
    assert "# precision 100.0%, adds " in rule_lines(model)[0]


@pytest.mark.slow
def test_costs_decide_how_much_any_flags():
    shares = [
        np.mean(quick(X, Y, shape="any", tune={"bad": n}).predict(X) == "bad") for n in (0.4, 5)
    ]
    assert shares[0] < np.mean(Y == "bad") < shares[1]


def test_a_list_of_three_classes():
    x = pd.DataFrame(np.random.default_rng(0).integers(0, 10, (1500, 3)), columns=list("abc"))
    labels = np.select([(x.a > 6) & (x.b > 2), x.c <= 3], ["p", "q"], "r")
    model = quick(x, labels, shape="list")
    assert (model.n_rules, model.n_literals) == (2, 3)
    assert (model.predict(x) == labels).all()
    assert Model.from_text(str(model)) == model


LIST = """hardlogic 2
predict y: "b" if points > 0, else "a"
shape list
scale 1
if if > 5 then "b" +3
else if shape > 1 then "a" -2
else "b" +1
column if: number
column shape: number
"""


def test_the_first_branch_that_holds_decides():
    model = Model.from_text(LIST)
    assert model.points({"if": [9, 0, 0], "shape": [9, 9, 0]}).tolist() == [3, -2, 1]
    assert model.n_literals == 2
    assert Model.from_text(str(model)) == model


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LIST.replace('"a" -2', '"b" -2'), 'line 6.*give "a"'),
        (LIST.replace('else "b" +1\n', ""), "ends with else"),
        (LIST + 'else "a" -1', "has ended"),
        (LIST + "base +1", "no base"),
        (TYPED.replace("shape score", "shape scorecard") + "debt > 0 +1", "overlap"),
        (TYPED.replace("shape score", "shape scorecard") + "age > 40 +1", "stand together"),
        (
            TYPED.replace("shape score", "shape scorecard") + "age > 40 and debt > 1 +1",
            "one column",
        ),
        (TYPED.replace("shape score", "shape any"), "end of the line"),
    ],
)
def test_a_text_that_breaks_its_shape_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Model.from_text(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "tree"}, "shape must be one of"),
        ({"shape": "list", "pdo": 20}, "pdo is for the shape scorecard"),
        ({"shape": "scorecard", "pdo": -1}, "pdo must be"),
        ({"shape": "score", "max_points": 0}, "max_points must be"),
        ({"shape": "any", "family": "rns"}, "trains no network"),
        ({"shape": "scorecard", "knowledge": Knowledge(keep=["age > 3"])}, "as cuts"),
        ({"tune": "recall=0.9"}, "sensitivity=0.9"),
        ({"tune": "share=5"}, "at most 1"),
        ({"tune": "precision=0.5", "class_weight": "balanced"}, "distort"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        RuleClassifier(**options).fit(X, Y)


def test_three_classes_have_no_score_and_no_operating_point():
    for options in ({"shape": "score"}, {"tune": "share=0.1"}):
        with pytest.raises(InputError, match="two classes"):
            quick(X, np.arange(len(X)) % 3, **options)


@pytest.mark.parametrize("shape", ["score", "any", "list"])
def test_kept_rules_lead(shape):
    model = quick(X[:600], Y[:600], shape=shape, knowledge=Knowledge(keep=["age < 25"]))
    assert model.rule_table().rule[0] == "age < 25"


def test_a_path_of_scores_and_learning_in_parts():
    estimator = RuleClassifier(effort="quick", shape="score", max_rules=3, path=True)
    estimator.fit(X[:600], Y[:600])
    assert [(m.shape, m.n_rules) for m in estimator.path_] == [("score", n) for n in (1, 2, 3)]
    estimator = RuleClassifier(effort="quick", shape="list")
    estimator.partial_fit(X[:400], Y[:400], ["bad", "good"])
    assert estimator.partial_fit(X[400:500], Y[400:500]).model_.shape == "list"


@pytest.mark.parametrize(
    "shape", ["rules", *(pytest.param(x, marks=pytest.mark.slow) for x in SHAPES)]
)
@pytest.mark.parametrize("tune", ["sensitivity=0.7", "precision=0.7", "share=0.2"])
def test_an_operating_point_holds_on_new_rows(shape, tune):
    model = quick(*applicants(4000, 2), shape=shape, tune=tune)
    point = Model.from_text(str(model)), model.metadata["operating_point"]
    flagged, bad = point[0].predict(NEW) == "bad", NEW_Y == "bad"
    counted = {"sensitivity": flagged[bad], "precision": bad[flagged], "share": flagged}
    cases, asked, reached = counted[point[1]["measure"]], point[1]["asked"], point[1]["reached"]
    error = (reached * (1 - reached) / point[1]["cases"]) ** 0.5
    shortfall = cases.mean() - asked if "share" in tune else asked - cases.mean()
    assert shortfall < 3 * error
    assert abs(cases.mean() - reached) < 3 * error
    assert model.metadata["rows"] + point[1]["rows"] == 4000


def test_a_goal_out_of_reach_gives_the_best_that_can_be():
    with pytest.raises(InputError, match=r"precision of 0.99 .* highest that can be is 0\.\d"):
        quick(X, Y, shape="score", max_rules=2, tune="precision=0.99")
    with pytest.raises(InputError, match=r"lowest that can be is 0\.\d"):
        quick(X, Y, max_rules=1, tune="share=0.01")

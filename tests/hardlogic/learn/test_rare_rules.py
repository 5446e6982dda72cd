"""Rare rules: their evidence, and their probabilities beside scikit-learn's solver."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from hardlogic import DataWarning, RuleClassifier, RuleRegressor
from hardlogic.learn.points.calibration import fit_lines

from ...notes import allow_notes
from ..random_models import text_model
from .datasets import quick

SHAPES = ["rules", "scorecard", "score", "any", "list"]


def normal(rng, rows, columns):
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(2)).add_prefix("x")


def reference(features, labels):
    return LogisticRegression(C=1e6, tol=1e-9, max_iter=1000).fit(features, labels)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(s, marks=pytest.mark.slow) for s in range(2, 8))]
)
@allow_notes("for every training row")
def test_a_rare_items_risk_is_that_of_a_logistic_regression(shape, seed):
    rng = np.random.default_rng(seed)
    rows, carriers, risk = rng.integers(2000, 6000), rng.integers(25, 80), rng.uniform(0.4, 0.8)
    table = normal(rng, rows, 3).assign(item=np.arange(rows) < carriers)
    # In odd seeds there are weak effects too, and so a teacher.
    usual = rng.uniform(0.003, 0.03) * np.exp(seed % 2 * (table.x0 + table.x1) / 2)
    labels = rng.random(rows) < np.where(table.item, risk, usual)
    model = RuleClassifier(shape=shape).fit(table, labels).model_
    assert "item" in model.circuit.tested
    # Small whole points leave only their scale and origin to be fitted.
    features = model.points(table)[:, None] if shape in ("score", "any") else table[["item"]]
    expected = reference(features, labels).predict_proba(features)[:, 1]
    predicted = model.predict_proba(table)[:, 1]
    own = expected[table.item].mean()
    standard_error = np.sqrt(own * (1 - own) / carriers)
    assert predicted[table.item].mean() == pytest.approx(own, abs=standard_error)
    assert predicted[~table.item].mean() == pytest.approx(expected[~table.item].mean(), rel=0.2)


@pytest.mark.parametrize("seed", range(20))
def test_lines_are_those_of_a_logistic_regression(seed):
    rng = np.random.default_rng(seed)
    totals = np.sort(rng.choice(10 ** rng.integers(1, 4), 4, replace=False)).astype(float)
    counts = np.ceil(10 ** rng.uniform(0, 5, (2, 4)))
    _, (slope,), (intercept,) = fit_lines(totals[None], counts[:, None], 0.0)
    x = (np.tile(totals, 2)[:, None] - totals.mean()) / totals.std()
    peer = LogisticRegression(C=1e9, tol=1e-12, solver="newton-cholesky")
    peer.fit(x, np.repeat([0, 1], 4), counts.ravel())
    np.testing.assert_allclose(intercept + slope * totals, peer.decision_function(x[:4]), atol=0.02)


def test_calibrating_gives_a_rare_item_its_risk():
    age, labels = np.where(np.arange(10_000) < 100, 90, 30), np.full(10_000, "no", object)
    labels[:60] = labels[100:133] = "yes"
    model = text_model("age > 80 +2").calibrate({"age": age}, labels)
    risks = model.predict_proba({"age": [90, 30]})[:, model.classes.index("yes")]
    np.testing.assert_allclose(risks, [0.6, 33 / 9900], rtol=0.02)


@pytest.mark.parametrize("shape", ["rules", "any", "list"])
@pytest.mark.parametrize("effort", ["quick", "normal"])
def test_a_rare_threshold_is_exact(shape, effort):
    table, labels = {"amount": np.arange(1000)}, np.arange(1000) >= 995
    assert RuleClassifier(shape=shape, effort=effort).fit(table, labels).score(table, labels) == 1


@allow_notes("for every training row")
def test_a_score_has_both_conditions_of_a_rare_event_and_no_noise():
    rng = np.random.default_rng(0)
    table = normal(rng, 20_000, 2).assign(foreign=rng.random(20_000) < 0.1)
    labels = rng.random(20_000) < np.where((table.x0 > 2.1) & table.foreign, 0.8, 0.0005)
    assert set(quick(table, labels, shape="score").circuit.tested) == {"x0", "foreign"}


@pytest.mark.parametrize("effort", ["quick", "normal"])
@pytest.mark.parametrize("seed", range(3))
def test_a_skewed_target_gets_no_rules_around_its_largest_values(effort, seed):
    def draw(rows):
        table = normal(rng, rows, 4)
        return table, np.exp((table.x0 > 0) + 0.7 * (table.x1 > 0) + rng.normal(0, 1.5, rows))

    rng = np.random.default_rng(seed)
    fitted = RuleRegressor(effort=effort).fit(*draw(3000))
    assert fitted.score(*draw(50_000)) > 0
    assert min(fitted.model_.metadata["rule_rows"]) >= 30


@pytest.mark.parametrize("wild", [[999_999], [-1e9], [999_999, 999_999, 5e7]])
def test_stray_targets_are_named_and_the_real_rules_are_found(wild):
    rng = np.random.default_rng(0)
    table = normal(rng, 1000, 2)
    truth = (100 + 50 * (table.x0 > 0)).to_numpy(float)
    y = truth + rng.normal(0, 5, 1000)
    y[7 : 7 + len(wild)] = wild
    with pytest.warns(DataWarning, match="in row 8"):
        fitted = RuleRegressor().fit(table, y)
    assert abs(fitted.predict(table) - truth).max() < 2
    with pytest.warns(DataWarning, match="in row 8"):
        assert abs(fitted.model_.refit(table, y).predict(table) - truth).max() < 2


@allow_notes("away by itself")
def test_small_levels_beside_a_large_one_are_exact():
    levels = {"a": 5, "b": 20, "c": 400, "d": 1_000_000}
    plans = np.random.default_rng(0).choice(list(levels), 600)
    fitted = RuleRegressor().fit({"plan": plans}, [levels[plan] for plan in plans])
    assert fitted.predict({"plan": list(levels)}).tolist() == list(levels.values())


@pytest.mark.parametrize("shape", SHAPES)
@allow_notes("for every training row")
def test_unequal_weights_are_no_evidence(shape):
    rng, sizes = np.random.default_rng(0), []
    for _ in range(6):
        examples = normal(rng, 1000, 6), rng.integers(2, size=1000), rng.lognormal(0, 1.5, 1000)
        model = RuleClassifier(shape=shape).fit(*examples).model_
        sizes.append(np.ptp(model.predict_proba(examples[0])[:, 1]))
    assert np.count_nonzero(np.array(sizes) > 0.1) <= 1


@allow_notes("away by itself")
def test_one_heavy_row_does_not_hide_the_rule():
    x = np.random.default_rng(0).choice([-1, 1], 1000)
    fitted = RuleClassifier().fit({"x": x}, x, np.r_[1e6, np.ones(999)])
    assert fitted.score({"x": x}, x) == 1


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["rules", "list"])
@allow_notes("away by itself")
def test_each_of_many_classes_gets_its_rule(shape):
    count = {"rules": 55, "list": 25}[shape]  # more than the usual rules
    kinds = np.arange(10 * count) % count
    table = {"code": [f"k{kind}" for kind in kinds]}
    assert (quick(table, kinds, shape=shape).predict(table) == kinds).all()

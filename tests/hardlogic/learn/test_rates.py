"""Counts, costs and rates: the log link, exposure, the choice of a loss, and tariffs."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import mean_tweedie_deviance

import hardlogic
from hardlogic import DataWarning, InputError, Knowledge, Model, RuleRegressor

from ..tables import policies

TABLE, RATES = policies()
INPUTS = TABLE[["age", "fuel", "power"]]
KEPT = ["age <= 30", 'fuel = "diesel"', "power > 8"]
TRUTHS = np.column_stack([TABLE.age <= 30, TABLE.fuel == "diesel", TABLE.power > 8]).astype(float)


def fit_claims(**options):
    estimator = RuleRegressor(**{"effort": "quick"} | options)
    return estimator.fit(INPUTS, TABLE.claims, exposure=TABLE.years)


@pytest.fixture(scope="module")
def model():
    return fit_claims().model_


def test_a_rate_is_a_base_times_the_true_factors(model):
    assert (model.loss, model.link, model.n_rules) == ("poisson", "log", 2)
    assert model.predict(INPUTS) == pytest.approx(RATES, rel=0.08)
    assert model.predict(INPUTS).tolist() == np.exp(model.points(INPUTS) / model.scale).tolist()
    assert Model.from_text(str(model)) == pickle.loads(pickle.dumps(model)) == model
    assert model.predict(INPUTS) @ TABLE.years == pytest.approx(TABLE.claims.sum(), rel=0.006)


@pytest.mark.parametrize(
    ("loss", "power", "target"),
    [
        ("poisson", 1, "claims"),
        ("tweedie", 1.5, "cost"),
        ("tweedie", 1.2, "cost"),
        ("gamma", 2, "cost"),
    ],
)
def test_points_and_deviance_are_those_of_statsmodels(loss, power, target):
    rows = (TABLE[target] > 0).to_numpy() if loss == "gamma" else np.ones(len(TABLE), bool)
    table, design = TABLE[rows], sm.add_constant(TRUTHS[rows])
    estimator = RuleRegressor(
        loss=loss,
        power=power if loss == "tweedie" else None,
        effort="quick",
        max_rules=3,
        knowledge=Knowledge(keep=KEPT),
    )
    model = estimator.fit(table[[*INPUTS, "years"]], table[target], exposure="years").model_
    rates, family = table[target] / table.years, sm.families.Tweedie(var_power=power)
    reference = sm.GLM(rates, design, family, var_weights=table.years).fit()
    assert np.log(model.predict(table)) == pytest.approx(design @ reference.params, abs=0.03)

    figures = hardlogic.score(model, table, table[target])["value"]
    predicted, weighed = model.predict(table), {"sample_weight": table.years, "power": power}
    deviance = family.deviance(rates, predicted, table.years) / table.years.sum()
    mean = np.full(len(table), np.average(rates, weights=table.years))
    assert figures["deviance"] == pytest.approx(deviance)
    assert figures["deviance_explained"] == pytest.approx(
        1 - deviance / mean_tweedie_deviance(rates, mean, **weighed)
    )
    assert figures["observed_to_expected"] == pytest.approx(
        table[target].sum() / (predicted @ table.years)
    )


def test_the_unit_of_the_exposure_changes_only_the_base(model):
    days = RuleRegressor(effort="quick").fit(INPUTS, TABLE.claims, exposure=365 * TABLE.years)
    assert days.model_.rule_points == model.rule_points
    assert 365 * days.predict(INPUTS) == pytest.approx(model.predict(INPUTS), rel=0.01)


def test_cells_give_the_few_effects_of_their_policies():
    bands = TABLE.assign(age=np.where(TABLE.age <= 30, "young", "old"))
    cells = bands.groupby([*INPUTS], as_index=False)[["claims", "years"]].sum()
    model = RuleRegressor().fit(cells, "claims", exposure="years").model_
    assert model.n_rules == 2
    assert model.predict(bands) == pytest.approx(RATES, rel=0.08)


def test_counted_means_are_not_memorised():
    bands = TABLE.assign(age=TABLE.age.map(lambda age: 25 if age <= 30 else 45 if age < 55 else 65))
    cells = bands.groupby([*INPUTS], as_index=False).claims.agg(["mean", "size"])
    with pytest.warns(DataWarning, match="looks like a mean"):
        model = RuleRegressor().fit(cells, "mean", counts="size").model_
    assert model.n_rules <= 6
    truth = RATES * TABLE.years.mean()
    assert np.mean(abs(model.predict(bands) - truth)) < 0.05


def test_a_run_of_zeros_gets_no_factor_near_zero():
    rng = np.random.default_rng(0)
    table = {"reports": np.repeat([0, 1], [970, 30])}
    cost = rng.gamma(1, 200, 1000) * (rng.random(1000) < 0.7) * (table["reports"] == 0)
    usual, rare = RuleRegressor().fit(table, cost).predict({"reports": [0, 1]})
    # After 30 zeros, the chance of a cost may well be 1 in 32 (Laplace's rule of succession).
    assert 0.01 < rare / usual < 0.3


def targets():
    rng = np.random.default_rng(1)
    added = (
        50 + 10 * (TABLE.age <= 30) + 5 * (TABLE.fuel == "diesel") + rng.normal(0, 3, len(TABLE))
    )
    yield "poisson", TABLE.claims
    yield "tweedie", TABLE.cost
    yield "gamma", rng.gamma(2, 100 * RATES)
    yield "squared_error", added
    yield "squared_error", TABLE.claims - 1


@pytest.mark.parametrize(("loss", "y"), list(targets()), ids=range(5))
def test_the_loss_is_chosen_from_the_training_rows(loss, y):
    fitted = RuleRegressor(effort="quick").fit(INPUTS, y)
    assert fitted.loss_ == loss
    assert fitted.model_.floor == (0 if loss == "squared_error" and y.min() >= 0 else None)


def test_a_target_that_is_never_negative_is_never_predicted_so():
    table = pd.DataFrame({"a": [0, 1, 0] * 50, "b": [0, 0, 1] * 50})
    y, both = 10 - 8 * table.a - 7 * table.b, {"a": [1], "b": [1]}
    assert RuleRegressor().fit(table, y).predict(both)[0] >= 0
    assert RuleRegressor(loss="squared_error").fit(table, y).predict(both)[0] == pytest.approx(-5)


def test_a_tariff_lists_each_bin_with_its_relativity():
    model = fit_claims(shape="scorecard", monotone="auto").model_
    card = model.card().set_index("bin")
    young = TABLE[TABLE.age <= 30]
    assert card.factor["age <= 30"] / card.factor["age > 30"] == pytest.approx(3, rel=0.08)
    assert card.rate["age <= 30"] == pytest.approx(young.claims.sum() / young.years.sum())
    assert card.share["age <= 30"] == pytest.approx(young.years.sum() / TABLE.years.sum())
    assert model.decreasing == ("age",)


def test_a_tariff_under_the_squared_error_adds_up():
    y = 50 + 10 * (TABLE.age <= 30) - 5 * (TABLE.power > 8)
    fitted = RuleRegressor(shape="scorecard", loss="squared_error").fit(INPUTS, y)
    assert fitted.predict(INPUTS) == pytest.approx(y, abs=0.2)


def test_a_refit_keeps_the_loss_and_follows_the_new_rates(model):
    later = policies(seed=1)[0]
    refitted = model.refit(later, 2 * later.claims, exposure=later.years)
    assert (refitted.loss, refitted.circuit) == ("poisson", model.circuit)
    assert refitted.predict(INPUTS) == pytest.approx(2 * RATES, rel=0.1)
    with pytest.raises(InputError, match="exposure"):
        model.refit(later[[*INPUTS]], later.claims)


def test_claims_about_a_rate_are_of_the_prediction(model):
    highest = model.predict(INPUTS).max()
    assert model.prove(f"age > 0 implies prediction <= {highest * 1.001}")
    assert not model.prove(f"age > 0 implies prediction <= {highest * 0.999}")
    assert model.prove("decreasing age")


def test_a_trend_holds_against_the_rows():
    assert fit_claims(knowledge=Knowledge(increasing=["age"])).model_.prove("increasing age")


def test_a_teacher_gives_rates():
    teacher = HistGradientBoostingRegressor(
        loss="poisson", max_iter=40, max_depth=2, random_state=0
    )
    inputs = INPUTS.astype({"fuel": "category"})
    teacher.fit(inputs, TABLE.claims / TABLE.years, sample_weight=TABLE.years)
    student = RuleRegressor(teacher=teacher).fit(inputs, TABLE.claims, exposure=TABLE.years)
    assert np.median(abs(np.log(student.predict(inputs) / teacher.predict(inputs)))) < 0.05


def test_partial_fit_takes_the_loss():
    estimator = RuleRegressor(loss="poisson", effort="quick")
    for part in (slice(1500), slice(1500, None)):
        estimator.partial_fit(INPUTS[part], TABLE.claims[part])
    assert estimator.predict(INPUTS) == pytest.approx(RATES * TABLE.years.mean(), rel=0.12)


@pytest.mark.slow
def test_a_ramp_follows_a_smooth_rate():
    rng = np.random.default_rng(0)
    table = {"x": rng.uniform(0, 1, 3000)}
    rates = np.exp(2 * table["x"])
    model = RuleRegressor(loss="poisson", graded=True).fit(table, rng.poisson(rates)).model_
    assert model.circuit.graded
    assert np.mean(abs(np.log(model.predict(table) / rates))) < 0.04


@pytest.mark.parametrize(
    ("options", "y", "exposure", "message"),
    [
        ({"loss": "poisson"}, [1, -2, 0], None, "cannot be negative.* -2 in row 2"),
        ({}, [1, -2, 0], [1, 1, 1], "cannot be negative"),
        ({}, [1, 2, 0], [1, 0, 1], "exposure of 0.* 2 in row 2"),
        ({}, [1, 2, 0], [1, -1, 1], "exposure"),
        ({}, [1, 2, 0], [1, np.nan, 1], "exposure"),
        ({}, [0, 0, 0], [1, 1, 1], "0 in every row"),
        ({"loss": "gamma"}, [1, 2, 0], None, "gamma needs targets above 0"),
        ({"loss": "squared_error"}, [1, 2, 0], [1, 1, 1], "an exposure needs"),
        ({"loss": "tweedie", "power": 3}, [1, 2, 0], None, "from 1 to 2"),
        ({"loss": "poisson", "power": 1.5}, [1, 2, 0], None, "power"),
        ({"loss": "poison"}, [1, 2, 0], None, "poisson"),
    ],
)
def test_bad_input_is_named(options, y, exposure, message):
    with pytest.raises(InputError, match=message):
        RuleRegressor(**options).fit(
            {"x": [1, 2, 3] * 20}, y * 20, exposure=exposure and exposure * 20
        )

"""Cox's loss, the baseline and the figures, beside statsmodels and lifelines."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

import hardlogic
from hardlogic import InputError, Knowledge, Model, RuleSurvival
from hardlogic.learn.losses import Cox

from ...notes import allow_notes
from ..tables import patients

TABLE, HAZARDS = patients()
INPUTS, OUTCOME = TABLE[["age", "smokes", "ward"]], ("months", "died")
KEPT = ["age > 60", "smokes = true", 'ward = "east"']
TRUTHS = np.column_stack([TABLE.age > 60, TABLE.smokes, TABLE.ward == "east"]).astype(float)


@pytest.fixture(scope="module")
def model():
    estimator = RuleSurvival(effort="quick", max_rules=3, knowledge=Knowledge(keep=KEPT))
    return estimator.fit(TABLE, OUTCOME).model_


def test_the_loss_and_its_gradient_are_efrons():
    reference, weights = PHReg(TABLE.months, TRUTHS, TABLE.died, ties="efron"), [0.7, -0.2, 0.4]
    ranks, ones = np.unique(TABLE.months, return_inverse=True)[1], np.ones(len(TABLE))
    loss = Cox(np.array([TABLE.died], float), ones, ranks=ranks, cases=ones)
    at = loss.evaluate((TRUTHS @ weights)[None])
    assert at.value == pytest.approx(-reference.loglike(np.array(weights)))
    assert at.gradient[0] @ TRUTHS == pytest.approx(-reference.score(np.array(weights)))


def test_points_are_those_of_statsmodels(model):
    reference = PHReg(TABLE.months, TRUTHS, TABLE.died, ties="efron").fit()
    assert np.ravel(model.rule_points) / model.scale == pytest.approx(reference.params, abs=0.02)


def test_survival_and_concordance_are_those_of_lifelines(model):
    lifelines = pytest.importorskip("lifelines")  # it needs pandas 2
    table = TABLE[list(OUTCOME)].assign(old=TRUTHS[:, 0], smokes=TRUTHS[:, 1], east=TRUTHS[:, 2])
    reference, times = lifelines.CoxPHFitter().fit(table, *OUTCOME), [6, 24, 60]
    assert np.ravel(model.rule_points) / model.scale == pytest.approx(reference.params_, abs=0.02)
    theirs = reference.predict_survival_function(table, times).T
    assert model.predict_survival(TABLE, times) == pytest.approx(theirs.to_numpy(), abs=0.015)
    concordance = lifelines.utils.concordance_index(TABLE.months, -model.predict(TABLE), TABLE.died)
    assert hardlogic.score(model, TABLE)["value"]["concordance"] == pytest.approx(concordance)


def test_concordance_is_the_share_of_pairs_in_order(model):
    time, died, risk = TABLE.months.to_numpy(), TABLE.died.to_numpy(), model.predict(TABLE)
    known = died[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~died))
    expected = np.mean((np.sign(risk[:, None] - risk)[known] + 1) / 2)
    assert hardlogic.score(model, TABLE)["value"]["concordance"] == pytest.approx(expected)


@allow_notes("the same prediction")
def test_observed_risks_are_kaplan_meiers(model):
    one = replace(model, rule_points=((0,), (0,), (0,)))
    found = hardlogic.score(one, TABLE, horizons=[36], show="survival").iloc[0]
    reference = SurvfuncRight(TABLE.months, TABLE.died)
    at = reference.surv_times.searchsorted(36, "right") - 1
    assert found.observed == pytest.approx(1 - reference.surv_prob[at])
    half = (found.observed_high - found.observed_low) / 2
    assert half == pytest.approx(1.96 * reference.surv_prob_se[at], rel=0.03)


@pytest.mark.parametrize("shape", ["rules", "score", "scorecard"])
def test_each_shape_finds_the_true_risks(tmp_path, shape):
    fitted = RuleSurvival(shape=shape).fit(TABLE, OUTCOME)
    truth = np.exp(-np.outer(HAZARDS, [12, 36]))
    assert np.mean(abs(fitted.predict_survival(INPUTS, [12, 36]) - truth)) < 0.03
    assert fitted.score(TABLE, OUTCOME) > 0.65
    fitted.model_.save(tmp_path / "m.json")
    copies = hardlogic.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(fitted)).model_
    assert copies[0] == copies[1] == Model.from_text(str(fitted.model_)) == fitted.model_


def test_each_way_to_give_the_outcome_gives_the_same_rules():
    pairs = TABLE[list(OUTCOME)]
    records = np.rec.fromarrays([TABLE.died, TABLE.months], names="status,time")
    ways = [pairs, pairs.to_numpy(float), list(zip(TABLE.months, TABLE.died, strict=True)), records]
    expected = RuleSurvival(effort="quick").fit(TABLE, OUTCOME).predict(INPUTS).tolist()
    for y in ways:
        assert RuleSurvival(effort="quick").fit(INPUTS, y).predict(INPUTS).tolist() == expected


def test_counts_are_repeated_rows():
    counts = np.random.default_rng(0).integers(1, 4, len(TABLE))
    estimator = RuleSurvival(effort="quick", max_rules=3, knowledge=Knowledge(keep=KEPT))
    counted = estimator.fit(TABLE, OUTCOME, counts=counts).predict_survival(INPUTS, [24])
    estimator.fit(TABLE.loc[TABLE.index.repeat(counts)], OUTCOME, groups=False)
    assert estimator.predict_survival(INPUTS, [24]) == pytest.approx(counted)


def test_times_that_no_column_explains_give_no_rules():
    shuffled = TABLE[list(OUTCOME)].sample(frac=1, random_state=0).to_numpy(float)
    assert RuleSurvival().fit(INPUTS, shuffled).model_.n_rules == 0


def test_the_risk_table_is_what_a_row_gets():
    model = RuleSurvival(shape="score").fit(TABLE, OUTCOME).model_
    risks = model.risk_table([12, 36]).set_index("total").loc[model.points(INPUTS)]
    assert list(risks) == ["risk_12", "risk_36"]
    assert risks.to_numpy() == pytest.approx(1 - model.predict_survival(INPUTS, [12, 36]))


@pytest.mark.parametrize("method", ["calibrate", "refit"])
def test_a_new_baseline_respects_censoring(model, method):
    # Twice the hazard, and most patients leave early.
    table, hazards = patients(4000, seed=1)
    rng = np.random.default_rng(2)
    death, leaving = rng.exponential(0.5 / hazards), rng.exponential(15, len(table))
    table["months"], table["died"] = np.minimum(death, leaving), death <= leaving
    local = getattr(model, method)(table)
    assert np.mean(abs(local.predict_survival(table, [24])[:, 0] - np.exp(-48 * hazards))) < 0.03
    assert (local.rule_points == model.rule_points) == (method == "calibrate")


def test_it_works_in_cross_validation():
    estimator, y = RuleSurvival(effort="quick"), TABLE[list(OUTCOME)].to_numpy(float)
    theirs = cross_val_score(estimator, INPUTS, y, cv=3).mean()
    ours = hardlogic.cross_validate(estimator, TABLE, OUTCOME, folds=3)["value"]["concordance"]
    assert ours == pytest.approx(theirs, abs=0.02)
    assert ours > 0.64


def test_a_teacher_gives_hazard_ratios():
    def teacher(table):
        return np.where(np.asarray(table["ward"]) == "east", 4.0, 1.0)

    ratios = RuleSurvival(teacher=teacher).fit(TABLE, OUTCOME).predict(INPUTS)
    assert ratios.max() / ratios.min() == pytest.approx(4, rel=0.03)


def test_a_trend_holds_against_the_rows():
    estimator = RuleSurvival(effort="quick", knowledge=Knowledge(decreasing=["age"]))
    assert estimator.fit(TABLE, OUTCOME).model_.prove("decreasing age")


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([(3, 1), (-2, 0), (5, 1)], "a time cannot be negative.* -2 in row 2"),
        ([(3, 0), (2, 0), (5, 0)], "every row is censored"),
        ([(3, 1), (4, 2), (5, 0)], 'an event is "2"'),
        ([(3, 1), (4, None), (5, 0)], "an event is missing"),
        ([3, 4, 5], "a time and an event"),
    ],
)
def test_bad_outcomes_are_named(y, message):
    with pytest.raises(InputError, match=message):
        RuleSurvival().fit({"x": [1, 2, 3] * 20}, y * 20)


@pytest.mark.parametrize(("horizon", "message"), [(101, "follow-up"), (-1, "negative|0")])
def test_a_horizon_outside_the_follow_up_is_refused(model, horizon, message):
    for ask in (
        lambda: model.predict_survival(INPUTS, [horizon]),
        lambda: model.risk_table([horizon]),
        lambda: hardlogic.score(model, TABLE, horizons=[horizon]),
    ):
        with pytest.raises(InputError, match=message):
            ask()

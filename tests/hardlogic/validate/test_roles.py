"""What a fit knew about its rows is used by all that follows, or its absence is an error."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import hardlogic
from hardlogic import DataWarning, InputError, RuleClassifier, RuleRegressor, report
from hardlogic.validate.metrics import Task, evaluate

from ...notes import allow_notes


def quick(**options):
    return RuleClassifier(effort="quick", **options)


def sampled(rows, seed):
    """Good loans are sampled 1 in 8 and weighted back."""
    rng = np.random.default_rng(seed)
    x, kind = rng.normal(size=rows).round(1), rng.choice(list("abc"), rows)
    y = (rng.logistic(size=rows) < 2 * x + (kind == "a")) * 1
    return pd.DataFrame({"x": x, "kind": kind, "y": y, "w": np.where(y, 1, 8)})


def customers(count, months, seed=0):
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(count), months)
    table = pd.DataFrame(rng.normal(size=(count, 5)).round(2)[who]).add_prefix("x")
    spend = rng.normal(size=len(who)).round(2)
    return table.assign(spend=spend, y=rng.integers(2, size=count)[who]), who


TRAIN, NEW = sampled(1500, 0), sampled(800, 1)
REPEATED = NEW.loc[NEW.index.repeat(NEW.w)].reset_index(drop=True)


@pytest.fixture(scope="module")
def fitted():
    return quick(shape="scorecard", positive=1, estimate=True).fit(TRAIN, "y", sample_weight="w")


@pytest.fixture(scope="module")
def model(fitted):
    return fitted.model_


def test_figures_are_weighted_as_scikit_learn_weighs_them(fitted, model):
    found, w = hardlogic.score(model, NEW).value, {"sample_weight": NEW.w}
    predicted, chances = model.predict(NEW), model.predict_proba(NEW)[:, 1]
    expected = {
        "rows": 800,
        "accuracy": metrics.accuracy_score(NEW.y, predicted, **w),
        "macro_f1": metrics.f1_score(NEW.y, predicted, average="macro", **w),
        "precision": metrics.precision_score(NEW.y, predicted, **w),
        "auc": metrics.roc_auc_score(NEW.y, chances, **w),
        "brier": metrics.brier_score_loss(NEW.y, chances, **w),
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected)
    for labels in ("y", NEW.y):
        assert fitted.score(NEW, labels) == pytest.approx(found["accuracy"])
    assert hardlogic.compare(model, model, NEW).loc["auc", "first"] == pytest.approx(found["auc"])
    plain = hardlogic.score(model, NEW, weights=False).value["accuracy"]
    assert plain == pytest.approx(np.mean(predicted == NEW.y))
    assert fitted.estimate_["accuracy"] == pytest.approx(found["accuracy"], abs=0.03)
    assert fitted.estimate_["accuracy"] > plain + 0.1


def test_only_the_ratios_of_weights_count(model):
    for show in ("figures", "gains"):
        one, tiny = (hardlogic.score(model, NEW, weights=NEW.w * k, show=show) for k in (1, 1e-9))
        pd.testing.assert_frame_equal(one, tiny)


def test_a_regression_is_weighted_too():
    model = RuleRegressor(effort="quick").fit(TRAIN, "x", sample_weight="w").model_
    expected = metrics.r2_score(NEW.x, model.predict(NEW), sample_weight=NEW.w)
    assert hardlogic.score(model, NEW).value["r2"] == pytest.approx(expected)


def test_weighted_intervals_cover():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        heavy = rng.random(600) < 0.2
        right = rng.random(600) < np.where(heavy, 0.6, 0.9)
        labels, halves = rng.integers(2, size=600), np.full((600, 2), 0.5)
        predicted, weights = np.where(right, labels, 1 - labels), np.where(heavy, 16, 1)
        found = evaluate(Task((0, 1), 1), labels, predicted, None, halves, weights=weights)
        low, high = found.figures["accuracy"].interval
        covered.append(low <= 0.66 <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_the_card_and_the_rules_are_weighted(model):
    holds = model.circuit.evaluate(TRAIN).T
    card = model.card().set_index("bin").loc[model.rule_table().rule]
    assert card.share.tolist() == pytest.approx([np.average(x, weights=TRAIN.w) for x in holds])
    rates = [np.average(TRAIN.y[x], weights=TRAIN.w[x]) for x in holds]
    assert card.rate.tolist() == pytest.approx(rates)
    pd.testing.assert_frame_equal(model.rule_table(), model.rule_table(TRAIN))
    pd.testing.assert_frame_equal(model.rule_table(NEW), model.rule_table(REPEATED, weights=False))


@allow_notes("chance alone")
def test_drift_and_the_report_are_weighted(model):
    assert hardlogic.drift(model, TRAIN).psi.max() < 1e-9
    assert hardlogic.drift(model, REPEATED, weights=False).psi.max() < 0.1
    assert hardlogic.drift(model, NEW, weights=False).psi.max() > 0.25
    page = report.to_html(model, NEW)
    assert "weights from w" in page
    assert f"It flags {np.average(model.predict(NEW), weights=NEW.w):.1%}" in page


def test_refits_keep_the_weights(model):
    for again in (model.refit(NEW), model.calibrate(NEW), model.refit(NEW).refit(NEW)):
        stated = np.average(again.predict_proba(NEW)[:, 1], weights=NEW.w)
        assert stated == pytest.approx(np.average(NEW.y, weights=NEW.w), abs=0.01)
    assert model.refit(NEW, weights=False).metadata["roles"] == {}


def test_class_weights_stay_in_a_refit_and_out_of_the_figures():
    train = TRAIN.drop(columns="w")
    fitted = quick(positive=1, class_weight={0: 8}, estimate=True).fit(train, "y")
    flagged = fitted.predict(train).mean()
    assert fitted.model_.refit(train).predict(train).mean() == pytest.approx(flagged, abs=0.05)
    assert fitted.estimate_["accuracy"] == pytest.approx(fitted.score(train, "y"), abs=0.04)


@pytest.mark.parametrize(
    "use",
    [
        hardlogic.score,
        hardlogic.drift,
        report.to_html,
        report.plot_roc,
        hardlogic.Model.refit,
        hardlogic.Model.calibrate,
        hardlogic.Model.quality,
        lambda model, table: hardlogic.compare(model, model, table),
    ],
)
@pytest.mark.parametrize("role", ["weights", "counts"])
def test_what_is_lacking_is_named(model, use, role):
    for source, message in (("n", 'in column "n", which'), (True, "came as values")):
        with pytest.raises(InputError, match=f"{role}.* {message}"):
            use(replace(model, metadata=model.metadata | {"roles": {role: source}}), NEW)


def test_an_exposure_travels_with_the_model():
    rng = np.random.default_rng(0)
    young = np.arange(1000) < 500
    years = np.where(young, 0.2, 1)
    table = pd.DataFrame({"young": young, "years": years})
    table["claims"] = rng.poisson(years * np.where(young, 6, 1))
    fitted = RuleRegressor(effort="quick").fit(table, "claims", exposure="years")
    model, lacking = fitted.model_, table.drop(columns="years")
    rates = table.groupby("young").sum().eval("claims / years")
    assert model.refit(table).predict({"young": [False, True]}) == pytest.approx(rates, rel=0.03)
    assert hardlogic.score(model, table).value["observed_to_expected"] == pytest.approx(1, abs=0.02)
    # New policies have no exposure yet, so drift counts rows.
    found = hardlogic.drift(model, lacking, show="rules")
    assert found[["before", "now"]].values.tolist() == [[0.5, 0.5]]
    (rule,) = hardlogic.stability(fitted, table, "claims", resamples=12).itertuples()
    error = np.sqrt(np.sum(1 / table.groupby("young").claims.sum()))
    assert (rule.high - rule.points) / model.scale == pytest.approx(2.2 * error, rel=0.4)
    for use in (hardlogic.score, hardlogic.Model.refit, hardlogic.Model.rule_table, report.to_html):
        with pytest.raises(InputError, match='exposure in column "years"'):
            use(model, lacking)


def test_the_events_travel_with_the_model():
    rng = np.random.default_rng(0)
    ill = np.arange(400) < 200
    table = pd.DataFrame({"ill": ill, "days": rng.exponential(np.where(ill, 1, 4))})
    table["died"] = rng.random(400) < 0.6
    model = hardlogic.RuleSurvival(effort="quick").fit(table, ("days", "died")).model_
    earlier = table.died.to_numpy()[:, None] & np.less.outer(*[table.days.to_numpy()] * 2)
    right = (1 + np.subtract.outer(1.0 * ill, ill)) / 2
    assert hardlogic.score(model, table).value["concordance"] == pytest.approx(
        right[earlier].mean()
    )
    lacking = table.drop(columns="died")
    assert not hardlogic.drift(model, lacking).psi.any()
    for use in (hardlogic.score, hardlogic.Model.refit, hardlogic.Model.rule_table, report.to_html):
        with pytest.raises(InputError, match='events in column "died"'):
            use(model, lacking)


def test_an_older_file_names_its_columns_among_the_options(model):
    older = replace(model, metadata={"options": {"weights": "w"}})
    pd.testing.assert_frame_equal(hardlogic.score(older, NEW), hardlogic.score(model, NEW))


def test_a_fitted_estimator_is_validated_as_it_was_fitted(fitted):
    found = hardlogic.cross_validate(fitted, TRAIN, "y", folds=3)
    assert found.value["accuracy"] == pytest.approx(fitted.estimate_["accuracy"])


def test_the_commands_take_the_columns_of_the_fit(model, run):
    model.save("m.json")
    status, _, error = run(
        "score", "m.json", "t.csv", table=NEW.rename(columns={"w": "v"}).to_csv()
    )
    assert status == 2
    assert "--no-weights" in error
    for flags, weights in ((["--weights", "v"], NEW.w), (["--no-weights"], None)):
        found = json.loads(run("score", "m.json", "t.csv", "--json", *flags)[1])["accuracy"]
        assert found == pytest.approx(np.average(model.predict(NEW) == NEW.y, weights=weights))
    assert run("refit", "m.json", "t.csv", "--weights", "v", "-o", "new.json")[0] == 0
    assert hardlogic.load("new.json") == model.refit(NEW)


def test_the_weights_of_an_arff_file_are_used(run):
    rows = "a,n,{20}\na,p,{1}\nb,n,{1}\nb,p,{20}\n" * 60
    Path("w.arff").write_text("@relation r\n@attribute x {a,b}\n@attribute y {n,p}\n@data\n" + rows)
    assert run("fit", "w.arff", "--target", "y", "--effort", "quick", "-o", "m.json")[0] == 0
    assert hardlogic.load("m.json").predict({"x": ["a", "b"]}).tolist() == ["n", "p"]
    assert quick().fit("w.arff", "y").score("w.arff", "y") == pytest.approx(20 / 21)
    assert not quick(column_types={"weight": "ignored"}).fit("w.arff", "y").model_.n_rules


@pytest.mark.parametrize(
    ("name", "spell", "months"),
    [
        ("customer_id", lambda who: who + 1000, 8),
        ("PatientID", lambda who: [f"P-{i}" for i in who], 12),
        ("device_id", lambda who: who, 12),
        ("who", lambda who: [f"{i * 7919:06x}" for i in who], 4),
    ],
)
@allow_notes("for every training row", "so no value for")
def test_a_repeated_identifier_groups_the_rows(name, spell, months):
    table, who = customers(60, months)
    table[name] = spell(who)
    with pytest.warns(DataWarning, match=f'same "{name}" are taken to belong together'):
        fitted = quick(estimate=True).fit(table, "y")
    assert fitted.estimate_["accuracy_interval"][0] < 0.5 < fitted.estimate_["accuracy_interval"][1]
    assert fitted.n_features_in_ == 7
    assert hardlogic.score(fitted.model_, table, by=None).value["groups"] == 60
    with pytest.raises(InputError, match=f'"{name}", which the table lacks'):
        fitted.model_.refit(table.drop(columns=name))


@allow_notes("left out column", "is read as categories", "for every training row", "away by")
def test_what_is_no_group():
    table, who = customers(60, 4)
    estimator, table = quick(max_rules=1), table.assign(customer_id=who)
    assert estimator.fit(table, "y", groups=False).model_.metadata["roles"] == {}
    typed = quick(max_rules=1, column_types={"customer_id": "category"})
    assert typed.fit(table, "y").model_.metadata["roles"] == {}
    kinds = TRAIN.assign(store_id=np.arange(1500) % 30, zip=np.arange(1500) % 300 + 10_000)
    assert estimator.fit(kinds.assign(id=np.arange(1500)), "y").model_.metadata["roles"] == {}


def test_copies_give_the_model_of_the_distinct_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 8)).round(2)).add_prefix("x")
    table["y"] = rng.logistic(size=300) < 2 * table.x0
    copied = table.loc[table.index.repeat(rng.integers(1, 12, 300))]
    once = quick(estimate=True, max_rules=12).fit(table, "y")
    with pytest.warns(DataWarning, match="left out as copies"):
        again = quick(estimate=True, max_rules=12).fit(copied, "y")
    assert (again.model_, again.estimate_) == (once.model_, once.estimate_)
    cases = quick(max_rules=12).fit(copied, "y", groups=False).model_
    assert cases.metadata["rows"] == len(copied)


def test_a_gap_that_training_did_not_have_is_noted(model):
    gappy = NEW.assign(x=NEW.x.where(NEW.index > 2))
    for use in (hardlogic.Model.predict, hardlogic.score):
        with pytest.warns(DataWarning, match=r'"x" has no value in 3 row'):
            use(model, gappy)

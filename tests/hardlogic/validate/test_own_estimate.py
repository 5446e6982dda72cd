"""The estimate that comes with a fit, and the record of how a model was made."""

import itertools
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

import hardlogic
from hardlogic import Knowledge, RuleClassifier
from hardlogic._model import public
from hardlogic.estimators.resampling import _read
from hardlogic.learn.data.splits import bootstrap
from hardlogic.learn.fit import fit
from hardlogic.validate import own_estimate

from ...notes import allow_notes


def cases(n_rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
    return table.assign(y=2 * table.a + rng.logistic(size=n_rows) > 0)


SMALL = cases(200)


def quick(**options):
    return RuleClassifier(effort="quick", max_rules=2, **options)


def test_a_small_table_gets_the_figures_of_validate_and_the_same_model():
    fitted = quick(estimate=True).fit(SMALL, "y")
    estimate, figures = fitted.estimate_, hardlogic.cross_validate(quick(), SMALL, "y", folds=3)
    assert (estimate["rows"], estimate["folds"]) == (200, 3)
    assert [estimate["auc"], *estimate["auc_interval"]] == figures.loc["auc"].tolist()[:3]
    assert fitted.model_ == quick().fit(SMALL, "y").model_
    assert fitted.model_.metadata["estimate"] == estimate


def test_an_interval_reaches_further_above_the_folds_the_more_they_overfit():
    def reach(estimator):
        value, low, high = hardlogic.cross_validate(estimator, SMALL, "y", folds=2).loc["auc"][:3]
        return (high - value) / (value - low)

    noise = Knowledge(keep=[f"b > {cut:.2f}" for cut in np.linspace(-1.5, 1.5, 25)])
    assert reach(quick()) < 1.2 < 1.5 < reach(quick(knowledge=noise).set_params(max_rules=25))


@pytest.mark.parametrize(("n_rows", "times"), [(2500, None), (200, np.arange(200))])
def test_many_rows_or_times_get_one_split(n_rows, times):
    rows, options = _read(quick(estimate=True), cases(n_rows), "y", None, None, None, times)
    estimate = own_estimate.fit_and_estimate(rows, options).estimate
    model, held = fit(rows, options).trial
    assert estimate["folds"] == 1
    assert estimate["rows"] == pytest.approx(n_rows / 5, abs=2)
    table, labels = pd.DataFrame(dict(held.values)), held.labels == 1
    assert estimate["accuracy"] == pytest.approx(accuracy_score(labels, model.predict(table)))
    area = roc_auc_score(labels, model.predict_proba(table)[:, 1])
    assert estimate["auc"] == pytest.approx(area)


def test_the_interval_of_one_split_reaches_the_saved_model():
    table = cases(2500)
    rows, options = _read(quick(estimate=True), table, "y", None, None, None, None)
    model, _, estimate, _ = own_estimate.fit_and_estimate(rows, options)
    trial, held = fit(rows, options).trial
    own = hardlogic.score(public(trial), dict(held.values), held.labels == 1).loc["auc"]
    gain = np.diff([roc_auc_score(table.y, x.points(table)) for x in (trial, model)])[0]
    assert gain
    assert estimate["auc_interval"] == pytest.approx(
        [own.low + min(gain, 0), own.high + max(gain, 0)]
    )


def test_too_few_groups_for_the_folds_get_one_split():
    estimate = quick(estimate=True).fit(SMALL, "y", groups=np.arange(200) % 2).estimate_
    assert (estimate["rows"], estimate["folds"], estimate["auc_interval"]) == (100, 1, None)
    assert "too few groups" in estimate["notes"][0]


def test_a_fold_that_holds_out_one_class_is_named():
    table = SMALL.assign(y=SMALL.y & (SMALL.index // 50 != 1))
    with pytest.warns(hardlogic.DataWarning, match="1 hold out rows of only one class"):
        hardlogic.cross_validate(quick(), table, "y", times=np.arange(200), folds=3)


def test_a_resample_of_groups_is_as_much_evidence_as_the_table():
    table = SMALL.loc[SMALL.index.repeat(4)]
    data = _read(quick(), table, "y", None, None, table.index, None)[0].merge_duplicates()
    drawn = bootstrap(data, 0).merge_duplicates()
    assert drawn.evidence * drawn.n_cases == pytest.approx(200)
    assert len(np.unique(drawn.values["a"])) < 150


def test_folds_stop_when_the_next_would_pass_the_time_limit(monkeypatch):
    class Clock:
        """Each fold takes 300 seconds, and as many pass between two."""

        monotonic = itertools.count(time.monotonic(), 300).__next__

    monkeypatch.setattr(own_estimate, "time", Clock)
    estimate = quick(estimate=True, time_limit=1400).fit(SMALL, "y").estimate_
    assert (estimate["rows"], estimate["folds"]) == (133, 2)


@allow_notes("get no points", "for every training row")
def test_the_metadata_says_how_the_model_was_made_even_after_a_refit():
    table = SMALL.assign(id=np.arange(200) // 2, w=1 + np.arange(200) % 3)
    known = Knowledge(keep=["a > 0"], cuts={"b": np.array([1.5])}, increasing=["a"])
    estimator = quick(tune={True: 3}, knowledge=known, estimate=True)
    model = estimator.fit(table, "y", sample_weight="w", groups="id", times=np.arange(200)).model_
    wanted = {"group": "id", "time": True, "weights": "w", "costs": {"True": 3}, "max_rules": 2}
    wanted |= {"keep": ["a > 0"], "cuts": {"b": [1.5]}, "increasing": ["a"]}
    assert model.metadata["options"].items() >= wanted.items()
    assert model.metadata["groups"] == 100
    later = model.refit(table[:150]).calibrate(table[:120]).metadata
    assert later["options"] == model.metadata["options"]
    assert (later["refitted"], later["rows_for_rules"], later["rows"]) == ("scale", 200, 120)
    assert "estimate" not in later

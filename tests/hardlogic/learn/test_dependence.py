"""Groups, times and copies: in splits, as evidence, and in `validate`."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_validate

import hardlogic
from hardlogic import DataWarning, InputError, RuleClassifier, RuleRegressor
from hardlogic.cli import main
from hardlogic.estimators.arguments import check_examples
from hardlogic.learn.data.splits import folds, hold_out

from ...notes import allow_notes


def panel(customers, seed, months=6):
    """Each customer's label and columns hardly change from month to month."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(customers, 6))
    labels = x[:, 0] + (x[:, 1] > 0) + rng.logistic(size=customers) > 0.8
    x = np.repeat(x, months, axis=0) + 0.02 * rng.normal(size=(customers * months, 6))
    table = pd.DataFrame(x.round(3), columns=list("abcdef"))
    ids = [f"c{number}" for number in np.repeat(np.arange(customers), months)]
    month = np.tile([f"2024-{m:02}-28" for m in range(1, 1 + months)], customers)
    return table.assign(id=ids, month=month, y=np.repeat(labels, months))


PANEL, NEW = panel(400, 0), panel(5000, 1, months=1)


def quick(**options):
    return RuleClassifier(effort="quick", **options)


def merged(table, **roles):
    roles = {"groups": False, "times": None} | roles
    given = check_examples(table, "y", None, None, "test", False, **roles)
    return quick()._dataset(given).merge_duplicates()


def test_a_panel_gets_an_honest_estimate_and_the_model_of_one_month():
    table = PANEL.drop(columns="month")
    grouped = quick(estimate=True).fit(table, "y", groups="id")
    one_month = quick().fit(table[::6].drop(columns="id"), "y").model_
    low, high = grouped.estimate_["auc_interval"]
    assert low < roc_auc_score(NEW.y, grouped.predict_proba(NEW)[:, 1]) < high < 0.92
    assert grouped.model_.n_literals <= 1.5 * one_month.n_literals
    assert "id" not in grouped.feature_names_in_


def test_groups_of_unrelated_rows_keep_their_evidence():
    rows = NEW[:1200].drop(columns=["id", "month"])
    assert merged(rows, groups=np.arange(1200) % 200).evidence > 0.95
    assert 1 / 6 <= merged(PANEL.drop(columns="month"), groups="id").evidence < 1 / 5.5


@pytest.mark.parametrize("roles", [["groups"], ["times"], ["groups", "times"], []])
@allow_notes("holds dates")
def test_every_split_keeps_groups_and_times_apart(roles):
    names = {"groups": "id", "times": "month"}
    data = merged(PANEL, **{role: names[role] for role in roles})
    splits = list(folds(data, 5, 0))
    assert len(splits) == 5
    for training, held in [*splits, hold_out(data, 0.2, 0)]:
        assert training.n_rows
        assert held.n_rows
        assert "groups" not in roles or not np.isin(held.groups, training.groups).any()
        assert "times" not in roles or training.times.max() < held.times.min()
    if "times" not in roles:
        assert sum(held.n_cases for _, held in splits) == len(PANEL)


def test_copies_do_not_inflate_the_estimate():
    rows = (
        NEW[:200].drop(columns=["id", "month"]).assign(y=np.random.default_rng(0).random(200) < 0.5)
    )
    with pytest.warns(DataWarning, match="800 of the 1,000 rows are duplicates"):
        estimate = quick(estimate=True, max_rules=8).fit(pd.concat([rows] * 5), "y").estimate_
    assert estimate["accuracy_interval"][0] < 0.5 < estimate["accuracy_interval"][1]


def test_equal_rows_of_coarse_columns_are_no_copies():
    assert merged(NEW[["a", "b", "y"]].round()).units is None


def test_groups_of_billions_of_cases_get_an_estimate():
    rows = PANEL[:600].drop(columns="month").assign(n=10**9)
    estimate = quick(estimate=True, max_rules=2).fit(rows, "y", counts="n", groups="id").estimate_
    assert 0.1 < estimate["accuracy_interval"][1] - estimate["accuracy_interval"][0] < 0.6


def test_groups_follow_metadata_routing():
    x, y, ids = PANEL[list("ab")][:600], PANEL.y[:600], PANEL.id[:600]
    with sklearn.config_context(enable_metadata_routing=True):
        estimator = quick(estimate=True, max_rules=2).set_fit_request(groups=True)
        options = {"cv": GroupKFold(2), "params": {"groups": ids}, "return_estimator": True}
        fitted = cross_validate(estimator, x, y, **options)["estimator"]
    assert [each.estimate_["rows"] % 6 for each in fitted] == [0, 0]
    assert [each.model_.metadata["groups"] for each in fitted] == [50, 50]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"groups": np.zeros(len(PANEL))}, "at least 2 groups"),
        ({"groups": [1, 2]}, "2,400 rows"),
        ({"groups": "idd"}, 'did you mean "id"'),
        ({"times": "id"}, "not a date"),
        ({"times": np.where(PANEL.a > 2, np.nan, 1)}, "have no time"),
        ({"groups": np.arange(len(PANEL)) % 3}, "5 folds need as many groups"),
        ({"times": PANEL.y.astype(int)}, "lack the class"),
        ({"folds": 1}, "at least 2"),
    ],
)
@allow_notes("away by itself", "holds dates", "belong together")
def test_what_cannot_be_validated_is_named(roles, message):
    with pytest.raises(InputError, match=message):
        hardlogic.cross_validate(quick(), PANEL, "y", **roles)


def test_the_command_and_its_twin_agree(tmp_path, capsys):
    PANEL[:900].to_csv(path := tmp_path / "t.csv", index=False)
    flags = ["--target", "y", "--group", "id", "--ignore", "month", "--effort", "quick"]
    command = ["validate", str(path), *flags, "--max-rules", "2", "--folds", "3"]
    assert main([*command, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    estimator = quick(max_rules=2, column_types={"month": "ignored"})
    with joblib.parallel_config("threading"):
        frame = hardlogic.cross_validate(estimator, path, "y", groups="id", folds=3, n_jobs=1)
    assert frame.loc["auc", ["value", "low", "high"]].tolist() == [
        record["auc"],
        *record["auc_interval"],
    ]
    assert (record["rows"], record["groups"], len(record["folds"])) == (900, 150, 3)
    assert main([*command, "--resamples", "2"]) == 0
    assert "of the decisions change" in capsys.readouterr().out


@pytest.mark.slow
def test_processes_give_the_same_folds():
    estimator, rows = RuleRegressor(effort="quick", max_rules=2), NEW[list("abc")][:300]
    one, two = (
        hardlogic.cross_validate(estimator, rows, "a", folds=2, n_jobs=n, show="folds")
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(one, two)


@allow_notes("with the target's name")
def test_a_true_rule_returns_and_an_idle_one_has_points_near_zero():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(500, 4)), columns=list("abcd"))
    labels = 3 * (x.a > 0) - 1.5 + rng.logistic(size=500) > 0
    known = hardlogic.Knowledge(keep=["b > 1"])
    frame = hardlogic.stability(quick(max_rules=2, knowledge=known), x, labels, resamples=8)
    true, idle = frame.sort_values("rule").itertuples()
    assert (true.returns, idle.rule) == (1, "b > 1")
    assert 15 < min(abs(true.low), abs(true.high)) <= abs(true.points)
    assert idle.low < 5
    assert idle.high > -5
    assert frame.attrs["changed"] < 0.05

"""The commands on models of rates and of survival."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from hardlogic import RuleRegressor, RuleSurvival, load, score
from hardlogic.learn.data import reservoir
from hardlogic.table import files

from ..tables import patients, policies

POLICIES, PATIENTS = policies()[0].drop(columns="cost"), patients()[0]
RATE = ("t.csv", "--target", "claims", "--exposure", "years", "--effort", "quick")
SURVIVAL = ("t.csv", "--target", "months", "--event", "died", "--effort", "quick")
CASES = {
    "rate": (RATE, POLICIES, "deviance_explained", "Lift"),
    "survival": (SURVIVAL, PATIENTS, "concordance", "Kaplan"),
}


def test_the_command_fits_what_the_estimators_do(run):
    status, _, notes = run("fit", *RATE, "-o", "r.json", table=POLICIES.to_csv(index=False))
    assert status == 0
    assert "the loss poisson" in notes
    rate = RuleRegressor(effort="quick").fit(POLICIES, "claims", exposure="years")
    assert load("r.json") == rate.model_
    run("fit", *SURVIVAL, "-o", "s.json", table=PATIENTS.to_csv(index=False))
    assert load("s.json") == RuleSurvival(effort="quick").fit(PATIENTS, ("months", "died")).model_


@pytest.mark.parametrize(("arguments", "table", "key", "word"), CASES.values(), ids=CASES)
def test_every_command_follows(run, arguments, table, key, word):
    run("fit", *arguments, "-o", "a.json", table=table.to_csv(index=False))
    run("fit", *arguments, "--max-rules", "1", "-o", "b.json")
    model = load("a.json")
    figure = score(model, table)["value"][key]
    assert json.loads(run("score", "a.json", "t.csv", "--json")[1])[key] == pytest.approx(figure)
    compared = json.loads(run("compare", "b.json", "a.json", "t.csv", "--json")[1])
    assert compared[f"{key}_second"] == pytest.approx(figure)
    assert compared[f"{key}_interval"][0] > 0
    folds = run("validate", *arguments, "--folds", "3", "--json")[1]
    assert json.loads(folds)[key] == pytest.approx(figure, abs=0.02)
    Path("folds.json").write_text(folds)
    predicted = pd.read_csv(io.StringIO(run("predict", "a.json", "t.csv")[1])).prediction
    assert predicted.tolist() == pytest.approx(model.predict(table).tolist())
    assert run("refit", "a.json", "t.csv", "-o", "c.json")[0] == 0
    assert load("c.json").predict(table) == pytest.approx(model.predict(table), rel=0.05)
    assert run("drift", "a.json", "t.csv", "--max-psi", "0.001")[0] == 0
    assert run("explain", "a.json", "t.csv", "--row", "0")[0] == 0
    extras = ("--against", "b.json", "--validation", "folds.json")
    assert run("report", "a.json", "t.csv", *extras, "-o", "page.html")[0] == 0
    assert word in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(("arguments", "table", "key", "word"), CASES.values(), ids=CASES)
def test_a_large_file_is_sampled(run, monkeypatch, arguments, table, key, word):
    run("fit", *arguments, "-o", "whole.json", table=table.to_csv(index=False))
    monkeypatch.setattr(files.read_chunks, "__defaults__", (None, None, 500))
    monkeypatch.setattr(reservoir, "_MOST_ROWS", 800)
    assert run("fit", *arguments, "-o", "sampled.json")[0] == 0
    whole, sampled = (score(load(f"{x}.json"), table)["value"] for x in ("whole", "sampled"))
    assert sampled[key] == pytest.approx(whole[key], abs=0.015)
    assert sampled["observed_to_expected"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*RATE, "--event", "fuel"), "exposure"),
        ((*RATE, "--task", "classify"), "--exposure"),
        ((*RATE, "--shape", "list"), "list"),
        (("t.csv", "--target", "claims", "--exposure", "yaers"), "years"),
        (("t.csv", "--target", "years", "--event", "fuel"), 'an event in column "fuel"'),
    ],
)
def test_options_that_cannot_go_together_are_named(run, arguments, message):
    status, _, notes = run("fit", *arguments, "-o", "r.json", table=POLICIES.to_csv(index=False))
    assert status == 2
    assert message in notes

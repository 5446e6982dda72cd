"""A stated figure holds on new rows, or says which rows it is of."""

import json

import numpy as np
import pandas as pd
import pytest

import hardlogic
from hardlogic import Model, report
from hardlogic.learn.data.dataset import Dataset
from hardlogic.learn.options import Options
from hardlogic.learn.points.operating import OperatingPoint, Unreachable
from hardlogic.learn.thresholding import reserve_rows, with_decision
from hardlogic.model.plain import outcome
from hardlogic.validate.operating_point import reached

from ...notes import allow_notes
from .test_roles import quick

STAIRS = Model.from_text(
    "hardlogic 2\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0\ncolumn x: number\n"
    + "".join(f"x > {step} +2\n" for step in range(39))
)
RISKS = np.linspace(0.1, 0.7, 40)


def rows_of(x, y, **roles):
    return Dataset("y", (0, 1), 1, y, STAIRS.circuit.columns, {"x": x.astype(float)}, **roles)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("tune", ["precision=0.7", "sensitivity=0.9", "share=0.1"])
def test_an_operating_point_states_what_new_rows_get(tune, weighted):
    """No cut-off has a precision over 0.7, so only luck reaches that."""
    rng, options, found = np.random.default_rng(0), Options(tune=tune), []
    for _ in range(250):
        x = rng.integers(40, size=1500 if weighted else 600)
        y = (rng.random(len(x)) < RISKS[x]) * 1
        weights = np.where(y | (not weighted), 1.0, 4.0)
        kept = rng.random(len(x)) * weights < 1
        rows = rows_of(x[kept], y[kept], case_weights=weights[kept]).normalise()
        try:
            model = with_decision(STAIRS, *reserve_rows(rows, options), options, 0)
        except Unreachable:
            continue
        flagged = outcome(model, {"x": np.arange(40.0)}, 40)[0]
        shares = {"precision": flagged.sum(), "sensitivity": RISKS.sum()}
        truth = flagged.mean() if "share" in tune else RISKS @ flagged / shares[tune[:-4]]
        stated = reached(model)
        found.append((stated.value - truth, stated.interval[0] <= truth <= stated.interval[1]))
    error, covered = np.mean(found, axis=0)
    assert len(found) > 80
    assert abs(error) < 0.02
    assert covered > 0.9


@pytest.mark.parametrize("goal", [("sensitivity", 0.8), ("share", 0.2)])
def test_each_case_is_judged_by_the_cut_off_that_the_others_choose(goal):
    point, rest = OperatingPoint(*goal), np.zeros(2)
    levels = np.random.default_rng(0).integers(1, 5, (30, 2)).astype(float)
    rows, flagged = rows_of(np.zeros(2), np.arange(2)), np.zeros_like(levels)
    for at in np.ndindex(levels.shape):
        others = levels.copy()
        others[at] -= 1
        flagged[at] = at[0] < point.choose(others, rest, rows).size
    weights = levels * [point.measure == "share", 1]
    assert point.choose(levels, rest, rows).left_out == pytest.approx(
        np.average(flagged, weights=weights)
    )


def test_fit_and_the_report_give_the_figure_with_its_interval(run, people):
    options = ["--target", "y", "--effort", "quick", "--tune", "precision=0.7", "-o", "m.json"]
    out = run("fit", "t.csv", *options, table=people[["age", "job", "y"]].to_csv(index=False))[1]
    model = hardlogic.load("m.json")
    value, (low, high), _ = reached(model)
    text = f"that is {value:.3f} (95% interval {low:.2f} to {high:.2f})"
    assert text in out
    assert text in report.to_html(model, people)


@pytest.mark.parametrize("weights", [None, "n"])
def test_figures_from_training_rows_say_so(run, people, weights):
    table = people[["age", "job", "y", *filter(None, [weights])]]
    known, new = table[:300], table[300:]
    model = quick(shape="any").fit(known, "y", sample_weight=weights).model_
    assert "of the training rows" in str(model)
    model.save("m.json")
    for rows, wanted in ((known[::-1], True), (new, False)):
        assert hardlogic.score(model, rows).attrs["training_rows"] == wanted
        out = run("score", "m.json", "t.csv", table=rows.to_csv(index=False))[1]
        assert ("the training rows" in out) == wanted
        assert json.loads(run("score", "m.json", "t.csv", "--json")[1])["training_rows"] == wanted
    assert "seem to be the training rows" in report.to_html(model, known)


@allow_notes("holds dates")
@pytest.mark.parametrize(
    ("name", "values", "noted"),
    [
        ("placed", pd.date_range("2024-01-01", periods=200, freq="h"), True),
        ("year", np.repeat([2021, 2022, 2023, 2024], 50), True),
        ("year", np.tile([2021, 2022, 2023, 2024], 50), False),
        ("date_of_birth", pd.date_range("1970-01-01", periods=200), False),
    ],
)
def test_an_estimate_from_one_period_names_the_option_for_time(people, name, values, noted):
    table = people[["age", "y"]][:200].assign(**{name: values})
    learner = quick(estimate=True, max_rules=1)
    note = hardlogic.cross_validate(learner, table, "y", folds=2).note["rows"]
    assert (f'--time "{name}"' in note) == noted
    assert (note in learner.fit(table, "y").estimate_["notes"]) == noted
    assert "--time" not in str(learner.fit(table, "y", times=name).estimate_["notes"])


def test_an_estimate_says_that_a_teacher_may_have_seen_its_rows(people):
    learner = quick(estimate=True, max_rules=1, teacher=lambda table: (table.age > 40) * 0.8 + 0.1)
    assert "teacher" in learner.fit(people[["age", "y"]], "y").estimate_["notes"][-1]


def test_the_intervals_of_a_card_lie_around_its_printed_points():
    """Each bin has half the log of the odds ratio, whose standard error is Woolf's."""
    cells = np.array([240, 60, 100, 200])
    table = {"x": np.repeat([*"aabb"], cells), "y": np.repeat([0, 1, 0, 1], cells)}
    learner = quick(shape="scorecard", positive=0, pdo=20, base_score=600, base_odds=50)
    found = hardlogic.stability(learner, table, "y", resamples=12)
    margin = 2.2 * 20 / np.log(2) * np.sqrt(np.sum(1 / cells)) / 2
    for side in (found.high - found.points, found.points - found.low):
        assert side.tolist() == pytest.approx([margin] * 2, rel=0.4)

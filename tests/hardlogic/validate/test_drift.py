import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import hardlogic
from hardlogic import DataWarning
from hardlogic.validate.drift import Shift

from ...notes import allow_notes
from .conftest import leaves
from .test_score import MODEL, REGRESSION


def drifted(run, model, frame, *options):
    model.save("m.json")
    table = frame.drop(columns="y").to_csv(index=False)
    status, out, err = run("drift", "m.json", "t.csv", *options, table=table)
    return status, json.loads(out) if "--json" in options else out, err


def psi(before, now, cuts):
    """The symmetric Kullback-Leibler divergence, over bins that end at the cuts."""
    counts = [np.histogram(each, [-np.inf, *cuts, np.inf])[0] for each in (before, now)]
    return entropy(*counts) + entropy(*counts[::-1])


def ends_of(bins):
    """For whole numbers."""
    return [float(own["bin"][6:]) // 1 + 0.5 for own in bins if own["bin"].startswith("up to")]


def fitted_to(rule, column, values):
    head = 'hardlogic 2\npredict y: "b" if points > 0, else "a"\nscale 10\nbase 0'
    model = hardlogic.Model.from_text(f"{head}\n{rule} +5\ncolumn x: {column}")
    return model.refit({"x": values, "y": np.resize(["a", "b"], len(values))})


def with_categories(values):
    return fitted_to(
        f'x = "{values[0]}"', f"category {{{json.dumps(sorted({*values}))[1:-1]}}}", values
    )


@pytest.mark.parametrize("task", ["y", "amount", "job"])
def test_a_fitted_model_sees_no_drift_in_its_own_rows(run, people, task):
    options = ["--effort", "quick", "--max-rules", "3", "--counts", "n", "--target", task]
    options += ["--task", "regress"] * (task == "amount")
    run("fit", "t.csv", "-o", "m.json", *options, table=people.to_csv(index=False))
    status, out, _ = run("drift", "m.json", "t.csv", "--json", "--counts", "n", "--max-psi", "0")
    found = json.loads(out)
    assert status == found["score_psi"] == 0
    assert set(found["psi"].values()) == {rule["change"] for rule in found["rules"]} == {0}


def test_a_shift_is_measured_and_fails_a_scheduled_job(run, people, in_pieces):
    model, older = MODEL.refit(people), people.assign(age=people.age + 15 * people.n)
    status, found, err = drifted(run, model, older, "--json", "--max-psi", "0.25")
    wanted = psi(people.age, older.age, ends_of(found["bins"]["age"]))
    assert {30.5, 40.5, 55.5} < set(ends_of(found["bins"]["age"]))
    assert found["psi"] == pytest.approx({"age": wanted, "job": 0})
    cuts = model.metadata["score_profile"]["bands"][0]["cuts"]
    assert found["score_psi"] == pytest.approx(psi(model.points(people), model.points(older), cuts))
    change = np.mean(older.age > 40) - np.mean(people.age > 40)
    assert found["rules"][0]["change"] == pytest.approx(change)
    assert (status, found["exceeded"][0], '"age"' in err) == (1, "age", True)
    in_pieces()
    again = drifted(run, model, older, "--json", "--max-psi", "0.25")[1]
    assert leaves(again) == pytest.approx(leaves(found))
    assert drifted(run, model, older)[0] == drifted(run, model, older, "--max-psi", "9")[0] == 0
    assert hardlogic.drift(model, older).psi["age"] == pytest.approx(wanted)


@pytest.mark.parametrize("rule", ["x = 2", "x >= 2", "x < 2"])
def test_a_move_off_a_number_that_a_rule_names_is_seen(rule):
    lines = ["hardlogic 1", 'predict y: "b" if points > 0, else "a"', "scale 10", f"{rule} +5"]
    model = hardlogic.Model.from_text("\n".join([*lines, "base 0", "column x: number"]))
    before, now = np.repeat([1, 2, 3], [100, 300, 100]), np.repeat([1, 2, 3], [300, 100, 100])
    model = model.refit({"x": before, "y": ["a", "b"] * 250})
    assert hardlogic.drift(model, {"x": now}).psi["x"] == pytest.approx(psi(before, now, [2, 3]))
    released = {"x": {"up to 2": 400, "above 2": 100, "missing": 0}}
    model = replace(model, metadata=model.metadata | {"profile": released, "profile_cuts": {}})
    assert hardlogic.drift(model, {"x": now}).psi["x"] == 0


def test_new_categories_are_counted_over_all_chunks(run, people, in_pieces):
    model = REGRESSION.refit(people)
    people.loc[::6, "job"], people.loc[1, "job"] = "new", "rare"
    in_pieces()
    found = drifted(run, model, people, "--json")[1]["new_categories"]
    assert found == {"job": {"rows": 101, "values": {"new": 100, "rare": 1}}}
    assert '"new", "rare"' in drifted(run, model, people)[1]
    frame = hardlogic.drift(model, people, show="categories")
    assert frame.values.tolist() == [["job", "new", 100], ["job", "rare", 1]]


@pytest.mark.parametrize("shift", [lambda x: 1.5 * x, lambda x: np.where(x > 0, x / 2, x)])
def test_a_shift_that_crosses_no_threshold_is_seen_as_deciles_see_it(shift):
    before, now = np.random.default_rng(0).normal(size=(2, 5000))
    found = hardlogic.drift(fitted_to("x > 0", "number", before), {"x": shift(now)}).psi["x"]
    deciles = np.quantile(before, np.arange(1, 10) / 10)
    counts = [
        np.histogram(x, [-np.inf, *deciles, np.inf])[0].clip(0.5) for x in (before, shift(now))
    ]
    assert found == pytest.approx(entropy(*counts) + entropy(*counts[::-1]), rel=0.1)
    assert found > 0.15


@pytest.mark.parametrize("count", [4, 40, 400])
def test_categories_that_no_rule_names_and_new_ones_count(run, count):
    numbers = np.random.default_rng(0).integers(count, size=6000)
    shops = np.char.add("shop", numbers.astype(str)).tolist()
    model, frame = with_categories(shops), pd.DataFrame({"x": shops, "y": 0})
    for other in ("shop1", "kiosk"):
        moved = frame.assign(x=frame.x.where(frame.x == shops[0], other))
        assert drifted(run, model, moved, "--max-psi", "0.25")[0] == 1
    # The model reads these as the known categories, so nothing has moved.
    assert drifted(run, model, frame.assign(x=frame.x.str.upper()), "--max-psi", "0")[0] == 0
    older = {"x": {f'"{shops[0]}"': 10, "other": 5990, "missing": 0}}
    assert (
        hardlogic.drift(
            replace(model, metadata=model.metadata | {"profile": older, "profile_cuts": {}}), moved
        ).psi["x"]
        > 1
    )


def test_new_levels_are_told_from_gaps():
    model = fitted_to('x > "low"', 'ordered {"low", "high"}', ["low", "high", None] * 300)
    found = hardlogic.drift(model, {"x": ["low", "high", "extreme"] * 300}, show="bins")
    assert found.set_index("bin").now[["new", "missing"]].tolist() == [1 / 3, 0]


@allow_notes("chance alone")
@pytest.mark.parametrize("rows", [50, 200, 2000])
def test_new_rows_of_the_same_kind_raise_no_alarm(rows):
    rng = np.random.default_rng(0)

    def towns(count):
        return np.char.add("town", rng.zipf(1.5, count).astype(str)).tolist()

    numbers, words = fitted_to("x > 0", "number", rng.normal(size=600)), with_categories(towns(600))
    assert words.metadata["seen_once"]["x"] > 0.05
    for model, values in ((numbers, rng.normal(size=20 * rows)), (words, towns(20 * rows))):
        found = hardlogic.drift(model, {"x": values}, by=np.arange(20 * rows) // rows).psi[:, "x"]
        assert found.median() < 0.1
        assert np.mean(found > 0.25) <= 0.1


@allow_notes("chance alone")
def test_each_period_is_measured_as_a_table_of_its_own(run, people, in_pieces):
    model = MODEL.refit(people)
    later = people.assign(month=np.repeat([10, 9, 11], 200))
    later.loc[400:, "age"] += 15
    later.loc[401, "job"] = "new"
    in_pieces()
    status, found, err = drifted(run, model, later, "--by", "month", "--json", "--max-psi", "0.25")
    assert (status, found["exceeded"], 'in "11"' in err, 'in "9"' in err) == (1, [], True, False)
    assert [own.pop("period") for own in found["periods"]] == ["9", "10", "11"]
    frame = hardlogic.drift(model, later, by="month")
    for own, (month, rows) in zip(found["periods"], later.groupby("month"), strict=True):
        alone = drifted(run, model, rows, "--json", "--max-psi", "0.25")[1]
        assert leaves(own) == pytest.approx(leaves(alone))
        assert frame.psi[str(month), "age"] == pytest.approx(own["psi"]["age"])
    assert f'"age" {own["psi"]["age"]:.4f}' in drifted(run, model, later, "--by", "month")[1]
    new = hardlogic.drift(model, later, by="month", show="categories")
    assert new.reset_index().values.tolist() == [["11", "job", "new", 1]]


@allow_notes("chance alone")
@pytest.mark.parametrize(
    ("period", "code", "style"),
    [(None, "M", "%Y-%m"), ("quarter", "Q", None), ("year", "Y", "%Y"), ("week", "W", "%Y-%m-%d")],
)
def test_dates_fall_into_calendar_periods(run, people, period, code, style):
    model = MODEL.refit(people)
    days = pd.Series(pd.date_range("2023-11-13 09:30", periods=600, freq="5h"))
    periods = days.dt.to_period(code)
    names = periods.dt.start_time.dt.strftime(style) if style else periods.dt.strftime("%Y-Q%q")
    wanted = names.value_counts().sort_index()
    options = ["--by", "at", "--json", *(["--period", period] if period else [])]
    found = drifted(run, model, people.assign(at=days.dt.strftime("%d/%m/%Y")), *options)[1]
    assert [(own["period"], own["rows"]) for own in found["periods"]] == [*wanted.items()]
    frame = hardlogic.drift(model, people, by=days.mask(days.index == 0), period=period)
    assert frame.index.unique("period").tolist() == [*wanted.index, "(missing)"]


@allow_notes("chance alone")
@pytest.mark.parametrize("names", [["January", "February", "March"], ["2024-Q4", "2025-Q1"]])
def test_named_periods_keep_their_names_and_go_by_the_calendar(people, names):
    found = hardlogic.drift(MODEL.refit(people), people, by=np.resize(names[::-1], 600))
    assert found.index.unique("period").tolist() == names


def test_a_period_needs_dates(run, people):
    model = MODEL.refit(people)
    for options, problem in ([], "needs a column of dates"), (["--by", "job"], "not a date"):
        status, _, err = drifted(run, model, people, "--period", "week", *options)
        assert (status, problem in err) == (2, True)
    with pytest.raises(hardlogic.InputError, match="period must be one of"):
        hardlogic.drift(model, people, by="job", period="decade")


def test_an_empty_bin_neither_hides_a_shift_nor_invents_one():
    def index(before, now):
        return Shift("ab", np.array(before), np.array(now)).psi

    assert 1 < index([500, 0], [250, 250]) < 10
    assert index([300, 0], [10**7, 1]) < 1e-6
    assert index([9990, 10], [10, 0]) < 1e-3


def test_a_model_that_lacks_counts_gives_what_it_can(run, people):
    fitted = MODEL.refit(people)
    released = {key: value for key, value in fitted.metadata.items() if key != "score_profile"}
    for model in (replace(fitted, metadata=released), replace(fitted, base=(99,))):
        _, found, err = drifted(run, model, people, "--json")
        assert (found["psi"], found["score_psi"]) == ({"age": 0, "job": 0}, None)
        assert "no training counts for the score," in err
    status, out, _ = drifted(run, MODEL, people)
    assert (status, "unknown" in out) == (0, True)
    assert drifted(run, MODEL, people, "--max-psi", "0.25")[0] == 2
    with pytest.warns(DataWarning, match="the rules"):
        assert hardlogic.drift(MODEL, people, show="rules").before[0] is pd.NA


@pytest.mark.parametrize("junk", [None, "x", -1, [[]], [0] * 4, {"age": 1}, 10**400])
@allow_notes("no training counts")
def test_damaged_metadata_is_passed_over(people, junk):
    model = MODEL.refit(people)
    scores = model.metadata["score_profile"]
    changes = [{key: junk} for key in ("rows", "rule_rows", "profile", "score_profile")]
    changes += [{"profile_cuts": own} for own in (junk, {"age": [junk]}, {"job": [junk, 0, 3]})]
    changes += [{"seen_once": own} for own in (junk, {"job": junk})]
    changes += [{"score_profile": scores | {"bands": [{"cuts": junk, "rows": junk}]}}]
    for change in changes:
        found = hardlogic.drift(replace(model, metadata=model.metadata | change), people)
        assert set(found.psi.dropna()) <= {0}

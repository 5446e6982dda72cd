import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import hardlogic
from hardlogic import DataWarning, InputError, Model

from ...notes import allow_notes
from ..random_models import ROWS, random_model, random_regression, text_model
from .conftest import leaves

MODEL = text_model("age > 40 +20", "age <= 30 -10", 'job = "a" +8', "age <= 55 -9")
REGRESSION = replace(MODEL, target="amount", classes=(), positive=None)


def scored(run, frame, *options, model=MODEL):
    model.save("m.json")
    status, out, err = run("score", "m.json", "t.csv", *options, table=frame.to_csv(index=False))
    assert status == 0, err
    assert "nan" not in out.lower()
    return json.loads(out) if "--json" in options else out, err


@pytest.mark.parametrize(
    "model", [*map(random_model, (0, 2, 5)), random_model(1, graded=True), random_regression(3)]
)
@allow_notes("that training did not see")
def test_the_figures_are_scikit_learns(run, model):
    rng = np.random.default_rng(0)
    labels = rng.choice(model.classes or np.arange(9.0), len(ROWS))
    found, _ = scored(
        run, pd.DataFrame(ROWS).assign(t=labels), "--json", "--target", "t", model=model
    )
    predicted = model.predict("t.csv")
    wanted = {"rows": len(ROWS), "n_rules": model.n_rules} | model.quality("t.csv", "t")
    if model.is_regression:
        wanted["rmse"] = metrics.root_mean_squared_error(labels, predicted)
        wanted["r2"] = metrics.r2_score(labels, predicted)
    else:
        chances = model.predict_proba("t.csv")
        areas = map(metrics.roc_auc_score, np.equal.outer(model.classes, labels), chances.T)
        wanted["macro_f1"] = metrics.f1_score(labels, predicted, average="macro")
        wanted["auc"] = np.mean(list(areas))
    assert {key: found[key] for key in wanted} == pytest.approx(wanted)
    assert "95% interval" in run("score", "m.json", "t.csv", "--target", "t", "--by", "t")[1]


@pytest.mark.parametrize("model", [MODEL, REGRESSION])
def test_a_table_in_pieces_gives_the_same_figures_and_notes(run, people, in_pieces, model):
    people.loc[:200, model.target], people.loc[::7, "who"], people.loc[::9, "job"] = None, None, "z"
    options = ["--json", "--by", "job", "--group", "who", "--counts", "n"]
    whole, notes = scored(run, people, *options, model=model)
    in_pieces()
    pieces, same_notes = scored(run, people, *options, model=model)
    assert leaves(pieces) == pytest.approx(leaves(whole))
    assert same_notes == notes
    assert "a group of its own" in notes


def test_segments_and_gains_agree_with_pandas(run, people):
    found, _ = scored(run, people, "--json", "--by", "job")
    people = people.assign(flag=MODEL.predict(people) == "yes", bad=people.y == "yes")
    for segment, (name, own) in zip(found["segments"], people.groupby("job"), strict=True):
        assert (segment["segment"], segment["rows"]) == (name, len(own))
        assert segment["selection_rate"] == pytest.approx(own.flag.mean())
        assert segment["error_rate"] == pytest.approx((own.flag != own.bad).mean())
        assert segment["false_positive_rate"] == pytest.approx(own.flag[~own.bad].mean())
    points, chances, above = MODEL.points(people), MODEL.predict_proba(people), np.inf
    for band in found["gains"]:
        inside = (band["min_score"] <= points) & (points < above)
        above = band["min_score"]
        assert band["rows"] == inside.sum()
        assert band["observed"] == pytest.approx(people.bad[inside].mean())
        assert band["expected"] == pytest.approx(chances[inside, MODEL.classes.index("yes")].mean())
        assert band["gain"] == pytest.approx(np.mean(points[people.bad] >= above))
    assert (band["gain"], band["lift"]) == (1, 1)


def test_rates_are_of_the_positive_class_wherever_it_stands(people):
    flipped = Model.from_text(
        str(MODEL).replace('"yes" if', '"no" if').replace('e "no"', 'e "yes"')
    )
    wanted = metrics.recall_score(people.y, flipped.predict(people), pos_label="no")
    assert hardlogic.score(flipped, people).value["sensitivity"] == pytest.approx(wanted)


def test_few_groups_one_class_and_small_segments_are_explained(run, people):
    found, err = scored(run, people, "--json", "--group", "job")
    assert (found["groups"], found["auc_interval"]) == (4, None)
    assert "too few groups" in err
    found, err = scored(run, people.assign(y="no"), "--json")
    assert found["sensitivity"] is found["auc"] is None
    assert 'no row has the class "yes", so no value for auc' in err
    people.loc[0, "job"], people.loc[1, ["job", "y"]] = "one\x1b", ("none", None)
    people.loc[2:9, "job"] = None
    out, err = scored(run, people, "--by", "job")
    assert 'segment(s) "one\\u001b", "(missing)": fewer than 30 rows' in err
    assert 'segment(s) "none": there are no labelled rows' in err
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("options", "table", "message"),
    [
        (["--by", "jbo"], "age,job,y\n1,a,no\n", 'no column "jbo"'),
        (["--group", "id"], "age,job,y\n1,a,no\n", 'no column "id"'),
        (["--counts", "age"], "age,job,y\n1.5,a,no\n", "whole number"),
        (["--counts", "age"], "age,job,y\n0,a,no\n", "every weight or count is zero"),
        (["--by", "age"], "age,job,y\n" + "".join(f"{n},a,no\n" for n in range(1001)), "too many"),
        ([], "age,job,y\n", "no rows"),
        ([], "age,job,y\n1,a,\n", "no values in the target"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(run, options, table, message):
    status, _, err = run("score", "m.json", "t.csv", *options, table=table)
    assert (status, message in err) == (2, True), err


def test_the_frame_is_the_commands_twin(run, people, in_pieces):
    found, _ = scored(run, people, "--json", "--group", "who")
    in_pieces()
    for table in (people, Path("t.csv")):
        frame = hardlogic.score(MODEL, table, people.y.tolist(), groups=people.who)
        assert frame.loc["auc", ["low", "high"]].tolist() == pytest.approx(found["auc_interval"])
        with pytest.raises(InputError, match="600 rows and 599 values of group"):
            hardlogic.score(MODEL, table, groups=people.who[1:])
    assert hardlogic.score(MODEL, people, show="gains").rows.sum() == 600
    with pytest.raises(InputError, match="show must be"):
        hardlogic.score(MODEL, people, show="classes")
    with pytest.warns(DataWarning, match='"e": there are no labelled rows'):
        frame = hardlogic.score(MODEL, people, by=pd.Categorical(people.job, list("abcde")))
    assert frame.value["e", "rows"] == 0

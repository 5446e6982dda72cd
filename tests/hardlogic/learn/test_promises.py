"""What a model was promised survives new points: its trends, its scale and its cut-off."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from hardlogic import DataWarning, InputError, Knowledge, Model, RuleClassifier, RuleRegressor, load
from hardlogic.cli import main
from hardlogic.learn import streaming
from hardlogic.learn.data import reservoir

from ...notes import allow_notes
from ..random_models import text_model

TRENDS = Knowledge(increasing=["x"], decreasing=["b"])
QUICK = {"effort": "quick", "max_rules": 5}


def rows(seed, sign=1, n=300, bias=-1):
    """With a `sign` of −1 they go against the trends."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=n).round(1), "z": rng.integers(4, size=n)})
    table["b"] = rng.random(n) < 0.5
    signal = sign * 2 * (table.x - table.b + 0.5) + table.z - 1.5 + bias
    return table.assign(y=(signal + rng.logistic(size=n) > 0).astype(int))


def follows(model):
    declared = (model.increasing, model.decreasing) == (("x",), ("b",))
    return declared and model.prove("increasing x") and model.prove("decreasing b")


@pytest.fixture(scope="module")
def fitted():
    return RuleClassifier(**QUICK, knowledge=TRENDS, path=True).fit(rows(0), "y")


def test_trends_are_saved_and_printed(fitted, tmp_path):
    model = fitted.model_
    model.save(tmp_path / "m.json")
    assert "column x: number, increasing\n" in str(model)
    copies = [load(tmp_path / "m.json"), Model.from_text(str(model)), model.simplify()]
    assert len(fitted.path_) > 1
    assert all(map(follows, [*copies, pickle.loads(pickle.dumps(fitted)).model_, *fitted.path_]))


@pytest.mark.parametrize("seed", range(3))
@allow_notes("get no points")
def test_refit_keeps_trends_on_contrary_rows(fitted, seed):
    contrary = rows(seed, -1)
    assert not replace(fitted.model_, increasing=()).refit(contrary).prove("increasing x")
    with pytest.warns(DataWarning, match='no points, which keeps the trend of "x", "b"'):
        assert follows(fitted.model_.refit(contrary))


@pytest.mark.parametrize("afresh", [False, True])
@allow_notes("starts afresh", "for every training row")
def test_partial_fit_keeps_trends_while_the_rarer_class_changes(fitted, afresh):
    estimator = RuleClassifier(**QUICK, knowledge=TRENDS)
    if afresh:
        estimator = pickle.loads(pickle.dumps(fitted)).set_params(path=False)
    else:
        estimator.partial_fit(rows(0), "y", [0, 1])
    for part in (rows(1, -1, 280, bias=3), rows(2, -1, 200, bias=3)):
        model = estimator.partial_fit(part, "y").model_
        assert model.positive == 1
        assert follows(model)


@pytest.mark.slow
def test_an_estimator_from_before_format_2_regains_its_trends():
    estimator = RuleClassifier(**QUICK, knowledge=TRENDS).partial_fit(rows(0), "y", [0, 1])
    estimator.model_ = replace(estimator.model_, increasing=(), decreasing=())
    assert follows(estimator.partial_fit(rows(1, -1, 250), "y").model_)


@pytest.mark.slow
def test_streamed_points_keep_trends(tmp_path, monkeypatch):
    monkeypatch.setattr(reservoir, "_MOST_ROWS", 300)
    table, output = tmp_path / "t.csv", tmp_path / "m.json"
    rows(0, n=1200).to_csv(table, index=False)

    def contrary(model, sample, chunks, *amounts):
        flipped = [model.circuit.table(rows(1, -1, 1200))]
        return streaming.fit_points_to_all(model, sample, lambda: iter(flipped), *amounts)

    def in_two(chunks, target, seed):
        whole = next(chunks())
        halves = map(whole.take, np.array_split(np.arange(whole.n_rows), 2))
        return streaming.sample_chunks(lambda: halves, target, seed)

    monkeypatch.setattr("hardlogic.cli.fit.sample_chunks", in_two)
    monkeypatch.setattr("hardlogic.cli.fit.fit_points_to_all", contrary)
    flags = "--target y --effort quick --max-rules 4 --increasing x --decreasing b -o"
    assert main(["fit", str(table), *flags.split(), str(output)]) == 0
    assert load(output).metadata["rows_for_points"] == 1200
    assert follows(load(output))


def test_a_false_trend_is_refused_with_two_rows():
    with pytest.raises(InputError, match=r'"x" is declared increasing, but it is not(.|\n)*x = '):
        text_model("x > 1 +5", "x > 2 and age > 1 -6", "column x: number, increasing")
    # True, but only the solver can tell.
    text_model("x > 2 +6", "x > 2 and age > 1 -6", "column x: number, increasing")


@allow_notes("get no points")
def test_bands_keep_their_points_only_while_they_follow_the_trend():
    bands = text_model("-1 < x <= 1 +1", "x > 1 +2", "column x: number, increasing")
    model = replace(bands, classes=(0, 1), positive=1)
    (middle,), (top,) = model.refit(rows(0)).rule_points
    assert 0 < middle < top
    hump = rows(0).assign(y=lambda table: (abs(table.x) < 1).astype(int))
    assert model.refit(hump).prove("increasing x")


def bedside(scale, cut_off):
    rules = "x > 0 +1\nx > 1 +1\nz > 1 +1\nb = false +1"
    columns = "column x: number\ncolumn z: number\ncolumn b: boolean"
    head = f"hardlogic 1\npredict y: 1 if points > {cut_off}, else 0\nscale {scale}\nbase 0"
    return Model.from_text(f"{head}\n{rules}\n{columns}")


def test_refit_keeps_the_scale_and_the_cut_off_and_notes_their_effect():
    table, model = rows(0), bedside(1, 2)
    with pytest.warns(DataWarning, match="the cut-off of 2 gives 1 to") as notes:
        new = model.refit(table)
    assert (new.scale, new.offsets) == (1, (-2,))
    shares = f"{new.predict(table).mean():.1%} of these rows, and not to "
    assert shares + f"{model.predict(table).mean():.1%}" in str(notes[-1].message)
    with pytest.warns(DataWarning, match="at the scale 0.2, whole points"):
        assert bedside(0.2, 0).refit(table).scale == 0.2


def test_refit_gives_a_scorecard_its_probabilities_from_its_origin():
    table, model = rows(0, n=3000), bedside("28.85, origin 487.1", 487)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        new = model.refit(table)
    assert (new.scale, new.origin, new.offsets) == (28.85, 487.1, (-487,))
    truth = model.circuit.evaluate(table)
    peer = LogisticRegression(C=0.5).fit(truth, table.y).predict_proba(truth)
    assert new.predict_proba(table) == pytest.approx(peer, abs=0.02)


@pytest.fixture(scope="module")
def steps():
    table = rows(0, n=200).drop(columns="y")
    noise = np.random.default_rng(1).normal(size=200)
    return table, (10 * (table.x > 0) + 5 * table.b + 0.1 * noise).to_numpy()


@pytest.mark.parametrize(
    ("factor", "shift"),
    [(1, 0), (1, 1.7e9), (100, -1.7e12), (1e-120, 0), (1e200, 0), (1e-250, 1e-242)],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@allow_notes("do not suit the scale")
def test_a_regression_does_not_depend_on_its_target_units(steps, factor, shift):
    table, y = steps
    estimator = RuleRegressor(**QUICK).fit(table, factor * y + shift)
    model = estimator.model_
    assert estimator.score(table, factor * y + shift) > 0.999
    assert Model.from_text(str(model)) == model
    assert (model.predict(table) - shift) / factor == pytest.approx(y, abs=0.6)
    assert model.refit(table, y).predict(table) == pytest.approx(y, abs=0.6)


@pytest.mark.parametrize("kind", [RuleClassifier, RuleRegressor])
@allow_notes("row(s) with no")
def test_score_takes_the_names_of_columns(kind):
    table = rows(0, n=100)
    estimator = kind(**QUICK).fit(table, "y")
    assert estimator.score(table, "y") == estimator.score(table, table.y) > 0.3
    weighted = estimator.score(table[1:], table.y[1:], table.z[1:] + 1)
    gap = table.assign(w=table.z + 1, y=[None, *table.y[1:]])
    assert estimator.score(gap, "y", "w") == estimator.score(gap, "y", gap.w) == weighted


def test_columns_by_position_get_scikit_learns_warnings(fitted):
    table = rows(0, n=60)
    with pytest.warns(UserWarning, match="X does not have valid feature names"):
        fitted.predict(table.drop(columns="y").to_numpy())
    unnamed = RuleClassifier(**QUICK).fit(table[["x"]].to_numpy(), table.y)
    with pytest.warns(UserWarning, match="X has feature names, but RuleClassifier was fitted with"):
        unnamed.predict(table[["x"]])

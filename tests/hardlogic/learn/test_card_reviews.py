"""What a reviewer asks of a scorecard: simple trends, evidence, codes and no reward for a blank."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

import hardlogic
from hardlogic import DataWarning, InputError, Knowledge, Model, RuleClassifier
from hardlogic.report import to_html

from ...notes import allow_notes

N = 6000


def card_of(table, log_odds, seed=0, **options):
    y = np.random.default_rng(seed + 100).random(len(log_odds)) < expit(log_odds)
    estimator = RuleClassifier(shape="scorecard", positive=True, **options)
    return estimator.fit(table, y).model_, y


def turns(model, values):
    steps = np.sign(np.diff(model.points({"x": np.unique(values)})))
    return np.count_nonzero(np.diff(steps[steps != 0]))


@pytest.mark.parametrize(("word", "sign"), [("valley", 1), ("peak", -1)])
def test_a_column_that_is_risky_at_both_ends_turns_once(word, sign):
    x = np.random.default_rng(0).normal(size=N).round(2)
    model = card_of({"x": x}, sign * (0.5 * x**2 - 1.5), monotone="auto")[0]
    assert getattr(model, word) == ("x",)
    assert turns(model, x) == 1
    assert Model.from_text(str(model)) == model
    other = "peak" if word == "valley" else "valley"
    with pytest.raises(InputError, match=f"declared to have one {other}"):
        Model.from_text(str(model).replace(word, other))
    noise = np.random.default_rng(1).random(N) < expit(np.sin(4 * x))
    assert turns(model.refit({"x": x}, noise), x) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_steady_rise_gets_no_zigzag(seed):
    x = np.random.default_rng(seed).normal(size=1500).round(2)
    assert turns(card_of({"x": x}, 0.6 * x, seed)[0], x) == 0


def test_weights_of_evidence_and_average_precision_are_the_usual_ones():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"job": rng.choice(["a", "b", "c"], N)})
    model, y = card_of(table, table.job.map({"a": -2, "b": -1, "c": 0.5}).to_numpy())
    shares = pd.crosstab(table.job, y, normalize="columns")
    evidence, card = np.log(shares[True] / shares[False]), model.card().sort_values("bin")
    assert card.woe.tolist() == pytest.approx(evidence.tolist())
    assert card.iv.sum() == pytest.approx((shares[True] - shares[False]) @ evidence)
    found = hardlogic.score(model, table, y)["value"]["average_precision"]
    assert found == pytest.approx(average_precision_score(y, model.points(table)))


def test_a_code_beside_the_amounts_gets_a_bin_of_its_own():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(N) < 0.45, -7, rng.integers(0, 25, N))
    log_odds = np.where(x < 0, -1.5, 0.5 - 0.08 * x)
    with pytest.warns(DataWarning, match="-7 is taken for a special code"):
        model = card_of({"x": x}, log_odds, monotone="auto")[0]
    assert model.decreasing == ("x",)
    chances = model.predict_proba({"x": [-7, 1]})[:, 1]
    assert chances == pytest.approx(expit([-1.5, 0.42]), abs=0.05)
    told = card_of({"x": x}, log_odds, knowledge=Knowledge(codes={"x": []}))[0]
    assert told.circuit.columns[0].codes == ()


def test_ordinary_negative_numbers_are_no_codes():
    x = np.random.default_rng(0).integers(-2, 12, N)
    assert card_of({"x": x}, 0.2 * x - 1)[0].circuit.columns[0].codes == ()


@allow_notes("no values at all")
def test_a_blank_that_beats_every_answer_is_flagged_and_can_be_forbidden():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"job": rng.choice(np.array(["a", "b", None]), N)})
    log_odds = table.job.map({"a": 0.5, "b": -0.5}).fillna(-2).to_numpy()
    rows, flag = {"job": [None, "b", "a"]}, "every answer"
    free, y = card_of(table, log_odds)
    assert np.all(np.diff(free.points(rows)) > 0)
    assert flag in to_html(free, table, y)
    bounded = card_of(table, log_odds, knowledge=Knowledge(bounded_missing=True))[0]
    for model in (bounded, bounded.refit(table, y)):
        blank, best, worst = model.points(rows)
        assert best == blank < worst
    assert flag not in to_html(bounded, table, y)


def test_a_cards_edges_are_no_finer_than_the_rows_support():
    x = np.random.default_rng(0).uniform(0, 100, N)
    edges = card_of({"x": x}, x / 25 - 2, max_rules=6)[0].circuit.nodes
    assert {edge.value % 1 for edge in edges if hasattr(edge, "value")} == {0}

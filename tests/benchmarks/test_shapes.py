"""The measures of the shapes' benchmark, on figures worked by hand, and its peers."""

import os

import numpy as np
import pytest

from benchmarks.peers import risk_scores, rule_sets, scorecards
from benchmarks.peers.common import one_hot
from benchmarks.quality import quality
from benchmarks.shapes import comparison, curves, operating_points

from .test_peers import easy


def test_a_curve_counts_each_row_once():
    truth = np.array([[1, 1], [1, 0], [0, 1], [0, 0], [0, 0]], bool)
    assert curves.curve_of(truth, np.array([1, 0, 1, 1, 0])) == [[0, 0], [2, 1], [3, 2], [5, 3]]


@pytest.mark.parametrize(("precision", "recall"), [(0.95, 0), (0.9, 45), (0.7, 70), (0.2, 100)])
def test_recall_is_read_between_the_rules(precision, recall):
    # Half of the second rule's rows make 14 cases in 20.
    curve = [[0, 0], [10, 9], [30, 19], [100, 20]]
    assert curves.recall_at(curve, precision) == pytest.approx(recall)


@pytest.mark.parametrize(
    ("measure", "reached", "count", "outcome"),
    [
        # The error is 1.96 * (0.25 * (1/100 + 1/100)) ** 0.5 = 0.139.
        ("precision", 0.5, 37, "within"),
        ("precision", 0.5, 36, "outside"),
        ("precision", 0.8, 80, "safe side"),
        ("precision", 0.5, 80, "outside"),
        ("share", 0.2, 20, "safe side"),
        ("share", 0.8, 80, "outside"),
    ],
)
def test_an_operating_point_is_judged_by_both_samples(measure, reached, count, outcome):
    rest = {"asked": 0.5, "among": 100, "held_rows": 400, "test_rows": 400}
    record = {"measure": measure, "reached": reached, "count": count} | rest
    assert operating_points.outcome(record) == outcome


def test_the_page_pairs_fits():
    keys = ("learner", "set", "fold", "quality", "rules")
    found = [
        ("scorecard", "a", 2, 83, 30), ("scorecard", "b", 2, 69, 30), ("scorecard", "b", 3, 0, 0),
        ("optbinning", "a", 2, 80, 50), ("optbinning", "b", 2, 70, 50),
    ]  # fmt: skip
    records = [dict(zip(keys, row, strict=True), cpu_s=1) for row in found]
    page = comparison.section([*records, {"shape": "any", "measure": "share", "refusal": "no"}])
    assert "| 2 | 76.00 | 75.00 | +1.00 ± 2.00 | b -1.0 | 30.0 / 50.0 | 1.0 / 1.0 |" in page
    assert "| `any` | 1 |  |  |  | 1 |" in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "learn"), [("wittgenstein", rule_sets.ripper), ("imodels", rule_sets.skope_rules)]
)
def test_a_peers_rules_find_the_cases(module, learn):
    pytest.importorskip(module)
    split = easy("binary")
    encode = one_hot(split.x)
    rules = list(learn(encode(split.x), split.y, 4))[-1]
    curve = curves.curve_of(rule_sets.truth(rules, encode(split.x_test)), split.y_test)
    assert curves.recall_at(curve, 0.9) > 90


@pytest.mark.slow
def test_optbinning_learns():
    pytest.importorskip("optbinning")
    split = easy("binary")
    assert quality(split.y_test, scorecards.optbinning(split).predict(split.x_test)) > 90


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get(risk_scores.INTERPRETER), reason="needs NumPy 1")
def test_fasterrisk_learns():
    split = easy("binary")
    assert quality(split.y_test, risk_scores.fasterrisk(split, 2, 5)["predicted"]) > 90

"""Rules that an expert would sign."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hardlogic import InputError, RuleClassifier, RuleRegressor
from hardlogic.learn.search.redundancy import redundancy
from hardlogic.table.conditions import Compare

HEART = Path(__file__).parents[3] / "examples" / "heart.csv"

AGE = np.arange(18, 68)


@pytest.mark.parametrize(
    ("rules", "weights", "count"),
    [
        ([AGE <= 25, AGE <= 22], [-4, 6], 1),
        ([AGE <= 25, AGE <= 22], [4, 6], 0),
        ([AGE > 25, AGE <= 22], [4, 6], 1),
        ([AGE <= 25, AGE > 60], [4, 6], 0),
        ([AGE > 40, AGE <= 40], [4, -6], 10),
    ],
)
def test_which_rules_offset_each_other(rules, weights, count):
    truth, weights = np.array(rules, np.float32), np.array(weights, float)[:, None]
    assert redundancy(truth, weights, np.ones(len(AGE)), 2).tolist() == [count, count]


def test_no_two_rules_of_a_default_model_offset_or_repeat_each_other():
    frame = pd.read_csv(HEART)
    model = RuleClassifier(effort="quick").fit(frame, "class").model_
    correlations = np.corrcoef(model.circuit.evaluate(frame).T * np.array(model.rule_points))
    others = correlations[~np.eye(model.n_rules, dtype=bool)]
    assert model.n_rules > 10
    assert -0.5 < others.min() < others.max() < 0.95


@pytest.mark.parametrize("needed", [1, 2])
def test_ands_only(needed):
    bits = np.random.default_rng(0).random((600, 6)) < 0.15 * needed
    labels = bits[:, :3].sum(axis=1) >= needed
    free, plain = (
        RuleClassifier(effort="quick", ands_only=only).fit(bits, labels) for only in (False, True)
    )
    assert (" or " if needed == 1 else "at_least") in str(free.model_.circuit)
    assert not {"or", "not", "at_least", "parity"} & {
        *str(plain.model_.circuit).replace("(", " ").split()
    }
    assert plain.score(bits, labels) == 1


def applicants(rows, seed):
    """Smooth effects, interactions, gaps, a count and categories, which tempt a free search."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(50, 10, (rows, 6)).round(3), columns=list("abcdef"))
    table = table.assign(job=rng.choice(list("pqrstuvw"), rows), kids=rng.poisson(1.5, rows))
    z = (table.iloc[:, :6] - 50) / 10
    signal = z.a + z.b * z.c + abs(z.d) + z.sum(axis=1) / 2 + table.job.isin([*"pqr"])
    table.loc[rng.random(rows) < 0.1, "a"] = np.nan
    return table, (signal + table.kids / 3 + rng.normal(size=rows)).to_numpy()


@pytest.mark.parametrize("effort", ["quick", "normal"])
@pytest.mark.parametrize("learner", [RuleClassifier, RuleRegressor])
def test_default_rules_are_plain_and_supported_by_real_rows(learner, effort):
    table, y = applicants(1500, 0)
    model = learner(effort=effort).fit(table, y > 2 if learner is RuleClassifier else y).model_
    assert model.n_rules > 15
    for output, text in zip(model.circuit.outputs, model.rule_table().rule, strict=True):
        assert len(model.circuit.only([output]).tested) <= 4
        assert not re.search(r"at_least|parity|kids !=|not \(", text)
        # The one OR is that of a threshold with its own column's gaps.
        assert " or " not in re.sub(r"\ba [<>]=? [\d.]+ or a is missing", "", text)
    met = model.circuit.evaluate(table).sum(axis=0)
    assert np.minimum(met, 1500 - met).min() >= 5


def test_thresholds_are_no_finer_than_the_rows_support():
    table, y = applicants(1500, 0)
    model = RuleClassifier().fit(table, y > 2).model_
    values = np.array([node.value for node in model.circuit.nodes if isinstance(node, Compare)])
    assert np.mean(values == values.round()) > 0.6
    assert np.mean(values == values.round(1)) > 0.9


def test_a_columns_steps_are_printed_together_and_in_order():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 4, (3000, 2)), columns=["a", "b"])
    y = np.array([0, 9, 10, 14])[table.a] - np.array([0, 3, 8, 10])[table.b]
    model = RuleRegressor().fit(table, y + rng.normal(0, 0.1, 3000)).model_
    steps = [(text[0], int(text[-1])) for text in model.rule_table().rule]
    assert steps == sorted(steps)
    assert len(steps) == 6


@pytest.mark.parametrize("value", ["yes", None, 2])
def test_a_bad_ands_only_is_refused(value):
    with pytest.raises(InputError, match="ands_only must be"):
        RuleClassifier(ands_only=value).fit({"x": [1, 2]}, [0, 1])


def test_codes_that_act_alike_share_a_rule_when_rules_are_few():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"step": rng.integers(1, 9, 3000), "age": rng.integers(18, 80, 3000)})
    y = 3 * table.step.isin([2, 4, 7]) + 2 * (table.age > 50) + rng.normal(0, 1, 3000)
    text = str(RuleRegressor(max_rules=2).fit(table, y).model_)
    assert "step in {2, 4, 7}" in text
    assert "age > 50" in text

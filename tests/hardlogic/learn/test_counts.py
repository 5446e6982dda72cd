"""Rows that stand for many cases."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from hardlogic import InputError, RuleClassifier, RuleRegressor

from ...notes import allow_notes
from ..tables import loans
from .datasets import dataset, quick

CELLS = pd.DataFrame(
    product(["north", "south"], [False, True], [0, 1]), columns=["area", "smokes", "ill"]
)
COUNTS = np.array([11_000, 600, 6_000, 1_900, 13_000, 1_100, 3_400, 3_000])
ROWS = CELLS.loc[CELLS.index.repeat(COUNTS)].sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "estimator",
    [
        RuleClassifier(effort="quick", estimate=True),
        RuleClassifier(effort="quick", class_weight="balanced", tune="f1"),
        RuleClassifier(effort="quick", max_rules=None),
        RuleClassifier(),
        RuleRegressor(effort="quick"),
    ],
    ids=repr,
)
@allow_notes("for every training row")
def test_eight_rows_with_counts_give_the_model_of_their_40_000_cases(estimator):
    counted = estimator.fit(CELLS.assign(n=COUNTS), "ill", counts="n").model_
    repeated = estimator.fit(ROWS, "ill").model_
    assert counted.n_rules >= 2
    assert counted.metadata["rows"] == 40_000
    assert (counted.metadata.pop("roles"), repeated.metadata.pop("roles")) == ({"counts": "n"}, {})
    assert (str(counted), counted.metadata) == (str(repeated), repeated.metadata)


@allow_notes("for every training row")
def test_counts_are_evidence_and_weights_are_not():
    x, y = CELLS[["area", "smokes"]], CELLS.ill
    assert RuleClassifier(effort="quick").fit(x, y, sample_weight=COUNTS).model_.n_rules == 0
    chances = RuleClassifier(effort="quick").fit(x, y, counts=COUNTS).predict_proba(x)[::2, 1]
    np.testing.assert_allclose(chances, COUNTS[1::2] / (COUNTS[::2] + COUNTS[1::2]), atol=0.015)


@allow_notes("is read as ordered")
def test_a_category_in_every_row_of_counts_is_no_identifier():
    table = {"shop": [f"s{at}" for at in range(30)]}
    fitted = RuleClassifier(effort="quick").fit(table, np.arange(30) < 2, counts=[50] * 30)
    assert fitted.score(table, np.arange(30) < 2) == 1


def test_the_order_of_the_rows_does_not_matter():
    frame, risk = loans(noise=0.2)
    assert str(quick(frame[::-1], risk[::-1])) == str(quick(frame, risk))


def test_a_split_divides_cases_and_loses_none():
    data = dataset(ROWS[["area", "smokes"]], ROWS.ill).merge_duplicates()
    first, second = data.split(0.8, seed=0)
    assert sorted(data.cases) == sorted(COUNTS)
    assert (first.cases + second.cases == data.cases).all()
    np.testing.assert_allclose(first.cases, 0.8 * data.cases, atol=1)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([1.5] * 8, "whole number, not 1.5"),
        ([-1] * 8, "not negative"),
        ([np.nan] * 8, "finite"),
        ([0] * 8, "leaves no rows"),
        ([1e15] * 8, "the limit"),
        ([1] * 7, "8 rows"),
        (["many"] * 8, "must be a number"),
        ("cases", 'no column "cases"'),
    ],
)
def test_bad_counts_are_named(counts, message):
    with pytest.raises(InputError, match=message):
        RuleClassifier(effort="quick").fit(CELLS, "ill", counts=counts)

"""Notes on tables and models that are seldom what the user meant."""

import warnings

import numpy as np
import pandas as pd
import pytest

from hardlogic import DataWarning, RuleClassifier, RuleRegressor

RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.normal(size=400), "b": RNG.normal(size=400)})
Y = X.a + X.b + RNG.normal(size=400) > 0


def notes(table, labels, estimator=RuleClassifier, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator(effort="quick", **options).fit(table, labels)
    return " ".join(str(each.message) for each in caught if each.category is DataWarning)


@pytest.mark.parametrize(
    "leak",
    [
        Y * RNG.uniform(1, 9, 400),
        np.where(Y, RNG.choice(list("pqr"), 400), "none"),
        np.where(Y, RNG.normal(size=400), np.nan),
        Y ^ (np.arange(400) == 7),
    ],
    ids=["amount", "category", "missing", "one-exception"],
)
def test_a_column_that_gives_the_class_away_is_named(leak):
    assert 'column "refund" gives' in notes(X.assign(refund=leak), Y)


def test_a_column_that_gives_a_number_away_is_named():
    price = np.exp(X.a + X.b)
    assert 'column "tax" gives' in notes(X.assign(tax=(0.2 * price).round(3)), price, RuleRegressor)
    assert not notes(X, price, RuleRegressor)


def test_strong_columns_and_sorted_rows_are_no_leak():
    order = np.argsort(Y.to_numpy())
    table = X.assign(strong=Y + 0.4 * RNG.normal(size=400), rare=np.arange(400) == 3)
    assert not notes(table.iloc[order], Y.iloc[order])


def test_a_model_that_flags_no_row_is_noted():
    assert "predicts false for every training row" in notes(X, Y, max_rules=1, tune={False: 30})
    assert not notes(X, Y, max_rules=1)


def test_categories_that_no_rule_can_name_are_noted():
    codes = np.repeat([f"k{i}" for i in range(2001)], 3)
    assert "2,000 commonest categories" in notes({"c": codes}, RNG.random(len(codes)) < 0.5)

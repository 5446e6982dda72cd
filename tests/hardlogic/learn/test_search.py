"""What the search alone finds."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score, train_test_split

from hardlogic import RuleClassifier, RuleRegressor
from hardlogic.learn.constraints import Constraints, Form
from hardlogic.learn.data.bins import bin_columns
from hardlogic.learn.data.knowledge import parse_rules
from hardlogic.learn.data.thresholds import shorten_thresholds
from hardlogic.learn.search.logic import condense
from hardlogic.learn.search.stages import path_ending_in, strict_objective
from hardlogic.table.columns import Column

from ...notes import allow_notes
from ..random_models import rule_lines
from ..tables import MONKS, monk, tic_tac_toe
from .datasets import dataset, quick

EFFORTS = ["quick", "normal"]


@pytest.mark.parametrize(("rules", "literals"), [(1, 1), (1, 9), (3, 4), (9, 2), (4, 99), (99, 11)])
@pytest.mark.parametrize("n_classes", [2, 3])
@allow_notes("for every training row")
def test_the_budget_is_obeyed_and_used(rules, literals, n_classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 5))
    signal = x[:, 0] * x[:, 1] + x[:, 2:].sum(axis=1)
    x[rng.random(x.shape) < 0.1] = np.nan
    labels = np.digitize(signal, [-1, 1][: n_classes - 1])
    model = quick(x, labels, max_rules=rules, max_literals=literals)
    assert model.n_rules <= rules
    assert model.n_literals <= literals
    assert model.n_rules == rules or model.n_literals >= literals - 1


@allow_notes("away by itself")
def test_categories_are_gathered_into_a_set():
    jobs = np.random.default_rng(0).choice(list("abcdefghijkl"), 600)
    model = quick({"job": jobs}, np.isin(jobs, ["b", "e", "k"]), max_rules=1)
    assert rule_lines(model)[1].startswith('job in {"b", "e", "k"} +')


@allow_notes("away by itself")
def test_a_lone_test_is_printed_on_its_rarer_side():
    x = np.arange(300) % 10
    for labels in (x > 1, x <= 1):
        assert rule_lines(quick({"x": x}, labels))[1].startswith("x <= 1 +")


def test_a_noisy_formula_comes_back_as_one_or():
    rng = np.random.default_rng(0)
    x = rng.random((4000, 8)) < 0.5
    truth = (x[:, 0] & x[:, 1]) | (x[:, 2] & x[:, 3]) | (x[:, 4] & ~x[:, 5])
    model = quick(x, truth ^ (rng.random(4000) < 0.05))
    assert (model.n_rules, model.n_literals) == (1, 6)
    assert (model.predict(x) == truth).all()


def test_rules_with_like_points_are_merged_to_fit_a_budget():
    rng = np.random.default_rng(0)
    x = rng.random((4000, 5)) < 0.1
    chance = 1 / (1 + np.exp(1 - x @ [2, 2, 2, -3, -3]))
    model = quick(x, rng.random(4000) < chance, max_rules=2, ands_only=False)
    assert (model.n_rules, model.n_literals) == (2, 5)


def test_a_rule_is_not_split_into_near_copies():
    rng = np.random.default_rng(0)
    x = np.where(np.arange(200) < 2, np.nan, rng.integers(2, size=200))
    assert quick({"x": x}, (x > 0) ^ (rng.random(200) < 0.2)).n_rules == 1


@pytest.mark.parametrize("rows", [400, 6000])
def test_sharp_thresholds_are_found_between_the_quantiles(rows):
    x = np.random.default_rng(0).uniform(0, 100, (rows, 3))
    y = (x[:, 0] > 37) & (x[:, 1] <= 83)
    model = quick(x, y)
    assert ((model.predict(x) == y).all(), model.n_literals) == (True, 2)


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("rows", [10, 20, 50])
def test_a_few_clean_rows_give_their_rule(effort, rows):
    model = RuleClassifier(effort=effort).fit({"x": range(rows)}, np.arange(rows) > 4).model_
    assert str(model.circuit).strip() in ("x > 4", "x <= 4")
    assert model.predict({"x": [4, 5]}).tolist() == [False, True]


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("where", ["top", "middle", "category"])
def test_six_clean_positives_are_predicted(effort, where):
    rng = np.random.default_rng(0)
    x = rng.permutation(200)
    labels = x >= 194 if where == "top" else (x >= 100) & (x < 106)
    kinds = np.where(labels, "rare", rng.choice(list("abc"), 200))
    table = {"x": kinds if where == "category" else x, "noise": rng.normal(size=200)}
    fitted = RuleClassifier(effort=effort).fit(table, labels)
    assert fitted.score(table, labels) == 1
    assert fitted.model_.n_literals <= 2


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_a_small_real_table_gets_more_than_its_few_significant_rules(load):
    x, x_test, y, y_test = train_test_split(*load(return_X_y=True), random_state=0)
    model = quick(x, y)
    assert model.n_rules >= 10
    assert log_loss(y_test, model.predict_proba(x_test)) < 0.25


@pytest.mark.parametrize(
    ("effort", "gap"), [("quick", 0.1), pytest.param("normal", 0.06, marks=pytest.mark.slow)]
)
def test_a_small_noisy_regression_is_not_overfitted(effort, gap):
    x, y = load_diabetes(return_X_y=True)
    ours, linear = (
        cross_val_score(each, x, y, cv=3).mean()
        for each in (RuleRegressor(effort=effort), LinearRegression())
    )
    assert ours > linear - gap


def test_random_labels_give_an_empty_model():
    rng, sizes = np.random.default_rng(0), []
    for rows, columns in product([10, 100, 400, 2000], [1, 8, 20]):
        labels = rng.permutation(rows) < rows / 3
        sizes.append(quick(rng.normal(size=(rows, columns)), labels).n_rules)
    assert sum(sizes) <= 1


@pytest.mark.parametrize("noise", ["flipped", "logistic"])
@pytest.mark.parametrize("seed", range(4))
def test_five_conditions_and_noise_give_few_rules(noise, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 75, 400),
            "income": rng.normal(50, 15, 400).round(1),
            "debt": rng.random(400).round(2),
            "job": rng.choice(list("abcd"), 400),
            "owner": rng.random(400) < 0.5,
            "noise": rng.normal(size=400),
        }
    )
    tests = [table.age <= 27, table.income < 40, table.debt > 0.6, table.job == "a", ~table.owner]
    if noise == "flipped":
        labels = (tests[0] & tests[4] | tests[1] & tests[2] | tests[3]) ^ (rng.random(400) < 0.1)
    else:
        labels = 2 * sum(tests) - 3 + rng.logistic(size=400) > 0
    model = quick(table, labels)
    assert model.n_rules <= 7
    assert set(model.circuit.tested) >= {"age", "income", "debt", "job", "owner"}


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize(("problem", "literals"), [(1, 9), (2, 12)])
@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in (1, 2, 3))])
def test_the_monks_problems_are_solved(effort, problem, literals, seed):
    labels, seen = monk(problem, seed)
    model = RuleClassifier(effort=effort).fit(MONKS.iloc[seen], labels[seen]).model_
    assert (model.predict(MONKS) == labels).all()
    assert model.n_literals <= literals


@pytest.mark.parametrize("rows", [300, 4096])
@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in (1, 2, 3))])
def test_a_parity_of_three_among_twelve_bits_is_one_rule(rows, seed):
    rng, space = np.random.default_rng(seed), np.array(list(product([False, True], repeat=12)))
    labels, seen = space[:, rng.permutation(12)[:3]].sum(axis=1) % 2, rng.permutation(4096)[:rows]
    model = RuleClassifier().fit(space[seen], labels[seen]).model_
    assert (model.predict(space) == labels).all()
    assert (model.n_rules, model.n_literals) == (1, 3)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in range(1, 6))]
)
def test_tic_tac_toe_is_solved(seed):
    boards, won = tic_tac_toe()
    seen = np.random.default_rng(seed).permutation(958)[:766]
    fitted = RuleClassifier(random_state=seed).fit(boards.iloc[seen], won[seen])
    assert fitted.score(boards, won) == 1
    assert fitted.model_.n_rules <= 10


@pytest.mark.slow
@pytest.mark.parametrize("max_rules", ["auto", None])
def test_min_coverage_keeps_rare_rules_out(max_rules):
    rng = np.random.default_rng(0)
    x = rng.random((3000, 3))
    labels = 6 * (x[:, 0] > 0.97) + 2 * (x[:, 1] > 0.5) - 3 + rng.logistic(size=3000) > 0
    free, held = (
        quick(x, labels, min_coverage=share, max_rules=max_rules).circuit.evaluate(x).mean(axis=0)
        for share in (None, 0.1)
    )
    assert free.min() < 0.04
    assert held.min() >= 0.1
    assert held.max() <= 0.9


@pytest.mark.slow
@allow_notes("away by itself")
def test_hundreds_of_categories_are_all_found():
    codes = np.random.default_rng(0).integers(0, 600, 12_000)
    table = {"c": [f"k{code}" for code in codes]}
    assert (quick(table, codes % 5 == 0).predict(table) == (codes % 5 == 0)).all()


def test_rules_that_correct_each_other_are_condensed():
    rng = np.random.default_rng(0)
    x = rng.random((6000, 6)) < 0.5
    truth = (x[:, 0] & x[:, 1] & ~x[:, 2]) | (x[:, 3] & x[:, 4])
    a, b, c, d, e = (f"c{at} = true" for at in range(1, 6))
    start = [
        f"{a} and {b}",
        f"{a} and {b} and {c}",
        f"{d} and {e} and not ({a} and {b} and not {c})",
    ]
    data = dataset(x, truth ^ (rng.random(6000) < 0.05))
    strict = strict_objective(data, bin_columns(data), Constraints(form=Form.ANY))
    path = path_ending_in(strict, parse_rules(data, start, "rule"))
    objective = path.objective
    (rule,) = condense(objective, path.state).rules
    assert (len(path.state.rules), objective.table.length(rule)) == (3, 5)


@pytest.mark.parametrize(
    ("below", "above", "printed"),
    [(1.1, 1.2, "1.15"), (2.5, 2.7, "2.6"), (0, 0.37, "0"), (4, 5, "4"), (99.9, 105.5, "100")],
)
@allow_notes("away by itself")
def test_a_threshold_lies_between_two_values_unless_they_are_whole(below, above, printed):
    x = np.repeat([below - 2, below, above], [10, 10, 30])
    assert rule_lines(quick({"x": x}, x > below))[1].startswith(f"x <= {printed} ")


def test_a_time_of_day_gets_a_round_threshold():
    data = dataset({"t": [42_911.0, 44_007.0]}, [0, 1])
    assert shorten_thresholds(data, Column("t", "number", written="HH:MM"), [42_911]) == [12 * 3600]

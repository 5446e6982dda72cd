import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from hardlogic.learn.compaction import compact
from hardlogic.learn.dataset import Dataset
from hardlogic.learn.head import Likelihood, design_of
from hardlogic.learn.options import Budget
from hardlogic.learn.points import rounded_model
from hardlogic.learn.terms import Terms
from hardlogic.model.circuit import Builder
from hardlogic.table.frames import as_table

from ..random_models import rule_lines
from ..tables import loans


def dataset(table, labels):
    classes, labels = np.unique(labels, return_inverse=True)
    return Dataset.of(as_table(table), "y", tuple(classes.tolist()), labels)


def compacted(data, **budget):
    return rounded_model(data, *compact(data, Builder(data.columns).finish([]), Budget(**budget)))


def test_histogram_sums_equal_sums_over_each_candidates_rows():
    terms = Terms(dataset(*loans()))
    amounts = np.random.default_rng(0).normal(size=(400, 2))
    rule = (terms.candidate(3),)
    total, sums = terms.sums(rule, amounts)
    np.testing.assert_allclose(total, amounts[terms.truth(rule)].sum(axis=0))
    for index, cost in enumerate(terms.costs):
        term = terms.candidate(index)
        np.testing.assert_allclose(
            sums[index], amounts[terms.truth((*rule, term))].sum(0), atol=1e-9
        )
        assert terms.cost((term,)) == cost


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_head_reaches_the_optimum(n_classes):
    rng = np.random.default_rng(0)
    truth = rng.random((5, 300)) < 0.4
    labels = (truth[0] + 2 * truth[1] + (rng.random(300) < 0.2)) % n_classes
    data, design = dataset({"x": truth[0]}, labels), design_of(truth)
    width = Likelihood(data).n_scores

    def objective(flat):
        weights = flat.reshape(6, width)
        scores = design.T @ weights
        if width == 1:
            scores = scores * (np.array(data.classes) == data.positive)
        penalty = (np.sqrt(1 + weights**2) - 1).sum(axis=1) @ [1e-3, 2, 2, 2, 2, 2]
        return penalty - log_softmax(scores, axis=1)[np.arange(300), labels].sum()

    weights, loss = Likelihood(data).fit(design, np.zeros((6, width)), 2, 100)
    assert loss == pytest.approx(objective(weights), abs=1e-3)
    # The solver stops within a small part of the price of one literal.
    assert loss == pytest.approx(minimize(objective, np.zeros(6 * width)).fun, abs=0.05)


@pytest.mark.parametrize(("rules", "literals"), [(1, 1), (1, 9), (3, 4), (9, 2), (4, 99), (99, 11)])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_budget_is_obeyed_and_used(rules, literals, n_classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 5))
    signal = x[:, 0] * x[:, 1] + x[:, 2:].sum(axis=1)
    x[rng.random(x.shape) < 0.1] = np.nan
    labels = np.digitize(signal, [-1, 1][: n_classes - 1])
    model = compacted(dataset(x, labels), rules=rules, literals=literals)
    assert model.n_rules <= rules
    assert model.n_literals <= literals
    assert model.n_rules == rules or model.n_literals >= literals - 1


def test_categories_are_gathered_into_a_set():
    jobs = np.random.default_rng(0).choice(list("abcdefghijkl"), 600)
    model = compacted(dataset({"job": jobs}, np.isin(jobs, ["b", "e", "k"])), rules=1)
    assert rule_lines(model)[1].startswith('job in {"b", "e", "k"} +')


def test_a_lone_test_is_printed_on_its_rarer_side():
    x = np.arange(300) % 10
    for labels in (x > 1, x <= 1):
        assert rule_lines(compacted(dataset({"x": x}, labels)))[1].startswith("x <= 1 +")


def test_noise_gives_next_to_no_rules():
    rng = np.random.default_rng(0)
    assert compacted(dataset(rng.normal(size=(1000, 8)), rng.integers(2, size=1000))).n_rules <= 3


def test_a_noisy_formula_comes_back_as_one_or():
    rng = np.random.default_rng(0)
    x = rng.random((4000, 8)) < 0.5
    truth = (x[:, 0] & x[:, 1]) | (x[:, 2] & x[:, 3]) | (x[:, 4] & ~x[:, 5])
    model = compacted(dataset(x, truth ^ (rng.random(4000) < 0.05)), rules=50)
    assert (model.n_rules, model.n_literals) == (1, 6)
    assert (model.predict(x) == truth).all()


def test_rules_with_like_points_are_joined_to_fit_a_budget():
    rng = np.random.default_rng(0)
    x = rng.random((4000, 5)) < 0.1
    chance = 1 / (1 + np.exp(1 - x @ [2, 2, 2, -3, -3]))
    model = compacted(dataset(x, rng.random(4000) < chance), rules=2)
    assert (model.n_rules, model.n_literals) == (2, 5)


def test_a_rule_is_not_split_into_near_copies():
    rng = np.random.default_rng(0)
    x = np.where(np.arange(200) < 2, np.nan, rng.integers(2, size=200))
    assert compacted(dataset({"x": x}, (x > 0) ^ (rng.random(200) < 0.2)), rules=9).n_rules == 1

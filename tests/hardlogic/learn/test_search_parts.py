"""Bins, histograms, the solver and the planner, each against a plain calculation."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from hardlogic.learn.constraints import Constraints, Form
from hardlogic.learn.data.bins import bin_columns
from hardlogic.learn.networks.inputs import ramp_inputs
from hardlogic.learn.search import rules as trees
from hardlogic.learn.search.literals import LiteralTable
from hardlogic.learn.search.objective import Objective
from hardlogic.learn.search.splits import SplitEvaluator
from hardlogic.learn.search.stages import significant_rules, strict_objective
from hardlogic.learn.search.stepwise import drop_weakest
from hardlogic.learn.solver import NOT_POSITIVE, design_of, shrinkage, solve
from hardlogic.model.circuit import Builder
from hardlogic.table.conditions import OneOf, Ramp

from ..tables import loans
from .datasets import dataset


def objective_of(data):
    table, limits = LiteralTable(data, bin_columns(data), {}), Constraints(form=Form.ANY)
    return Objective(
        table=table, loss=data.loss, constraints=limits, penalty=2, per_literal=3, ridge=1
    )


def some_rules(table):
    last = table.conditions.first_candidates[1:] - 1
    a, b, c, d = map(table.candidate, (last - [3, 9, 1, 0]).tolist())
    nested = trees.any_of(trees.all_of(a, b), c)
    return [
        a,
        trees.all_of(a, b),
        nested,
        *(trees.gate(k, [a, b, c, d]) for k in (2, trees.PARITY)),
    ]


def test_histograms_give_the_sums_of_every_template_with_every_candidate():
    objective = objective_of(dataset(*loans()))
    table = objective.table
    templates = [t for r in some_rules(table) for t in trees.templates(r, lambda _: True)]
    amounts = np.random.default_rng(0).normal(size=(len(templates), 400)).astype(np.float32)
    evaluator = SplitEvaluator(objective, templates)
    sums = evaluator.sums(amounts)
    for at, index in product(range(len(templates)), range(len(table.conditions))):
        truth = table.truth(evaluator.fill(at, index))
        assert sums[at, index] == pytest.approx(amounts[at] @ truth, abs=1e-3)


def test_a_rule_has_the_truth_and_the_length_of_its_circuit():
    data = dataset(*loans())
    table = objective_of(data).table
    rules = some_rules(table) + list(map(table.candidate, range(len(table.lengths))))
    for rule in rules:
        for each, sign in ((rule, True), (table.negate(rule), False)):
            circuit = table.circuit([each], 0, data)
            assert (circuit.truth(data.values, 400)[0] == (table.truth(rule) == sign)).all()
            assert circuit.n_literals == table.length(each)
    assert list(map(table.length, rules[5:])) == table.lengths.tolist()


def test_bins_hold_equally_many_rows_beside_a_common_value():
    x = np.r_[np.zeros(5000), np.arange(1, 1261), np.inf, np.nan]
    (binned,) = bin_columns(dataset({"x": x}, x > 0))
    zeros, *middle, infinite, missing = np.bincount(binned.codes)
    assert (zeros, infinite, missing) == (5000, 1, 1)
    assert max(middle) - min(middle) <= 2


def test_ramps_have_round_ends_that_cover_the_values():
    values = np.random.default_rng(0).uniform(18.3, 79.1, 300)
    data = dataset({"age": [*values, np.inf, np.nan]}, [0, 1] * 151)
    ramps = [c for c in ramp_inputs(data, bin_columns(data), 9) if isinstance(c, Ramp)]
    assert ramps[0].low <= values.min() < values.max() <= ramps[0].high
    assert all(ramp.low % 1 == ramp.high % 1 == 0 for ramp in ramps)
    assert len(ramps) == 5


@pytest.mark.parametrize(("n_classes", "signs"), [(2, ()), (4, ()), (2, (0, NOT_POSITIVE))])
def test_the_solver_reaches_the_optimum(n_classes, signs):
    rng = np.random.default_rng(0)
    truth = rng.random((5, 300)) < 0.4
    labels = (truth[0] + 2 * truth[1] + (rng.random(300) < 0.2)) % n_classes
    data, design = dataset({"x": truth[0]}, labels), design_of(truth, 300)
    width = data.loss.n_scores

    def objective(flat):
        weights = flat.reshape(6, width)
        scores = design.T @ weights
        if width == 1:
            scores = scores * (np.array(data.classes) == data.positive)
        penalty = shrinkage(weights).sum(axis=1) @ [1e-3, 2, 2, 2, 2, 2]
        return penalty - log_softmax(scores, axis=1)[np.arange(300), labels].sum()

    found = solve(data.loss, design, np.zeros((6, width)), 2, signs=signs)
    bounds = [(None, 0 if signs and at == 1 else None) for at in range(6 * width)]
    assert found.value == pytest.approx(objective(found.weights), abs=1e-3)
    assert found.value == pytest.approx(
        minimize(objective, np.zeros(6 * width), bounds=bounds).fun, abs=0.01
    )
    assert (found.weights[1, 0] == 0) == bool(signs)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_change_from_a_shift_is_that_of_the_loss(n_classes):
    rng = np.random.default_rng(0)
    loss = dataset(rng.random((50, 1)), np.arange(50) % n_classes).loss
    at = loss.evaluate(rng.normal(size=(loss.n_scores, 50)).astype(np.float32))
    shift = rng.normal(size=(1, loss.n_scores))
    expected = loss.evaluate(at.scores + shift.T).value - at.value
    assert loss.changes(at, shift).sum() == pytest.approx(expected, abs=1e-3)


def test_the_weakest_rule_is_the_one_that_refitting_finds():
    rng = np.random.default_rng(0)
    x = rng.random((2000, 6)) < 0.4
    x[:, 1] = np.where(rng.random(2000) < 0.99, x[:, 0], x[:, 1])
    objective = objective_of(
        dataset(x, x @ [1, 0.9, 0.5, 0.6, 0.7, 0.8] + rng.normal(size=2000), True)
    )
    rules = [objective.table.literal(OneOf(f"c{at + 1}", (True,))) for at in range(6)]
    best = min((objective.fit(rules[:at] + rules[at + 1 :]) for at in range(6)), key=objective)
    assert drop_weakest(objective, objective.fit(rules), 1).rules == best.rules


@pytest.mark.parametrize("seed", range(6))
def test_the_search_never_ends_worse_than_its_start(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((600, 14)) < 0.5
    groups = [rng.permutation(14)[:5] for _ in range(3)]
    odds = sum(2.5 * (x[:, group].sum(axis=1) % 2) - 1.25 for group in groups) + x[:, 0]
    data = dataset(x, odds + rng.logistic(size=600) > 0)
    builder = Builder(data.columns)
    inputs = [builder.condition(OneOf(column.name, (True,))) for column in data.columns]
    start = builder.finish([builder.parity([inputs[at] for at in group]) for group in groups])

    strict = strict_objective(data, bin_columns(data), Constraints(rules=8, form=Form.ANY))
    objective, state, _ = significant_rules(strict, [start])
    assert objective(state) <= objective(objective.fit(objective.table.opened(start))) + 0.05
    assert sum(getattr(rule, "needed", 0) == trees.PARITY for rule in state.rules) >= 3

"""Figures and intervals from arrays, against libraries, formulas and simulation."""

import json

import numpy as np
import pytest
from scipy import stats

from benchmarks.validation.coverage import Design, by_libraries, coverage, sample
from hardlogic.validate.batch import Batch
from hardlogic.validate.metrics import Task, evaluate

from .conftest import leaves

TWO = Task((0, 1), 1)


def drawn(n_classes, units=300, size=1):
    design = Design(n_classes, units, size)
    labels, outcomes, groups = sample(design, np.random.default_rng(1))
    return design.task, labels, outcomes[0], groups


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_values_are_scikit_learns_and_scipys(n_classes):
    task, labels, outcome, _ = drawn(n_classes)
    wanted, found = by_libraries(labels, *outcome), evaluate(task, labels, *outcome).figures
    assert {name: found[name].value for name in wanted} == pytest.approx(wanted)


def test_a_proportions_interval_is_scipys_wilson():
    _, labels, outcome, _ = drawn(2)
    found = evaluate(TWO, labels, *outcome).figures
    test = stats.binomtest(int(outcome[0] @ labels), int(labels.sum()))
    assert found["sensitivity"].interval == pytest.approx(test.proportion_ci(method="wilson"))
    assert found["gini"].interval == pytest.approx(2 * np.array(found["auc"].interval) - 1)


def test_a_mean_over_equal_groups_has_the_t_interval_of_their_means():
    task, labels, outcome, groups = drawn(0, 12, 5)
    found = evaluate(task, labels, *outcome, groups=groups).figures["calibration_gap"]
    means = (labels - outcome[0]).reshape(12, 5).mean(axis=1)
    assert found.interval == pytest.approx(stats.ttest_1samp(means, 0).confidence_interval())


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_each_influence_is_the_change_from_one_more_case(n_classes):
    task, labels, outcome, _ = drawn(n_classes, 60)
    batch = Batch(labels * 1.0, np.full(60, 1e6), None, task.outputs(*outcome))

    def measured(batch):
        return task.measures(batch).overall

    before = measured(batch)
    for row in range(4):
        after = measured(batch._replace(counts=batch.counts + (np.arange(60) == row)))
        for name, each in before.items():
            change = each.unit * each.influence(batch)[row]
            assert after[name].value - each.value == pytest.approx(change, 1e-4, 1e-14), name


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("grouped", [False, True])
def test_counts_are_repeated_rows(n_classes, grouped):
    task, labels, outcome, groups = drawn(n_classes, 40, 3)
    counts = np.arange(120) % 4
    rows = np.repeat(np.arange(120), counts)
    counted = evaluate(task, labels, *outcome, counts=counts, groups=groups if grouped else None)
    arrays = (array[rows] for array in (labels, *outcome))
    repeated = evaluate(task, *arrays, groups=groups[rows] if grouped else None)
    assert leaves(counted.record()) == pytest.approx(leaves(repeated.record()))


def test_copies_within_a_group_add_no_evidence():
    _, labels, outcome, groups = drawn(2)
    once = evaluate(TWO, labels, *outcome).figures
    copied = evaluate(TWO, labels, *outcome, counts=np.full(300, 6), groups=groups).figures
    for name, figure in once.items():
        assert copied[name].interval == pytest.approx(figure.interval, abs=0.004), name


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_a_regressions_figures_follow_its_unit(size):
    task, labels, (predicted, *_), _ = drawn(0)
    plain, scaled = (evaluate(task, labels * s, predicted * s).figures for s in (1, size))
    for name, figure in plain.items():
        unit = 1 if name in ("r2", "calibration_slope") else size
        assert np.divide(scaled[name].interval, unit) == pytest.approx(figure.interval)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # of other tests' garbage
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_tiny_and_degenerate_samples_give_reasons_and_no_nan(n_classes):
    rng, task = np.random.default_rng(0), Design(n_classes, 0).task
    for _ in range(60):
        rows, width = rng.integers(1, 16), max(2, n_classes)
        labels = rng.integers(rng.integers(1, width + 1), size=rows)
        guesses = labels if rng.random() < 0.3 else rng.integers(rng.integers(1, 3), size=rows)
        chances = np.abs(np.eye(width)[guesses] - rng.choice([0, 0.2]))
        groups = rng.integers(8, size=rows) if rng.random() < 0.5 else None
        found = evaluate(task, labels, guesses, None, chances, groups=groups)
        json.dumps(found.record(), allow_nan=False)
        for value, ends, note in found.figures.values():
            assert note if ends is None else ends[0] <= value <= ends[1]


def test_intervals_cover_with_groups_and_not_without_them():
    design = Design(2, 100, 6)
    shares = list(coverage(design, 100, 30_000).values())
    assert 0.92 <= np.mean(shares) <= 0.98
    assert min(shares) >= 0.88
    assert np.mean(list(coverage(Design(2, 30, 20, blind=True), 30, 30_000).values())) < 0.85


@pytest.mark.slow
@pytest.mark.parametrize(
    "design", [Design(2, 400), Design(3, 100, 4), Design(0, 200), Design(2, 100, 6, paired=True)]
)
def test_intervals_cover_90_to_98_percent(design):
    found = coverage(design, 400, 200_000)
    assert all(0.9 <= share <= 0.98 for share in found.values()), found

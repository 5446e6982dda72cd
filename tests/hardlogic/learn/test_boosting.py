"""The boosted ensemble, as the wide model and as the teacher."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from hardlogic import Knowledge, RuleClassifier, RuleRegressor
from hardlogic.learn.constraints import Constraints
from hardlogic.learn.data.bins import bin_columns
from hardlogic.learn.solver import design_for, scores_of
from hardlogic.learn.teachers import boosting
from hardlogic.learn.teachers.boosting import Recipe, train_ensemble
from hardlogic.learn.teachers.candidate_splits import CandidateSplits, boosting_bins
from hardlogic.learn.teachers.synthetic import mix_rows
from hardlogic.learn.teachers.wide_model import _disjoint_parts, _truth, boosted_rules

from .datasets import dataset


def weak_effects(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 10)).round(2), columns=list("abcdefghij"))
    odds = 0.5 * frame.sum(axis=1) + (job := rng.choice(3, rows)) - 1
    frame = frame.assign(job=np.array(list("xyz"))[job], a=frame.a.where(rng.random(rows) > 0.1))
    return frame, (rng.random(rows) < expit(odds)).astype(int), expit(odds).to_numpy()


def grouped_jobs(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"job": rng.choice([*"abcdef", None], rows), "x": rng.normal(size=rows)})
    frame.loc[:2, "job"] = "rare"
    high = frame.job.isin([*"bef"]) | frame.job.isna()
    return frame, (rng.random(rows) < np.where(high, 0.8, 0.2)).astype(int), high


def test_common_categories_are_tested_in_sets_of_like_ones():
    frame, labels, high = grouped_jobs(3000)
    data = dataset(frame, labels)
    job = boosting_bins(data)[0]
    runs = np.unique(CandidateSplits([job], 0).draw(2000)[:, 1:], axis=0)
    sets = [(job.codes >= low) & (job.codes < end) for low, end in runs if end - low > 1]
    common = (frame.job != "rare").to_numpy() & frame.job.notna().to_numpy()
    assert len(sets) == 4
    assert not any(each[~common].any() for each in sets)
    assert any(abs(np.corrcoef(each[common], high[common])[0, 1]) > 0.999 for each in sets)


@pytest.mark.parametrize("n_classes", [2, 6])
def test_the_rules_give_the_scores_that_training_reached(n_classes, monkeypatch):
    frame, labels, _ = grouped_jobs(3000)
    frame.loc[::9, "x"] = np.nan
    data = dataset(frame, labels + 2 * (np.arange(3000) % (n_classes // 2)))
    monkeypatch.setattr(boosting, "_OVERRUN", 1)
    # With one member, the held-out scores are its own in every row.
    recipe = Recipe(members=1, folds=16, depth=6, rounds=16, patience=16, tree_rate=0.12)
    bins = boosting_bins(data)
    ensemble = train_ensemble(data, bins, recipe, 0)
    circuit, weights = boosted_rules(data, bins, ensemble, Constraints())
    assert np.allclose(scores_of(design_for(data, circuit), weights), ensemble.held_out, atol=1e-3)
    assert "job in {" in str(circuit)


def test_the_remaining_rules_make_up_for_those_that_the_limits_forbid():
    data = dataset(*weak_effects(600, 0)[:2])
    bins = boosting_bins(data)
    ensemble = train_ensemble(data, bins, Recipe(4, 4, 5, 512, 20, 0.15), 0)
    circuit, weights = boosted_rules(data, bins, ensemble, Constraints(length=2, coverage=0.1))
    design, trained = design_for(data, circuit), ensemble.scores(np.array([b.codes for b in bins]))
    assert max(circuit.only([rule]).n_literals for rule in circuit.outputs) == 2
    assert 0.1 <= design[1:].mean(axis=1).min() <= design[1:].mean(axis=1).max() <= 0.9
    assert np.mean((scores_of(design, weights) - trained) ** 2) < 0.03 * trained.var()


def test_the_wide_model_is_nearer_the_truth_than_scikit_learns_boosting():
    (frame, labels, _), (new, _, truth) = weak_effects(1000, 0), weak_effects(3000, 9)
    frame, new = (each.astype({"job": "category"}) for each in (frame, new))
    ours, theirs = (
        np.mean((learner.fit(frame, labels).predict_proba(new)[:, 1] - truth) ** 2)
        for learner in (
            RuleClassifier(max_rules=None),
            HistGradientBoostingClassifier(early_stopping=True, max_depth=3, random_state=0),
        )
    )
    assert ours < theirs


def test_a_columns_steps_take_one_entry_a_row_however_many_they_are():
    codes = np.random.default_rng(0).integers(64, size=(2, 500))
    steps = [frozenset({((0, low, 64), True)}) for low in range(1, 64)]
    pair = frozenset({((0, 9, 64), True), ((1, 3, 5), False)})
    parts, sums = _disjoint_parts([*steps, pair])
    truth = _truth(parts, codes)
    both = (codes[0] >= 9) & ~np.isin(codes[1], [3, 4])
    expected = np.column_stack([codes[0][:, None] >= np.arange(1, 64), both])
    assert np.array_equal((truth @ sums).toarray(), expected)
    assert truth.nnz <= 500 + both.sum()


def test_synthetic_rows_keep_columns_that_go_together_closer_than_chance():
    x = np.random.default_rng(0).normal(size=400)
    data = dataset({"x": x, "twin": x + 1}, x > 0)
    mixture = mix_rows(data, bin_columns(data), 0)
    left, right = (data.values[name][mixture.sources(name)] for name in ("x", "twin"))
    assert np.allclose(right[:400] - left[:400], 1)
    # With any partner, half the rows would be mixed, and the correlation a half.
    assert np.mean(abs(right - left - 1)[400:] > 1e-9) > 0.4
    assert np.corrcoef(left, right)[0, 1] > 0.85


@pytest.mark.slow
def test_a_teacher_brings_short_rules_nearer_to_the_truth():
    new, _, truth = weak_effects(3000, 9)
    errors = {}
    for name, options in {
        "quick": {"effort": "quick"},
        "taught": {},
        "wide": {"max_rules": None, "max_literals": None},
    }.items():
        learner = RuleClassifier(**{"max_rules": 20, "max_literals": 60} | options)
        fits = (learner.fit(*weak_effects(500, seed)[:2]) for seed in range(3))
        errors[name] = np.mean([(fit.predict_proba(new)[:, 1] - truth) ** 2 for fit in fits])
    assert errors["wide"] < errors["taught"] < 0.97 * errors["quick"]


@pytest.mark.slow
def test_a_student_keeps_the_users_constraints():
    frame, labels, _ = weak_effects(500, 0)
    known = Knowledge(keep="b > 9", decreasing="c", cuts={"d": [0]})
    options = {"knowledge": known, "min_coverage": 0.1, "positive": 1, "ands_only": True}
    model = RuleClassifier(**options).fit(frame, labels).model_
    assert model.metadata["teacher"] == "boosted ensemble"
    assert model.prove("decreasing c")
    assert {node.value for node in model.circuit.nodes if getattr(node, "column", "") == "d"} == {0}
    coverage = model.circuit.evaluate(frame).mean(axis=0)
    assert sorted(np.minimum(coverage, 1 - coverage) >= 0.1) == [False] + [True] * (
        len(coverage) - 1
    )


@pytest.mark.slow
def test_the_wide_model_of_exact_logic_is_that_logic():
    bits = np.random.default_rng(0).random((800, 12)) < 0.5
    model = RuleClassifier(max_rules=None).fit(bits, bits[:, :3].sum(axis=1) % 2).model_
    assert (model.n_rules, model.n_literals) == (1, 3)


@pytest.mark.slow
def test_the_wide_model_of_a_smooth_target(monkeypatch):
    monkeypatch.setattr("hardlogic.model.quality._CELLS_PER_CHUNK", 3_000_000)
    x = np.random.default_rng(0).uniform(-1, 1, (1600, 4))
    y = 50 + np.sin(3 * x[:, 0]) + 2 * x[:, 1] * x[:, 2]
    learner = RuleRegressor(max_rules=None).fit(x[:800], y[:800])
    assert learner.score(x[800:], y[800:]) > 0.95
    covered = learner.model_.circuit.evaluate(x[:800]).sum(axis=0)
    assert learner.model_.metadata["rule_rows"] == covered.tolist()


@pytest.mark.slow
def test_graded_rules_without_a_limit_are_the_search_with_ramps():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 1000)
    y = 2 * x + rng.normal(0, 0.2, 1000) - 1
    model = RuleRegressor(max_rules=None, graded=True).fit({"x": x}, y).model_
    assert model.circuit.graded
    assert model.n_rules <= 3

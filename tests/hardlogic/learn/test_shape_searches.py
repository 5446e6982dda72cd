"""The teachers and searches behind the shapes, each against a plain calculation."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from hardlogic.learn.constraints import Constraints
from hardlogic.learn.data.bins import bin_columns
from hardlogic.learn.points.operating import OperatingPoint
from hardlogic.learn.search.branch_losses import Curve, Likelihood, from_end
from hardlogic.learn.search.integer import ranked_pairs
from hardlogic.learn.search.stages import strict_objective
from hardlogic.learn.shapes.card_bins import within_limits
from hardlogic.learn.shapes.card_table import CardTable
from hardlogic.learn.teachers.additive import fit_additive

from ...notes import allow_notes
from .datasets import dataset, quick


def smooth(rows, seed):
    """Six weak straight effects, and two halves of the jobs."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 8)).round(2)).add_prefix("x")
    table["job"] = rng.choice(list("abcdef"), rows)
    odds = table.iloc[:, :6].sum(axis=1) / 2 + 2 * table.job.isin(list("ace")) - 2
    table.loc[rng.random(rows) < 0.05, "x0"] = np.nan
    return table, odds.to_numpy(), (odds + rng.logistic(size=rows) > 0).to_numpy()


X, ODDS, Y = smooth(600, 0)
DATA = dataset(X, Y)
BINS = bin_columns(DATA)


def test_the_additive_model_finds_the_true_odds_and_no_evidence_in_noise():
    assert np.corrcoef(fit_additive(DATA.loss, BINS).scores[0], ODDS)[0, 1] > 0.94
    noise = dataset(X, np.random.default_rng(1).random(600) < 0.5).loss
    scores, _, cost = fit_additive(noise, BINS)
    assert scores.std() < 0.2
    assert cost > 600 * np.log(2) - 3


@pytest.mark.parametrize("seed", range(5))
def test_the_size_of_some_steps_is_that_of_their_card(seed):
    strict, rng = strict_objective(DATA, BINS, Constraints()), np.random.default_rng(seed)
    bins = [each.ranked(rng.random(each.n_bins)) for each in BINS]
    by_bins = CardTable(DATA, bins, Constraints(), strict.table)
    by_literals = CardTable(DATA, bins, Constraints(literals=99), strict.table)
    # Three on the column with gaps, two on the categories, and any others.
    own = [by_bins.conditions.of_column(at) for at in (0, 0, 0, 8, 8, *rng.integers(8, size=4))]
    steps = [by_bins.candidate(int(rng.integers(each.start, each.stop))) for each in own]
    card, state = within_limits(strict, strict.fit(steps), DATA, Constraints())
    assert by_bins.size(state.rules) == len(card.outputs)
    assert by_literals.size(state.rules) == card.n_literals


def test_ranked_pairs_give_the_auc():
    totals, holds = X.x1.round().to_numpy(int) * 2, (X.x2 > 0).to_numpy()
    distinct, places = np.unique(totals, return_inverse=True)
    whole, inside = (np.array([np.bincount(places, w * c) for c in (~Y, Y)]) for w in (1, holds))
    aucs = [roc_auc_score(Y, totals + n * holds) for n in range(-2, 3)]
    pairs = ranked_pairs(distinct, whole, inside[:, None], np.arange(-2, 3))[:, 0]
    np.testing.assert_allclose(pairs / Y.sum() / (~Y).sum(), aucs)


@pytest.mark.parametrize("tune", ["sensitivity=0.6", "precision=0.5", "share=0.4"])
def test_an_insertion_has_the_loss_of_the_longer_list(tune):
    rng = np.random.default_rng(0)
    whole = rng.uniform(10, 90, (4, 2, 1))
    inside = whole * rng.random((4, 2, 1))
    goals = OperatingPoint.parse(tune).goals(whole.sum(axis=(0, 2)))
    for loss in (Likelihood(np.full((2, 1), 0.5)), Curve(9, 1, goals[:1], goals)):
        for at, value in enumerate(loss.inserted(whole, from_end(inside), whole - inside)[:, 0]):
            longer = [*whole[:at], inside[at:].sum(axis=0), *(whole - inside)[at:]]
            assert value == pytest.approx(loss(np.array(longer)))


def test_the_area_is_that_under_precision_and_recall():
    counts = np.array([[1, 9], [15, 15], [50, 10]]) * 1000
    rates = np.repeat(counts[:, 1] / counts.sum(axis=1), counts.sum(axis=1))
    area = rates @ (rates.cumsum() / np.arange(1, len(rates) + 1)) / rates.sum()
    assert Curve(1, 1)(counts[..., None]) == pytest.approx(-area, abs=2e-3)


@allow_notes("for every training row")
def test_an_item_or_a_bin_is_a_set_of_categories():
    halves = {'job in {"a", "c", "e"}', 'job in {"b", "d", "f"}'}
    assert halves & set(quick(X, Y, shape="score", max_rules=2).rule_table().rule)
    assert halves <= set(quick(X, Y, shape="scorecard", max_rules=8).card().bin)
    assert quick(X, Y, shape="score", max_rules=2, max_rule_length=1).n_literals == 2


@allow_notes("with the target's name")
def test_a_card_has_as_many_bins_as_the_truth_calls_for():
    new, odds, labels = smooth(20_000, 1)
    auc = roc_auc_score(labels, quick(X, Y, shape="scorecard").points(new))
    assert auc > roc_auc_score(labels, odds) - 0.02
    sharp = 3 * (X.x1 > 0.33) + np.random.default_rng(0).logistic(size=600) > 2
    assert quick(X, sharp, shape="scorecard").n_rules == 2


class Contrary:
    """A teacher that goes by columns of which the labels know nothing."""

    classes_ = np.array([False, True])

    def predict_proba(self, table):
        chances = expit(4 * (table.x6 > 0) + 2 * (table.x7 > 0) - 5).to_numpy()
        return np.column_stack([1 - chances, chances])


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["scorecard", "score", "any", "list"])
def test_every_shape_follows_the_users_teacher(shape):
    model, new = quick(X, Y, shape=shape, max_rules=4, teacher=Contrary()), smooth(2000, 1)[0]
    assert set(model.circuit.tested) >= {"x6", "x7"}
    assert abs(model.predict_proba(new) - Contrary().predict_proba(new)).mean() < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["any", "list"])
def test_rules_are_made_small_enough_for_a_share(shape):
    table, _, labels = smooth(3200, 2)  # so that some held-out rows meet a rule of 1%
    model = quick(table, labels, shape=shape, max_rules=2, tune="share=0.02")
    assert 0 < model.metadata["operating_point"]["reached"] <= 0.02


@pytest.mark.slow
def test_any_starts_with_its_surest_rows_unless_told_where_to_end():
    def nested(**options):
        model = quick(X, labels, shape="any", max_rules=3, **options)
        truth = model.circuit.evaluate(X).T.astype(bool)
        return any(np.all(later[early]) for early, later in combinations(truth, 2))

    chances = np.where(X.x1 > 0.3, np.where(X.x2 > 0, 0.99, 0.7), 0.02)
    labels = np.random.default_rng(0).random(600) < chances
    assert nested()
    assert not nested(tune={True: 1})

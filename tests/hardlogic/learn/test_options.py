"""Weights, tuning, limits, paths, regression and learning in parts."""

import pickle
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import f1_score, log_loss

from hardlogic import (
    DBNetClassifier,
    InputError,
    Knowledge,
    LukasiewiczClassifier,
    Model,
    RNSClassifier,
    RuleClassifier,
    RuleRegressor,
)

from ...notes import allow_notes
from ..tables import loans

Quick = partial(RuleClassifier, effort="quick")
FAMILIES = [
    RNSClassifier,
    *(pytest.param(f, marks=pytest.mark.slow) for f in (DBNetClassifier, LukasiewiczClassifier)),
]
RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 4)).round(1)
CHANCE = 1 / (1 + np.exp(3 - X[:, 0] - X[:, 1] * (X[:, 2] > 0)))
Y = RNG.random(3000) < CHANCE


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@allow_notes("away by itself")
def test_weights_decide_between_two_stories(family):
    x = np.random.default_rng(0).random((400, 2)) < 0.5
    first = np.arange(400) < 200
    y = np.where(first, x[:, 0], x[:, 1])
    for column, weights in enumerate([np.where(first, 20, 1), np.where(first, 0, 1)]):
        assert (family().fit(x, y, weights).predict(x) == x[:, column]).all()


def test_class_weights_shift_the_probabilities():
    chances = Quick(max_rules=5, class_weight="balanced").fit(X, Y).predict_proba(X)[:, 1]
    assert (chances[Y].mean() + chances[~Y].mean()) / 2 == pytest.approx(0.5, abs=0.02)


def test_tuning_moves_the_decision_and_leaves_calibrated_probabilities_alone():
    plain, f1, costly = (Quick(max_rules=9, tune=t).fit(X, Y) for t in (None, "f1", {True: 9}))
    chances = plain.predict_proba(X)[:, 1]
    assert abs(chances - CHANCE).mean() < 0.04
    assert chances.mean() == pytest.approx(Y.mean(), abs=0.005)
    np.testing.assert_array_equal(f1.predict_proba(X), plain.predict_proba(X))
    gain = f1_score(Y, f1.predict(X), average="macro") - f1_score(
        Y, plain.predict(X), average="macro"
    )
    assert gain > 0.02
    clear = abs(chances - 0.1) > 0.01
    assert (costly.predict(X) == (chances > 0.1))[clear].all()
    assert Model.from_text(str(costly.model_)).offsets == costly.model_.offsets != (0,)


@pytest.mark.parametrize(
    ("family", "max_rules"),
    [
        (RNSClassifier, "auto"),
        (Quick, None),
        pytest.param(RNSClassifier, None, marks=pytest.mark.slow),
        pytest.param(LukasiewiczClassifier, "auto", marks=pytest.mark.slow),
    ],
)
def test_rule_length_is_capped(family, max_rules):
    x = np.random.default_rng(0).random((400, 5)) < 0.6
    model = family(max_rule_length=2, max_rules=max_rules).fit(x, x[:, :4].all(axis=1)).model_
    assert model.rule_table().literals.max() == 2


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@allow_notes("for every training row")
def test_with_no_time_a_fit_stops_early_and_obeys_its_budget(family):
    full, late = (family(max_literals=6, time_limit=t).fit(X, Y).model_ for t in (None, 1e-6))
    assert late.n_literals <= 6
    assert len(late.metadata["history"]["loss"]) < len(full.metadata["history"]["loss"])


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_takes_knowledge(family):
    frame, risk = loans(noise=0.1)
    knowledge = Knowledge(keep=["owner = true"], increasing=["age"])
    model = family(knowledge=knowledge).fit(frame, risk).model_
    assert "owner = true" in model.rule_table().rule.tolist()
    assert model.prove("increasing age")


@allow_notes("for every training row")
def test_a_path_can_be_taken_from_the_most_accurate_model():
    x = X[:600, :2].round()
    fitted = Quick(max_rules=None, path=True).fit(x, Y[:600])
    sizes = [model.n_rules for model in fitted.path_]
    assert sizes == sorted(set(sizes))
    assert sizes[:3] == [1, 2, 3]
    assert fitted.path_[-1] is fitted.model_


def test_a_path_rises_from_one_rule_to_the_model():
    fitted = Quick(max_rules=6, path=True).fit(X, Y)
    assert [model.n_rules for model in fitted.path_] == [1, 2, 3, 4, 5, 6]
    assert fitted.path_[-1] is fitted.model_
    errors = [abs(model.predict_proba(X)[:, 1] - CHANCE).mean() for model in fitted.path_]
    assert errors[0] > max(errors[1:])
    losses = [log_loss(Y, model.predict_proba(X)) for model in fitted.path_]
    assert losses == sorted(losses, reverse=True)


@pytest.mark.parametrize(
    ("unit", "origin"), [(1, 0), (1e-7, 0), (1e4, 3e5), (1e12, 0), (0.01, 1e4)]
)
def test_a_regression_comes_back_in_the_targets_units(unit, origin):
    frame, _ = loans()
    truth = 5 + 3 * (frame.age > 22) - 2 * ((frame.job == "cook") & frame.owner)
    y = origin + unit * (truth + np.random.default_rng(0).normal(0, 0.1, len(frame)))
    fitted = RuleRegressor(effort="quick").fit(frame, y)
    assert fitted.model_.n_literals <= 4
    np.testing.assert_allclose((fitted.predict(frame) - origin) / unit, truth, atol=0.06)
    np.testing.assert_allclose(
        (fitted.model_.refit(frame, y).predict(frame) - origin) / unit, truth, atol=0.06
    )


@allow_notes("it has no values")
def test_partial_fit_learns_what_no_one_part_shows():
    frame, risk = loans(800)
    order = np.argsort(frame.income.isna().to_numpy(), kind="stable")[::-1]
    fitted = Quick()
    for rows in np.array_split(order, 10):
        fitted.partial_fit(frame.iloc[rows], risk.iloc[rows], classes=["bad", "good"])
        fitted = pickle.loads(pickle.dumps(fitted))
    assert fitted.score(frame, risk) == 1
    with pytest.raises(InputError, match='"ugly"'):
        fitted.partial_fit(frame[:2], ["good", "ugly"])
    assert fitted.partial_fit(frame[:2], risk[:2]).model_.metadata["rows"] == 802


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tune": "auc"}, "tune must be"),
        ({"tune": {"ugly": 2}}, 'cost is given for "ugly"'),
        ({"tune": {"bad": 0}}, "positive number"),
        ({"class_weight": {"ugly": 2}}, 'names "ugly"'),
        ({"time_limit": 0}, "time_limit"),
        ({"max_rule_length": 0}, "max_rule_length"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Quick(**options).fit(*loans())

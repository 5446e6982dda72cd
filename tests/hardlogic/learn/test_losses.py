"""The losses against autodiff, and a user's own loss through the whole fit."""

import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import huber

from hardlogic import InputError, Loss, RuleRegressor
from hardlogic.learn.losses import Logistic, Softmax, SquaredError


class Huber(Loss):
    def terms(self, prediction, target, xp):
        error = prediction - target
        clipped = xp.clip(error, -2, 2)
        return clipped * (error - clipped / 2), clipped, 1.0 * (error == clipped)


class UpperDecile(Loss):
    """The pinball loss, which has no curvature anywhere."""

    def terms(self, prediction, target, xp):
        slope = xp.where(prediction > target, 0.1, -0.9)
        return slope * (prediction - target), slope, 0 * slope


def contaminated(rows, seed):
    """Two real rules, and a tenth of the targets far too high."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(0, 100, (rows, 4)).round(), columns=list("abcd"))
    truth = (500 + 6 * (table.a > 40) + 4 * ((table.b > 70) & (table.c <= 50))).to_numpy(float)
    errors = rng.normal(size=rows) + (rng.random(rows) < 0.1) * rng.exponential(200, rows)
    return table, truth + errors, truth


@pytest.mark.parametrize(("kind", "n_scores"), [(Logistic, 1), (Softmax, 3), (SquaredError, 1)])
def test_the_derivatives_are_those_of_the_loss(kind, n_scores):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 3, (n_scores, 6)).astype(np.float32)
    target = rng.dirichlet([1, 1, 1], 6).T[:n_scores].astype(np.float32)
    loss = kind(target, np.ones(6))

    def total(scores):
        return loss.terms(scores, target, jnp)[0].sum()

    _, gradient, hessian = loss.terms(scores, target, np)
    np.testing.assert_allclose(gradient, jax.grad(total)(scores), atol=1e-5)
    second = jax.hessian(total)(scores).reshape(scores.size, -1).diagonal()
    np.testing.assert_allclose(hessian.ravel(), second, atol=1e-5)


@pytest.mark.parametrize("effort", ["quick", "normal"])
def test_a_users_loss_gets_the_search_and_the_points(effort):
    table, y, _ = contaminated(2000, 0)
    model = RuleRegressor(loss=Huber, effort=effort).fit(table, y).model_
    assert set(model.rule_table().rule) == {"a <= 40", "b > 70 and c <= 50"}
    assert RuleRegressor(effort=effort).fit(table, y).model_.n_rules < 2

    design = np.column_stack([np.ones(len(y)), model.circuit.evaluate(table)])
    best = minimize(lambda w: huber(2, design @ w - y).sum(), [500, 0, 0]).x
    np.testing.assert_allclose(model.predict(table), design @ best, atol=0.5 / model.scale)


def test_a_users_loss_trains_the_teacher_and_the_wide_model():
    def smooth(rows, seed):
        table, y, truth = contaminated(rows, seed)
        curve = (table.a * table.d / 500 + table.b / 10).to_numpy()
        return table, y - truth + curve, curve

    (table, y, _), (new, _, truth) = smooth(2000, 0), smooth(2000, 1)
    short, wide = (RuleRegressor(loss=Huber, max_rules=n).fit(table, y) for n in ("auto", None))
    assert short.model_.metadata["teacher"] == "boosted ensemble"
    assert min(short.score(new, truth), wide.score(new, truth)) > 0.9
    assert RuleRegressor().fit(table, y).score(new, truth) < 0


def test_a_loss_without_curvature_gives_its_quantile():
    rng = np.random.default_rng(0)
    wide = rng.random(4000) < 0.4
    table, y = {"wide": wide, "noise": rng.random(4000)}, rng.normal(0, np.where(wide, 10, 1))
    predicted = RuleRegressor(loss=UpperDecile).fit(table, y).predict(table)
    for rows in (wide, ~wide):
        assert np.mean(y[rows] <= predicted[rows]) == pytest.approx(0.9, abs=0.02)


@pytest.mark.slow
def test_a_users_loss_trains_ramps():
    table, y, truth = contaminated(2000, 0)
    slope = table.d.clip(20, 80).to_numpy() / 3
    fitted = RuleRegressor(loss=Huber, graded=True, effort="quick").fit(table, y - truth + slope)
    assert "ramp(d" in str(fitted.model_)
    assert fitted.score(table, slope) > 0.98


def test_points_of_a_users_loss_are_not_refitted_with_another():
    table, y, _ = contaminated(500, 0)
    fitted = pickle.loads(pickle.dumps(RuleRegressor(loss=Huber).fit(table, y)))
    with pytest.raises(InputError, match='the loss "Huber"'):
        fitted.model_.refit(table, y)


@pytest.mark.parametrize("loss", ["hubber", Huber(np.ones((1, 1)), np.ones(1)), int])
def test_what_is_no_loss_is_refused(loss):
    with pytest.raises(InputError, match="must be a subclass of"):
        RuleRegressor(loss=loss).fit({"x": [1, 2]}, [1, 2])

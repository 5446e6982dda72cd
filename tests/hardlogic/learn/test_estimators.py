import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import train_test_split

from hardlogic import InputError, RNSClassifier, load
from hardlogic.learn.dataset import Dataset
from hardlogic.learn.options import Options
from hardlogic.learn.rns import learner
from hardlogic.table.frames import as_table
from rns_jax import Config

from ..random_models import rule_lines
from ..tables import loans, tic_tac_toe

QUICK = Config(widths=(16,), epochs=5)


def test_a_planted_rule_comes_back_as_it_was_written(tmp_path):
    frame, risk = loans()
    untouched = frame.copy()
    fitted = RNSClassifier().fit(frame, risk)
    model = fitted.model_
    rules = {line.split(" +")[0] for line in rule_lines(model)[1:]}
    assert rules == {"income is missing", 'age <= 22 and job = "cook"'}
    assert (model.target, model.positive, model.n_literals) == ("risk", "bad", 3)
    pd.testing.assert_frame_equal(frame, untouched)

    model.save(tmp_path / "m.json")
    new, expected = loans(seed=1)
    for predictor in (fitted, load(tmp_path / "m.json"), pickle.loads(pickle.dumps(fitted))):
        assert predictor.predict(new[new.columns[::-1]]).tolist() == expected.tolist()
    assert clone(fitted).fit(frame, risk).model_ == model


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in range(1, 6))]
)
def test_tic_tac_toe_is_solved(seed):
    boards, won = tic_tac_toe()
    assert len(boards) == 958
    x, x_test, y, y_test = train_test_split(boards, won, test_size=0.2, random_state=seed)
    fitted = RNSClassifier(random_state=seed).fit(x, y)
    assert fitted.score(x_test, y_test) == 1
    assert fitted.model_.n_rules <= 10


@pytest.mark.parametrize("max_rules", ["auto", pytest.param(None, marks=pytest.mark.slow)])
def test_several_classes_from_an_array(max_rules):
    x, x_test, y, y_test = train_test_split(*load_wine(return_X_y=True), random_state=0)
    fitted = RNSClassifier(max_rules=max_rules).fit(x, y)
    assert fitted.score(x_test, y_test) > 0.9
    assert not hasattr(fitted, "feature_names_in_")
    likeliest = fitted.classes_[fitted.predict_proba(x_test).argmax(axis=1)]
    np.testing.assert_array_equal(fitted.predict(pd.DataFrame(x_test)), likeliest)


@pytest.mark.parametrize(
    ("options", "rules", "literals"),
    [
        ({"max_rules": 1}, 1, 9),
        ({"max_literals": 2}, 2, 2),
        ({"max_rules": None, "max_literals": 1}, 1, 1),
    ],
)
def test_budgets(options, rules, literals):
    model = RNSClassifier(config=QUICK, **options).fit(*loans()).model_
    assert 1 <= model.n_rules <= rules
    assert model.n_literals <= literals


@pytest.mark.parametrize("options", [{}, {"max_rules": None}, {"compact": False}])
def test_constant_columns_give_the_class_shares(options):
    fitted = RNSClassifier(**options).fit({"a": [1] * 40, "b": ["x"] * 40}, [0, 0, 0, 1] * 10)
    assert fitted.model_.n_rules == 0
    np.testing.assert_allclose(fitted.predict_proba([[1, "x"]]), [[0.75, 0.25]], atol=0.01)


def test_a_large_table_trains_one_network_and_not_on_the_held_out_rows(monkeypatch):
    monkeypatch.setattr("hardlogic.learn.proposals._PLENTY", 0)
    seen, train = [], learner.train_network
    monkeypatch.setattr(learner, "train_network", lambda d, *a: seen.append(d) or train(d, *a))
    labels = np.random.default_rng(0).integers(2, size=100)
    data = Dataset.of(as_table({"x": np.arange(100)}), "y", (0, 1), labels)
    options = Options(config=QUICK)
    fit = learner.RNSLearner(data, options)
    assert fit.estimate()["rows"] + seen[0].n_rows == 100
    model = fit.model()
    assert len(seen) == 1
    assert model.metadata["rows"] == 100
    assert model == learner.RNSLearner(data, options).model()


def test_a_large_table_is_searched_on_a_sample_and_counted_whole(monkeypatch):
    monkeypatch.setattr("hardlogic.learn.learner._SEARCH_ROWS", 400)
    frame, risk = loans(3000)
    fitted = RNSClassifier(config=QUICK).fit(frame, risk)
    assert fitted.score(frame, risk) == 1
    counts = fitted.model_.circuit.evaluate(frame).sum(axis=0)
    assert fitted.model_.metadata["rule_rows"] == counts.tolist()
    assert counts.max() > 400


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({}, ["a"] * 4, 'only one class, "a"'),
        ({}, [0, 1, 0], "4 rows and y 3"),
        ({}, ["a", None, "b", "a"], "missing in row 1"),
        ({}, ["a", np.nan, "b", "a"], "missing in row 1"),
        ({}, [0.5, 1.5, 2.5, 0.1], "continuous"),
        ({}, np.array(["a", 1, "a", 1], object), "mixes text and numbers"),
        ({"positive": "c"}, list("abab"), 'positive class "c"'),
        ({"positive": "c"}, list("abcb"), "needs two classes"),
        ({"max_rules": 0}, list("abab"), "max_rules"),
        ({"max_literals": 2.5}, list("abab"), "max_literals"),
        ({"random_state": -1}, list("abab"), "seed"),
        ({"config": "best"}, list("abab"), "config"),
        ({"compact": False, "max_rules": 3}, list("abab"), "cannot obey a budget"),
    ],
)
def test_bad_input_is_named(options, labels, message):
    with pytest.raises(InputError, match=message):
        RNSClassifier(**options).fit({"x": [1, 2, 3, 4]}, labels)


def test_predicting_before_fitting():
    with pytest.raises(NotFittedError):
        RNSClassifier().predict([[1]])

"""The networks that an estimator gives back."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import hardlogic
import rns_jax
from hardlogic import DBNetClassifier, LukasiewiczClassifier, RNSClassifier, RuleClassifier

_rng = np.random.default_rng(0)
TABLE = {"age": _rng.integers(100, size=200), "job": _rng.choice(["cook", "vet", "pilot"], 200)}
LABELS = np.where((TABLE["age"] > 40) & (TABLE["job"] == "vet"), "rare", "usual")
_LEARNED_BOUNDS = rns_jax.Config(widths=(32,), binning="auto", epochs=100, batch_size=32)


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [
        RNSClassifier(config=_LEARNED_BOUNDS, compact=False),
        DBNetClassifier(compact=False),
        LukasiewiczClassifier(compact=False),
    ],
    ids=["rns", "dbnet", "gradual"],
)
def test_the_network_predicts_the_labels_as_its_model_does(estimator):
    ((net, variables, inputs),) = pickle.loads(pickle.dumps(estimator.fit(TABLE, LABELS))).networks_
    x = inputs.evaluate(TABLE) * 1.0
    scores = np.asarray(net.apply(variables, 2 * x - 1 if isinstance(net, rns_jax.RNS) else x))
    predicted = estimator.classes_[
        scores.argmax(1) if scores.shape[1] > 1 else 1 * (scores[:, 0] > 0)
    ]
    assert (predicted == LABELS).mean() > 0.9
    model = hardlogic.to_model(net, variables, inputs, classes=estimator.classes_)
    assert (model.predict(TABLE) == predicted).all()


@pytest.mark.slow
def test_a_pickle_with_a_network_predicts_without_jax():
    estimator = RuleClassifier(family="rns").fit(TABLE, LABELS)
    assert estimator.networks_[0].net.n_classes == 2  # without the scores that pad it
    script = (
        "import pickle, sys; sys.modules['jax'] = None; "
        "print(*pickle.load(sys.stdin.buffer).predict({'age': [90], 'job': ['vet']}))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(estimator))
    assert output.split() == [b"rare"]


def test_an_estimator_says_why_it_has_no_network():
    estimator = RuleClassifier(effort="quick")
    with pytest.raises(NotFittedError):
        _ = estimator.networks_
    with pytest.raises(AttributeError, match=r"no trained network.*name a family"):
        _ = estimator.fit(TABLE, LABELS).networks_
    del estimator._networks  # as in a released pickle
    with pytest.raises(AttributeError, match="pickled before"):
        _ = estimator.networks_

"""A family from outside the package, efforts, and compiled code."""

import os
import subprocess
import sys
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from sklearn.base import clone

from hardlogic import Family, InputError, Proposal, RuleClassifier, RuleRegressor, train

from ...notes import allow_notes
from ..tables import loans


@dataclass(frozen=True)
class Perceptron:
    """One linear unit, whose weights are rounded to −1, 0 or 1."""

    epochs: int = 60
    name = "perceptron"

    def propose(self, task):
        def loss(weights, key, batch, hyper):
            scores = batch[0] @ weights[1:] + weights[0]
            return optax.sigmoid_binary_cross_entropy(scores, batch[1]).mean()

        x = task.bits.astype(np.float32)
        algorithm = train.from_optax(lambda *_: jnp.zeros(1 + x.shape[1]), loss, optax.adam(0.1))
        result = task.train(algorithm, (x, task.targets), epochs=self.epochs, batch_size=200)
        real = np.asarray(result.state.params[1:])
        weights = np.rint(real / abs(real).max()).astype(int)
        bias = 1 - (task.bits @ weights)[task.targets == 1].min()
        layer = {"sources": [np.arange(len(weights))], "weights": [weights], "bias": [bias]}
        return Proposal([layer], details={"history": {"loss": result.history["loss"]}})


class Fixed:
    name = "fixed"

    def __init__(self, proposal):
        self.proposal = proposal

    def propose(self, task):
        return self.proposal


BITS = np.random.default_rng(0).random((3000, 30)) < 0.5
VOTE = BITS[:, :9].sum(axis=1) + (~BITS[:, 9:15]).sum(axis=1) >= 8
FIRST = {"sources": [[0]], "weights": [[1]], "bias": [0]}


def test_an_outside_family_gets_the_search_the_estimator_and_checkpoints(tmp_path, capsys):
    estimator = RuleClassifier(family=Perceptron(), checkpoint=tmp_path, estimate=True)
    fitted = clone(estimator).fit(BITS, VOTE)
    assert isinstance(Perceptron(), Family)
    assert (fitted.model_.n_rules, fitted.model_.n_literals) == (1, 15)
    assert fitted.estimate_["accuracy"] == 1
    assert fitted.model_.metadata["family"] == "perceptron"
    assert len(fitted.model_.metadata["history"]["loss"]) == 60
    assert any(path.is_dir() for path in tmp_path.iterdir())
    with pytest.raises(InputError, match=r"epochs=60.*epochs=9"):
        estimator.set_params(family=Perceptron(9)).fit(BITS, VOTE)


def test_an_outside_family_obeys_a_budget_and_learns_regressions():
    parity = {"sources": [range(7)], "weights": [[1] * 7], "bias": [0], "parity": [True]}
    y = 10.0 * (BITS[:, :7].sum(axis=1) % 2) + BITS[:, 20]
    estimator = RuleRegressor(family=Fixed(Proposal([parity])))
    np.testing.assert_allclose(estimator.fit(BITS, y).predict(BITS), y, atol=0.01)
    assert estimator.set_params(max_literals=5).fit(BITS, y).model_.n_literals <= 5


def test_without_compaction_a_proposals_head_is_kept():
    family = Fixed(Proposal([FIRST], head=[[0, -1], [0, 3]]))
    fitted = RuleClassifier(family=family, compact=False).fit(BITS, VOTE)
    np.testing.assert_allclose(fitted.decision_function(BITS), 3 * BITS[:, 0] - 1, atol=0.01)


def test_the_held_out_rows_reach_no_network_and_leave_the_model_alone():
    seen = []

    class Watching(Fixed):
        def propose(self, task):
            seen.append(task.n_cases)
            return []

    plain, fitted = (
        RuleClassifier(family=Watching(None), estimate=estimate).fit(*loans(noise=0.1))
        for estimate in (False, True)
    )
    assert seen == 2 * [400 - fitted.estimate_["rows"]]
    assert fitted.model_ == plain.model_
    assert 0.75 < fitted.estimate_["accuracy"] < 0.98
    assert not hasattr(plain, "estimate_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "svm"}, "family must be one of"),
        ({"family": Perceptron}, "family must be one of"),
        ({"family": Fixed([FIRST])}, "must return a Proposal"),
        ({"family": Fixed(Proposal([FIRST], head=[1, 2]))}, r"of shape \(2, 2\)"),
        ({"family": Fixed(Proposal([FIRST | {"sources": [[99]]}]))}, "only the nodes 0 to 29"),
        ({"effort": "lazy"}, "effort must be one of"),
        ({"effort": "quick", "family": "rns"}, "trains no network"),
        ({"effort": "quick", "compact": False}, "trains no network"),
    ],
)
def test_bad_families_and_efforts_are_named(options, message):
    with pytest.raises(InputError, match=message):
        RuleClassifier(**options).fit(BITS[:99], VOTE[:99])


@pytest.mark.slow
def test_a_thorough_fit_trains_each_family_twice(tmp_path):
    fitted = RuleClassifier(effort="thorough", checkpoint=tmp_path).fit(*loans())
    assert fitted.score(*loans(seed=1)) == 1
    assert sum(path.is_dir() for path in tmp_path.iterdir()) == 6


def in_new_process(code, **environment):
    command = [sys.executable, "-W", "ignore", "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def test_a_default_fit_imports_no_jax():
    code = """
import sys, numpy, hardlogic
rows = numpy.random.default_rng(0).normal(size=(300, 6))
for max_rules in ("auto", None):
    hardlogic.RuleClassifier(max_rules=max_rules).fit(rows, rows.sum(axis=1) > 0)
print("jax" in sys.modules)
"""
    assert in_new_process(code) == "False"


@pytest.mark.slow
@allow_notes("away by itself")
def test_tables_of_many_shapes_share_one_compilation(caplog):
    RuleClassifier(family="rns").fit(*loans(400))
    x = np.random.default_rng(0).normal(size=(5000, 40))
    with jax.log_compiles():
        RuleClassifier(family="rns", random_state=1, max_rules=4).fit(
            x, np.digitize(x[:, 0], [-1, 0, 1])
        )
        jax.jit(lambda x: x + 1)(1)
    assert sum("Finished XLA compilation" in message for message in caplog.messages) == 1


@pytest.mark.slow
def test_a_second_process_reuses_compiled_code_and_no_setting_stays_changed(tmp_path):
    code = """
import jax, hardlogic
events, before = [], dict(jax.config.values)
jax.monitoring.register_event_listener(lambda event, **_: events.append(event.rpartition("/")[2]))
hardlogic.RNSClassifier().fit([[0], [1]] * 9, [0, 1] * 9)
print("cache_misses" in events, "cache_hits" in events, before.items() <= jax.config.values.items())
"""
    runs = [in_new_process(code, XDG_CACHE_HOME=str(tmp_path)) for _ in range(2)]
    assert runs == ["True False True", "False True True"]

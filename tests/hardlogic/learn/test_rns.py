from dataclasses import replace
from types import SimpleNamespace

import jax
import numpy as np
import pytest

from hardlogic import Model, RNSClassifier, train
from hardlogic.learn.networks import proposals
from rns_jax import PAPER, RNS, Config

from ...notes import allow_notes
from ..tables import awkward_rows, loans

SMALL = Config(widths=(24,), bounds=5, epochs=30, batch_size=64)
FRAME, RISK = loans(noise=0.1)


@pytest.fixture
def whole(monkeypatch):
    """Fit with `compact=False`, and also give what was trained and how it was lowered."""
    seen, run, lower = SimpleNamespace(), train.run, proposals._lower

    def watch_run(algorithm, batch, **options):
        seen.batch, seen.variables = (
            batch,
            (result := run(algorithm, batch, **options)).state.params,
        )
        return result

    def watch_lower(proposal, task):
        seen.task, seen.head, seen.circuit = (
            task,
            proposal.head,
            (low := lower(proposal, task)).circuit,
        )
        return low

    def fit(config, **options):
        seen.model = RNSClassifier(config=config, compact=False, **options).fit(FRAME, RISK).model_
        seen.apply = jax.jit(RNS(2, config).apply, static_argnames="method")
        return seen

    monkeypatch.setattr(train, "run", watch_run)
    monkeypatch.setattr(proposals, "_lower", watch_lower)
    return fit


@pytest.mark.parametrize(
    "config",
    [
        SMALL,
        pytest.param(replace(PAPER, widths=(24, 24), epochs=30), marks=pytest.mark.slow),
        pytest.param(
            replace(SMALL, widths=(12, 12, 12), hcc=False, negation=False, binning="kmeans"),
            marks=pytest.mark.slow,
        ),
        pytest.param(replace(SMALL, widths=(24, 12), binning="entropy"), marks=pytest.mark.slow),
    ],
)
@allow_notes("have no values at all", "that training did not see")
def test_a_trained_network_agrees_with_its_simplified_circuit(config, whole):
    seen = whole(config)
    inputs = seen.task.inputs
    for table in (FRAME, awkward_rows(inputs.columns, inputs.nodes)):
        x = 2 * inputs.evaluate(table) - 1
        rules = seen.apply(seen.variables, x, method="rules") > 0
        assert rules.std(axis=0).mean() > 0.05
        np.testing.assert_array_equal(seen.circuit.evaluate(table), rules)
        scores = seen.head[0] + seen.circuit.evaluate(table) @ seen.head[1:]
        np.testing.assert_allclose(scores, seen.apply(seen.variables, x), atol=1e-4)


@pytest.mark.slow
def test_autoint_bounds_become_conditions_that_split_the_rows_alike(whole):
    seen = whole(replace(SMALL, binning="auto", local_bounds=False, learning_rate=0.03))
    packed, _, numbers = seen.batch
    x = 2.0 * np.unpackbits(packed, axis=1, count=seen.task.shape[1] - 2 * 2 * SMALL.bounds) - 1
    trained = seen.apply(seen.variables, x, numbers, method="rules") > 0
    np.testing.assert_array_equal(replace(seen.task, inputs=seen.circuit).bits, trained)


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_without_compaction_the_model_is_the_network(positive, whole):
    seen = whole(SMALL, positive=positive)
    odds = np.exp(seen.apply(seen.variables, 2 * seen.task.inputs.evaluate(FRAME) - 1))
    chances = seen.model.predict_proba(FRAME)[:, 0]
    np.testing.assert_allclose(chances, odds[:, 0] / odds.sum(axis=1), atol=0.06)


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({}, marks=pytest.mark.slow),
        {"compact": False},
        pytest.param({"max_rules": None}, marks=pytest.mark.slow),
    ],
)
@allow_notes("have no values at all", "that training did not see", "in every training row")
def test_a_fitted_model_agrees_with_its_parsed_text(options):
    model = RNSClassifier(config=SMALL, **options).fit(FRAME, RISK).model_
    parsed = Model.from_text(str(model))
    assert parsed == model
    assert model.n_rules > 1
    for table in (FRAME, awkward_rows(model.circuit.columns, model.circuit.nodes)):
        np.testing.assert_array_equal(parsed.points(table), model.points(table))

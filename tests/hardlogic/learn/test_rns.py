from dataclasses import replace

import numpy as np
import pytest

from hardlogic import Model, RNSClassifier, train
from hardlogic.learn.dataset import Dataset
from hardlogic.learn.options import Options
from hardlogic.learn.rns import network as rns
from hardlogic.model.circuit import Builder
from hardlogic.table.frames import as_table
from rns_jax import PAPER, Config

from ..tables import awkward_rows, loans

SMALL = Config(widths=(24,), bounds=5, epochs=30, batch_size=64)
FRAME, RISK = loans(noise=0.1)
DATA = Dataset.of(as_table(FRAME), "risk", ("bad", "good"), (RISK == "good").to_numpy(int))


def network_input(network, table):
    builder = Builder(network.columns)
    return 2 * builder.finish(list(map(builder.condition, network.conditions))).evaluate(table) - 1


@pytest.mark.parametrize(
    "config",
    [
        SMALL,
        replace(PAPER, widths=(24, 24), epochs=30),
        pytest.param(
            replace(SMALL, widths=(12, 12, 12), hcc=False, negation=False, binning="kmeans"),
            marks=pytest.mark.slow,
        ),
        pytest.param(replace(SMALL, widths=(24, 12), binning="entropy"), marks=pytest.mark.slow),
    ],
)
def test_a_trained_network_agrees_with_its_simplified_circuit(config):
    network = rns.train_network(DATA, Options(config=config))
    circuit = network.circuit()
    for table in (FRAME, awkward_rows(network.columns, network.conditions)):
        x = network_input(network, table)
        rules = network.net.apply(network.variables, x, method="rules") > 0
        assert rules.std(axis=0).mean() > 0.05
        np.testing.assert_array_equal(circuit.evaluate(table), rules)
        scores = network.head()[0] + circuit.evaluate(table) @ network.head()[1:]
        np.testing.assert_allclose(scores, network.net.apply(network.variables, x), atol=1e-4)


@pytest.mark.slow
def test_autoint_bounds_become_conditions_that_split_the_rows_alike(monkeypatch):
    runs, run = [], train.run

    def recorded(algorithm, batch, **options):
        runs.append((batch, run(algorithm, batch, **options)))
        return runs[-1][1]

    monkeypatch.setattr(train, "run", recorded)
    config = replace(SMALL, binning="auto", local_bounds=False, learning_rate=0.03)
    network = rns.train_network(DATA, Options(config=config))
    (packed, _, numbers), result = runs[0]
    x = (
        2.0 * np.unpackbits(packed, axis=1, count=len(network.conditions) - 2 * 2 * SMALL.bounds)
        - 1
    )
    trained = network.net.apply(result.state.params, x, numbers, method="rules") > 0
    np.testing.assert_array_equal(network.circuit().evaluate(FRAME), trained)


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_without_compaction_the_model_is_the_network(positive):
    network = rns.train_network(DATA, Options(config=SMALL))
    scores = np.exp(network.net.apply(network.variables, network_input(network, FRAME)))
    model = RNSClassifier(config=SMALL, compact=False, positive=positive).fit(FRAME, RISK).model_
    np.testing.assert_allclose(
        model.predict_proba(FRAME)[:, 0], scores[:, 0] / scores.sum(1), atol=0.06
    )


@pytest.mark.parametrize("options", [{}, {"compact": False}, {"max_rules": None}])
def test_a_fitted_model_agrees_with_its_parsed_text(options):
    config = replace(SMALL, widths=(24, 12), binning="entropy")
    model = RNSClassifier(config=config, **options).fit(FRAME, RISK).model_
    parsed = Model.from_text(str(model))
    assert parsed == model
    assert model.n_rules > 1
    for table in (FRAME, awkward_rows(model.circuit.columns, model.circuit.nodes)):
        np.testing.assert_array_equal(parsed.points(table), model.points(table))

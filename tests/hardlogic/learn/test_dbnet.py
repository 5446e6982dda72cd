from itertools import product

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest

import dbnets
from hardlogic import DBNetClassifier, Model
from hardlogic._errors import InputError


def all_rows(n):
    return pd.DataFrame(product([False, True], repeat=n), columns=list("abcdefghijkl"[:n]))


SPACE = all_rows(6)
TABLE = pd.concat([SPACE] * 4, ignore_index=True)
# A column of two numbers becomes one condition, so the net's inputs are then the rows of SPACE.
NUMBERS, TABLE_OF_NUMBERS = 10 + 10 * SPACE, 10 + 10 * TABLE


def three_classes(table):
    return np.select([table.a & table.b, table.c & ~table.d], ["both", "just c"], "neither")


@pytest.mark.slow
def test_noisy_xor_is_solved_with_default_options():
    rng, space = np.random.default_rng(0), all_rows(12)
    table = space.iloc[rng.integers(len(space), size=5000)]
    flipped = rng.random(len(table)) < 0.4
    fitted = DBNetClassifier().fit(table, (table.a ^ table.b ^ flipped).to_numpy())
    assert (fitted.predict(space) == space.a ^ space.b).all()
    assert fitted.model_.n_literals <= 6


@pytest.mark.slow
def test_three_classes_are_learned_exactly_and_the_text_is_what_runs():
    fitted = DBNetClassifier().fit(TABLE, three_classes(TABLE))
    assert (Model.from_text(str(fitted.model_)).predict(SPACE) == three_classes(SPACE)).all()
    assert (fitted.classes_[fitted.predict_proba(SPACE).argmax(1)] == three_classes(SPACE)).all()
    assert fitted.model_.n_rules <= 4
    assert fitted.model_.metadata["family"] == "dbnet"


@pytest.mark.slow
def test_the_seed_decides_the_model():
    first, again, other = (
        DBNetClassifier(random_state=seed).fit(TABLE, three_classes(TABLE)).model_
        for seed in (0, 0, 1)
    )
    assert (again, again.metadata) == (first, first.metadata)
    assert other.metadata["history"] != first.metadata["history"]


@pytest.mark.parametrize(
    ("classes", "positive"),
    [(3, None), *(pytest.param(2, each, marks=pytest.mark.slow) for each in (0, 1))],
)
def test_without_compaction_the_model_predicts_as_the_net_does(classes, positive, monkeypatch):
    lowered, to_symbolic = [], dbnets.to_symbolic

    def keep_the_net(net, variables, shape):
        lowered.append((net, variables))
        return to_symbolic(net, variables, shape)

    monkeypatch.setattr(dbnets, "to_symbolic", keep_the_net)
    # Random labels and little training leave close votes, which any change would upset.
    labels = np.random.default_rng(0).integers(classes, size=len(TABLE))
    fitted = DBNetClassifier(body=dbnets.Clauses(16), compact=False, epochs=5, positive=positive)
    fitted.fit(TABLE_OF_NUMBERS, labels)
    ((net, variables),) = lowered
    expected = np.asarray(jax.jit(net.apply)(variables, SPACE.to_numpy())).argmax(axis=1)
    assert len(set(expected)) == classes
    np.testing.assert_array_equal(fitted.predict(NUMBERS), expected)


class Parity(dbnets.Layer):
    """The parity of all inputs, which no few clauses can spell."""

    def soft(self, x):
        return dbnets.soft_xor(x)[..., None]

    def hard(self, x):
        return jnp.sum(x, axis=-1, keepdims=True) % 2 == 1


@pytest.mark.slow
@pytest.mark.parametrize("compact", [False, True])
def test_a_users_body_becomes_the_rules(compact):
    fitted = DBNetClassifier(body=Parity(), compact=compact)
    fitted.fit(TABLE_OF_NUMBERS, TABLE.sum(axis=1) % 2)
    assert (fitted.predict(NUMBERS) == SPACE.sum(axis=1) % 2).all()
    assert (fitted.model_.n_rules, fitted.model_.n_literals) == (1, 6)


@pytest.mark.slow
@pytest.mark.parametrize("layers", [tuple, list])
def test_a_body_of_several_layers_is_trained(layers):
    body = nn.Sequential(layers([dbnets.Dropout(0.01), dbnets.AtLeast(8)]))
    fitted = DBNetClassifier(body=body).fit(TABLE, TABLE.sum(axis=1) >= 4)
    assert (fitted.predict(SPACE) == (SPACE.sum(axis=1) >= 4)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"body": "clauses"}, "body must be a Flax module"),
        ({"epochs": 0}, "epochs must be a whole number"),
        ({"epochs": 2.5}, "epochs must be a whole number"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        DBNetClassifier(**options).fit(TABLE, three_classes(TABLE))

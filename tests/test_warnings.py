"""Each package's warnings point at the line that called it."""

import inspect
import warnings

import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import dbnets
import hardlogic
import train

TABLE = pd.DataFrame({"x": np.arange(200) % 10})
LABELS = (TABLE.x > 4).to_numpy()  # one column gives them away, which a fit notes
MODEL = """hardlogic 1
predict y: "a" if points > 0, else "b"
scale 1
base 0
job = "vet"  +1
column job: category {"cook", "vet"}
"""
QUICK = hardlogic.RuleClassifier(effort="quick")
FLOATS = {"kernel": jnp.ones(2)}
OPTIMIZER = optax.chain(optax.sgd(1), dbnets.stay_in_range())


def diverging():
    return train.from_optax(lambda *_: jnp.ones(()), lambda w, *_: w * jnp.inf, optax.sgd(1))


CALLS = {
    "fit": lambda: QUICK.fit(TABLE, LABELS),
    "pipeline": lambda: make_pipeline(QUICK).fit(TABLE, LABELS),
    "cross_val_score": lambda: cross_val_score(QUICK, TABLE, LABELS, cv=2),
    "cross_validate": lambda: hardlogic.cross_validate(QUICK, TABLE, LABELS, folds=2),
    "names": lambda: QUICK.fit(TABLE, np.arange(200) // 10 % 2).predict(TABLE.to_numpy()),
    "predict": lambda: hardlogic.Model.from_text(MODEL).predict({"job": ["pilot"]}),
    "harden_weights": lambda: dbnets.harden_weights(FLOATS),
    "stay_in_range": lambda: OPTIMIZER.update(FLOATS, OPTIMIZER.init(FLOATS), FLOATS),
    "run": lambda: train.run(diverging(), np.zeros(2), epochs=1),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_warning_points_at_the_callers_line(name):
    with warnings.catch_warnings(record=True, action="always") as caught:
        CALLS[name]()
    ours = [w for w in caught if issubclass(w.category, UserWarning | RuntimeWarning)]
    line = inspect.getsourcelines(CALLS[name])[1]
    assert {(w.filename, w.lineno) for w in ours} == {(__file__, line)}

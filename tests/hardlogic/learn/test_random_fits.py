"""Whatever the table and the options, a fit obeys its constraints."""

import warnings

import numpy as np
import pandas as pd
import pytest

from hardlogic import Knowledge, Model, RuleClassifier, RuleRegressor
from hardlogic.model.shapes import SHAPES

from ...notes import allow_notes


def random_table(rng):
    rows = int(rng.choice([6, 40, 500]))
    x = rng.normal(size=(rows, 4))
    table = pd.DataFrame(
        {
            "plain": x[:, 0] * rng.choice([1e-200, 1, 1e200]),
            "gaps": np.where(rng.random(rows) < rng.random(), np.nan, x[:, 1].round(1)),
            "coded": np.where(rng.random(rows) < 0.2, -7, (2 * x[:, 2]).round()),
            "ends": rng.choice([-np.inf, 0, 1, np.inf], rows),
            "kind": rng.choice(np.array(["a", "b", "c", None])[: rng.integers(2, 5)], rows),
            "flag": x[:, 3] > 0,
        }
    )
    types = dict.fromkeys(["plain", "gaps", "coded", "ends"], "number")
    signal = x @ rng.normal(size=4) + 2 * x[:, 0] * x[:, 1] + (table.kind == "a") + (table.ends > 1)
    return table, types, signal.to_numpy() + rng.choice([0, 2]) * rng.normal(size=rows)


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(s, marks=pytest.mark.slow) for s in range(5, 60))]
)
@allow_notes("looks like a mean")
def test_a_fit_obeys_its_constraints(seed):
    rng = np.random.default_rng(seed)
    table, types, signal = random_table(rng)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    n_classes = pick(0, 2, 2, 3)
    labels = signal.argsort().argsort() * n_classes // len(signal) if n_classes else signal
    trend = pick([], ["gaps"], ["coded"], ["flag"]) if n_classes < 3 else []
    keep = pick([], [], ["flag = true"])
    limits = {
        "max_rules": pick("auto", None, 1, 3),
        "max_literals": pick(None, None, 2, 7),
        "max_rule_length": pick(None, None, 1, 2),
        "min_coverage": pick(None, None, 0.15),
    }
    knowledge = Knowledge(increasing=trend, keep=keep, codes={"coded": [-7]})
    estimator = (RuleClassifier if n_classes else RuleRegressor)(
        effort="quick", knowledge=knowledge, column_types=types, estimate=True, **limits
    )
    counts = pick(None, None, rng.integers(1, 3 if len(labels) > 99 else 10**7, len(labels)))
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        model = estimator.fit(table, labels, pick(None, rng.random(len(labels))), counts).model_

    rules = model.rule_table(
        table, labels, weights=False, counts=False if counts is None else counts
    )
    learned = rules[~rules.rule.isin(keep)]
    assert Model.from_text(str(model)) == model
    assert model.n_rules <= {"auto": 50, None: np.inf}.get(limits["max_rules"], limits["max_rules"])
    assert model.n_literals <= (limits["max_literals"] or np.inf)
    assert (rules.literals <= (limits["max_rule_length"] or np.inf)).all()
    assert (learned.coverage >= (limits["min_coverage"] or 0)).all()
    assert set(keep) <= set(rules.rule)
    assert all(model.prove(f"increasing {name}") for name in trend)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_a_shape_obeys_its_constraints(seed):
    rng = np.random.default_rng(seed)
    (table, types, signal), shape = random_table(rng), SHAPES[1 + seed % 4]

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    trend, is_card = pick([], ["gaps"], ["coded"], ["flag"]), shape == "scorecard"
    keep = [] if is_card or trend == ["flag"] else pick([], ["flag = true"])
    rules, literals, coverage = pick(1, 3, 9), pick(None, 2, 7), pick(None, 0.15)
    estimator = RuleClassifier(
        effort="quick",
        shape=shape,
        knowledge=Knowledge(increasing=trend, keep=keep, codes={"coded": [-7]}),
        column_types=types,
        max_rules=rules,
        max_literals=literals,
        min_coverage=coverage,
    )
    counts = pick(None, None, rng.integers(1, 3 if len(signal) > 99 else 10**7, len(signal)))
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        model = estimator.fit(table, signal > np.median(signal), None, counts).model_

    ordinary = model.rule_table().query("~rule.str.contains('missing|= -7|flag = true')")
    assert Model.from_text(str(model)) == model
    assert model.n_rules <= rules
    assert model.n_literals <= (literals or np.inf)
    assert (ordinary.coverage >= (coverage or 0)).all()
    assert all(model.prove(f"increasing {name}") for name in trend)

"""Each peer learns an easy table within its budget, and need not spend it."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from benchmarks.data import Split
from benchmarks.peers import PEERS, SIZED, Budget, boosting, piecewise, unlimited
from benchmarks.quality import quality


def easy(task):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(
        {
            "n[0]": rng.normal(size=1500),
            "holed": np.where(rng.random(1500) < 0.2, np.nan, rng.normal(size=1500)),
            "kind": pd.Categorical(rng.choice(["a", "b", "c", None], 1500)),
        }
    )
    steps = ((x["n[0]"] > 0.5).astype(int) + (x["kind"] == "a")).to_numpy()
    y = {
        "binary": np.where(rng.random(1500) < 0.03, rng.integers(2, size=1500), steps > 0),
        "multiclass": steps,
        "regression": steps + 0.1 * rng.normal(size=1500),
    }[task]
    return Split(x[:1200], y[:1200], x[1200:], y[1200:])


@pytest.mark.parametrize(
    ("name", "task"),
    [
        pytest.param(name, task, marks=[pytest.mark.slow] * (peer.module != "sklearn"))
        for name, peer in PEERS.items()
        for task in peer.tasks
    ],
)
def test_a_peer_learns_within_its_budget(name, task):
    pytest.importorskip(PEERS[name].module)
    split, budget = easy(task), Budget(rules=6, literals=10)
    fitted = PEERS[name].fit(split, budget)
    assert name not in SIZED or budget.allows(fitted)
    assert quality(split.y_test, fitted.predict(split.x_test)) > (70 if name == "linear" else 80)


def test_a_path_of_steps_may_start_above_the_smallest_size(monkeypatch):
    library = pytest.importorskip("fastsparsegams")
    fit = library.fit

    def without_the_smallest(*args, **options):
        path = fit(*args, **options).coeff().tocsc()
        return SimpleNamespace(coeff=lambda: path[:, (path[1:].toarray() != 0).sum(axis=0) > 1])

    monkeypatch.setattr(library, "fit", without_the_smallest)
    split, peer = easy("binary"), PEERS["fastsparsegams"]
    assert 2 <= peer.fit(split, Budget(rules=6)).rules <= 6
    with pytest.raises(ValueError, match="found no model within"):
        peer.fit_each(split, [Budget(rules=1), Budget(rules=6)])


def test_a_peer_need_not_spend_its_budget():
    small, large = PEERS["CART"].fit_each(easy("regression"), [Budget(2), Budget(100)])
    assert small.rules == 2
    assert large.rules < 10


def test_tuning_is_not_misled_by_copies_of_rows():
    pytest.importorskip("lightgbm")
    # The target is noise, which trees can only memorise from the copies of a validation row.
    rng = np.random.default_rng(0)
    x, y = np.tile(rng.random((300, 3)), (4, 1)), np.tile(rng.normal(size=300), 4)
    fitted = boosting.tuned_lightgbm(Split(pd.DataFrame(x), y, None, None))
    assert quality(y, fitted.predict(pd.DataFrame(x))) < 50


@pytest.mark.slow
def test_cubists_size_counts_conditions_and_coefficients():
    pytest.importorskip("cubist")
    x = pd.DataFrame({"a": np.linspace(0, 1, 400), "b": pd.Categorical(["u", "v"] * 200)})
    y = np.where(x["b"] == "u", 100 + 30 * x["a"], -50 * x["a"])
    fitted = piecewise.cubist(Split(x, y, None, None), n_rules=2)
    assert (fitted.rules, fitted.literals) == (2, 4)


@pytest.mark.slow
def test_an_ebm_that_runs_out_of_time_starts_again_with_lighter_settings():
    pytest.importorskip("interpret")
    split = easy("binary")
    fitted = unlimited.ebm(split, most_seconds=0)
    assert fitted.settings == unlimited.LIGHT_EBM
    assert quality(split.y_test, fitted.predict(split.x_test)) > 90

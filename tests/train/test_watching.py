"""Metrics that are arrays, the callback, the frame and the plot."""

import json

import jax.numpy as jnp
import numpy as np
import optax
import pytest
from matplotlib.figure import Figure

import train

from .regression import DATA, SGD, evaluate

# Its metric is the batch's column sums, and an epoch's mean of those is known.
SUMS = train.Algorithm(
    lambda key, batch, hyper: jnp.zeros(()),
    lambda key, state, batch, hyper: (state + 1, {"sums": batch.sum(axis=0), "epoch": state}),
)
ROWS = np.arange(12.0).reshape(4, 3)


@pytest.fixture(scope="module")
def watched():
    seen = []
    options = {"validation": DATA, "evaluate": evaluate, "patience": 2, "checkpoint_every": 4}
    grid = {"rate": [0.0, 0.05]}
    result = train.run(SGD, DATA, epochs=9, seed=[7, 8], grid=grid, on_epoch=seen.append, **options)
    return result, seen


def test_the_callback_gets_each_epoch_that_a_member_ran(watched):
    result, seen = watched
    assert result.epochs.tolist() == [3, 3, 9, 9]
    expected = [(epoch, m) for epoch in range(1, 10) for m in range(4) if epoch <= 3 or m > 1]
    assert [(row["epoch"], row["member"]) for row in seen] == expected
    for row in seen:
        assert (row["seed"], row["rate"]) == ([7, 8][row["member"] % 2], 0.05 * (row["member"] > 1))
        assert row["val_loss"] == result.history["val_loss"][row["member"], row["epoch"] - 1]
    assert json.loads(json.dumps(seen)) == seen == result.to_frame().to_dict("records")


def test_the_plot_has_a_band_over_the_seeds_of_each_setting(watched):
    result, _ = watched
    ax = result.plot("loss", Figure().subplots())
    assert [line.get_label() for line in ax.lines] == ["loss, rate=0", "loss, rate=0.05"]
    losses = result.history["loss"][2:]
    np.testing.assert_allclose(ax.lines[1].get_ydata(), losses.mean(axis=0), rtol=1e-6)
    assert set(ax.collections[1].get_paths()[0].vertices[:, 1]) == set(losses.ravel().tolist())
    assert len(result.member(0).plot(ax=Figure().subplots()).lines) == 2
    with pytest.raises(ValueError, match=r"cannot plot \['los'\]"):
        result.plot("los")


@pytest.mark.parametrize(("seed", "batch_size"), [(0, None), ([0, 1], 2)])
def test_a_vector_stays_a_vector(seed, batch_size, tmp_path):
    seen = []
    options = {"seed": seed, "batch_size": batch_size, "checkpoint": tmp_path, "progress": True}
    options |= {"validation": ROWS, "per_row": lambda state, row: {"row": row}, "monitor": "epoch"}
    train.run(SUMS, ROWS, epochs=2, **options)
    result = train.run(SUMS, ROWS, epochs=5, on_epoch=seen.append, **options)
    shape = (*np.shape(seed), 5, 3)
    for history in (result.history, train.load(tmp_path).history):
        assert history["sums"].shape == history["val_row"].shape == shape
        assert (history["sums"] == ROWS.mean(axis=0) * (batch_size or 4)).all()
        assert (history["val_row"] == ROWS.mean(axis=0)).all()
    assert sorted({row["epoch"] for row in seen}) == [3, 4, 5]
    assert seen[0]["val_row[2]"] == 6.5
    assert "metric_epoch" in seen[0]
    assert len(result.to_frame()) == 5 * np.size(seed)


def test_a_vector_cannot_pick_an_epoch_or_a_member():
    with pytest.raises(ValueError, match=r"cannot monitor 'sums', which has the shape \(3,\)"):
        train.run(SUMS, ROWS, epochs=1, monitor="sums")
    with pytest.raises(ValueError, match="not one number"):
        train.run(SUMS, ROWS, epochs=1, seed=[0, 1]).best_member("sums")


def test_a_loss_can_replace_entries_of_the_parameters():
    def loss(variables, key, batch, hyper):
        return (variables["params"] - 1) ** 2, {}, {"seen": variables["seen"] + len(batch)}

    start = {"params": 0.0, "seen": 0.0}
    algorithm = train.from_optax(lambda key, batch: start, loss, optax.sgd(0.5))
    assert train.run(algorithm, ROWS, epochs=3).state.params == {"params": 1, "seen": 12}

import chex
import jax.numpy as jnp
import numpy as np
import pytest

import train

from .regression import DATA, SGD, X, Y, evaluate


def scripted(values):
    """An algorithm whose state counts steps and whose loss follows `values`."""
    return train.Algorithm(
        lambda key, batch, hyper: 0,
        lambda key, count, batch, hyper: (count + 1, {"loss": jnp.array(values)[count]}),
    )


def test_reaches_the_least_squares_solution():
    result = train.run(SGD, DATA, epochs=300)
    np.testing.assert_allclose(result.state.params, np.linalg.lstsq(X, Y)[0], atol=1e-4)
    assert result.epochs == result.best_epoch == 300
    assert result.history["loss"].shape == result.history["norm"].shape == (300,)


def test_an_epoch_draws_each_row_at_most_once_and_in_a_new_order():
    def step(key, state, batch, hyper):
        count, seen = state
        return (count + 1, seen.at[count].set(batch)), {}

    recorder = train.Algorithm(lambda key, batch, hyper: (0, jnp.zeros((6, 3), int)), step)
    count, seen = train.run(recorder, np.arange(10), epochs=2, batch_size=3).state
    first, second = np.reshape(seen, (2, 9)).tolist()
    assert count == 6
    assert len(set(first)) == len(set(second)) == 9
    assert first != second


def test_members_equal_lone_runs():
    options = {"epochs": 3, "batch_size": 32}
    together = train.run(SGD, DATA, seed=[4, 5], sweep={"rate": [0.01, 0.02]}, **options)
    for member, (seed, rate) in enumerate([(4, 0.01), (5, 0.02)]):
        alone = train.run(SGD, DATA, seed=seed, hyper={"rate": rate}, **options)
        np.testing.assert_allclose(together.state.params[member], alone.state.params, rtol=1e-5)
        np.testing.assert_allclose(together.history["loss"][member], alone.history["loss"], 1e-5)


def test_early_stopping_keeps_the_best_state():
    result = train.run(scripted([5.0, 3, 4, 2, 2, 6, 7, 0, 0]), X, epochs=9, patience=3)
    assert (result.best_epoch, result.best_state, result.epochs, result.state) == (4, 4, 7, 7)
    assert result.history["loss"].tolist() == [5, 3, 4, 2, 2, 6, 7]


def test_a_metric_can_be_maximized():
    result = train.run(scripted([1.0, 9, 3]), X, epochs=3, monitor="loss", maximize=True)
    assert result.best_state == 2


def test_members_stop_one_by_one_on_validation_rows():
    result = train.run(
        SGD, DATA, epochs=400, sweep={"rate": [0.0, 0.001]}, validation=DATA, evaluate=evaluate,
        patience=2,
    )  # fmt: skip
    assert result.epochs.tolist() == [3, 400]
    assert np.isnan(result.history["val_loss"][0]).sum() == 397
    final = np.mean((X @ np.asarray(result.best_state.params[1]) - Y) ** 2)
    assert result.history["val_loss"][1, -1] == pytest.approx(final, rel=1e-4)


def test_a_diverging_member_spoils_no_other():
    with pytest.warns(RuntimeWarning, match=r"members \[1\]"):
        result = train.run(SGD, DATA, epochs=100, sweep={"rate": [0.05, 1e4]})
    assert result.diverged.tolist() == [False, True]
    assert np.isfinite(result.state.params).all()
    np.testing.assert_allclose(result.state.params[0], np.linalg.lstsq(X, Y)[0], atol=1e-3)


def test_new_seeds_rates_data_and_lengths_do_not_retrace():
    chex.clear_trace_counter()
    algorithm = train.Algorithm(SGD.init, chex.assert_max_traces(SGD.step, n=1))
    first = train.run(algorithm, DATA, epochs=600, hyper={"rate": 0.01})
    second = train.run(algorithm, (X, -Y), epochs=500, seed=1, hyper={"rate": 0.02})
    np.testing.assert_allclose(first.state.params, -second.state.params, atol=1e-3)


def test_the_callers_arrays_are_never_donated():
    keeper = train.Algorithm(
        lambda key, batch, hyper: (batch, hyper["start"]),
        lambda key, state, batch, hyper: ((state[0] + 1, state[1] + 1), {"loss": state[1]}),
    )
    data, start = jnp.zeros(4), jnp.float32(0)
    result = train.run(keeper, data, epochs=3, hyper={"start": start}, monitor="loss")
    assert (result.state[1], result.best_state[1]) == (3, 1)
    assert (data.tolist(), start) == ([0, 0, 0, 0], 0)


def test_a_time_limit_stops_at_the_first_return_to_the_host():
    assert train.run(SGD, DATA, epochs=1000, time_limit=0).epochs == 256


def test_progress_goes_to_standard_error(capsys):
    train.run(SGD, DATA, epochs=300, progress=True)
    captured = capsys.readouterr()
    assert "/300" in captured.err
    assert not captured.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epochs": 0}, "epochs"),
        ({"data": (X, Y[:5])}, "same number of rows"),
        ({"data": (X[:0], Y[:0])}, "same number of rows"),
        ({"seed": 2**40}, "seed"),
        ({"seed": [1, 2], "sweep": {"rate": [0.1]}}, "one value per member"),
        ({"shard": "columns"}, "shard must be"),
        ({"shard": "members"}, "needs a list of seeds"),
        ({"chunk_size": 0}, "chunk_size"),
        ({"time_limit": -1}, "time_limit"),
        ({"validation": DATA}, "evaluate"),
        ({"monitor": "f1"}, "cannot monitor 'f1'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        train.run(SGD, **{"data": DATA, "epochs": 1, **options})

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import train

from .regression import DATA, SGD, X, Y, evaluate

OPTIONS = {
    "batch_size": 32,
    "seed": [0, 1],
    "validation": DATA,
    "evaluate": evaluate,
    "checkpoint_every": 2,
}


def damage(folder):
    for path in folder.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:5])


def assert_same(resumed, unbroken):
    for field in ("state", "best_state", "best_epoch", "history"):
        chex.assert_trees_all_equal(getattr(resumed, field), getattr(unbroken, field))


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train.run(SGD, DATA, epochs=3, checkpoint="saved", **OPTIONS)
    resumed = train.run(SGD, DATA, epochs=8, checkpoint="saved", **OPTIONS)
    assert resumed.resumed_from == 3
    assert_same(resumed, train.run(SGD, DATA, epochs=8, **OPTIONS))
    assert_same(resumed, train.run(SGD, DATA, epochs=8, checkpoint="saved", **OPTIONS))


@pytest.mark.parametrize("part", ["4", "4/arrays"])
def test_a_damaged_checkpoint_falls_back_to_the_one_before(tmp_path, part):
    unbroken = train.run(SGD, DATA, epochs=4, checkpoint=tmp_path, **OPTIONS)
    damage(tmp_path / part)
    with pytest.warns(RuntimeWarning, match="resuming from epoch 2"):
        assert_same(train.run(SGD, DATA, epochs=4, checkpoint=tmp_path, **OPTIONS), unbroken)


def test_another_run_is_refused_and_the_checkpoint_kept(tmp_path):
    train.run(SGD, DATA, epochs=2, checkpoint=tmp_path)
    with pytest.raises(train.CheckpointError, match="differs in: data, seed"):
        train.run(SGD, (X, -Y), epochs=2, seed=1, checkpoint=tmp_path)
    with pytest.raises(train.CheckpointError, match="has 2 epochs"):
        train.run(SGD, DATA, epochs=1, checkpoint=tmp_path)
    assert train.run(SGD, DATA, epochs=2, checkpoint=tmp_path).resumed_from == 2
    damage(tmp_path / "2" / "arrays")
    with pytest.raises(train.CheckpointError, match="every checkpoint"):
        train.run(SGD, DATA, epochs=2, checkpoint=tmp_path)


def test_settings_that_differ_are_named(tmp_path):
    def run(**settings):
        return train.run(SGD, DATA, epochs=2, checkpoint=tmp_path, settings=settings)

    run(widths=(8, 4), depth=2, gap=np.nan)
    assert run(gap=np.nan, depth=2, widths=[8, 4]).resumed_from == 2
    with pytest.raises(train.CheckpointError, match=r"differs in: widths, new, depth\."):
        run(widths=(8, 5), gap=np.nan, new=None)


def test_states_may_hold_keys_and_empty_arrays(tmp_path):
    algorithm = train.Algorithm(
        lambda key, batch, hyper: (key, jnp.zeros(0)),
        lambda key, state, batch, hyper: ((jax.random.fold_in(state[0], 1), state[1]), {}),
    )
    train.run(algorithm, X, epochs=1, checkpoint=tmp_path)
    resumed = train.run(algorithm, X, epochs=3, checkpoint=tmp_path).state[0]
    unbroken = train.run(algorithm, X, epochs=3).state[0]
    np.testing.assert_array_equal(jax.random.key_data(resumed), jax.random.key_data(unbroken))

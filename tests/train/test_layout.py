import jax
import jax.numpy as jnp
import numpy as np
import pytest

import train
from train import _memory
from train._layout import lay_out


@pytest.mark.parametrize(
    ("members", "most", "expected"), [(16, None, (1, 16)), (10, 8, (2, 5)), (7, 3, (3, 3))]
)
def test_chunks_are_even(members, most, expected):
    layout = lay_out(members, most, None)
    assert (layout.chunks, layout.chunk_size) == expected


@pytest.mark.slow
def test_members_that_do_not_fit_run_in_chunks(monkeypatch):
    def step(key, state, batch, hyper):
        large = jnp.outer(batch, batch + state)  # 1 MiB for each member
        return state + jnp.trace(large @ large), {}

    def fitting(layout, compiled):
        tried.append((layout.chunk_size, compiled.memory_analysis().temp_size_in_bytes))
        return _memory.fitting_chunk_size(layout, compiled)

    algorithm = train.Algorithm(lambda key, batch, hyper: jax.random.uniform(key), step)
    data, tried = np.linspace(0, 0.01, 512, dtype=np.float32), []
    whole = train.run(algorithm, data, epochs=2, seed=range(11))
    monkeypatch.setattr(_memory, "capacity", lambda layout: 2**24)
    monkeypatch.setattr("train._run.fitting_chunk_size", fitting)
    chunked = train.run(algorithm, data, epochs=2, seed=range(11))
    assert tried[0][1] > 2**23 >= tried[-1][1]
    assert 1 < tried[-1][0] < 11
    np.testing.assert_allclose(chunked.state, whole.state, rtol=1e-5)

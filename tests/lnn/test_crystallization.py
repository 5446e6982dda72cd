import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from lnn import (
    Layer,
    crisp_crystallize,
    progressive_crystallize,
    representation_error,
    smooth_crystallize,
)


@pytest.mark.parametrize(
    ("w", "n", "expected"),
    [
        (0.25, 2, 0.146447),
        (0.5, 2, 0.5),
        (-1.3, 2, -1.206107),
        (0.75, 4, 0.728553),
        (0.75, 16, 0.281738),
        (0.9, 16, 0.820198),
    ],
)
def test_smooth_values(w, n, expected):
    assert_allclose(smooth_crystallize(w, n), expected, atol=2e-6)


@pytest.mark.parametrize("n", [2, 4, 16])
def test_smooth_is_odd_increasing_and_fixes_integers(n):
    w = jnp.arange(-300, 301) / 100
    smooth = np.asarray(jax.jit(smooth_crystallize)(w, n))
    assert_allclose(smooth, -smooth[::-1], atol=1e-6)
    assert np.all(np.diff(smooth) >= 0)
    assert smooth_crystallize(jnp.arange(-3, 4), n).tolist() == list(range(-3, 4))


def test_a_list_of_numbers_is_an_array():
    assert smooth_crystallize([0.0, 1.0], 2).shape == crisp_crystallize([0.2, 1.7]).shape == (2,)
    assert_allclose(representation_error([0.9, -0.2, 0.5, -1]), 0.30, atol=1e-6)


def test_crisp_clips_weights_only_and_is_idempotent():
    crisp = crisp_crystallize([Layer([[1.7, -0.2], [-3, 0.6]], [1.7, -2.6], [-1.8, 0.4])])
    assert [part.tolist() for part in crisp[0]] == [[[1, 0], [-1, 1]], [2, -3], [-2, 0]]
    assert jax.tree.all(jax.tree.map(np.array_equal, crisp, crisp_crystallize(crisp)))
    assert representation_error(crisp) == 0


def test_the_schedule_truncates_all_but_merge_biases():
    values = jnp.array([0.72, 0.73, 1.7])
    layer = progressive_crystallize(Layer(values, values, values))
    assert [part.tolist() for part in layer] == [[0, 1, 1], [0, 1, 1], [1, 1, 2]]


def test_the_power_must_be_positive():
    with pytest.raises(ValueError, match="n must be positive"):
        smooth_crystallize(0.5, 0)

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from rns_jax import sign_ste, uniform_max, uniform_min


def test_sign_is_hard_and_its_derivative_is_one():
    x = jnp.array([-1e30, -1e-30, 0.0, 1e-30, 5.0])
    assert sign_ste(x).tolist() == [-1, -1, -1, 1, 1]
    assert jax.vmap(jax.grad(sign_ste))(x).tolist() == [1] * 5


@pytest.mark.parametrize(("ours", "oracle"), [(uniform_min, jnp.min), (uniform_max, jnp.max)])
def test_value_and_gradient_match_autodiff(ours, oracle):
    rng = np.random.default_rng(0)
    x = rng.integers(-2, 3, (4, 6, 5)).astype(np.float32)
    weights = rng.normal(size=(4, 6))
    np.testing.assert_array_equal(jax.jit(jax.vmap(ours))(x), oracle(x, axis=-1))
    np.testing.assert_allclose(
        jax.grad(lambda x: (ours(x) * weights).sum())(x),
        jax.grad(lambda x: (oracle(x, axis=-1) * weights).sum())(x),
        rtol=1e-6,
    )


def test_ties_share_the_gradient():
    x = jnp.array([1.0, -1.0, 1.0, 1.0, 1.0])
    assert jax.grad(uniform_max)(x).tolist() == [0.25, 0, 0.25, 0.25, 0.25]
    assert jax.grad(uniform_min)(x).tolist() == [0, 1, 0, 0, 0]


@pytest.mark.parametrize("x", [1.0, np.ones((3, 0))])
def test_no_inputs_is_refused(x):
    with pytest.raises(ValueError, match="last axis"):
        uniform_min(x)

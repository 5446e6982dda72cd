import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from lnn import conjunction, disjunction, implication, negation, neuron, psi


def both(*values):
    return conjunction(np.stack(values, axis=-1))


def either(*values):
    return disjunction(np.stack(values, axis=-1))


def test_worked_values():
    values = [both(0.7, 0.6), either(0.7, 0.6), implication(0.7, 0.6), either(0.2, 0.3)]
    assert_allclose(values, [0.3, 1, 0.9, 0.5], atol=1e-6)
    assert both(0.5, 0.5) == 0


def test_bits_give_boolean_logic():
    a, b = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], bool)
    assert both(a, b).tolist() == (a & b).tolist()
    assert either(a, b).tolist() == (a | b).tolist()
    assert implication(a, b).tolist() == (~a | b).tolist()
    assert negation(a).tolist() == (~a).tolist()


def test_laws():
    a, b, c = np.random.default_rng(0).random((3, 200))
    for left, right in [
        (both(both(a, b), c), both(a, b, c)),
        (either(a, either(b, c)), either(c, b, a)),
        (negation(both(a, b)), either(negation(a), negation(b))),
        (both(a, implication(a, b)), np.minimum(a, b)),
        (implication(implication(a, b), b), np.maximum(a, b)),
        (both(implication(a, b), implication(b, a)), 1 - abs(a - b)),
        (neuron(np.stack([a, b], -1), [-1, 1], 1), implication(a, b)),
    ]:
        assert_allclose(left, right, atol=1e-6)


@pytest.mark.parametrize("differentiate", [jax.jacfwd, jax.jacrev])
@pytest.mark.parametrize("leak", [0.0, 0.25])
def test_slope_is_one_on_the_corners_and_the_leak_outside(differentiate, leak):
    z = jnp.array([-0.5, 0.0, 0.5, 1.0, 1.5])
    assert jnp.diag(differentiate(psi)(z, leak)).tolist() == [leak, 1, 1, 1, leak]
    assert psi(z, leak).tolist() == [0, 0, 0.5, 1, 1]


def test_transformations():
    x = jnp.array([[0.75, 0.5], [0.25, 0.5]])
    assert jax.jit(jax.vmap(jax.grad(conjunction)))(x).tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize("bad", [1.5, -0.1, np.nan])
def test_concrete_values_outside_the_range_are_refused(bad):
    with pytest.raises(ValueError, match=r"must lie in \[0, 1\], but has .* at index \[1\]"):
        disjunction([0.5, bad])


def test_a_constant_is_checked_inside_jit_and_a_tracer_is_not():
    assert jax.jit(negation)(1.5) == -0.5
    with pytest.raises(ValueError, match="must lie in"):
        jax.jit(lambda x: implication(x, 1.5))(0.5)


def test_shapes_are_checked():
    with pytest.raises(ValueError, match="2 inputs need as many weights"):
        neuron([0.5, 0.5], [1], 0)
    with pytest.raises(ValueError, match="a scalar has none"):
        conjunction(0.5)

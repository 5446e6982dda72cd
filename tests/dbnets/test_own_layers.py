"""Layers that the package has never seen."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import dbnets
import hardlogic

from .readings import agreed_output, all_rows, awkward, drawn_weights

BITS = all_rows(4)
W = np.array([[1, 0], [1, 1], [0, 1], [1, 1]], bool)


class Choose(dbnets.Layer):
    """Each output is its input or the one before, as a weight says."""

    def weights(self, shape):
        return (self.bits("own", dbnets.uniform(0, 1), shape[-1:]),)

    def soft(self, x, w):
        return jnp.maximum(jnp.minimum(w, x), jnp.minimum(1 - w, jnp.roll(x, 1, axis=-1)))

    def hard(self, x, w):
        return jnp.where(w, x, jnp.roll(x, 1, axis=-1))


def test_a_new_layer_passes_the_check_and_lowers_to_its_meaning():
    dbnets.check_hard_equivalent(Choose(), 4)
    variables = {"params": {"own_bits": np.float32([0.9, 0.5, 0.1, 0.6])}}
    circuit = hardlogic.lower(dbnets.to_gates(Choose(), variables, 4), list("abcd"))
    np.testing.assert_array_equal(circuit.evaluate(BITS), BITS[:, [0, 0, 1, 3]])


def test_a_new_layer_composes_with_the_packages():
    net = nn.Sequential([dbnets.Xor(6), Choose(), dbnets.Votes(2)])
    rng = np.random.default_rng(0)
    x = awkward(rng, (100, 4))
    assert len(np.unique(agreed_output(net, drawn_weights(net, x, rng), x), axis=0)) > 1


class Product(Choose):
    def soft(self, x, w):
        return w * x + (1 - w) * jnp.roll(x, 1, axis=-1)


class Unguarded(Choose):
    """Right in real numbers, but it can round to ½."""

    def soft(self, x, w):
        return 0.5 + 2 * (w - 0.5) * (x - 0.5)

    def hard(self, x, w):
        return w == x


class OutOfRange(Choose):
    def soft(self, x, w):
        return 3 * super().soft(x, w) - 1


class Narrow(Choose):
    def soft(self, x, w):
        return super().soft(x, w)[..., :1]


@pytest.mark.parametrize("layer", [Product, Unguarded, OutOfRange, Narrow])
def test_the_check_catches_a_wrong_layer(layer):
    with pytest.raises(AssertionError, match=r"the soft form gives .* the hard form"):
        dbnets.check_hard_equivalent(layer(), 4)


def test_the_check_tells_a_guarded_operator_from_an_unguarded_one():
    dbnets.check_hard_equivalent((dbnets.soft_xnor, dbnets.hard_xnor), 4, 4)
    with pytest.raises(AssertionError, match=r"gives 0\.5 but the hard form True"):
        dbnets.check_hard_equivalent((lambda x: 1 - x, dbnets.hard_not), 4)


class HardOnly(dbnets.Layer):
    form: object

    def hard(self, x):
        return self.form(jnp, x)


def mux(xp, x):
    return xp.where(x[:, :1], x[:, 1:2], x[:, 2:])


# Written for both NumPy, which is the oracle, and JAX.
FORMS = {
    "logic": lambda xp, x: (x[:, :2] & ~x[:, 2:]) ^ (x[:, 1:3] | x[:, :1]),
    "comparisons": lambda xp, x: xp.stack([x.sum(1) >= 2.5, x.sum(1) == 2, x.sum(1) < 2], 1),
    "running sum": lambda xp, x: xp.cumsum(x, axis=1) > 1,
    "indexing": lambda xp, x: xp.pad(x[:, ::-1], ((0, 0), (1, 0)))[:, np.array([0, 3, 3, 1])],
    "votes": lambda xp, x: xp.where(x, 2, -1) @ (3 * W - 1),
    "remainder": lambda xp, x: x.sum(1, keepdims=True) % 2 == 1,
    "logic after a choice": lambda xp, x: mux(xp, x) & x[:, :2],
    "reduction after a choice": lambda xp, x: mux(xp, x).all(1, keepdims=True),
    "choice of 0/1 numbers": lambda xp, x: (1 - mux(xp, x * 1)).max(1, keepdims=True) > 0,
    "choice of counts": lambda xp, x: xp.where(x, x.sum(1, keepdims=True), 3 - 2 * x[:, ::-1]),
    "bit times count": lambda xp, x: x * x.sum(1, keepdims=True) - (2 * x[:, :1]) * x,
    "boolean product": lambda xp, x: ~(x @ W) & x[:, :2],
    "count of a boolean product": lambda xp, x: (x @ W) * 1,
}


@pytest.mark.parametrize("name", FORMS)
def test_gates_are_derived_from_ordinary_array_code(name):
    symbolic = dbnets.to_symbolic(HardOnly(FORMS[name]), {}, 4)
    voters = hardlogic.lower(symbolic.gates, 4).evaluate(BITS)
    np.testing.assert_array_equal(symbolic.base + voters @ symbolic.points, FORMS[name](np, BITS))


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda xp, x: xp.sin(x) > 0.5, "sin: use logic"),
        (lambda xp, x: x * 0.3 > 0.2, "whole numbers"),
        (lambda xp, x: x.sum(1) * x.sum(1), "counts"),
        (lambda xp, x: x.sum(1) % 3, "divided by 2"),
        (lambda xp, x: jnp.asarray(W)[x.sum(1)], "not on the input"),
        (lambda xp, x: jax.lax.mul(x.astype("int8"), np.int8(100)).sum(1, "int8"), "fit in int8"),
    ],
)
def test_what_has_no_exact_gates_is_refused(form, message):
    with pytest.raises(ValueError, match=f"cannot make gates.*{message}"):
        dbnets.to_gates(HardOnly(form), {}, 4)


def test_a_missing_form_is_named():
    with pytest.raises(NotImplementedError, match="HardOnly needs a method soft"):
        jax.eval_shape(HardOnly(None).apply, {}, BITS)

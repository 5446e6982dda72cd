"""Formulas as JAX functions. The oracles are Python's Booleans, closed forms and differences."""

import itertools
import math

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from sklearn.datasets import load_digits

import lnn
import train

LOGICS = ["lukasiewicz", "product", "godel"]
BOOLEAN = {
    "~a & b & c": lambda a, b, c, d: not a and b and c,
    "a | ~b | d": lambda a, b, c, d: a or not b or d,
    "a -> b -> c": lambda a, b, c, d: not a or not b or c,
    "(a <-> b) | 0": lambda a, b, c, d: a == b,
    "~(a & b -> c | d) & 1": lambda a, b, c, d: a and b and not (c or d),
    "at_least(2; a, ~b, c, d)": lambda a, b, c, d: a + (not b) + c + d >= 2,
    "~at_least(3; a, b, c, d)": lambda a, b, c, d: a + b + c + d < 3,
    "at_least(0; a) & ~at_least(2; b)": lambda a, b, c, d: True,
    "0": lambda a, b, c, d: False,
}
# Each variable occurs once, with this sign.
READ_ONCE = {
    "a & b & ~c & d": [1, 1, -1, 1],
    "a & b | c & d": [1, 1, 1, 1],
    "a -> b & ~(c | d)": [-1, 1, -1, -1],
    "~((a | b) & (c -> d))": [-1, -1, 1, -1],
    "at_least(2; a & b, c, ~d)": [1, 1, 1, -1],
}
INSIDE = np.random.default_rng(0).uniform(0.02, 0.98, (200, 4))


def named(x):
    return {name: x[..., at] for at, name in enumerate("abcd")}


def assert_gradient_is_the_slope(function, x=INSIDE):
    """`function` maps `(rows, n)` to `(rows,)`."""
    with jax.enable_x64():
        gradient = jax.jit(jax.grad(lambda x: function(x).sum()))(x)
        steps = 1e-6 * np.eye(x.shape[1])[:, None]
        up, down = jax.jit(jax.vmap(jax.vmap(function)))(np.stack([x + steps, x - steps]))
        np.testing.assert_allclose(gradient, (up - down).T / 2e-6, atol=1e-5)
    assert np.any(gradient)


@pytest.mark.parametrize("text", BOOLEAN)
def test_truth_and_violation_follow_the_truth_table(text):
    bits = np.array(list(itertools.product([False, True], repeat=4)))
    expected = [bool(BOOLEAN[text](*row)) for row in bits.tolist()]

    def all_of(row):
        truths = [lnn.truth(text, named(row), logic) for logic in LOGICS]
        return [*truths, lnn.violation(text, named(row)) == 0]

    for got in jax.jit(jax.vmap(all_of))(bits):
        np.testing.assert_array_equal(got, expected)


def chance_of_two(a, b, c):
    return a * b + a * c + b * c - 2 * a * b * c


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a & b", [0.3, 0.4, 0.5]),
        ("b | c", [0.7, 0.6, 0.5]),
        ("a -> c", [0.4, 0.25, 0.2]),
        ("c -> a", [1, 1, 1]),
        ("~a", [0.2, 0.2, 0.2]),
        ("at_least(2; a, b, c)", [0.5, chance_of_two(0.8, 0.5, 0.2), 0.5]),
    ],
)
def test_values_between_the_bits(text, expected):
    got = [lnn.truth(text, {"a": 0.8, "b": 0.5, "c": 0.2}, logic) for logic in LOGICS]
    np.testing.assert_allclose(got, expected, atol=1e-6)


@pytest.mark.parametrize("logic", LOGICS)
def test_the_implication_is_the_residuum_of_the_and(logic):
    values = named(np.random.default_rng(1).integers(9, size=(500, 4)) / 8)
    np.testing.assert_array_equal(
        lnn.truth("a & c", values, logic) <= values["b"],
        values["c"] <= lnn.truth("a -> b", values, logic),
    )


@pytest.mark.parametrize("logic", LOGICS)
def test_gradients_match_finite_differences(logic):
    def parts(x):
        texts = "a & ~b", "a | b | c", "c -> d", "at_least(2; a, b, c, d)"
        quantified = (q(x, -1, logic, where=np.arange(4) > 0) for q in (lnn.forall, lnn.exists))
        truths = [*(lnn.truth(text, named(x), logic) for text in texts), *quantified]
        return sum(math.pi**place * truth for place, truth in enumerate(truths)) / 100

    assert_gradient_is_the_slope(parts)
    corners = jax.jit(jax.grad(lambda x: parts(x).sum()))(lnn.truth_table(4))
    assert np.isfinite(corners).all()


@pytest.mark.parametrize("text", READ_ONCE)
def test_a_violated_formula_pulls_the_right_way_and_one_that_holds_does_not(text):
    x = np.vstack([lnn.truth_table(4, steps=4), np.full((1, 4), 0.4)])
    each = jax.vmap(jax.value_and_grad(lambda row: lnn.violation(text, named(row))))
    loss, gradient = jax.jit(each)(x)
    holds = lnn.parse(text).evaluate(named(x)) == 1
    np.testing.assert_array_equal(loss == 0, holds)
    assert (loss >= 0).all()
    assert not gradient[holds].any()
    assert (gradient * np.array(READ_ONCE[text]) <= 0).all()
    assert (abs(gradient[~holds]).max(axis=1) > 0.1).all()
    assert_gradient_is_the_slope(lambda x: lnn.violation(text, named(x)))


def test_a_long_conclusion_is_pulled_from_zero_though_the_premise_is_a_label():
    names = [f"c{number}" for number in range(20)]

    def loss(x):
        values = dict(zip(names, x, strict=True)) | {"label": 1}
        return lnn.violation("label -> " + " & ".join(names), values)

    assert (jax.jit(jax.grad(loss))(np.zeros(20)) < -0.1).all()


@pytest.mark.parametrize("logic", LOGICS)
def test_quantifiers_are_all_and_any_on_bits(logic):
    rng = np.random.default_rng(2)
    bits, where = rng.random((2, 16, 2, 2)) < 0.5
    for axis in (None, -1, (1, 2)):
        for ours, theirs in ((lnn.forall, np.all), (lnn.exists, np.any)):
            np.testing.assert_array_equal(ours(bits, axis, logic), theirs(bits, axis))
            np.testing.assert_array_equal(
                ours(bits, axis, logic, where=where), theirs(bits, axis, where=where)
            )
    assert (lnn.forall(np.empty(0), 0, logic), lnn.exists(np.empty(0), 0, logic)) == (1, 0)


def test_quantifiers_are_infimum_and_supremum_by_default():
    np.testing.assert_allclose(lnn.forall(INSIDE, 0), INSIDE.min(axis=0), rtol=1e-6)
    np.testing.assert_allclose(lnn.exists(INSIDE, 1), INSIDE.max(axis=1), rtol=1e-6)


def test_a_small_chance_keeps_its_digits():
    assert float(lnn.exists(np.full(3, 1e-12), 0, "product")) / 3e-12 == pytest.approx(1)


def test_a_sum_of_probabilities_may_round_past_one():
    assert lnn.truth("a", {"a": np.float32(1 + 2e-7)}) == 1


def test_evaluate_has_a_gradient():
    formula = lnn.parse("a & b")
    by_name = jax.grad(lambda a: formula.evaluate({"a": a, "b": 0.75}))(0.5)
    by_place = jax.jit(jax.grad(formula.evaluate))(np.array([0.5, 0.75]))
    assert (by_name, by_place.tolist()) == (1, [1, 1])
    assert formula.evaluate([0.5, 0.75]).dtype == np.float64


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lnn.truth("a & b", {"a": 1}), "no value for the variable 'b'"),
        (lambda: lnn.violation("a", {"a": [0, 1.5]}), "'a' must lie in .* 1.5"),
        (lambda: lnn.truth("a", {"a": 1}, "fuzzy"), "logic must be one of"),
        (lambda: lnn.truth("a & b", {"a": [0, 1], "b": [0, 1, 0]}), "do not broadcast"),
        (lambda: lnn.truth("a", np.ones(1)), "dict of arrays"),
        (lambda: lnn.forall([0.5, -1], 0), "truths must lie in"),
        (lambda: lnn.exists([0.5], 0, where=[0.5]), "where must be Boolean"),
        (lambda: lnn.exists([0.5], 1), "axis 1 is out of bounds"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.slow
def test_digits_are_learned_from_sums_by_violation_alone():
    images, digits = load_digits(return_X_y=True)
    pairs = np.random.default_rng(0).integers(1400, size=(4000, 2))
    net = nn.Sequential([nn.Dense(64), nn.relu, nn.Dense(10), nn.softmax])
    ways = " | ".join(f"a{digit} & b{digit}" for digit in range(10))

    def loss(variables, key, batch, hyper):
        first, second = net.apply(variables, batch[0].swapaxes(0, 1) / 16)
        others = jax.nn.one_hot(batch[1][:, None] - jnp.arange(10), 10)
        needed = jnp.einsum("rab,rb->ra", others, second)
        values = {
            f"{name}{d}": p[:, d] for name, p in (("a", first), ("b", needed)) for d in range(10)
        }
        return lnn.violation(ways, values).mean()

    algorithm = train.from_optax(lambda key, batch: net.init(key, batch[0]), loss, optax.adam(3e-3))
    data = images[pairs], digits[pairs].sum(axis=1)
    result = train.run(algorithm, data, epochs=20, batch_size=64, seed=range(5))
    guessed = jax.vmap(lambda w: net.apply(w, images[1400:] / 16))(result.state.params).argmax(-1)
    assert ((guessed == digits[1400:]).mean(axis=1) > 0.85).all()

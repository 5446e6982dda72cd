from functools import partial

import jax
import numpy as np
import pytest

import dbnets

from .readings import AWKWARD, agreed_output, all_rows, assert_close, awkward, interior, slow

REDUCTIONS = {
    "and": lambda x: x.all(axis=-1),
    "or": lambda x: x.any(axis=-1),
    "xor": lambda x: x.sum(axis=-1) % 2 == 1,
    "majority": lambda x: 2 * x.sum(axis=-1) > x.shape[-1],
    "count_hot": lambda x: np.eye(x.shape[-1] + 1, dtype=bool)[(~x).sum(axis=-1)],
    "not": np.logical_not,
}
# For (w, x) = 00, 01, 10, 11.
TRUTH_TABLES = {
    "xnor": [1, 0, 0, 1],
    "implies": [1, 1, 0, 1],
    "keep": [0, 0, 0, 1],
    "pack": [0, 0, 1, 1],
}
FOURS = all_rows(4, AWKWARD)


def twins(name):
    return getattr(dbnets, f"soft_{name}"), getattr(dbnets, f"hard_{name}")


class Operator(dbnets.Layer):
    soft_form: object
    hard_form: object

    def soft(self, x):
        return self.soft_form(x)

    def hard(self, x):
        return self.hard_form(x)


def assert_hardens_to(soft, bits):
    soft = np.asarray(soft)
    assert ((soft >= 0) & (soft <= 1) & (soft != 0.5)).all()
    np.testing.assert_array_equal(soft > 0.5, bits)


@pytest.mark.parametrize("n", [4, *slow(1, 41)])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_three_readings_of_an_operator_give_its_truth_table(name, n):
    x = all_rows(n, AWKWARD) if n < 5 else awkward(np.random.default_rng(0), (200, n))
    output = agreed_output(Operator(*twins(name)), {}, x)
    np.testing.assert_array_equal(output, REDUCTIONS[name](x > 0.5))


@pytest.mark.parametrize("name", TRUTH_TABLES)
def test_three_readings_of_an_operator_of_two_give_its_truth_table(name):
    near = 0.5 + np.random.default_rng(0).uniform(-1e-3, 1e-3, (2000, 2))
    x = np.vstack([all_rows(2, AWKWARD), near]).astype(np.float32)
    forms = (lambda x, form=form: form(x[..., 0], x[..., 1]) for form in twins(name))
    output = agreed_output(Operator(*forms), {}, x)
    np.testing.assert_array_equal(output, np.take(TRUTH_TABLES[name], (x > 0.5) @ [2, 1]))


@pytest.mark.slow
@pytest.mark.parametrize("name", REDUCTIONS)
def test_operators_are_exact_without_jit(name):
    assert_hardens_to(twins(name)[0](FOURS), REDUCTIONS[name](FOURS > 0.5))


@pytest.mark.slow
@pytest.mark.parametrize("name", TRUTH_TABLES)
def test_operators_of_two_are_exact_without_jit(name):
    w, x = FOURS[:, 0], FOURS[:, 1]
    expected = np.take(TRUTH_TABLES[name], 2 * (w > 0.5) + (x > 0.5))
    assert_hardens_to(twins(name)[0](w, x), expected)
    if name in ("implies", "keep"):
        assert_hardens_to(twins(name)[0](w, x, packed=False), expected)


def test_one_half_is_low():
    high = [False, False, False, True, True]
    for form in (dbnets.harden, dbnets.hard_harden, dbnets.hard_dropout):
        assert form(AWKWARD).tolist() == high


def test_the_guard_moves_only_what_is_too_near_or_on_the_wrong_side():
    y, bit = np.float32([0.5, 0.5, 0.4, 0.6, 0.7]), np.array([0, 1, 1, 0, 1], bool)
    low, high = 0.5 - 2**-23, 0.5 + 2**-23
    assert jax.jit(dbnets.guard)(y, bit).tolist() == [low, high, high, low, y[-1]]


def test_threshold_compares_real_numbers_even_at_ties_and_out_of_range():
    t = np.float32([0.3, 0.5, 0.9])[:, None]
    others = np.tile(np.float32([0, 1, -3, 7, np.inf, np.nan]), (3, 1))
    v = np.hstack([t, np.nextafter(t, 0), np.nextafter(t, 1), others])
    assert_hardens_to(jax.jit(dbnets.soft_threshold)(t, v), v > t)
    np.testing.assert_array_equal(jax.jit(dbnets.hard_threshold)(t, v), v > t)


@pytest.mark.parametrize("name", ["and", "or", "majority"])
def test_packed_operators_ignore_order_and_never_fall(name):
    rng = np.random.default_rng(0)
    x = awkward(rng, (500, 5))
    raised = np.maximum(x, interior(rng, x.shape) * (rng.random(x.shape) < 0.3))
    y, shuffled, higher = np.asarray(
        jax.jit(twins(name)[0])(np.stack([x, rng.permuted(x, axis=1), raised]))
    )
    assert_close(shuffled, y, 1e-6)
    assert (higher >= y - 1e-6).all()


def test_or_is_the_dual_of_and():
    dual = jax.jit(lambda x: 1 - dbnets.soft_and(dbnets.soft_not(x)))
    assert_close(dual(FOURS), jax.jit(dbnets.soft_or)(FOURS), 1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(("flip", "dropped"), [(True, 0.25), (False, 0)])
def test_dropout_changes_its_share_of_the_bits_and_does_not_rescale(flip, dropped):
    drop = jax.jit(partial(dbnets.soft_dropout, rate=0.2, flip=flip))
    y = np.asarray(drop(jax.random.key(0), np.full(4000, 0.75, np.float32)))
    assert set(y.tolist()) == {0.75, dropped}
    assert (y == dropped).mean() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float16, jax.numpy.bfloat16])
def test_narrow_types_are_widened_to_float32(dtype):
    y = jax.jit(dbnets.soft_and)(np.array([1, 0], dtype))
    assert (y.dtype, float(y)) == (np.float32, 0.25)

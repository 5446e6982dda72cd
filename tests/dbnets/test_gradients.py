import jax
import numpy as np
import pytest

import dbnets

from .readings import AWKWARD, all_rows, assert_close, drawn_weights, interior, value_and_pullback

RICH = {
    "and": dbnets.soft_and,
    "or": dbnets.soft_or,
    "majority": dbnets.soft_majority,
    "xnor": lambda x: dbnets.soft_xnor(x[..., 0], dbnets.soft_xnor(x[..., 1], x[..., 2])),
}


def slopes(operator, x):
    return np.asarray(jax.jit(jax.vmap(jax.grad(operator)))(x))


@pytest.mark.parametrize("name", RICH)
def test_gradients_reach_every_argument_and_match_finite_differences(name):
    # No two inputs, nor an input and ½, are within a step of each other.
    rng, step = np.random.default_rng(0), np.float32(0.01)
    grid = np.linspace(0.05, 0.95, 10, dtype=np.float32)
    x = np.stack([rng.choice(grid, 3, replace=False) for _ in range(50)])
    moves = step * np.float32([np.eye(3), -np.eye(3)])[:, None]
    up, down = np.asarray(jax.jit(RICH[name])(x[:, None] + moves))
    gradient = slopes(RICH[name], x)
    assert (gradient != 0).all()
    assert_close(gradient, (up - down) / (2 * step), 1e-4)


@pytest.mark.parametrize("name", ["and", "or", "majority"])
def test_gradients_are_finite_and_equal_among_tied_inputs(name):
    x = all_rows(3, [*AWKWARD, np.float32(0.3)])
    gradient, ties = slopes(RICH[name], x), x[:, 0] == x[:, 2]
    assert np.isfinite(gradient).all()
    assert_close(gradient[ties, 0], gradient[ties, 2], 1e-6)


def test_hardening_and_the_guard_have_derivative_1():
    assert (slopes(dbnets.harden, AWKWARD) == 1).all()
    assert (slopes(lambda y: dbnets.guard(y, True), AWKWARD) == 1).all()


def test_threshold_has_finite_gradients_at_its_ends_and_at_a_tie():
    pairs = all_rows(2, np.float32([*AWKWARD, -1, 2, 1e-6, np.inf]))
    gradient = slopes(lambda pair: dbnets.soft_threshold(pair[0], pair[1]), pairs)
    assert np.isfinite(gradient).all()
    inside = (abs(pairs[:, 0] - 0.5) < 0.1) & (abs(pairs[:, 1] - 0.5) <= 0.5)
    assert_close(gradient[inside, 1], 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "layer",
    [
        dbnets.Not(2),
        dbnets.MaskToTrue(2),
        dbnets.MaskToFalse(2),
        dbnets.Encoder(2),
        dbnets.Clauses(2),
        dbnets.AtLeast(2),
        dbnets.WeightedVotes(2),
    ],
    ids=lambda layer: type(layer).__name__,
)
def test_gradient_reaches_every_weight(layer):
    rng = np.random.default_rng(0)
    x = interior(rng, (20, 3))
    variables = drawn_weights(layer, x, rng, interior)
    gradients = value_and_pullback(lambda variables: layer.apply(variables, x), variables)[1]
    assert all((np.isfinite(each) & (each != 0)).all() for each in jax.tree.leaves(gradients))


def test_a_weight_outside_the_range_gets_no_gradient():
    def output(w):
        return dbnets.Not(1).apply({"params": {"w_bits": w}}, np.ones(3, np.float32))

    _, (gradient,) = value_and_pullback(output, np.float32([[-0.1, 0.3, 1.1]]))
    assert (gradient != 0).tolist() == [[False, True, False]]

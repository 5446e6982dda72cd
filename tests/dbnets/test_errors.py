import jax
import numpy as np
import pytest

import dbnets

from .readings import weight_shapes

REDUCTIONS = [
    getattr(dbnets, f"{form}_{name}")
    for form in ("soft", "hard")
    for name in ("and", "or", "xor", "majority", "count_hot")
]
PAIRWISE = [
    getattr(dbnets, f"{form}_{name}")
    for form in ("soft", "hard")
    for name in ("xnor", "implies", "keep", "pack")
]
GOOD = np.float32([0.2, 0.7])
BAD = [np.float32([0.2, value]) for value in (-1e-6, 1.000001, np.nan, np.inf)]


@pytest.mark.parametrize("operator", [*REDUCTIONS, dbnets.harden, dbnets.soft_not, dbnets.hard_not])
def test_soft_bits_outside_the_range(operator):
    for bad in BAD:
        with pytest.raises(ValueError, match=r"x must hold soft bits, in \[0, 1\]"):
            operator(bad)


@pytest.mark.parametrize("operator", PAIRWISE)
def test_either_argument_outside_the_range(operator):
    for arguments in [(GOOD, BAD[1]), (BAD[0], GOOD)]:
        with pytest.raises(ValueError, match="must hold soft bits"):
            operator(*arguments)


def test_both_readings_name_the_layer_whose_input_is_outside_the_range():
    with pytest.raises(ValueError, match=r"the input of AllOf .* holds 255"):
        dbnets.AllOf().apply({}, [0, 255])
    with pytest.raises(ValueError, match=r"the input of AllOf .* holds 255"):
        dbnets.apply_hard(dbnets.AllOf(), {}, [0, 255])


@pytest.mark.parametrize("operator", REDUCTIONS)
@pytest.mark.parametrize("shape", [(), (3, 0)])
def test_no_inputs_even_under_jit(operator, shape):
    with pytest.raises(ValueError, match="at least one input"):
        jax.jit(operator)(np.zeros(shape))


@pytest.mark.parametrize("operator", [*PAIRWISE, dbnets.soft_threshold, dbnets.hard_threshold])
def test_shapes_that_do_not_broadcast(operator):
    with pytest.raises(ValueError, match=r"\(2,\) and \(3,\) do not broadcast"):
        jax.jit(operator)(np.zeros(2), np.zeros(3))


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (dbnets.And(0), "And needs whole sizes"),
        (dbnets.Not(2.5), "Not needs whole sizes"),
        (dbnets.Votes(4), "6 bits into 4 equal buckets"),
        (dbnets.Votes(0), "classes must be a whole number"),
        (dbnets.CountHead(3), "7 bits into 3 equal buckets"),
        (dbnets.NotVotes(5, 2), "5 rows among 2 classes"),
        (dbnets.BitHead(), "needs one bit"),
        (dbnets.MaskedMajority(2, 4), "6 bits into runs of 4"),
        (dbnets.Clauses(2, leak=0.5), "leak must be between"),
        (dbnets.AtLeast(2, softness=0), "softness must be positive"),
        (dbnets.WeightedVotes(2, most=0), "most must be a whole number"),
        (dbnets.Dropout(1.5), "rate must be in"),
        (dbnets.Patches(2), "Patches needs"),
        (dbnets.Reshape((5, -1)), "cannot give the last 2 axes"),
        (dbnets.Reshape(axes=3), "cannot give the last 3 axes"),
        (dbnets.Reshape((-1, -1)), "shape must be a tuple"),
        (dbnets.Reshape((-3, -4)), "shape must be a tuple"),
        (dbnets.Reshape((3.0, 4)), "shape must be a tuple"),
        (dbnets.Reshape(12), "shape must be a tuple"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_layer_that_cannot_be_built(layer, message):
    with pytest.raises(ValueError, match=message):
        weight_shapes(layer, np.zeros((2, 6), np.float32))


@pytest.mark.parametrize(
    "read",
    [
        lambda net, variables: net.apply(variables, GOOD),
        lambda net, variables: dbnets.apply_hard(net, variables, GOOD),
        lambda net, variables: dbnets.to_gates(net, variables, 2),
    ],
)
def test_an_input_that_does_not_suit_the_weights(read):
    with pytest.raises(ValueError, match=r"shape \(4, 1\), but this input needs \(4, 2\)"):
        read(dbnets.And(4), {"params": {"w_bits": np.zeros((4, 1))}})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dbnets.cross_entropy(np.zeros((3, 2)), np.zeros(2, int)), "one more axis"),
        (lambda: dbnets.cross_entropy(np.zeros((2, 2)), np.array([0, 2])), "from 0 to 1"),
        (lambda: dbnets.cross_entropy(np.zeros((2, 2)), np.array([-1, 0])), "from 0 to 1"),
        (lambda: dbnets.guard(GOOD, GOOD), "bit must be Boolean"),
        (lambda: dbnets.soft_dropout(None, GOOD, -0.1), "rate must be in"),
        (lambda: dbnets.stay_in_range().update({}, ()), "needs the weights"),
        (lambda: dbnets.to_gates(dbnets.AllOf(), {}, 0), "whole numbers of at least 1"),
        (lambda: dbnets.check_hard_equivalent(dbnets.AllOf()), "give the shape"),
        (lambda: dbnets.check_hard_equivalent(dbnets.AllOf(), 2, rows=0), "at least 1"),
        (lambda: dbnets.check_hard_equivalent(dbnets.AllOf, 2), "a layer or net, or a pair"),
        (lambda: dbnets.check_hard_equivalent(dbnets.soft_and, 2), "a layer or net, or a pair"),
    ],
)
def test_other_mistakes(call, message):
    with pytest.raises(ValueError, match=message):
        call()

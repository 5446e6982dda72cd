"""A ∂𝔹 net as gates and a head."""

import math
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import numpy as np

import dbnets

from .._errors import InputError
from .lowered import Comparison, Lowered

_MOST_VOTES, _FEW_VOTES = 30, dbnets.uniform(0.45, 0.55)
_ONE_HOT = dbnets.BitHead, dbnets.CountHead, dbnets.CountHot


class HasState(InputError):
    """The net is a machine, and no function of one row."""


def lower_dbnet(net: nn.Module, variables: Any, shape: tuple[int, ...]) -> Lowered:
    with nn.intercept_methods(_without_state):
        symbolic, n_inputs = dbnets.to_symbolic(net, variables, shape), math.prod(shape)
    votes = np.vstack([symbolic.base, symbolic.points])
    separate = votes.shape[1] > 1 and _gives_bits(net, variables, shape)
    if symbolic.tests is None:
        return Lowered(symbolic.gates, votes, n_inputs, n_inputs, separate_bits=separate)
    tests = [Comparison(position, ">", threshold) for position, threshold in symbolic.tests]
    return Lowered(symbolic.gates, votes, n_inputs, 0, tests, separate_bits=separate)


def _without_state(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
    if isinstance(context.module, dbnets.Recurrent):
        raise HasState(
            "the net has a Recurrent layer, but a model predicts from one row and keeps no state; "
            "hardlogic.to_circuit converts it"
        )
    return call(*args, **kwargs)


def _gives_bits(net: nn.Module, variables: Any, shape: tuple[int, ...]) -> bool:
    """Whether the outputs are Booleans that do not come from a one-hot head."""
    called = []

    def note(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
        if isinstance(context.module, dbnets.Layer):
            called.append(context.module)
        return call(*args, **kwargs)

    with nn.intercept_methods(note):
        output = jax.eval_shape(
            lambda x: dbnets.apply_hard(net, variables, x), np.zeros((1, *shape), bool)
        )
    return output.dtype == bool and not (called and isinstance(called[-1], _ONE_HOT))


def voting_net(body: nn.Module | int, n_classes: int) -> nn.Sequential:
    """A body, or so many clauses, under weighted votes."""
    body = dbnets.Clauses(body) if isinstance(body, int) else body
    return nn.Sequential((body, dbnets.WeightedVotes(n_classes, _MOST_VOTES, _FEW_VOTES)))


def rebuild(body: nn.Module | int, n_classes: int, variables: Any) -> tuple[nn.Sequential, Any]:
    return voting_net(body, n_classes), variables

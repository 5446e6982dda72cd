"""One step of a recurrent net as gates, from which clocked hardware can be made."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from ._fixed_layers import Reshape
from ._layer import Layer, Variables, apply_hard
from ._recurrent import Recurrent, initial_state, next_state
from ._symbolic import GateLayers, as_shape, gates_of, winner


class Machine(NamedTuple):
    """A net with state, as the logic between its registers.

    Attributes:
        gates: From a step's inputs and then the state, to its outputs and then the next state.
        initial: The state before the first step, as Booleans.
    """

    gates: GateLayers
    initial: np.ndarray


def to_machine(net: nn.Module, variables: Variables, inputs: int) -> Machine:
    """Convert one step of a recurrent net to gates, from which `hardlogic.to_circuit` starts.

    Args:
        net: A `Recurrent`, or a `Sequential` of one or more, and of layers that map bits and treat
            each step alone. The state is that of each `Recurrent` in turn.
        variables: Its weights, soft or hardened.
        inputs: The number of input bits at each step.

    Returns:
        A named tuple of `gates` and `initial`, the Booleans of the state before the first step.
        The gates are as for `to_gates`. They read a step's inputs and then the state. They give the
        net's outputs for that step and then the next state, which is the last `len(initial)` bits.

    Raises:
        ValueError: The net has no state, or has a part that might read other steps.

    Examples:
        >>> import dbnets
        >>> parity = Recurrent(dbnets.Xor(1), state=1)
        >>> to_machine(parity, {"params": {"cell": {"w_bits": jnp.ones((1, 2))}}}, 1).initial
        array([False])
    """
    if len(shape := as_shape(inputs)) != 1:
        raise ValueError(f"inputs must be the number of bits at one step, not {inputs!r}")
    initials = [initial_state(layer) for layer in _recurrent_layers(net)]
    if not initials:
        raise ValueError("the net has no Recurrent, and so no state; to_gates converts it")
    ends = np.cumsum([*shape, *map(len, initials)])

    def step(bits: jax.Array) -> jax.Array:
        x, *states = jnp.split(bits, ends[:-1], axis=-1)
        following: list[jax.Array] = []

        def once(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
            if not (isinstance(context.module, Recurrent) and context.method_name == "__call__"):
                return call(*args, **kwargs)
            if not states:
                raise ValueError("a cell is given one step, so it cannot hold a Recurrent")
            if args[0].ndim != 2:
                raise ValueError(
                    f"a Recurrent needs a row of bits at each step, not {args[0].shape[1:]}; "
                    "put a Reshape before it"
                )
            following.append(next_state(context.module, args[0], states.pop(0)))
            return following[-1]

        with nn.intercept_methods(once):
            outputs = winner(jnp.asarray(net.apply(variables, x)))
        return jnp.concatenate([outputs.reshape(1, -1), *following], axis=-1)

    _check_steps_stay_apart(net, variables, *shape)
    return Machine(gates_of(step, int(ends[-1])), np.concatenate(initials))


def _check_steps_stay_apart(net: nn.Module, variables: Variables, inputs: int) -> None:
    """A layer sees the steps as batch axes, unless an earlier one has used up those after them."""
    run = partial(apply_hard, net, variables)
    two, three = (jax.eval_shape(run, np.zeros((steps, inputs), bool)).shape for steps in (2, 3))
    if two[:1] != (2,) or three != (3, *two[1:]):
        raise ValueError(
            f"the net must give outputs at each step, but it maps (3, {inputs}) to {three}, so "
            "some layer joins the steps"
        )


def _recurrent_layers(net: object) -> Iterator[Recurrent]:
    if isinstance(net, Recurrent):
        yield net
    elif isinstance(net, nn.Sequential):
        for layer in net.layers:
            yield from _recurrent_layers(layer)
    elif not isinstance(net, Layer | Reshape) or getattr(net, "reads_reals", False):
        raise ValueError(
            "to_machine takes a Recurrent, or a Sequential of those and of layers that map one "
            f"step's bits, but the net has a {type(net).__name__}"
        )

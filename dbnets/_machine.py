"""One step of a recurrent net as gates, from which clocked hardware can be made."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from ._layer import Variables, apply_hard
from ._recurrent import Recurrent, initial_state, next_state
from ._symbolic import GateLayers, LookupLayer, as_shape, evaluate_gates, gates_of, winner

# A net's treatment of time is checked on the gates of a short run, and on some longer random runs.
_TRACED_STEPS, _TRIED_STEPS, _TRIED_RUNS = 3, 16, 32
_JOINED = "so something other than a Recurrent joins the steps or tells them apart"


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
        net: A net from bits `(..., time, inputs)` to outputs at each step, with one `Recurrent` or
            more. Its other parts must treat each step alone, and all alike. The state is that of
            each `Recurrent`, in the order in which they are called.
        variables: Its weights, soft or hardened.
        inputs: The number of input bits at each step.

    Returns:
        A named tuple of `gates` and `initial`, the Booleans of the state before the first step.
        The gates are as for `to_gates`. They read a step's inputs and then the state. They give the
        net's outputs for that step and then the next state, which is the last `len(initial)` bits.

    Raises:
        ValueError: The net has no state, reads real numbers, or has a part that reads other steps.

    Examples:
        >>> import dbnets
        >>> parity = Recurrent(dbnets.Xor(1), state=1)
        >>> to_machine(parity, {"params": {"cell": {"w_bits": jnp.ones((1, 2))}}}, 1).initial
        array([False])
    """
    if len(shape := as_shape(inputs)) != 1:
        raise ValueError(f"inputs must be the number of bits at one step, not {inputs!r}")
    initials = _initial_states(net, variables, *shape)
    run = partial(_each_step, net, variables, np.cumsum([*shape, *map(len, initials)])[:-1])
    width = shape[0] + sum(map(len, initials))
    machine = Machine(gates_of(run, (1, width)), np.concatenate(initials))
    if _reads_other_steps(gates_of(run, (_TRACED_STEPS, width)), width):
        raise ValueError(f"a step of the net depends on the inputs of another, {_JOINED}")
    if not _runs_alike(machine, net, variables, *shape):
        raise ValueError(f"the net differs from its first step repeated, {_JOINED}")
    return machine


def _is_step(context: Any) -> bool:
    return isinstance(context.module, Recurrent) and context.method_name == "__call__"


def _initial_states(net: nn.Module, variables: Variables, inputs: int) -> list[np.ndarray]:
    """This also checks that the net keeps the axis of time."""
    found = []

    def note(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
        if getattr(context.module, "reads_reals", False):
            name = type(context.module).__name__
            raise ValueError(f"a machine reads bits, so it cannot hold {name}; use thresholds")
        if not _is_step(context):
            return call(*args, **kwargs)
        given: list[Any] = [*args, *kwargs.values()]
        bits, *start = given
        if any(each is not None for each in start):
            raise ValueError("a machine starts from its Recurrent's initial, and not from a start")
        if np.shape(bits)[:-1] != (1, _TRIED_STEPS):
            raise ValueError(
                f"a Recurrent needs a row of bits at each step, but (1, {_TRIED_STEPS}, {inputs}) "
                f"reaches it as {np.shape(bits)}; it may need a Reshape before it"
            )
        found.append(initial := initial_state(context.module))
        return jnp.zeros((1, _TRIED_STEPS, len(initial)), bool)

    x = np.zeros((1, _TRIED_STEPS, inputs), bool)
    with nn.intercept_methods(note):
        output = jax.eval_shape(lambda x: apply_hard(net, variables, x), x)
    if not found:
        raise ValueError("the net has no Recurrent, and so no state; to_gates converts it")
    if output.shape[:2] != x.shape[:2]:
        raise ValueError(f"the net maps {x.shape} to {output.shape}, {_JOINED}")
    return found


def _each_step(net: nn.Module, variables: Variables, cuts: np.ndarray, bits: jax.Array) -> Any:
    """From each step's inputs and state, `(1, time, n)`, to its outputs and its next state."""
    x, *states = jnp.split(bits, cuts, axis=-1)
    following: list[jax.Array] = []

    def once(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
        if not _is_step(context):
            return call(*args, **kwargs)
        if not states:
            raise ValueError("a cell is given one step, so it cannot hold a Recurrent")
        given = args[0] if args else kwargs["x"]
        following.append(next_state(context.module, given[0], states.pop(0)[0])[None])
        return following[-1]

    with nn.intercept_methods(once):
        outputs = winner(jnp.asarray(net.apply(variables, x)))
    return jnp.concatenate([outputs.reshape(*x.shape[:2], -1), *following], axis=-1)


def _reads_other_steps(gates: GateLayers, width: int) -> bool:
    """Each node gets a bit for each step that it reads."""
    own = 1 << np.arange(_TRACED_STEPS)
    read = last = own.repeat(width)
    for layer in gates:
        used = True if isinstance(layer, LookupLayer) else layer.weights != 0
        last = np.bitwise_or.reduce(read[layer.sources] * used, axis=1)
        read = np.concatenate([read, last])
    return bool((last.reshape(_TRACED_STEPS, -1) & ~own[:, None]).any())


def _runs_alike(machine: Machine, net: nn.Module, variables: Variables, inputs: int) -> bool:
    x = np.random.default_rng(0).random((_TRIED_RUNS, _TRIED_STEPS, inputs)) < 0.5
    expected = np.asarray(jax.jit(lambda x: winner(apply_hard(net, variables, x)))(x))
    state = np.tile(machine.initial, (_TRIED_RUNS, 1))
    for step in range(_TRIED_STEPS):
        found = evaluate_gates(machine.gates, np.hstack([x[:, step], state]))
        outputs, state = np.hsplit(found, [-len(machine.initial)])
        if not np.array_equal(outputs, expected[:, step].reshape(_TRIED_RUNS, -1)):
            return False
    return True

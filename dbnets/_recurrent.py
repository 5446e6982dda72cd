"""A logic cell that is scanned over time."""

from collections.abc import Sequence
from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from ._bits import hard_bits, in_range, is_high, soft_bits
from ._layer import CostReading, check_sizes, current_reading
from ._values import is_checking


class Recurrent(nn.Module):
    """A clocked machine: at each step, `cell` maps the input and the state to the next state.

    Maps bits `(..., time, n)` to the state after each step, `(..., time, state)`. Layers that
    follow it compute each step's outputs from that state. The soft and the hard form are each one
    `scan`, for any length. If the cell is hard-equivalent, so is every step.

    Attributes:
        cell: A net from `(..., n + state)`, the input first, to bits `(..., state)`.
        state: The number of bits of state.
        initial: The state before the first step, as that many Booleans. By default all are low.

    Examples:
        >>> import dbnets
        >>> parity = Recurrent(dbnets.Xor(1), state=1)
        >>> variables = {"params": {"cell": {"w_bits": jnp.ones((1, 2))}}}
        >>> dbnets.apply_hard(parity, variables, jnp.array([[1], [0], [1]])).ravel().tolist()
        [True, True, False]
    """

    cell: nn.Module
    state: int
    initial: Sequence[bool] | None = None

    #: Marks a module of any family as logic, for `split_front_end`.
    is_logic: ClassVar[bool] = True

    def __call__(self, x: ArrayLike, start: ArrayLike | None = None) -> jax.Array:
        """Run the machine, in its soft form or, inside `apply_hard`, its hard form.

        Args:
            x: Booleans or soft bits, `(..., time, n)`.
            start: A state to go on from in place of `initial`, `(..., state)` or `(state,)`.

        Returns:
            The state after each step, `(..., time, state)`.
        """
        reading = current_reading()
        if isinstance(reading, CostReading):
            raise ValueError("lut_cost does not count state: give it the cell of the Recurrent")
        as_bits = soft_bits if reading is None else hard_bits
        x = as_bits(x, "the input of Recurrent")
        if x.ndim < 2 or 0 in x.shape[-2:]:
            raise ValueError(
                f"Recurrent needs (..., time, inputs) with at least one of each, not {x.shape}"
            )
        initial = initial_state(self)
        start = as_bits(initial if start is None else start, "the start of Recurrent")
        shape = (*x.shape[:-2], self.state)
        if start.shape not in (shape, shape[-1:]):
            raise ValueError(
                f"Recurrent has {self.state} bits of state, so start must have the shape {shape}, "
                f"not {start.shape}"
            )
        # This gives the carry the batch axes and the sharding of the rows.
        start = jnp.where(is_high(x[..., 0, :1]), start, start).astype(x.dtype)

        def step(layer: Recurrent, state: jax.Array, x: jax.Array) -> tuple[jax.Array, jax.Array]:
            state = next_state(layer, x, state)
            return state, state

        scan = nn.scan(
            step,
            variable_broadcast=True,
            split_rngs={"params": False, "dropout": True},
            in_axes=x.ndim - 2,
            out_axes=x.ndim - 2,
        )
        _, states = scan(self, start, x)
        states = in_range(states, "the output of Recurrent's cell")
        if is_checking():
            # JAX drops the checks inside a differentiated scan, so the cell sees all steps again.
            before = jnp.concatenate([start[..., None, :], states[..., :-1, :]], axis=-2)
            next_state(self, x, before)
        return states


def initial_state(layer: Recurrent) -> np.ndarray:
    check_sizes(layer, "state")
    if layer.initial is None:
        return np.zeros(layer.state, bool)
    initial = np.asarray(layer.initial)
    if initial.shape != (layer.state,) or not np.isin(initial, (0, 1)).all():
        raise ValueError(
            f"Recurrent has {layer.state} bits of state, so initial must be {layer.state} "
            f"Booleans, not {layer.initial!r}"
        )
    return initial.astype(bool)


def next_state(layer: Recurrent, x: jax.Array, state: jax.Array) -> jax.Array:
    if not callable(layer.cell) or isinstance(layer.cell, type):
        raise ValueError(f"Recurrent: cell must be a layer or a net, not {layer.cell!r}")
    new = jnp.asarray(layer.cell(jnp.concatenate([x, state], axis=-1)))
    if new.shape != state.shape:
        raise ValueError(
            f"Recurrent has {layer.state} bits of state, so its cell must give the shape "
            f"{state.shape}, but it gives {new.shape}; make the cell's last layer as wide as the "
            "state, and put the layers for outputs after the Recurrent"
        )
    if state.dtype == bool and new.dtype != bool:
        raise ValueError(f"Recurrent's cell must give bits, but its hard form gives {new.dtype}")
    return new.astype(state.dtype)

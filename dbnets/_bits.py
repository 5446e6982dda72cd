"""Soft bits: checking them, hardening them, and keeping them off one half."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from ._values import inspectable, is_checked, require


def as_float(x: ArrayLike) -> jax.Array:
    """At least float32, because 0.501 is one half in a 16-bit float."""
    x = jnp.asarray(x)
    if jnp.issubdtype(x.dtype, jnp.complexfloating):
        raise ValueError(f"soft bits are real numbers, not {x.dtype}")
    return x if x.dtype == jnp.float64 else x.astype(jnp.float32)


def in_range(x: ArrayLike, name: str) -> jax.Array:
    x = jnp.asarray(x)
    if x.dtype != bool and is_checked(x):
        values = inspectable(x)
        require(
            (values >= 0) & (values <= 1),
            f"{name} must hold soft bits, in [0, 1], but holds {{}}; "
            "scale it, or pass real values through an Encoder",
            values,
        )
    return x


def soft_bits(x: ArrayLike, name: str = "x") -> jax.Array:
    """An argument of a soft operator: checked, and guarded."""
    x = as_float(in_range(x, name))
    return guard(x, x > 0.5)


def hard_bits(x: ArrayLike, name: str = "x") -> jax.Array:
    """An argument of a hard operator: checked, and hardened if it is not Boolean yet."""
    return is_high(in_range(x, name))


def is_high(x: jax.Array) -> jax.Array:
    return x if x.dtype == bool else as_float(x) > 0.5


def with_inputs(x: jax.Array) -> jax.Array:
    if x.ndim == 0 or x.shape[-1] == 0:
        raise ValueError(f"x needs at least one input on its last axis, but has shape {x.shape}")
    return x


def matching(a: jax.Array, b: jax.Array) -> tuple[jax.Array, jax.Array]:
    try:
        np.broadcast_shapes(a.shape, b.shape)
    except ValueError:
        raise ValueError(f"the shapes {a.shape} and {b.shape} do not broadcast") from None
    return a, b


@jax.custom_jvp
def straight_through(value: jax.Array, slope_of: jax.Array) -> jax.Array:
    """`value`, with the derivative of `slope_of`. Both have one shape and type."""
    return value


straight_through.defjvp(lambda primals, tangents: (straight_through(*primals), tangents[1]))


def guard(y: ArrayLike, bit: ArrayLike) -> jax.Array:
    """Move `y` to at least one machine epsilon from ½, on the side of `bit`. Derivative 1.

    Rounding can put a result on ½ or beyond it. End a new soft operator with this, taking `bit`
    from the hard operator on the hardened arguments, and never from `y`.

    Args:
        y: Soft bits of any shape.
        bit: Booleans that broadcast with `y`: true where the result must be high.

    Returns:
        Soft bits in the broadcast shape, none of which is ½.

    Examples:
        >>> (guard(jnp.array([0.5, 0.5]), jnp.array([False, True])) > 0.5).tolist()
        [False, True]
    """
    y, bit = jnp.broadcast_arrays(*matching(as_float(y), jnp.asarray(bit)))
    if bit.dtype != bool:
        raise ValueError(f"bit must be Boolean, not {bit.dtype}")
    epsilon, value = float(jnp.finfo(y.dtype).eps), jax.lax.stop_gradient(y)
    moved = jnp.where(bit, jnp.maximum(value, 0.5 + epsilon), jnp.minimum(value, 0.5 - epsilon))
    return straight_through(moved, y)


def harden(x: ArrayLike) -> jax.Array:
    """Round soft bits to 0 or 1. The derivative is taken to be 1 (straight-through).

    Args:
        x: Soft bits, which are numbers in [0, 1], of any shape.

    Returns:
        Floats in the shape of `x`, 1.0 above ½ and 0.0 elsewhere.

    Examples:
        >>> harden(jnp.array([0.2, 0.5, 0.7])).tolist()
        [0.0, 0.0, 1.0]
    """
    x = as_float(in_range(x, "x"))
    return straight_through((x > 0.5).astype(x.dtype), x)


def hard_harden(x: ArrayLike) -> jax.Array:
    """The hard form of `harden`, which leaves Booleans as they are.

    Args:
        x: Booleans or soft bits of any shape.

    Returns:
        Booleans in the shape of `x`, true above ½.
    """
    return hard_bits(x)

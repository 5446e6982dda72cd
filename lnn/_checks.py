"""Checks on arguments that several modules share."""

from numbers import Integral
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from ._values import is_checking, require


def check_range(values: np.ndarray, what: str) -> None:
    outside = ~((values >= 0) & (values <= 1))
    if outside.any():
        index = np.argwhere(outside)[0].tolist()
        place = f" at index {index}" if index else ""
        raise ValueError(
            f"{what} must lie in [0, 1], but has {values[tuple(index)]}{place}; "
            "scale or clip it first"
        )


def is_concrete(x: Any) -> bool:
    return not any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(x))


def truth_values(x: ArrayLike, what: str = "the input") -> jax.Array:
    """`x` as floats. Under `jit`, only `train.run` checks its range."""
    if is_concrete(x):
        check_range(np.asarray(x), what)
    elif is_checking():
        x, what = jnp.asarray(x), what.replace("{", "{{").replace("}", "}}")
        message = f"{what} must lie in [0, 1], but has {{}}; scale or clip it first"
        require((x >= 0) & (x <= 1), message, x)
    return as_floats(x)


def rounded_truth_values(x: ArrayLike, what: str) -> jax.Array:
    """`truth_values` that forgives rounding, by which a sum of probabilities may pass 1."""
    x = as_floats(x)
    slack = min(64 * float(jnp.finfo(x.dtype).eps), 0.02)
    near = (x >= -slack) & (x <= 1 + slack)
    return truth_values(x + jax.lax.stop_gradient(jnp.where(near, x.clip(0, 1) - x, 0)), what)


def as_floats(x: ArrayLike) -> jax.Array:
    array = jnp.asarray(x)
    return array if jnp.issubdtype(array.dtype, jnp.floating) else array.astype(float)


def check_counts(least: int = 1, **counts: Any) -> None:
    for name, value in counts.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")

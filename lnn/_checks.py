"""Checks on arguments that several modules share."""

from numbers import Integral
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike


def check_range(values: np.ndarray, what: str) -> None:
    outside = ~((values >= 0) & (values <= 1))
    if outside.any():
        index = np.argwhere(outside)[0].tolist()
        place = f" at index {index}" if index else ""
        raise ValueError(
            f"{what} must lie in [0, 1], but has {values[tuple(index)]}{place}; "
            "scale or clip it first"
        )


def is_concrete(x: ArrayLike) -> bool:
    return not any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(x))


def truth_values(x: ArrayLike, what: str = "the input") -> jax.Array:
    """`x` as floats. Its range is checked unless it is being traced."""
    if is_concrete(x):
        check_range(np.asarray(x), what)
    return as_floats(x)


def as_floats(x: ArrayLike) -> jax.Array:
    array = jnp.asarray(x)
    return array if jnp.issubdtype(array.dtype, jnp.floating) else array.astype(float)


def check_counts(least: int = 1, **counts: Any) -> None:
    for name, value in counts.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")

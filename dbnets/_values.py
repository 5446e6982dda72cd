"""Checks on values, which concrete arrays meet at once, and traced ones under `train.run`."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import checkify


def is_checked(x: Any) -> bool:
    """Whether `require` can see these values: they are concrete, or `train.run` is checking."""
    return not isinstance(x, jax.core.Tracer) or is_checking()


def is_checking() -> bool:
    """`train.run` binds this axis. It makes the checks in a pass of its own, and trains without."""
    try:
        jax.lax.axis_size("value_checks")
    except NameError:
        return False
    return True


def require(valid: Any, message: str, values: Any = 0) -> None:
    """Refuse unless all is `valid`. A `{}` in the message shows the first bad one of `values`."""
    if isinstance(valid, jax.core.Tracer):
        if valid.size:
            first = jnp.broadcast_to(values, valid.shape).ravel()[valid.argmin()]
            checkify.debug_check(valid.all(), message, jax.lax.stop_gradient(first))
    elif not np.all(valid):
        first = np.broadcast_to(values, np.shape(valid)).flat[np.argmin(valid)]
        raise ValueError(message.format(first))


def inspectable(x: Any) -> Any:
    """In NumPy if it is concrete, where a check compiles nothing."""
    return x if isinstance(x, jax.core.Tracer) else np.asarray(x)


def checked_labels(labels: jax.Array, classes: int) -> jax.Array:
    """Where a label cannot be checked, one out of range makes the loss NaN. −1 would wrap."""
    if is_checked(labels):
        known = inspectable(labels)
        message = f"labels must be class numbers from 0 to {classes - 1}, but there is {{}}"
        require((known >= 0) & (known < classes), message, known)
    return jnp.where(labels < 0, np.int32(classes), labels) if labels.dtype.kind == "i" else labels


def check_scaled(x: jax.Array, layer: nn.Module) -> None:
    """Refuse a column that thresholds in [0, 1] cannot tell apart. Outliers are merely clipped."""
    if not is_checked(x) or not x.size:
        return
    columns = inspectable(x).reshape(-1, x.shape[-1])
    outside = ((columns < 0) | (columns > 1)).sum(axis=0)
    # Zeros do not count, since a column of amounts may have little else.
    mostly = outside > (abs(columns) > 0).sum(axis=0) / 2
    enough = outside > 1 - (layer.is_initializing() or is_checking())
    require(
        ~(mostly & enough & ((columns < -1) | (columns > 1.5))),
        f"on most rows, an input of {type(layer).__name__} lies outside [0, 1], as {{}} does; "
        "scale each column to that range",
        columns,
    )

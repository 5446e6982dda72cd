"""Random orders of a layer's inputs, kept among its weights.

A position is stored as the signs of its binary digits. So it is a float that `grad` accepts, and
neither weight decay nor a narrower type changes it.
"""

import jax
import jax.numpy as jnp
import numpy as np

from ._layer import Shape


def shuffles(key: jax.Array, shape: Shape) -> jax.Array:
    """An initializer of `(count, n, digits)`: that many permutations of n inputs."""
    count, n, digits = shape
    order = jnp.argsort(jax.random.bits(key, (count, n)), axis=-1)
    return jnp.where(order[..., None] >> np.arange(digits) & 1, 1.0, -1.0).astype(float)


def inputs_of(signs: jax.Array) -> jax.Array:
    """The positions that `shuffles` stored, `(count, n)`. Any signs give positions in range."""
    _, n, digits = signs.shape
    return jnp.sum((signs > 0) * 2 ** np.arange(digits), axis=-1, dtype=jnp.int32) % n

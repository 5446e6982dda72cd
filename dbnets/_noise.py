"""Gumbel noise on truth tables, with which each training step tries a nearby circuit."""

import math
from numbers import Real

import flax.linen as nn
import jax

from ._bits import guard, straight_through
from ._mode import drops_out


def with_noise(layer: nn.Module, tables: jax.Array, scale: float) -> jax.Array:
    """The tables, whose log-odds are perturbed while the layer trains. The derivative is 1."""
    if not (isinstance(scale, Real) and 0 <= scale < math.inf):
        raise ValueError(
            f"{type(layer).__name__}: noise must be a number of at least 0, not {scale!r}"
        )
    if not (scale and drops_out(layer)):
        return tables
    # An entry has two outcomes, and the difference of their Gumbel variables is logistic.
    noise = jax.random.logistic(layer.make_rng("dropout"), tables.shape, tables.dtype)
    log_odds = jax.scipy.special.logit(jax.lax.stop_gradient(tables)) + scale * noise
    return straight_through(guard(jax.nn.sigmoid(log_odds), log_odds > 0), tables)

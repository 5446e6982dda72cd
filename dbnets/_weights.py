"""Initial weights, and what is done to a whole tree of weights."""

import sys
import traceback
import warnings
from itertools import takewhile

import jax
import jax.numpy as jnp
import optax

from ._bits import is_high
from ._layer import BITS, KINDS, REALS, Initializer, Shape, Variables

# Just inside [0, 1], where clipping on use still passes the whole gradient.
_EDGE = 0.001


def uniform(low: float, high: float) -> Initializer:
    """Make an initializer that draws weights uniformly.

    Args:
        low: The lower end of the range.
        high: The upper end.

    Returns:
        A function `(key, shape) -> array`, for a layer's `initializer`.
    """

    def initialize(key: jax.Array, shape: Shape) -> jax.Array:
        return jax.random.uniform(key, shape, minval=low, maxval=high)

    return initialize


def bernoulli(share: float, high: float, low: float) -> Initializer:
    """Make an initializer that gives each weight one of two values at random.

    Args:
        share: The probability of `high`.
        high: One value, usually above ½.
        low: The other, usually below ½.

    Returns:
        A function `(key, shape) -> array`, for a layer's `initializer`.
    """

    def initialize(key: jax.Array, shape: Shape) -> jax.Array:
        return jnp.where(jax.random.bernoulli(key, share, shape), high, low).astype(float)

    return initialize


def pass_through(high: float = 0.9) -> Initializer:
    """Make an initializer of truth tables that copy their first pin, for `Gates` or `Lookup`.

    A deep net then starts as wires, through which both the signal and the gradient pass. This is
    the residual initialization of Petersen and others (2024).

    Args:
        high: An entry where the first pin is high, above ½ and below 1. The others are `1 − high`.

    Returns:
        A function `(key, shape) -> array`, for a layer's `initializer`.

    Examples:
        >>> pass_through(0.75)(jax.random.key(0), (1, 4)).tolist()
        [[0.25, 0.75, 0.25, 0.75]]
    """
    if not 0.5 < high < 1:
        raise ValueError(f"pass_through: high must be above 0.5 and below 1, not {high!r}")

    def initialize(key: jax.Array, shape: Shape) -> jax.Array:
        table = jnp.where(jnp.arange(shape[-1]) % 2, high, 1 - high).astype(float)
        return jnp.broadcast_to(table, shape)

    return initialize


def clipped_normal(mean: float) -> Initializer:
    def initialize(key: jax.Array, shape: Shape) -> jax.Array:
        return jnp.clip(mean + 0.5 * jax.random.normal(key, shape), _EDGE, 1 - _EDGE)

    return initialize


def harden_weights(variables: Variables) -> Variables:
    """Round a net's bit weights to Booleans.

    Args:
        variables: Linen variables or NNX state. It warns if they hold no weights of a `Layer`.

    Returns:
        The same tree with each bit weight `w` as `w > ½`. Real weights stay as they are.
    """
    _warn_unless_ours(variables, "harden_weights")
    return jax.tree.map_with_path(
        lambda path, w: is_high(jnp.asarray(w)) if name_of(path).endswith(BITS) else w, variables
    )


def stay_in_range() -> optax.GradientTransformation:
    """Keep the layers' weights inside [0, 1] as they train.

    Without it, a weight that leaves the range gets no more gradient, as in the paper. It takes
    Linen variables or NNX state, and warns if they hold no weights of a `Layer`.

    Returns:
        An optax transformation to put last in a chain, as in
        `optax.chain(optax.adam(0.02), stay_in_range())`. Its `update` needs the parameters.
    """

    def shortened(path: jax.tree_util.KeyPath, update: jax.Array, w: jax.Array) -> jax.Array:
        if not name_of(path).endswith((BITS, REALS)):
            return update
        return jnp.clip(w + update, _EDGE, 1 - _EDGE) - w

    def transform(updates: Variables, params: Variables) -> Variables:
        if params is None:
            raise ValueError("stay_in_range needs the weights: pass them to the optimizer's update")
        _warn_unless_ours(params, "stay_in_range")
        return jax.tree.map_with_path(shortened, updates, params)

    return optax.stateless(transform)


def name_of(path: jax.tree_util.KeyPath) -> str:
    """A parameter's own name. NNX, and Linen's `with_partitioning`, box it under `.value`."""
    names = (getattr(step, "key", getattr(step, "name", "")) for step in reversed(path))
    return next((str(name) for name in names if name != "value"), "")


def _warn_unless_ours(variables: Variables, caller: str) -> None:
    names = [name_of(path) for path, _ in jax.tree.leaves_with_path(variables)]
    if names and not any(name.endswith(KINDS) for name in names):
        # An update is called through optax's chain, or NNX's optimizer.
        frames = traceback.walk_stack(sys._getframe())
        packages = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames)
        depth = len(list(takewhile({"dbnets", "optax", "flax", "jax"}.__contains__, packages)))
        warnings.warn(
            f"{caller} does nothing here: it knows a layer's weights by names that end in "
            f"{' or '.join(KINDS)}, and this tree has none",
            stacklevel=depth + 1,
        )

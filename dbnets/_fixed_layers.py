"""Layers without weights."""

import math
from numbers import Integral

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from ._bits import harden
from ._hard import hard_and, hard_count_hot, hard_majority, hard_or
from ._layer import Layer, check_sizes
from ._luts import Cost, counter, gate_tree
from ._mode import drops_out
from ._soft import check_rate, soft_and, soft_count_hot, soft_dropout, soft_majority, soft_or


class WithNegations(Layer):
    """The inputs, then their negations. Maps `(..., n)` to `(..., 2n)`.

    Unlike `[x, 1 - x]`, it hardens correctly at and next to ½.
    """

    def soft(self, x: jax.Array) -> jax.Array:
        return jnp.concatenate([x, 1 - x], axis=-1)

    def hard(self, x: jax.Array) -> jax.Array:
        return jnp.concatenate([x, ~x], axis=-1)

    def lut_cost(self, x: jax.Array) -> Cost:
        return jnp.concatenate([x, x], axis=-1), 0.0


class AllOf(Layer):
    """`soft_and` as a layer: whether all inputs are high. Maps `(..., n)` to `(...)`."""

    def soft(self, x: jax.Array) -> jax.Array:
        return soft_and(x)

    def hard(self, x: jax.Array) -> jax.Array:
        return hard_and(x)

    def lut_cost(self, x: jax.Array) -> Cost:
        return gate_tree(x.sum(axis=-1))


class AnyOf(Layer):
    """`soft_or` as a layer: whether any input is high. Maps `(..., n)` to `(...)`."""

    def soft(self, x: jax.Array) -> jax.Array:
        return soft_or(x)

    def hard(self, x: jax.Array) -> jax.Array:
        return hard_or(x)

    def lut_cost(self, x: jax.Array) -> Cost:
        return gate_tree(x.sum(axis=-1))


class Majority(Layer):
    """`soft_majority` as a layer: whether most inputs are high. Maps `(..., n)` to `(...)`.

    Attributes:
        direct: Find the median by sorting, which is far slower.
    """

    direct: bool = False

    def soft(self, x: jax.Array) -> jax.Array:
        return soft_majority(x, direct=self.direct)

    def hard(self, x: jax.Array) -> jax.Array:
        return hard_majority(x)

    def lut_cost(self, x: jax.Array) -> Cost:
        return counter(x.sum(axis=-1))


class CountHot(Layer):
    """`soft_count_hot` as a layer: the number of low inputs, one-hot.

    Maps `(..., n)` to `(..., n + 1)`.
    """

    def soft(self, x: jax.Array) -> jax.Array:
        return soft_count_hot(x)

    def hard(self, x: jax.Array) -> jax.Array:
        return hard_count_hot(x)


class Harden(Layer):
    """`harden` as a layer, so that the loss sees just what the hard net would output.

    The output has the shape of the input.
    """

    def soft(self, x: jax.Array) -> jax.Array:
        return harden(x)

    def hard(self, x: jax.Array) -> jax.Array:
        return x

    def lut_cost(self, x: jax.Array) -> Cost:
        return x, 0.0


class Dropout(Layer):
    """`soft_dropout` as a layer. It acts only when `apply` is given `rngs={"dropout": key}`.

    Inside `nnx.bridge.ToNNX` it follows `train()` and `eval()`, once either has been called. The
    output has the shape of the input.

    Attributes:
        rate: The probability that a bit is changed.
        flip: If False, a changed bit is set to 0, and not negated.
    """

    rate: float
    flip: bool = True

    def soft(self, x: jax.Array) -> jax.Array:
        check_rate(self.rate)
        if not drops_out(self):
            return x
        return soft_dropout(self.make_rng("dropout"), x, self.rate, flip=self.flip)

    def hard(self, x: jax.Array) -> jax.Array:
        return x

    def lut_cost(self, x: jax.Array) -> Cost:
        return x, 0.0


class Reshape(nn.Module):
    """Reshape the last axes, in row-major order. By default `(..., a, b)` becomes `(..., a × b)`.

    Attributes:
        shape: Their new shape. One size may be −1, for whatever is left.
        axes: How many of the last axes to replace.
    """

    shape: tuple[int, ...] = (-1,)
    axes: int = 2

    def __call__(self, x: ArrayLike) -> jax.Array:
        """Reshape `x`.

        Args:
            x: An array with at least `axes` axes.

        Returns:
            The same values, `(..., *shape)`.
        """
        check_sizes(self, "axes")
        if not _is_shape(self.shape):
            raise ValueError(
                "Reshape: shape must be a tuple of whole numbers of at least 1, of which one may "
                f"be -1, not {self.shape!r}"
            )
        x = jnp.asarray(x)
        size, known = math.prod(x.shape[-self.axes :]), abs(math.prod(self.shape))
        fits = size % known == 0 if -1 in self.shape else size == known
        if x.ndim < self.axes or not fits:
            raise ValueError(f"cannot give the last {self.axes} axes of {x.shape} {self.shape}")
        shape = (size // known if length == -1 else length for length in self.shape)
        return x.reshape(*x.shape[: -self.axes], *shape)


def _is_shape(shape: object) -> bool:
    if not isinstance(shape, tuple | list) or shape.count(-1) > 1:
        return False
    return all(isinstance(size, Integral) and (int(size) >= 1 or size == -1) for size in shape)

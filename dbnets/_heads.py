"""Classification heads. Each gives the same class in the soft and in the hard reading."""

from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from ._bits import harden, straight_through
from ._hard import count, hard_count_hot, overlap
from ._layer import Initializer, Layer, Shape, check_sizes
from ._luts import Cost, ballot, nonzero
from ._soft import soft_count_hot, soft_xnor
from ._weights import uniform

Array = TypeVar("Array", jax.Array, np.ndarray)


def _buckets(head: "Votes | ClassVotes | CountHead", x: Array) -> Array:
    check_sizes(head, "classes")
    if x.shape[-1] % head.classes:
        raise ValueError(
            f"{type(head).__name__} cannot cut {x.shape[-1]} bits into {head.classes} equal buckets"
        )
    return x.reshape(*x.shape[:-1], head.classes, x.shape[-1] // head.classes)


class Votes(Layer):
    """A head that cuts the inputs into equal buckets, one for each class, and counts high bits.

    Maps `(..., n)` to votes, `(..., classes)`, which serve as logits.

    Attributes:
        classes: The number of classes, which must divide n.
    """

    classes: int

    def soft(self, x: jax.Array) -> jax.Array:
        return jnp.sum(_buckets(self, harden(x)), axis=-1)

    def hard(self, x: jax.Array) -> jax.Array:
        return count(_buckets(self, x))

    def lut_cost(self, x: jax.Array) -> Cost:
        cast = _buckets(self, x).sum(axis=-1)
        return ballot(cast, cast)


class ClassVotes(Layer):
    """`Votes`, in which each bit gives its one class a trained 0, ±1, ±2, ±4, … votes.

    Maps `(..., n)` to votes, `(..., classes)`. In hardware a power of two is a single bit to add,
    and a gate with no vote leaves the circuit.

    Attributes:
        classes: The number of classes, which must divide n.
        most: The largest vote, a power of two.
        initializer: For the weights, `(classes, n / classes)`, where ½ is no vote and 1 is `most`.
            By default `uniform(0.7, 0.75)`.
    """

    classes: int
    most: int = 4
    initializer: Initializer = uniform(0.7, 0.75)

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        check_sizes(self, "most")
        if self.most & (self.most - 1):
            raise ValueError(f"ClassVotes: most must be a power of two, not {self.most}")
        buckets = _buckets(self, np.empty(shape[-1:])).shape
        wanted = (self.reals("votes", self.initializer, buckets) - 0.5) * (2 * self.most)
        size = (abs(wanted) > 0.5).astype(wanted.dtype)
        for power in range(int(self.most).bit_length() - 1):
            size = jnp.where(abs(wanted) > 1.5 * 2**power, 2 * size, size)
        return (straight_through(jnp.sign(wanted) * size, wanted),)

    def soft(self, x: jax.Array, votes: jax.Array) -> jax.Array:
        return jnp.sum(_buckets(self, harden(x)) * votes, axis=-1)

    def hard(self, x: jax.Array, votes: jax.Array) -> jax.Array:
        return count(_buckets(self, x) * votes.astype(jnp.int32))

    def lut_cost(self, x: jax.Array, votes: jax.Array) -> Cost:
        cast = jnp.sum(_buckets(self, x) * nonzero(votes), axis=-1)
        return ballot(cast, cast)


class NotVotes(Layer):
    """`Not(width)`, flattened, then `Votes(classes)`, as two matrix products.

    Maps `(..., n)` to votes, `(..., classes)`.

    Attributes:
        width: The number of copies of the input, a multiple of `classes`.
        classes: The number of classes.
        initializer: For the weights, `(width, n)`. By default `uniform(0.49, 0.51)`.
        direct: Build all the negated copies, which is slower.
    """

    width: int
    classes: int
    initializer: Initializer = uniform(0.49, 0.51)
    direct: bool = False

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        check_sizes(self, "width", "classes")
        if self.width % self.classes:
            raise ValueError(
                f"NotVotes cannot share {self.width} rows among {self.classes} classes"
            )
        w = self.bits("w", self.initializer, (self.width, shape[-1]))
        return (w.reshape(self.classes, -1, shape[-1]),)

    def soft(self, x: jax.Array, w: jax.Array) -> jax.Array:
        if self.direct:
            return jnp.sum(harden(soft_xnor(w, x[..., None, None, :])), axis=(-2, -1))
        unhardened = 2 * (x - 0.5) @ jnp.sum(w - 0.5, axis=1).T
        return straight_through(self.hard(x > 0.5, w > 0.5).astype(unhardened.dtype), unhardened)

    def hard(self, x: jax.Array, w: jax.Array) -> jax.Array:
        negated = jnp.sum(~w, axis=1, dtype=jnp.int32)
        return overlap(x, w.shape[1] - 2 * negated, w.shape[1]) + count(negated)


class CountHead(Layer):
    """A head for ordered classes: with L of n inputs low, the class is ⌊L · classes / (n + 1)⌋.

    Maps `(..., n)` to one-hot logits, `(..., classes)`.

    Attributes:
        classes: The number of classes, which must divide n + 1.
    """

    classes: int

    def soft(self, x: jax.Array) -> jax.Array:
        return harden(jnp.max(_buckets(self, soft_count_hot(x)), axis=-1))

    def hard(self, x: jax.Array) -> jax.Array:
        return jnp.any(_buckets(self, hard_count_hot(x)), axis=-1)


class BitHead(Layer):
    """A head for two classes, which turns one bit y into the logits `[y, 1 − y]`.

    Maps `(..., 1)` to `(..., 2)`. High means class 0.
    """

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        if shape[-1] != 1:
            raise ValueError(f"BitHead needs one bit, (..., 1), not {shape}")
        return ()

    def soft(self, x: jax.Array) -> jax.Array:
        return jnp.concatenate([x, 1 - x], axis=-1)

    def hard(self, x: jax.Array) -> jax.Array:
        return jnp.concatenate([x, ~x], axis=-1)

    def lut_cost(self, x: jax.Array) -> Cost:
        return jnp.concatenate([x, x], axis=-1), 0.0

"""The paper's layers with weights. A layer of width k on n inputs holds k × n of them."""

from typing import ClassVar

import jax
import jax.numpy as jnp

from ._bits import harden
from ._hard import hard_implies, hard_keep, hard_threshold, hard_xnor, hard_xor, overlap
from ._layer import Initializer, Layer, Shape
from ._luts import Cost, gate_tree
from ._neurons import and_neurons, and_neurons_direct
from ._soft import keep, soft_implies, soft_keep, soft_threshold, soft_xnor, soft_xor
from ._values import check_scaled
from ._weights import clipped_normal, uniform


class _Wide(Layer):
    width: int
    initializer: Initializer = uniform(0, 1)

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        return (self.bits("w", self.initializer, (self.width, shape[-1])),)


class _Gates(_Wide):
    def lut_cost(self, x: jax.Array, w: jax.Array) -> Cost:
        return gate_tree(x @ harden(w).T)


class Not(_Wide):
    """`width` copies of the input, each bit negated where its weight is low.

    Maps `(..., n)` to `(..., width, n)`.

    Attributes:
        width: The number of copies.
        initializer: For the weights, `(width, n)`. By default `uniform(0.49, 0.51)`.
    """

    initializer: Initializer = uniform(0.49, 0.51)

    def soft(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return soft_xnor(w, x[..., None, :])

    def hard(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return hard_xnor(w, x[..., None, :])

    def lut_cost(self, x: jax.Array, w: jax.Array) -> Cost:
        return x[..., None, :] * jnp.ones_like(w), 0.0


class MaskToTrue(_Wide):
    """`width` copies of the input, each bit set to true where its weight is low.

    Maps `(..., n)` to `(..., width, n)`.

    Attributes:
        width: The number of copies.
        initializer: For the weights, `(width, n)`. By default `uniform(0, 1)`.
        packed: Use margin packing, so that weight and input both get a gradient, not a plain max.
    """

    packed: bool = True

    def soft(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return soft_implies(w, x[..., None, :], packed=self.packed)

    def hard(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return hard_implies(w, x[..., None, :])


class MaskToFalse(_Wide):
    """`width` copies of the input, each bit set to false where its weight is low.

    Maps `(..., n)` to `(..., width, n)`.

    Attributes:
        width: The number of copies.
        initializer: For the weights, `(width, n)`. By default `uniform(0, 1)`.
        packed: Use margin packing, so that weight and input both get a gradient, not a plain min.
    """

    packed: bool = True

    def soft(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return soft_keep(w, x[..., None, :], packed=self.packed)

    def hard(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return hard_keep(w, x[..., None, :])


class And(_Gates):
    """`width` ANDs of the inputs whose weights are high. With none chosen, an AND is true.

    Maps `(..., n)` to `(..., width)`. It cannot negate an input: put `WithNegations` first.

    Attributes:
        width: The number of ANDs.
        initializer: For the weights, `(width, n)`. By default nearly all start low: normal with
            mean −1 and standard deviation ½, clipped to just inside [0, 1].
        direct: Build all the masked inputs at once. That takes n times the memory, and allows
            forward-mode differentiation.
    """

    initializer: Initializer = clipped_normal(-1)
    direct: bool = False

    def soft(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return (and_neurons_direct if self.direct else and_neurons)(w, x)

    def hard(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return overlap(~x, w) == 0


class Or(_Gates):
    """`width` ORs of the inputs whose weights are high. With none chosen, an OR is false.

    Maps `(..., n)` to `(..., width)`. It cannot negate an input: put `WithNegations` first.

    Attributes:
        width: The number of ORs.
        initializer: For the weights, `(width, n)`. By default most start high: normal with mean 1
            and standard deviation ½, clipped to just inside [0, 1].
        direct: Build all the masked inputs at once. That takes n times the memory, and allows
            forward-mode differentiation.
    """

    initializer: Initializer = clipped_normal(1)
    direct: bool = False

    def soft(self, x: jax.Array, w: jax.Array) -> jax.Array:
        if self.direct:
            return jnp.max(keep(w, x[..., None, :]), axis=-1)
        return 1 - and_neurons(w, 1 - x)

    def hard(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return overlap(x, w) > 0


class Xor(_Gates):
    """`width` parities of the inputs whose weights are high. Maps `(..., n)` to `(..., width)`.

    Attributes:
        width: The number of parities.
        initializer: For the weights, `(width, n)`. By default `uniform(0, 1)`.
    """

    def soft(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return soft_xor(soft_keep(w, x[..., None, :], packed=False))

    def hard(self, x: jax.Array, w: jax.Array) -> jax.Array:
        return hard_xor(hard_keep(w, x[..., None, :]))


class Encoder(Layer):
    """`width` tests `v > t` of each real input `v`. The thresholds are trained, and stay real.

    Maps numbers scaled to [0, 1], `(..., n)`, to bits, `(..., n, width)`. Outliers are clipped,
    but an input that lies mostly outside that range is refused.

    Attributes:
        width: The number of thresholds on each input.
        initializer: For the thresholds, `(n, width)`. By default `uniform(0, 1)`.
    """

    width: int
    initializer: Initializer = uniform(0, 1)
    reads_reals: ClassVar[bool] = True

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        return (self.reals("t", self.initializer, (shape[-1], self.width)),)

    def soft(self, x: jax.Array, t: jax.Array) -> jax.Array:
        check_scaled(x, self)
        return soft_threshold(t, x[..., None])

    def hard(self, x: jax.Array, t: jax.Array) -> jax.Array:
        check_scaled(x, self)
        return hard_threshold(t, x[..., None])

    def lut_cost(self, x: jax.Array, t: jax.Array) -> Cost:
        return x[..., None] * jnp.ones_like(t), 0.0

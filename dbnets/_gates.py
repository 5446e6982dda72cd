"""Two-input gates, alone and as trees that slide over an image.

The layers are those of Petersen and others, "Deep Differentiable Logic Gate Networks" (2022) and
"Convolutional Differentiable Logic Gate Networks" (2024). A gate is trained as the four entries of
its truth table, and not as a mixture of sixteen.
"""

from collections.abc import Callable
from numbers import Integral

import jax
import jax.numpy as jnp

from ._bits import harden, straight_through
from ._images import windows
from ._indexing import take
from ._layer import Initializer, Layer, Shape, check_sizes
from ._luts import Cost, gate_tree
from ._noise import with_noise
from ._sharding import varying_alike
from ._tables import by_columns, entries_of, look_up, slopes_of, sources_of
from ._weights import pass_through, uniform
from ._wiring import inputs_of, shuffles


class Gates(Layer):
    """`width` gates, each of which learns to be one of the sixteen functions of two inputs.

    Maps `(..., n)` to `(..., width)`. The key of `init` draws each pin's candidate inputs, which
    are kept with the weights. The soft output is the entry of the gate's truth table for the
    hardened inputs, as in `Lookup`, so the layer is hard-equivalent. With `relaxed`, or while
    `noise` acts, it is not.

    Attributes:
        width: The number of gates.
        choices: The most inputs among which a pin learns to choose. With 1 the wiring is random and
            fixed, and with None a pin may read any input.
        initializer: For the tables, `(gates, 4)`. The first pin is the lower address bit. By
            default `pass_through()`, so that each gate starts as a wire.
        noise: The scale of Gumbel noise on the tables while they train, as for `Lookup`.
        relaxed: Read inputs and entries as independent probabilities, and output the probability
            that the gate is high. That equals the hard form only once they are all 0 or 1.

    Examples:
        >>> import dbnets
        >>> xor = Gates(1, choices=1, initializer=lambda key, shape: jnp.array([[0.0, 1, 1, 0]]))
        >>> x = jnp.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        >>> dbnets.apply_hard(xor, xor.init(jax.random.key(0), x), x).ravel().tolist()
        [False, True, True, False]
    """

    width: int
    choices: int | None = 16
    initializer: Initializer = pass_through()
    noise: float = 0.0
    relaxed: bool = False

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        check_sizes(self, "width")
        return self._wired(self.width, shape[-1])

    def _wired(self, gates: int, n: int) -> tuple[jax.Array, ...]:
        """The tables, the inputs on offer and, if the pins choose among those, their scores."""
        if self.choices is not None:
            check_sizes(self, "choices")
        tables = self.bits("tables", self.initializer, (gates, 4))
        if self.choices == 1 and n > 1:
            # Each shuffle is cut into pairs, so a gate's two inputs differ and none is favoured.
            pairs = n // 2
            order = self._shuffles(-(-gates // pairs), n)
            return tables, order[:, : 2 * pairs].ravel()[: 2 * gates]
        # `look_up` deals pins and inputs out in turn, so each pin gets a shuffle of its own.
        hands = -(-n // (self.choices or n))
        sizes = (2 * hands, -(-gates // hands), -(-n // hands))
        return (
            tables,
            self._shuffles(2, n).T.ravel(),
            self.scores("wiring", uniform(0, 0.25), sizes),
        )

    def _shuffles(self, count: int, n: int) -> jax.Array:
        return inputs_of(self.scores("order", shuffles, (count, n, n.bit_length())))

    def soft(self, x: jax.Array, tables: jax.Array, *wiring: jax.Array) -> jax.Array:
        return by_columns(self._soft_gates, x, with_noise(self, tables, self.noise), *wiring)

    def _soft_gates(
        self, x: jax.Array, tables: jax.Array, offered: jax.Array, scores: jax.Array | None = None
    ) -> jax.Array:
        x = take(x, offered)
        if scores is None:
            return self._interpolated(x[::2], x[1::2], tables)
        if not self.relaxed:
            return look_up(*varying_alike(x, tables, scores))
        first, second = take(x, sources_of(scores, len(x), tables))
        # The wiring learns as it does in the hard-equivalent form. This term is zero.
        chosen = look_up(*varying_alike(*jax.lax.stop_gradient((x, tables)), scores))
        return self._interpolated(first, second, tables) + (chosen - jax.lax.stop_gradient(chosen))

    def _interpolated(self, a: jax.Array, b: jax.Array, tables: jax.Array) -> jax.Array:
        if not self.relaxed:
            a, b = (straight_through((pin > 0.5).astype(pin.dtype), pin) for pin in (a, b))
        neither, only_a, only_b, both = tables.T[..., None]
        y = (1 - b) * ((1 - a) * neither + a * only_a) + b * ((1 - a) * only_b + a * both)
        return straight_through(jnp.clip(y, 0, 1), y) if self.relaxed else y

    def hard(self, x: jax.Array, tables: jax.Array, *wiring: jax.Array) -> jax.Array:
        return by_columns(entries_of, x, tables, _sources(tables, *wiring))

    def lut_cost(self, x: jax.Array, tables: jax.Array, *wiring: jax.Array) -> Cost:
        return gate_tree(_reads(x[..., _sources(tables, *wiring)], tables))


class ConvGates(Gates):
    """`width` binary trees of `Gates`, each of which slides over an image and gives one channel.

    Maps `(..., image height, image width, channels)` to `(..., rows, columns, width)`. A tree has
    `2**depth − 1` gates, and reads `2**depth` bits of a window. A side of s pixels gives
    `(s + 2 × padding − size) // stride + 1` windows. `OrPool` usually follows.

    Attributes:
        width: The number of trees, which all windows share.
        choices: As for `Gates`, for the pins that read the window.
        initializer: As for `Gates`, for each level's tables.
        noise: As for `Gates`. All windows get the same noise.
        relaxed: As for `Gates`.
        size: The side of a window, in pixels.
        stride: The step from one window to the next, in pixels.
        padding: The width of a frame of low pixels around the image.
        depth: The levels of gates in a tree.
    """

    size: int = 3
    stride: int = 1
    padding: int = 0
    depth: int = 2

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        check_sizes(self, "width", "size", "stride", "depth")
        if not isinstance(self.padding, Integral) or self.padding < 0:
            raise ValueError(
                f"ConvGates: padding must be a whole number of at least 0, not {self.padding!r}"
            )
        if len(shape) < 3 or min(shape[-3:-1]) + 2 * self.padding < self.size:
            raise ValueError(
                f"ConvGates needs (..., height, width, channels) that, with its padding, are at "
                f"least {self.size} × {self.size}, not {shape}"
            )
        gates = [self.width * 2**level for level in reversed(range(self.depth))]
        upper = [
            self.bits(f"level_{level}", self.initializer, (gates[level], 4))
            for level in range(1, self.depth)
        ]
        return *upper, *self._wired(gates[0], self.size**2 * shape[-1])

    def soft(self, x: jax.Array, *weights: jax.Array) -> jax.Array:
        def level(x: jax.Array, tables: jax.Array) -> jax.Array:
            return self._interpolated(x[: len(tables)], x[len(tables) :], tables)

        tables = [with_noise(self, each, self.noise) for each in weights[: self.depth]]
        return self._trees(self._soft_gates, level, x, *tables, *weights[self.depth :])

    def hard(self, x: jax.Array, *weights: jax.Array) -> jax.Array:
        def leaves(x: jax.Array, tables: jax.Array, *wiring: jax.Array) -> jax.Array:
            return entries_of(x, tables, _sources(tables, *wiring))

        def level(x: jax.Array, tables: jax.Array) -> jax.Array:
            return entries_of(x, tables, jnp.arange(len(x)).reshape(2, -1))

        return self._trees(leaves, level, x, *weights)

    def lut_cost(self, x: jax.Array, *weights: jax.Array) -> Cost:
        def leaves(x: jax.Array, tables: jax.Array, *wiring: jax.Array) -> jax.Array:
            return _reads(x.T[:, _sources(tables, *wiring)], tables).T

        def level(x: jax.Array, tables: jax.Array) -> jax.Array:
            return _reads(x.T.reshape(-1, 2, len(tables)), tables).T

        return gate_tree(self._trees(leaves, level, x, *weights))

    def _trees(
        self,
        leaves: Callable[..., jax.Array],
        level: Callable[[jax.Array, jax.Array], jax.Array],
        x: jax.Array,
        *weights: jax.Array,
    ) -> jax.Array:
        """Each level pairs the first half of the gates below it with the second half."""

        def of_columns(x: jax.Array, *weights: jax.Array) -> jax.Array:
            x = leaves(x, *weights[self.depth - 1 :])
            for tables in weights[: self.depth - 1]:
                x = level(x, tables)
            return x

        frame = [(0, 0)] * (x.ndim - 3) + [(self.padding, self.padding)] * 2 + [(0, 0)]
        return by_columns(of_columns, windows(jnp.pad(x, frame), self.size, self.stride), *weights)


def _sources(tables: jax.Array, offered: jax.Array, scores: jax.Array | None = None) -> jax.Array:
    """The input that each pin reads, `(2, gates)`."""
    if scores is None:
        return offered.reshape(-1, 2).T
    return take(offered, sources_of(scores, len(offered), tables))


def _reads(pins: jax.Array, tables: jax.Array) -> jax.Array:
    """The sum of `pins`, `(..., 2, gates)`, over those on which a gate depends."""
    return jnp.sum(pins * jnp.max(slopes_of(harden(tables)) ** 2, axis=-1), axis=-2)

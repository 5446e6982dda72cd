"""Trained lookup tables with learned wiring.

The idea is that of Bacellar and others, "Differentiable Weightless Neural Networks" (2024). The
slopes here are plain differences of a table's entries.
"""

import jax

from ._forms import MOST_ADDRESS_BITS
from ._layer import Initializer, Layer, Shape, check_sizes
from ._luts import LUT_INPUTS, Cost
from ._noise import with_noise
from ._sharding import varying_alike
from ._tables import by_columns, entries_of, look_up, sources_of
from ._weights import uniform


class Lookup(Layer):
    """`width` gates, each a trained truth table of `fan_in` inputs that it learns to choose.

    Maps `(..., n)` to `(..., width)`. Each pin of a gate has a fixed set of candidate inputs and a
    trained score for each, and reads the one with the highest. The soft output is the table's entry
    for the hardened inputs. A gate of up to six inputs is one lookup table (LUT) of an FPGA.

    Attributes:
        width: The number of gates.
        fan_in: The pins of a gate, from 1 to 8, and at most n.
        choices: The most candidates for a pin. Fewer train faster. With None a gate's pins divide
            all n inputs among them. No two pins of a gate ever read the same input.
        initializer: For the tables, `(width, 2**fan_in)`. The first pin is the lowest address bit.
            By default `uniform(0.35, 0.65)`.
        noise: The scale of Gumbel noise on the log-odds of the tables' entries. At 1, an entry w is
            high with probability w. Like `Dropout`, it acts only when `apply` is given
            `rngs={"dropout": key}`, or in NNX's training mode.
    """

    width: int
    fan_in: int = LUT_INPUTS
    choices: int | None = None
    initializer: Initializer = uniform(0.35, 0.65)
    noise: float = 0.0

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        check_sizes(self, "width", "fan_in", *["choices"] * (self.choices is not None))
        n = shape[-1]
        if self.fan_in > min(n, MOST_ADDRESS_BITS):
            raise ValueError(
                f"Lookup: fan_in must be at most {MOST_ADDRESS_BITS}, and at most the {n} inputs, "
                f"not {self.fan_in}"
            )
        hands = max(self.fan_in, -(-n // (self.choices or n)))
        sizes = (hands, -(-self.width * self.fan_in // hands), -(-n // hands))
        tables = self.bits("tables", self.initializer, (self.width, 2**self.fan_in))
        return tables, self.scores("wiring", uniform(0, 0.25), sizes)

    def soft(self, x: jax.Array, tables: jax.Array, scores: jax.Array) -> jax.Array:
        tables = with_noise(self, tables, self.noise)
        return by_columns(lambda *arrays: look_up(*varying_alike(*arrays)), x, tables, scores)

    def hard(self, x: jax.Array, tables: jax.Array, scores: jax.Array) -> jax.Array:
        return by_columns(entries_of, x, tables, sources_of(scores, x.shape[-1], tables))

    def lut_cost(self, x: jax.Array, tables: jax.Array, scores: jax.Array) -> Cost:
        # A wider table is several LUTs, and one more to choose among them.
        luts = 1 if self.fan_in <= LUT_INPUTS else 2 ** (self.fan_in - LUT_INPUTS) + 1
        return x[..., sources_of(scores, x.shape[-1], tables)].sum(axis=-2), float(luts)

"""The whole network: bounds, logic layers and the head."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from ._config import Config
from ._layers import LearnedBounds, LogicSelectionLayer, Wiring, read_wiring
from ._mode import drops_out
from ._operators import as_float

Variables = Mapping[str, Any]

_MASKS = 8


class RNS(nn.Module):
    """A rule network: conditions in, class scores out.

    The parameters are `logic_0`, `logic_1`, … (see `LogicSelectionLayer`), `head` (a dense
    layer) and, if the network is given numbers, `bounds` (see `LearnedBounds`).

    Attributes:
        n_classes: Number of scores. With 1, `loss` treats it as a regression.
        config: The layers' widths and the other settings. By default `Config()`.

    Examples:
        >>> net, x = RNS(3, Config(widths=(8, 4))), jnp.ones((5, 6))
        >>> net.apply(net.init(jax.random.key(0), x), x).shape
        (5, 3)
    """

    n_classes: int
    config: Config = Config()
    #: Marks the module as logic, for `dbnets.split_front_end`.
    is_logic: ClassVar[bool] = True

    def setup(self) -> None:
        config = self.config
        self.bounds = LearnedBounds(config.bounds, local=config.local_bounds)
        self.logic = [
            LogicSelectionLayer(
                width,
                negation=config.negation and depth == 0,
                ties=config.ties,
                free_polarity=config.free_polarity,
                initial_connections=config.initial_connections,
                direct=config.direct,
                unconnected=config.unconnected,
                initial_margin=config.initial_margin,
                falloff=config.falloff,
            )
            for depth, width in enumerate(config.widths)
        ]
        # GPUs round float32 operands by default, which would move the scores.
        self.head = nn.Dense(
            self.n_classes,
            use_bias=config.bias,
            kernel_init=nn.initializers.normal(0.01),
            precision="highest",
            dot_general=_head_product,
        )

    def __call__(
        self, x: ArrayLike, numbers: ArrayLike | None = None, *, dropout: Any = None
    ) -> jax.Array:
        """Compute class scores. Dropout acts only when `apply` is given `rngs={"dropout": key}`.

        Inside `nnx.bridge.ToNNX` it follows `train()` and `eval()`, once either has been called.

        Args:
            x: Conditions, true where above 0, `(..., conditions)`.
            numbers: Values in [0, 1] or NaN, `(..., numbers)`, on which to train thresholds. With
                None the network reads only `x`.
            dropout: A rate in place of the config's. It may be traced.

        Returns:
            Logits, `(..., n_classes)`, or the predicted number if there is one score.
        """
        z, rate = self.rules(x, numbers), self.config.dropout if dropout is None else dropout
        if not (self.config.sparse_head and self.config.bias):
            return self.head(z)
        # Otherwise every weight of a rare rule would also act as a bias.
        operators = self._read_by_head([layer.operators() for layer in self.logic])
        z += jax.lax.stop_gradient(operators)
        if (dropout is not None or rate) and drops_out(self):
            # Rows share a few masks, since random numbers are slow on a CPU.
            groups = math.gcd(_MASKS, z.size // z.shape[-1])
            kept = jax.random.bernoulli(
                self.make_rng("dropout"), 1 - rate, (groups, 1, z.shape[-1])
            )
            z = (z.reshape(groups, -1, z.shape[-1]) * kept / (1 - rate)).reshape(z.shape)
        return self.head(z)

    def rules(self, x: ArrayLike, numbers: ArrayLike | None = None) -> jax.Array:
        """Compute which rules hold. Call it as `net.apply(variables, x, method="rules")`.

        Args:
            x: Conditions, true where above 0, `(..., conditions)`.
            numbers: Values in [0, 1] or NaN, `(..., numbers)`, on which to train thresholds. Their
                tests follow `x` among the first layer's inputs.

        Returns:
            ±1 for each neuron that the head reads, `(..., widths[-1])`, or with `skip`,
            `(..., sum(widths))`.
        """
        x = as_float(x)
        if numbers is not None:
            x = jnp.concatenate([x, self.bounds(numbers)], axis=-1)
        operators, outputs = None, []
        for layer in self.logic:
            outputs.append(x := layer(x, operators))
            operators = layer.operators() if self.config.hcc else None
        return self._read_by_head(outputs)

    def _read_by_head(self, layers: list[jax.Array]) -> jax.Array:
        return jnp.concatenate(layers, axis=-1) if self.config.skip else layers[-1]


def _head_product(x: jax.Array, kernel: jax.Array, _axes: Any, precision: Any = None) -> jax.Array:
    # The barrier keeps XLA from a layout in which the kernel's gradient is far slower on a CPU.
    return jnp.inner(x, jax.lax.optimization_barrier(kernel.T), precision=precision)


def wirings(net: RNS, variables: Variables) -> list[Wiring]:
    """The logic that each layer computes with these variables."""
    layers: list[Wiring] = []
    for depth in range(len(net.config.widths)):
        operators = layers[-1].operators if layers and net.config.hcc else None
        layers.append(read_wiring(variables["params"][f"logic_{depth}"], operators))
    return layers

"""The layers and the network as Flax modules."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from ._checks import check_counts
from ._network import Layer, forward


class LukasiewiczLayer(nn.Module):
    """`features` neurons, with the parameters "weights" and "bias" of a `Layer`.

    Attributes:
        features: The number of neurons.
        leak: See `psi`.
        param_dtype: The parameters' type.
    """

    features: int
    leak: float = 0.0
    param_dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        check_counts(features=self.features)
        return forward([_layer(self, self.features, _width(x))], x, leak=self.leak)


class ResidualBlock(nn.Module):
    """A square layer whose merge neurons join it to its input. Adds the parameter "merge"."""

    leak: float = 0.0
    param_dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        width = _width(x)
        inner = _layer(self, width, width)
        merge = self.param("merge", nn.initializers.zeros, (width,), self.param_dtype)
        return forward([inner._replace(merge=merge)], x, leak=self.leak)


class LNN(nn.Module):
    """A Łukasiewicz network.

    Attributes:
        widths: The neurons of each plain layer. The last is the output.
        blocks: Residual blocks, placed before the output layer.
        leak: See `psi`.
        param_dtype: The parameters' type.

    Examples:
        >>> net, x = LNN(widths=(4, 1), blocks=1), jnp.zeros((5, 3))
        >>> net.apply(net.init(jax.random.key(0), x), x).shape
        (5, 1)
    """

    widths: tuple[int, ...] = (8, 1)
    blocks: int = 0
    leak: float = 0.0
    param_dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        check_counts(0, blocks=self.blocks)
        if not self.widths:
            raise ValueError("widths must name at least the output layer")
        h: Any = x
        for depth, width in enumerate([*self.widths[:-1], *[None] * self.blocks, self.widths[-1]]):
            if width is None:
                h = ResidualBlock(self.leak, self.param_dtype, name=f"layer_{depth}")(h)
            else:
                h = LukasiewiczLayer(width, self.leak, self.param_dtype, name=f"layer_{depth}")(h)
        return h


def _width(x: ArrayLike) -> int:
    shape = jnp.asarray(x).shape
    if not shape or not shape[-1]:
        raise ValueError(f"the inputs go along the last axis, but x has shape {shape}")
    return shape[-1]


def _layer(module: LukasiewiczLayer | ResidualBlock, neurons: int, inputs: int) -> Layer:
    def small(key: jax.Array, shape: tuple[int, int]) -> jax.Array:
        # With the bias at ½, no neuron starts saturated.
        return jax.random.uniform(key, shape, module.param_dtype, -0.5 / inputs, 0.5 / inputs)

    return Layer(
        module.param("weights", small, (neurons, inputs)),
        module.param("bias", nn.initializers.constant(0.5), (neurons,), module.param_dtype),
    )

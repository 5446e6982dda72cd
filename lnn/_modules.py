"""The layers and the network as Flax modules."""

from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from ._checks import check_counts
from ._network import Layer, forward


class LukasiewiczLayer(nn.Module):
    """A dense layer of Łukasiewicz neurons, ψ(weights · x + bias), as a Flax module.

    Its parameters are "weights", `(features, inputs)`, and "bias", `(features,)`.

    Attributes:
        features: The number of neurons.
        leak: The activation's slope outside [0, 1], in gradients only.
        param_dtype: The parameters' floating-point type, by default float32.
    """

    features: int
    leak: float = 0.0
    param_dtype: Any = jnp.float32
    #: Marks the module as logic, for `dbnets.split_front_end`.
    is_logic: ClassVar[bool] = True

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        """Apply the layer.

        Args:
            x: Truth values in [0, 1], `(..., inputs)`.

        Returns:
            Truth values, `(..., features)`.
        """
        check_counts(features=self.features)
        return forward([_layer(self, self.features, _width(x))], x, leak=self.leak)


class ResidualBlock(nn.Module):
    """A square layer F with a skip connection, ψ(F(x) + x + merge), as a Flax module.

    Its parameters are "weights", `(inputs, inputs)`, and "bias" and "merge", both `(inputs,)`. An
    output is `F ⊗ x` where its merge bias is −1, and `F ⊕ x` where it is 0.

    Attributes:
        leak: The activation's slope outside [0, 1], in gradients only.
        param_dtype: The parameters' floating-point type, by default float32.
    """

    leak: float = 0.0
    param_dtype: Any = jnp.float32
    #: Marks the module as logic, for `dbnets.split_front_end`.
    is_logic: ClassVar[bool] = True

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        """Apply the block.

        Args:
            x: Truth values in [0, 1], `(..., inputs)`.

        Returns:
            Truth values in the shape of `x`.
        """
        width = _width(x)
        inner = _layer(self, width, width)
        merge = self.param("merge", nn.initializers.zeros, (width,), self.param_dtype)
        return forward([inner._replace(merge=merge)], x, leak=self.leak)


class LNN(nn.Module):
    """A Łukasiewicz network as a Flax module. Its variables serve wherever a network is read.

    Attributes:
        widths: The neurons of each plain layer. The last is the output.
        blocks: The number of `ResidualBlock` layers, placed before the output layer.
        leak: The activation's slope outside [0, 1], in gradients only. At 0, `gradual` uses 0.1.
        param_dtype: The parameters' floating-point type, by default float32.

    Examples:
        >>> net, x = LNN(widths=(4, 1), blocks=1), jnp.zeros((5, 3))
        >>> net.apply(net.init(jax.random.key(0), x), x).shape
        (5, 1)
    """

    widths: tuple[int, ...] = (8, 1)
    blocks: int = 0
    leak: float = 0.0
    param_dtype: Any = jnp.float32
    #: Marks the module as logic, for `dbnets.split_front_end`.
    is_logic: ClassVar[bool] = True

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        """Apply the network.

        Args:
            x: Truth values in [0, 1], `(..., inputs)`.

        Returns:
            Truth values, `(..., widths[-1])`.
        """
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

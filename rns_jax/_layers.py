"""Flax modules for the logic selection layer and for trained bounds."""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from ._logic import select_logic, select_logic_direct
from ._matrix_form import Ties, Unconnected
from ._operators import as_float, sign_ste
from ._values import check_scaled, is_checking, require

# Fewer values than this may all be positive by chance.
_FEW = 16


class Wiring(NamedTuple):
    """A layer's logic, as `select_logic` takes it."""

    connections: jax.Array
    polarity: jax.Array
    operators: jax.Array


def read_wiring(params: Mapping[str, jax.Array], input_operators: jax.Array | None) -> Wiring:
    """Read a layer's latent weights through `sign_ste`, under HCC if `input_operators` is given."""
    operators = sign_ste(params["w_op"])
    connections = (sign_ste(params["w_conn"]) + 1) / 2
    if input_operators is not None:
        connections = jnp.where(input_operators[:, None] != operators, connections, 0)
    polarity = sign_ste(params["w_neg"]) if "w_neg" in params else jnp.ones_like(connections)
    return Wiring(connections, polarity, operators)


def _latent(
    key: jax.Array, shape: tuple[int, ...], share_positive: float, margin: float
) -> jax.Array:
    # One flat draw gives both sign and size, because each draw is slow to compile.
    lead = share_positive - jax.random.uniform(key, (math.prod(shape),)).reshape(shape)
    return margin * lead / jnp.where(lead > 0, share_positive, 1 - share_positive)


def _alternating(_key: jax.Array, width: int, margin: float) -> jax.Array:
    return margin * (1 - 2 * (jnp.arange(width) % 2))


def _check_both_signs(x: jax.Array, layer: nn.Module) -> None:
    """After a sigmoid every input is true. A trained net may well be given one such row."""
    message = (
        "on most rows, every input of the logic layer is above 0, and so true, though they are not "
        "bits; end the float layers with tanh in place of a sigmoid, or subtract ½"
    )
    if isinstance(x, jax.core.Tracer):
        if is_checking() and x.size >= _FEW // 2:
            require((x <= 0).any() | (x == 1).all(), message)
    elif layer.is_initializing() and x.size:
        values = np.unique(x)
        if len(values) >= _FEW or values.tolist() == [0.5]:  # the sigmoid of a row of zeros
            require(values[0] <= 0, message)


class LogicSelectionLayer(nn.Module):
    """Neurons that learn their operator (AND or OR), their inputs, and which inputs to negate.

    The parameters are real and read through `sign_ste`: `w_op`, `(width,)`, is positive for AND.
    `w_conn` is positive for connected and `w_neg` for not negated, both `(inputs, width)`.

    Attributes:
        width: The number of neurons. Half of them start as AND and half as OR.
        negation: Whether inputs may be negated. Without it there is no `w_neg`.
        ties: "connections" or "inputs": the count that divides the gradient of a true AND or a
            false OR. See `select_logic`.
        free_polarity: Let an input learn whether to be negated before it is connected.
        initial_connections: Mean connections per neuron at the start. None connects all.
        direct: Compute with the slower `select_logic_direct`.
        unconnected: "neutral" or "false": what a neuron sees of an input that is not connected.
        initial_margin: The parameters start within this of zero. At the default, a few dozen
            Adam steps can flip one.
        falloff: The power of the number of deciding literals that divides each one's gradient.
    """

    width: int
    negation: bool = True
    ties: Ties = "connections"
    free_polarity: bool = True
    initial_connections: float | None = 2.0
    direct: bool = False
    unconnected: Unconnected = "neutral"
    initial_margin: float = 0.1
    falloff: int = 1
    #: Marks the module as logic, for `dbnets.split_front_end`.
    is_logic: ClassVar[bool] = True

    @nn.compact
    def __call__(self, x: ArrayLike, input_operators: jax.Array | None = None) -> jax.Array:
        """Compute each neuron's AND or OR.

        Args:
            x: Inputs, `(..., inputs)`, true where above 0: ±1, 0/1 and Booleans all mean the same.
                The gradient passes through to whatever computed them. Fractions that are all
                positive, as from a sigmoid, are refused by `init` and by `train.run`.
            input_operators: The previous layer's `operators()`, `(inputs,)`. A neuron then reads
                only neurons of the other operator: the heterogeneous connection constraint. With
                None it may read any input.

        Returns:
            ±1, `(..., width)`.
        """
        _check_both_signs(as_float(x), self)
        x = sign_ste(x)
        if x.ndim == 0 or x.shape[-1] == 0:
            raise ValueError(f"x must have shape (..., inputs), not {x.shape}")
        shape = (x.shape[-1], self.width)
        if input_operators is not None and input_operators.shape != shape[:1]:
            raise ValueError(
                f"input_operators must have shape {shape[:1]}, not {input_operators.shape}"
            )
        readable = shape[0] if input_operators is None else shape[0] / 2
        wanted, margin = self.initial_connections, self.initial_margin
        share_connected = 1.0 if wanted is None else min(0.5, wanted / readable)
        params = {
            "w_op": self.param("w_op", _alternating, self.width, margin),
            "w_conn": self.param("w_conn", _latent, shape, share_connected, margin),
        }
        if self.negation:
            params["w_neg"] = self.param("w_neg", _latent, shape, 0.5, margin)
        logic = select_logic_direct if self.direct else select_logic
        wiring = read_wiring(params, input_operators)
        return logic(
            x,
            *wiring,
            ties=self.ties,
            free_polarity=self.free_polarity,
            unconnected=self.unconnected,
            falloff=self.falloff,
        )

    def operators(self) -> jax.Array:
        """Read each neuron's operator. The layer must be bound to its variables, as in `apply`.

        Returns:
            +1 for each AND and −1 for each OR, `(width,)`.
        """
        return sign_ste(self.get_variable("params", "w_op"))


class LearnedBounds(nn.Module):
    """The tests `x > lower` and `x < upper`, with trained bounds. The paper calls this AutoInt.

    The parameters `lower` and `upper`, `(numbers, bounds)`, start evenly spaced over [0, 1].

    Attributes:
        bounds: Lower bounds per number, and as many upper ones.
        local: Let only the rows near a bound move it. Otherwise all rows count alike, and their
            gradients cancel once the head has fitted the mean.
    """

    bounds: int
    local: bool = True

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        """Test each number against its bounds.

        Args:
            x: Values scaled to [0, 1], `(..., numbers)`. NaN fails every test. A number that lies
                mostly outside that range is refused.

        Returns:
            ±1, `(..., numbers × 2 × bounds)`. Each number has its lower tests, then its upper ones.
        """
        x = as_float(x)
        if x.ndim == 0:
            raise ValueError("x must have shape (..., numbers), but is a scalar")
        check_scaled(x, self)
        count = x.shape[-1]

        def spaced(_key: jax.Array, shift: float) -> jax.Array:
            return jnp.tile((jnp.arange(self.bounds) + shift) / self.bounds, (count, 1))

        lower, upper = self.param("lower", spaced, 1 / 3), self.param("upper", spaced, 2 / 3)
        margins = jnp.concatenate([x[..., None] - lower, upper - x[..., None]], axis=-1)
        margins = jnp.where(jnp.isnan(margins), -1, margins)
        bits = sign_ste(jnp.tanh(8 * self.bounds * margins) if self.local else margins)
        return bits.reshape(*x.shape[:-1], count * 2 * self.bounds)

"""What the training strategies share."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from ._checks import truth_values
from ._modules import LNN
from ._network import Network, NetworkLike, as_network, forward
from ._sharding import mean_over_shards, varying_like

Hyper = Mapping[str, Any]
Metrics = Mapping[str, jax.Array]
Batch = tuple[Any, Any]
Start = LNN | NetworkLike

_LEAST_GAIN = 1e-6


class Strategy(NamedTuple):
    """A way to train, as the two pure functions that `train.run` takes.

    A batch is `(x, y)`: truth values `(rows, inputs)`, and targets `(rows,)` or `(rows, outputs)`.
    An entry of `hyper` replaces the strategy's real-valued setting of the same name. Every state
    has `params`, the network as it is now, and `crystallized`, the integer network that it gives.
    The metrics are "loss" and "step", which counts steps until the strategy ends. A step after
    that changes nothing.

    Attributes:
        init: `init(key, batch, hyper) -> state`.
        step: `step(key, state, batch, hyper) -> (state, metrics)`.
    """

    init: Callable[[jax.Array, Any, Hyper], Any]
    step: Callable[[jax.Array, Any, Any, Hyper], tuple[Any, Metrics]]


class Progress(NamedTuple):
    """The least loss so far, and the steps since it last fell by enough to count."""

    best: jax.Array
    stalled: jax.Array

    @classmethod
    def start(cls, network: Network) -> "Progress":
        return cls(jnp.array(jnp.inf, network[0].weights.dtype), jnp.int32(0))

    def after(self, loss: jax.Array) -> "Progress":
        gained = loss < self.best - _LEAST_GAIN
        return Progress(jnp.where(gained, loss, self.best), jnp.where(gained, 0, self.stalled + 1))


def first_network(start: Start, key: jax.Array, x: Any, hyper: Hyper) -> Network:
    """Devices of a `shard_map` share it, unless their keys or their values in `hyper` differ."""
    if isinstance(start, nn.Module) and not isinstance(start, LNN):
        raise ValueError(
            f"this strategy trains an LNN alone, not a {type(start).__name__}; "
            "with float layers, use gradual"
        )
    row = jnp.zeros((1, *np.shape(x)[1:]))
    network = as_network(start.init(key, row) if isinstance(start, LNN) else start)
    return varying_like(network, key, hyper)


def leak_of(start: Start) -> float:
    return start.leak if isinstance(start, LNN) else 0.0


def examples(network: Network, batch: Batch) -> tuple[jax.Array, jax.Array]:
    """Inputs `(rows, inputs)` and targets `(rows, outputs)`, in the parameters' type."""
    x, y = truth_values(batch[0]), truth_values(batch[1], "the target")
    shapes = x.shape, y.shape
    y = y[:, None] if y.ndim == 1 else y
    inputs, outputs = network[0].weights.shape[1], len(network[-1].bias)
    if x.shape[1:] != (inputs,) or y.shape != (len(x), outputs) or not len(x):
        raise ValueError(
            f"the network needs x of shape (rows, {inputs}) and y of shape (rows, {outputs}), "
            f"not {shapes[0]} and {shapes[1]}"
        )
    return x.astype(network[0].weights.dtype), y.astype(network[0].weights.dtype)


def squared_error(network: Network, x: jax.Array, y: jax.Array, leak: Any = 0.0) -> jax.Array:
    return mean_over_shards(jnp.mean((forward(network, x, leak=leak) - y) ** 2), network)


def settings(hyper: Hyper, network: Network, **defaults: float) -> list[jax.Array]:
    dtype = network[0].weights.dtype
    return [jnp.asarray(hyper.get(name, value), dtype) for name, value in defaults.items()]


def choose(condition: Any, chosen: Any, other: Any) -> Any:
    return jax.tree.map(lambda a, b: jnp.where(condition, a, b), chosen, other)


def descend(params: Any, direction: Any, rate: jax.Array) -> Any:
    return jax.tree.map(lambda p, d: (p - rate * d).astype(p.dtype), params, direction)

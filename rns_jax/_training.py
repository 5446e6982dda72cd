"""The loss and the optimizer."""

from typing import Any

import chex
import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from ._config import Config
from ._network import RNS, Variables, wirings


def loss(
    net: RNS,
    variables: Variables,
    x: ArrayLike,
    labels: ArrayLike,
    numbers: ArrayLike | None = None,
) -> jax.Array:
    """Mean cross-entropy, plus the L2 and connection penalties of `net.config`.

    Args:
        net: The network.
        variables: What `net.init` returned.
        x: Conditions, ±1, shape `(rows, conditions)`.
        labels: Class indices, `(rows,)`.
        numbers: See `RNS.rules`.
    """
    scores: Any = net.apply(variables, x, numbers)
    chex.assert_shape(jnp.asarray(labels), scores.shape[:-1])
    total = optax.softmax_cross_entropy_with_integer_labels(scores, jnp.asarray(labels)).mean()
    total += net.config.l2 * jnp.sum(variables["params"]["head"]["kernel"] ** 2)
    if net.config.connection_penalty:
        connections = sum(layer.connections.sum() for layer in wirings(net, variables))
        total += net.config.connection_penalty * connections
    return total


def optimizer(config: Config, steps_per_epoch: int) -> optax.GradientTransformation:
    """Adam with the schedule, operator rate and clipping of `config`."""
    if config.decay_every is None:
        rate = optax.cosine_decay_schedule(config.learning_rate, config.epochs * steps_per_epoch)
    else:
        steps = config.decay_every * steps_per_epoch
        rate = optax.exponential_decay(config.learning_rate, steps, 0.9, staircase=True)

    def constrain(path: Any, update: jax.Array, weight: jax.Array) -> jax.Array:
        name = path[-1].key
        if name == "w_op":
            update = config.operator_rate * update
        if config.clip and name in ("w_op", "w_conn", "w_neg"):
            update = jnp.clip(update, -1 - weight, 1 - weight)
        return update

    return optax.chain(
        optax.adam(rate),
        optax.stateless(lambda updates, params: jax.tree.map_with_path(constrain, updates, params)),
    )

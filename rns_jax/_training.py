"""The loss, the optimizer, and the measures that pick an epoch."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import chex
import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from ._config import Config
from ._hybrids import apply
from ._network import RNS, wirings
from ._values import checked_labels

_ROWS_AT_ONCE = 2048


def loss(
    net: Any,
    variables: Any,
    x: ArrayLike,
    labels: ArrayLike,
    numbers: ArrayLike | None = None,
    *,
    key: jax.Array | None = None,
    hyper: Mapping[str, Any] | None = None,
    mutable: Any = False,
) -> Any:
    """Compute the training loss: the mean error, plus the L2 and connection penalties.

    The error is the cross-entropy, or half the squared error for a net with one score.

    Args:
        net: An `RNS`, or any Linen or NNX module that calls one and gives the scores.
        variables: Its weights, in the form that `net.init` returns. For an NNX module, a state to
            use in a copy of it, or None to call the module itself.
        x: Conditions, true where above 0, `(rows, conditions)`, or the rows that `net` takes.
        labels: Class indices, `(rows,)`, or numbers for a net with one score.
        numbers: Values in [0, 1] or NaN, `(rows, numbers)`, for a net that trains thresholds.
        key: A random key for dropout. None turns dropout off. An NNX module has its own.
        hyper: Values of "l2", "connection_penalty" and "dropout" in place of the config's. They
            may be traced.
        mutable: The collections that a Linen module may update, such as "batch_stats".

    Returns:
        A scalar. With `mutable`, a pair of that and the updated collections, as from `apply`.
    """
    hyper = hyper or {}
    applied = apply(net, variables, x, numbers, key, hyper.get("dropout"), mutable)
    if not applied.networks:
        raise ValueError(f"net must be an RNS or call one, but this {type(net).__name__} does not")
    total = _errors(applied.scores, jnp.asarray(labels)).mean()
    for rns, own in applied.networks:
        total += hyper.get("l2", rns.config.l2) * jnp.sum(own["params"]["head"]["kernel"] ** 2)
        if rns.config.connection_penalty or "connection_penalty" in hyper:
            connections = sum(layer.connections.sum() for layer in wirings(rns, own))
            total += hyper.get("connection_penalty", rns.config.connection_penalty) * connections
    return total if mutable is False else (total, applied.updates)


def evaluate(
    net: Any,
    variables: Any,
    x: ArrayLike,
    labels: ArrayLike,
    numbers: ArrayLike | None = None,
) -> dict[str, jax.Array]:
    """Score validation rows, to pick the best epoch. Many rows go through the net in batches.

    Args:
        net: An `RNS` or a module that calls one, as for `loss`. Any BatchNorm in it must be set to
            use its running averages.
        variables: Its weights, as for `loss`.
        x: Conditions, true where above 0, `(rows, conditions)`, or the rows that `net` takes.
        labels: Class indices, `(rows,)`, or numbers for a net with one score.
        numbers: Values in [0, 1] or NaN, `(rows, numbers)`, for a net that trains thresholds.

    Returns:
        A dict of scalars. "loss" is without penalties. "f1", for classes only, is the macro F1,
        from 0 to 1, over the classes that occur or are predicted. The authors keep the epoch with
        the highest.
    """
    x, labels = jnp.asarray(x), jnp.asarray(labels)
    numbers = None if numbers is None else jnp.asarray(numbers)
    many = x.ndim > 1 and len(x) > _ROWS_AT_ONCE
    # A module that holds a list has no hash, so it cannot be compiled here.
    in_batches = _compiled_in_batches if isinstance(net, RNS) else _in_batches
    errors, counts = (in_batches if many else _outcome)(net, variables, x, labels, numbers)
    measures = {"loss": errors.mean()}
    if counts is not None:
        hits, seen = counts
        measures["f1"] = jnp.sum(2 * hits / jnp.maximum(seen, 1)) / jnp.sum(seen > 0)
    return measures


def _outcome(net: Any, variables: Any, x: Any, labels: Any, numbers: Any, real: Any = True) -> Any:
    """Each row's error. For each class, its hits and how often it occurs or is predicted."""
    scores = apply(net, variables, x, numbers).scores
    errors = _errors(scores, labels)
    if scores.shape[-1] == 1:
        return errors, None
    count = partial(jnp.bincount, length=scores.shape[-1])
    real = jnp.broadcast_to(real, labels.shape).ravel().astype(int)
    actual, predicted = labels.ravel().astype(int), scores.argmax(axis=-1).ravel()
    hits = count(actual, real * (actual == predicted))
    return errors, jnp.stack([hits, count(actual, real) + count(predicted, real)])


def _in_batches(net: Any, variables: Any, x: Any, labels: Any, numbers: Any) -> Any:
    chex.assert_equal_shape_prefix(jax.tree.leaves((x, labels, numbers)), 1)
    if variables is None:
        variables = {}  # so that an NNX module is copied, since a loop may not change it

    def of_batch(places: jax.Array) -> Any:
        rows = jax.tree.map(lambda part: part[places % count], (x, labels, numbers))
        real = (places < count).reshape(-1, *[1] * (labels.ndim - 1))
        return _outcome(net, variables, rows[0], rows[1], rows[2], real)

    # Cutting the rows themselves would copy them all, and a short batch would compile again.
    count = len(x)
    batches = -(-count // _ROWS_AT_ONCE)
    size = -(-count // batches)
    errors, counts = jax.lax.map(of_batch, jnp.arange(batches * size).reshape(batches, size))
    return errors.reshape(-1, *labels.shape[1:])[:count], None if counts is None else counts.sum(0)


_compiled_in_batches = jax.jit(_in_batches, static_argnums=0)


def _errors(scores: jax.Array, labels: jax.Array) -> jax.Array:
    chex.assert_shape(labels, scores.shape[:-1])
    if scores.shape[-1] == 1:
        return optax.l2_loss(scores[..., 0], labels)
    labels = checked_labels(labels, scores.shape[-1])
    return optax.softmax_cross_entropy_with_integer_labels(scores, labels)


def optimizer(
    config: Config, steps_per_epoch: int, hyper: Mapping[str, Any] | None = None
) -> optax.GradientTransformation:
    """Make Adam with a config's schedule, relative rates, inhibition and clipping.

    Args:
        config: The network's settings.
        steps_per_epoch: Batches in an epoch, which turns the schedule's epochs into steps.
        hyper: Values of "learning_rate" and "head_rate" in place of the config's. They may be
            traced.

    Returns:
        An optax optimizer for the Linen variables or the NNX state of an `RNS`, or of a module
        that holds one, whose other weights get plain Adam. Its `update` needs the parameters.
    """
    hyper = hyper or {}
    first = hyper.get("learning_rate", config.learning_rate)
    if config.decay_every is None:
        decay = optax.cosine_decay_schedule(1.0, config.epochs * steps_per_epoch)
    else:
        steps = config.decay_every * steps_per_epoch
        decay = optax.exponential_decay(1.0, steps, 0.9, staircase=True)

    def constrain_all(updates: Any, params: Any) -> Any:
        if params is None:
            raise ValueError("this optimizer needs the weights: pass them to its update")
        places = [_names(path) for path, _ in jax.tree.leaves_with_path(params)]
        heads = {(*names[:-2], "head") for names in places if names[-2:] == ("logic_0", "w_op")}
        return jax.tree.map_with_path(partial(constrain, heads), updates, params)

    def constrain(heads: set[Any], path: Any, update: jax.Array, weight: jax.Array) -> jax.Array:
        *owner, name = _names(path) or ("",)
        if tuple(owner) in heads:
            update = hyper.get("head_rate", config.head_rate) * update
        if name == "w_op":
            update = config.operator_rate * update
        if name == "w_conn" and config.inhibition:
            update = _one_at_a_time(update, weight, config.inhibition)
        if config.clip and name in ("w_op", "w_conn", "w_neg"):
            update = jnp.clip(update, -1 - weight, 1 - weight)
        return update

    return optax.chain(optax.adam(lambda step: first * decay(step)), optax.stateless(constrain_all))


def _names(path: jax.tree_util.KeyPath) -> tuple[str, ...]:
    """NNX, and Linen's `with_partitioning`, box a weight under `.value`, which is left out."""
    names = tuple(jax.tree_util.keystr((step,), simple=True) for step in path)
    return names[:-1] if names[-1:] == ("value",) else names


def _one_at_a_time(update: jax.Array, weight: jax.Array, inhibition: float) -> jax.Array:
    """Of the inputs that would join a neuron, let in the furthest, and set all others back."""
    # Their gradients so far were for the rule without the newcomer.
    moved = jnp.where(weight > 0, -jnp.inf, weight + update)
    furthest = moved.max(axis=0)
    held_back = (furthest > 0) & (weight <= 0) & (moved < furthest)
    return jnp.where(held_back, jnp.minimum(update - inhibition, -weight), update)

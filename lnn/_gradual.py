"""The default strategy: descend, then round and freeze the parameters a few at a time."""

import math
from functools import partial
from typing import Any, NamedTuple, cast

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from . import _hybrids
from ._checks import check_counts, truth_values
from ._connectives import psi
from ._crystallization import crisp_crystallize
from ._modules import LNN
from ._network import Layer, Network, forward, live_weights
from ._rounding import settled
from ._sharding import mean_over_shards, replicated, varying_like
from ._strategy import (
    Batch,
    Hyper,
    Metrics,
    Start,
    Strategy,
    choose,
    descend,
    examples,
    first_network,
    leak_of,
    settings,
    squared_error,
)
from ._values import checked_labels

# The share of the steps after which the pull is at its full.
_PULLED = 0.25
# Known by its identity, so that a leak that is given, even as 0.1, goes before an LNN's own.
_LEAK = 0.1
# Adam's usual rate for float layers is a tenth of what suits the logic.
_FLOAT_SPEED = 0.1
# The share of the steps in which a hybrid is rounded. Its float layers then make up for the last.
_HYBRID_ROUNDED = 0.75
_SPREAD = 0.3
_HEAD_SPEED, _HEAD_PULL = 4.0, 0.1
_ADAM = optax.scale_by_adam()


class Head(NamedTuple):
    """Real scores `weights · h + bias`, with one score for two classes."""

    weights: jax.Array
    bias: jax.Array


class GradualState(NamedTuple):
    params: Network
    head: Head | None
    frozen: Network
    moments: optax.OptState
    step: jax.Array
    rest: Any = None

    @property
    def crystallized(self) -> Network:
        return crisp_crystallize(self.params)

    @property
    def variables(self) -> dict[str, Any]:
        """Those of the module that was trained, with the crystallized network."""
        return _hybrids.joined(self.crystallized, self.rest)


def gradual(
    start: Start | nn.Module,
    *,
    steps: int,
    learning_rate: float = 0.03,
    sparsity: float = 0.002,
    leak: float = _LEAK,
    classes: int | None = None,
) -> Strategy:
    """Make the default strategy: Adam with an L1 penalty, rounding a few parameters at a time.

    After 45% of the steps, a weight that comes near enough to an integer is rounded and frozen,
    and "near enough" grows to ½. The free parameters make up for each rounding. The biases follow
    in the last 15%, so `params` holds only integers after `steps` steps, on every run. Train
    several seeds side by side and keep the `best_restart`.

    Args:
        start: An `LNN`, to start from random weights, or a network to start from. Or a Linen
            module that holds one `LNN` among float layers, which train at a tenth of the rate. Its
            rounding ends after three quarters of the steps, so that they can adapt to it.
        steps: The length of the schedule. About 1,000 suits small problems.
        learning_rate: Adam's learning rate.
        sparsity: The factor of the L1 penalty, `Σ|w|`, in the loss.
        leak: The activation's slope outside [0, 1], in gradients only. If it is left out, an `LNN`
            with a leak above 0 keeps its own.
        classes: The number of classes. `y` then holds class indices, and the loss is the
            cross-entropy of a real linear `head` on the last layer, which the state keeps. A module
            with layers after its `LNN` gives the scores itself. With None the loss is the squared
            error.

    Returns:
        An `init` and `step` pair for `train.run`, on batches `(x, y)` of truth values
        `(rows, inputs)` and targets `(rows,)` or `(rows, outputs)`. Its state has `params`, the
        network so far, `crystallized`, the integer network, and `variables`, which are the whole
        module's with that network. Its metrics are "loss" and "step".
        `hyper` may replace `learning_rate`, `sparsity` and `leak`.
    """
    check_counts(steps=steps)
    check_counts(2, classes=2 if classes is None else classes)

    hybrid = start if isinstance(start, nn.Module) and not isinstance(start, LNN) else None
    rounding_steps = steps if hybrid is None else math.ceil(_HYBRID_ROUNDED * steps)

    def slope(lnn: Any, params: Network, hyper: Hyper) -> jax.Array:
        return settings(hyper, params, leak=(leak is _LEAK and leak_of(lnn)) or leak)[0]

    def loss_of(
        params: Network, head: Head | None, rest: Any, key: jax.Array, batch: Batch, hyper: Hyper
    ) -> tuple[jax.Array, Any]:
        """Also gives the collections, such as batch statistics, that a hybrid has updated."""
        if hybrid is not None:
            own = partial(slope, params=params, hyper=hyper)
            output, _, updates = _hybrids.apply(hybrid, params, rest, key, batch[0], own)
        elif head is None:
            return squared_error(params, *examples(params, batch), slope(start, params, hyper)), {}
        else:
            x = truth_values(batch[0]).astype(head.weights.dtype)
            output, updates = forward(params, x, leak=slope(start, params, hyper)), {}
        return mean_over_shards(_error(output, head, batch[1], classes), params), updates

    def init(key: jax.Array, batch: Batch, hyper: Hyper) -> GradualState:
        head, rest, needs_head = None, None, True
        if hybrid is None:
            params = first_network(cast(Start, start), key, batch[0], hyper)
            if isinstance(start, LNN):
                params = _centred(key, params, truth_values(batch[0]))
        else:
            params, inputs, rest = _hybrids.initialize(hybrid, key, batch[0])
            params = _centred(key, params, inputs)
            needs_head = _hybrids.apply(hybrid, params, rest, key, batch[0], leak_of)[1]
        if classes is not None and needs_head:
            shape = (1 if classes == 2 else classes, len(params[-1].bias))
            weights = jax.random.normal(key, shape, params[0].weights.dtype)
            head = Head(weights, jnp.zeros_like(weights[:, 0]))
        loss_of(params, head, rest, key, batch, {})  # checks the batch
        frozen = jax.tree.map(lambda leaf: jnp.zeros(leaf.shape, bool), params)
        moments = _ADAM.init(_trained(params, head, rest))
        return varying_like(GradualState(params, head, frozen, moments, jnp.int32(0), rest), params)

    def step(
        key: jax.Array, state: GradualState, batch: Batch, hyper: Hyper
    ) -> tuple[GradualState, Metrics]:
        rate, alpha = settings(hyper, state.params, learning_rate=learning_rate, sparsity=sparsity)
        time = ((state.step + 1) / rounding_steps).astype(rate.dtype)

        def objective(trained: tuple[Any, ...]) -> tuple[jax.Array, Any]:
            params, head, *floats = trained
            rest = state.rest | {"params": floats[0]} if floats else None
            loss, updates = loss_of(params, head, rest, key, batch, hyper)
            pull = sum(abs(layer.weights).sum() for layer in params)
            if head is not None:
                # Otherwise the weights would escape their pull by shrinking as the head grows.
                pull += _HEAD_PULL * (head.weights**2).sum()
            return loss + alpha * psi(time / _PULLED) * pull, (loss, updates)

        trained = _trained(state.params, state.head, state.rest)
        gradient, (loss, updates) = jax.grad(objective, has_aux=True)(trained)
        directions, moments = _ADAM.update(gradient, state.moments)
        moved = descend(state.params, directions[0], rate)
        params, frozen = _settled(state, moved, time, state.step + 1 >= rounding_steps)
        head, rest = descend(state.head, directions[1], _HEAD_SPEED * rate), state.rest
        if rest is not None:
            floats = descend(rest["params"], directions[2], _FLOAT_SPEED * rate)
            rest = rest | updates | {"params": floats}
        after = GradualState(params, head, frozen, moments, state.step + 1, rest)
        after = choose(state.step >= steps, state, after)
        return after, {"loss": loss, "step": after.step}

    return Strategy(init, step)


def best_restart(networks: Network, x: ArrayLike, y: ArrayLike, *, price: float = 0.002) -> Network:
    """Choose the network with the least mean squared error plus a penalty for its size.

    Args:
        networks: Layers with a leading axis of restarts, such as the `crystallized` of a state
            that was trained with several seeds.
        x: The training inputs, `(rows, inputs)`.
        y: The training targets in [0, 1], `(rows,)` or `(rows, outputs)`.
        price: The penalty for each nonzero weight on a path to an output.

    Returns:
        One network, as a tuple of `Layer` without the axis of restarts.
    """
    if any(jnp.ndim(layer.weights) != 3 for layer in networks):
        raise ValueError("the layers need a leading axis of restarts; train with several seeds")
    networks = replicated(networks)
    batch = examples(jax.tree.map(lambda leaf: leaf[0], networks), (x, y))
    costs = jax.lax.map(
        lambda network: squared_error(network, *batch) + price * live_weights(network), networks
    )
    return jax.tree.map(lambda leaf: leaf[jnp.argmin(costs)], networks)


def _trained(params: Network, head: Head | None, rest: Any) -> tuple[Any, ...]:
    return (params, head) if rest is None else (params, head, rest["params"])


def _centred(key: jax.Array, network: Network, x: jax.Array) -> Network:
    """Wider random weights, with biases that put each neuron at ½ on the mean input."""
    mean, layers = mean_over_shards(x.mean(axis=0), network), []
    for own_key, layer in zip(jax.random.split(key, len(network)), network, strict=True):
        weights = _SPREAD * jax.random.normal(own_key, layer.weights.shape, layer.weights.dtype)
        bias = 0.5 - weights @ mean.astype(weights.dtype)
        merge = None if layer.merge is None else jnp.full_like(bias, -0.5)
        layers.append(Layer(weights, bias, merge))
        mean = jnp.full_like(bias, 0.5)
    return tuple(layers)


def _settled(
    state: GradualState, moved: Network, time: jax.Array, last: jax.Array
) -> tuple[Network, Network]:
    pairs = jax.tree.map_with_path(
        lambda path, old, new, frozen: settled(path[-1].name, old, new, frozen, time, last),
        state.params,
        moved,
        state.frozen,
    )
    return jax.tree.transpose(jax.tree.structure(moved), jax.tree.structure((0, 0)), pairs)


def _error(output: jax.Array, head: Head | None, y: Any, classes: int | None) -> jax.Array:
    """Without a head, `output` is the truth values or the scores of a module's own last layer."""
    if classes is None:
        y = truth_values(y, "the target")
        if (y[:, None] if y.ndim == 1 else y).shape != output.shape:
            raise ValueError(f"the module gives the shape {output.shape}, but y has {y.shape}")
        return jnp.mean((output - y.reshape(output.shape)) ** 2)
    labels, scores = jnp.asarray(y), output
    if labels.shape != output.shape[:1] or not jnp.issubdtype(labels.dtype, jnp.integer):
        raise ValueError(
            f"with classes, y needs one class index for each of the {len(output)} rows, "
            f"not {labels.dtype} of shape {labels.shape}"
        )
    labels = checked_labels(labels, classes)
    if head is not None:
        scores = jnp.matmul(output - 0.5, head.weights.T, precision="highest") + head.bias
    if scores.shape[1:] == (1,) and classes == 2:
        targets = jnp.where(labels < classes, labels, jnp.nan).astype(scores.dtype)
        return optax.sigmoid_binary_cross_entropy(scores[:, 0], targets).mean()
    if scores.shape[1:] != (classes,):
        raise ValueError(f"the module must give {classes} scores for a row, not {scores.shape[1:]}")
    return optax.softmax_cross_entropy_with_integer_labels(scores, labels).mean()

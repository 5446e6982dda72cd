"""What the loop needs of a learner, and how to get that from a loss and an optax optimizer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import jax
import optax

Metrics = Mapping[str, jax.Array]
Hyper = Mapping[str, Any]


class Learner(Protocol):
    """Whatever has the two functions of an `Algorithm`, such as a strategy of `lnn`."""

    @property
    def init(self) -> Callable[[jax.Array, Any, Hyper], Any]: ...

    @property
    def step(self) -> Callable[[jax.Array, Any, Any, Hyper], tuple[Any, Metrics]]: ...


class Algorithm(NamedTuple):
    """A learner as two pure functions, for `run`. Its state is any pytree of arrays.

    Both functions are given a JAX random key, a batch with the structure of the data, and `hyper`,
    a dict of hyperparameters.

    Attributes:
        init: `init(key, batch, hyper) -> state`, where `batch` is the data's first batch.
        step: `step(key, state, batch, hyper) -> (state, metrics)`, where `metrics` maps names
            to scalars or arrays.
    """

    init: Callable[[jax.Array, Any, Hyper], Any]
    step: Callable[[jax.Array, Any, Any, Hyper], tuple[Any, Metrics]]


class OptaxState(NamedTuple):
    params: Any
    opt_state: optax.OptState


def from_optax(
    init_params: Callable[[jax.Array, Any], Any],
    loss: Callable[[Any, jax.Array, Any, Hyper], Any],
    optimizer: optax.GradientTransformation | Callable[[Hyper], optax.GradientTransformation],
) -> Algorithm:
    """Make an `Algorithm` that minimises a loss with an optax optimizer.

    Args:
        init_params: `init_params(key, batch) -> params`, where `params` is a pytree of arrays.
        loss: `loss(params, key, batch, hyper)`, returning a scalar or `(scalar, metrics)`.
            The scalar is reported as the metric "loss". `key` is new at every step. With
            `(scalar, metrics, updates)`, the dict `updates` replaces those entries of `params`
            after the step. That suits what Flax's `apply` returns for `mutable="batch_stats"`.
        optimizer: An optax optimizer, or a function that makes one from `hyper`.

    Returns:
        An `Algorithm` whose state has the fields `params` and `opt_state`.
    """

    def transformation(hyper: Hyper) -> optax.GradientTransformation:
        return optimizer(hyper) if callable(optimizer) else optimizer

    def loss_and_metrics(*arguments: Any) -> tuple[jax.Array, tuple[Metrics, Any]]:
        result = loss(*arguments)
        if not isinstance(result, tuple):
            return result, ({}, {})
        value, metrics, replaced = (*result, {}) if len(result) == 2 else result
        for name, metric in metrics.items():
            if isinstance(metric, Mapping):
                raise ValueError(
                    f"the metric {name!r} is a dict; to update variables, such as batch "
                    "statistics, let the loss return (scalar, metrics, updates)"
                )
        return value, (metrics, replaced)

    def init(key: jax.Array, batch: Any, hyper: Hyper) -> OptaxState:
        params = init_params(key, batch)
        return OptaxState(params, transformation(hyper).init(params))

    def step(
        key: jax.Array, state: OptaxState, batch: Any, hyper: Hyper
    ) -> tuple[OptaxState, Metrics]:
        differentiated = jax.value_and_grad(loss_and_metrics, has_aux=True)
        (value, (metrics, replaced)), gradients = differentiated(state.params, key, batch, hyper)
        updates, opt_state = transformation(hyper).update(gradients, state.opt_state, state.params)
        params = optax.apply_updates(state.params, updates)
        if replaced:
            params = type(params)({**params, **replaced})
        return OptaxState(params, opt_state), {**metrics, "loss": value}

    return Algorithm(init, step)

"""Adam on the ends of all ramps and on all points at once, through Łukasiewicz gates."""

from functools import lru_cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .... import train
from ...losses import Loss
from .settings import Settings

_NARROWEST = 1e-3


class State(NamedTuple):
    params: Any
    moments: Any
    ends: tuple[jax.Array, jax.Array]


def _ends(params: Any, hyper: Any) -> tuple[jax.Array, jax.Array]:
    """Where each input's ramp starts and stops. At first it goes from 0 to 1."""
    centre = 0.5 + hyper["moves"] * params["shift"]
    half = jnp.exp(hyper["moves"] * params["stretch"]) / 2
    low = jnp.clip(centre - half, hyper["least"], hyper["most"] - _NARROWEST)
    return low, jnp.clip(centre + half, low + _NARROWEST, hyper["most"])


# The same object for the same settings, so that a second fit does not compile again.
@lru_cache(maxsize=16)
def descent(settings: Settings, loss_type: type[Loss]) -> train.Algorithm:
    """The data are inputs `(rows, inputs)`, targets `(rows, scores)` and weights `(rows,)`.

    `hyper` has the `Network`'s gates, the first `points`, their `ridge`, the `least` and `most`
    of each input, whether it `moves`, a `pace` by which all rates are multiplied, and the loss's
    `offset`, `scale` and `dispersion`.
    """
    terms = loss_type(np.empty(0), np.empty(0)).terms
    steps = settings.epochs * (settings.rows // settings.batch_size)
    rates = {"shift": settings.rate, "stretch": settings.rate, "points": settings.points_rate}
    adam, schedule = optax.scale_by_adam(b2=0.99), optax.cosine_decay_schedule(1, steps)

    def loss(params: Any, batch: Any, hyper: Any) -> jax.Array:
        inputs, targets, weights = batch
        low, high = _ends(params, hyper)
        truth = jnp.clip((inputs - low) / (high - low), 0, 1)
        for layer in ("inner", "outer"):
            truth = _clip(truth @ hyper[layer][1:] + hyper[layer][0])
        scores = truth @ params["points"][1:] + params["points"][0]
        losses = terms(hyper["offset"] + hyper["scale"] * scores.T, targets.T, jnp)[0]
        shrinkage = jnp.sum(hyper["ridge"] * params["points"] ** 2) / 2
        return jnp.mean(weights * losses) / hyper["dispersion"] + shrinkage

    def init(key: jax.Array, batch: Any, hyper: Any) -> Any:
        still = jnp.zeros_like(hyper["moves"])
        params = {"shift": still, "stretch": still, "points": hyper["points"]}
        return State(params, adam.init(params), _ends(params, hyper))

    def step(key: jax.Array, state: Any, batch: Any, hyper: Any) -> Any:
        params, moments, _ = state
        value, gradient = jax.value_and_grad(loss)(params, batch, hyper)
        rate = hyper["pace"] * schedule(moments.count)
        updates, moments = adam.update(gradient, moments)
        params = {name: x - rate * rates[name] * updates[name] for name, x in params.items()}
        return State(params, moments, _ends(params, hyper)), {"loss": value}

    return train.Algorithm(init, step)


def _clip(total: jax.Array) -> jax.Array:
    """`jnp.clip` would halve the gradient where a gate's other inputs are just true."""
    return jnp.where(total < 0, 0, jnp.where(total > 1, 1, total))

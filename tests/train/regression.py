"""A noisy linear regression, whose answer is known in closed form."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

import train

_rng = np.random.default_rng(0)
X = _rng.normal(size=(96, 3)).astype(np.float32)
Y = (X @ [1, -2, 0.5] + 0.1 * _rng.normal(size=96)).astype(np.float32)
DATA = (X, Y)


def error(weights, batch):
    return jnp.mean((batch[0] @ weights - batch[1]) ** 2)


def evaluate(state, batch):
    return {"loss": error(state.params, batch)}


SGD = train.from_optax(
    lambda key, batch: jax.random.normal(key, batch[0].shape[1:]),
    lambda weights, key, batch, hyper: (error(weights, batch), {"norm": jnp.sum(weights**2)}),
    lambda hyper: optax.sgd(hyper.get("rate", 0.05), momentum=0.5),
)

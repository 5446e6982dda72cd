"""MNIST addition: a network learns the digits from the sums of pairs."""

import time
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

import dbnets
import lnn
import train

from ..records import Record
from . import recipe

# A convolution as windows and a product. Under vmap, XLA's own is many times slower on a CPU.
NET = nn.Sequential(
    [
        lambda x: dbnets.Patches(2)(_in_blocks(x)),
        nn.Dense(recipe.FILTERS),
        nn.relu,
        dbnets.Reshape(axes=3),
        nn.Dense(recipe.HIDDEN),
        nn.relu,
        nn.Dense(10),
        nn.softmax,
    ]
)


def adds_up(first: jax.Array, second: jax.Array, total: jax.Array) -> jax.Array:
    """The rule: there are digits a and b, with a + b = total, that the two images show."""
    digit = jnp.arange(10)
    shown = lnn.truth("a & b", {"a": first[:, :, None], "b": second[:, None, :]}, "product")
    fitting = digit[:, None] + digit == total[:, None, None]
    return lnn.exists(shown, (1, 2), "lukasiewicz", where=fitting)


def _in_blocks(x: jax.Array) -> jax.Array:
    """Images as 7 × 7 blocks of 4 × 4 pixels."""
    return x.reshape(-1, 7, 4, 7, 4).swapaxes(2, 3).reshape(-1, 7, 7, 16)


def _digits(variables: Any, images: Any, corner: Any = (1, 1)) -> jax.Array:
    x = jax.lax.dynamic_slice(images, (0, 0, *corner), (len(images), 2, 28, 28))
    return jnp.reshape(jnp.asarray(NET.apply(variables, x / 255)), (-1, 2, 10))


def _loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
    digits = _digits(variables, batch[0], jax.random.randint(key, (2,), 0, 3))
    return -jnp.log(adds_up(digits[:, 0], digits[:, 1], batch[1]) + 1e-9).mean()


def measure(folder: Path, seeds: int, epochs: int, *, validating: bool = False) -> Record:
    training, (images, totals) = recipe.sums(folder, validating=validating)
    steps = epochs * (len(training[1]) // recipe.BATCH_SIZE)
    began = time.process_time()
    rate = optax.cosine_onecycle_schedule(steps, recipe.PEAK_RATE)
    algorithm = train.from_optax(
        lambda key, batch: NET.init(key, jnp.zeros((1, 28, 28))),
        _loss,
        optax.adamw(rate, weight_decay=recipe.WEIGHT_DECAY),
    )
    result = train.run(
        algorithm, training, epochs=epochs, batch_size=recipe.BATCH_SIZE, seed=range(seeds)
    )
    seconds = time.process_time() - began
    digits = np.asarray(jax.lax.map(lambda w: _digits(w, images), result.state.params))
    right = digits.argmax(axis=-1).sum(axis=-1) == totals
    return {"accuracies": right.mean(axis=1).tolist(), "cpu_s": seconds}

"""MNIST as bits, and training on it with random shifts."""

from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import train

from .training import Recipe, scores

_CHUNK = 500


class Digits(NamedTuple):
    """`(rows, 784)` pixels, true where the grey level is above 0.3, and their labels."""

    x: np.ndarray
    labels: np.ndarray


def read_digits(folder: Path, part: str) -> Digits:
    with np.load(folder / "mnist.npz") as file:
        grey, labels = file[f"x_{part}"], file[f"y_{part}"]
    return Digits(grey.reshape(len(grey), -1) / 255 > 0.3, labels.astype(np.int32))


def shifted(key: jax.Array, x: jax.Array) -> jax.Array:
    """Each image moved by up to one pixel, across and down."""
    framed = jnp.pad(x.reshape(-1, 28, 28), ((0, 0), (1, 1), (1, 1)))
    corners = jax.random.randint(key, (len(x), 2), 0, 3)
    cropped = jax.vmap(lambda image, corner: jax.lax.dynamic_slice(image, corner, (28, 28)))
    return cropped(framed, corners).reshape(x.shape)


def with_shifts(recipe: Recipe, rows: int) -> train.Algorithm:
    def loss(variables: Any, key: jax.Array, batch: Digits, hyper: Any) -> jax.Array:
        shift_key, key = jax.random.split(key)
        return recipe.loss(variables, key, shifted(shift_key, jnp.asarray(batch.x)), batch.labels)

    return train.from_optax(recipe.init, loss, recipe.optimizer(rows))


def digit_scores(recipe: Recipe, variables: Any, digits: Digits) -> tuple[float, int]:
    """`scores`, a few rows at a time."""
    chunks = jax.tree.map(lambda part: part.reshape(-1, _CHUNK, *part.shape[1:]), digits)
    accuracy, changed = jax.lax.map(lambda chunk: scores(recipe.net, variables, *chunk), chunks)
    return round(float(accuracy.mean()), 2), int(changed.sum())

"""A small network with 100 labels, with and without a constraint on unlabelled images.

The unlabelled images come in threes, like codes with a check digit: the third is the sum of the
other two, modulo 10. The network is told that rule, and no digit of any code.
"""

from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

import lnn
import train

from ..data import image_split
from ..records import Record

LABELS, CODES, EPOCHS = 100, 10_000, 6
# Chosen on the last 10,000 training images. From random weights, the rule would settle on a wrong
# reading that also obeys it, such as all zeros, so the labels go first.
WEIGHT, LABELS_ALONE = 1.0, 150
NET = nn.Sequential([nn.Dense(128), nn.relu, nn.Dense(10)])


def is_valid(first: jax.Array, second: jax.Array, third: jax.Array) -> jax.Array:
    """There are digits a and b that the first two images show, with their check digit c."""
    digit = jnp.arange(10)
    values = {"a": first[:, :, None], "b": second[:, None, :]}
    values["c"] = third[:, (digit[:, None] + digit) % 10]
    return lnn.exists(lnn.truth("a & b & c", values, "product"), (1, 2), "lukasiewicz")


def _codes(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    pairs = rng.choice(len(y), (CODES, 2), replace=False)
    of_digit = [np.flatnonzero(y == digit) for digit in range(10)]
    return np.column_stack([pairs, [rng.choice(of_digit[s % 10]) for s in y[pairs].sum(axis=1)]])


def _loss(variables: Any, key: jax.Array, codes: jax.Array, hyper: Any) -> Any:
    logits = NET.apply(variables["net"], hyper["images"] / 255)
    error = optax.softmax_cross_entropy_with_integer_labels(logits, hyper["labels"]).mean()
    digits = nn.softmax(jnp.asarray(NET.apply(variables["net"], codes.swapaxes(0, 1) / 255)))
    broken = lnn.violation("valid", {"valid": is_valid(*digits)}).mean()
    weight = jnp.where(variables["step"] > LABELS_ALONE, hyper["weight"], 0)
    return error + weight * broken, {}, {"step": variables["step"] + 1}


_ALGORITHM = train.from_optax(
    lambda key, codes: {"net": NET.init(key, jnp.zeros((1, 784))), "step": 0.0},
    _loss,
    optax.adam(2e-3),
)


def measure(folder: Path, seeds: int, weight: float, *, validating: bool = False) -> Record:
    """Each seed has its own labelled images, ten of each digit, whatever the weight."""
    x, y, x_test, y_test = image_split(folder, "mnist")
    if validating:
        x_test, y_test = x[50_000:], y[50_000:]
    x, y, rng = x[:50_000], y[:50_000].astype(np.int32), np.random.default_rng(0)
    of_digit = [np.flatnonzero(y == digit) for digit in range(10)]
    chosen = np.hstack([rng.choice(rows, (seeds, LABELS // 10), False) for rows in of_digit])
    result = train.run(
        _ALGORITHM,
        x[_codes(y, rng)],
        epochs=EPOCHS,
        batch_size=64,
        seed=range(seeds),
        hyper={"weight": weight},
        sweep={"images": x[chosen], "labels": y[chosen]},
    )
    scores = np.asarray(
        jax.lax.map(lambda w: NET.apply(w["net"], x_test / 255), result.state.params)
    )
    return {"accuracies": (scores.argmax(axis=-1) == y_test).mean(axis=1).tolist()}

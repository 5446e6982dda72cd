"""Binary Iris, with a fresh split of 120 and 30 rows in each run."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import numpy as np

import dbnets
import train

from ..runner import Case, Record
from . import nets
from .reporting import comparison, timed
from .training import Recipe, read_bits, scores_of_members

NEEDS_DATA = True
_TRAINING_ROWS, _RUNS = 120, 1000
RECIPES = {
    "ours": Recipe(
        net=nn.Sequential([dbnets.AtLeast(96), dbnets.WeightedVotes(3)]),
        epochs=100,
        batch_size=30,
        learning_rate=0.02,
        ours=True,
        log_odds=0.02,
    ),
    "paper": Recipe(net=nets.iris(), epochs=1000, batch_size=60),
}
_RUNS_PER_CASE = {"ours": 250, "paper": 50}
PUBLISHED = (
    ("∂𝔹 net, published", 1000, "93.9", "86.7, 100", "80.0", "100"),
    ("Tsetlin machine, published", "", "95.0", "86.7, 100", "80.0", "100"),
)


def cases(data: Path) -> Iterator[Case]:
    for name, count in _RUNS_PER_CASE.items():
        for first in range(0, _RUNS, count):
            yield f"{name}/{first}", partial(timed, _measure, data, name, first + np.arange(count))


def _measure(data: Path, name: str, seeds: np.ndarray) -> Record:
    recipe, (x, labels) = RECIPES[name], read_bits(data, "binary-iris")
    orders = np.array([np.random.default_rng(seed).permutation(len(x)) for seed in seeds])
    training, test = np.split(orders, [_TRAINING_ROWS], axis=1)
    # Members share their data, so each brings its own rows and a batch is positions among them.
    result = train.run(
        _algorithm(name),
        np.arange(_TRAINING_ROWS),
        epochs=recipe.epochs,
        batch_size=recipe.batch_size,
        seed=seeds,
        sweep={"x": x[training], "labels": labels[training]},
    )
    return {"recipe": name, **scores_of_members(recipe.net, result.state.params, x, labels, test)}


@cache
def _algorithm(name: str) -> train.Algorithm:
    recipe = RECIPES[name]

    def loss(variables: Any, key: jax.Array, batch: jax.Array, own: Any) -> jax.Array:
        return recipe.loss(variables, key, own["x"][batch], own["labels"][batch])

    return train.from_optax(
        lambda key, batch: recipe.net.init(key, np.zeros((1, 16))),
        loss,
        recipe.optimizer(_TRAINING_ROWS),
    )


def section(records: list[Record]) -> str:
    return "\n\n".join(
        [
            "## ∂𝔹 nets: binary Iris",
            "Test accuracy of the hard net after its last epoch, in float32. Our recipe is one "
            "layer of `AtLeast` gates with `WeightedVotes`. It was chosen on validation rows from "
            "the training rows of other splits. All splits share the same 150 rows, so no row is "
            "wholly new to that choice, and the interval covers only the luck of split and seed.",
            comparison(records, PUBLISHED),
        ]
    )

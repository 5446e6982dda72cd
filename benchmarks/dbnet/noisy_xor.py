"""Noisy XOR: two of twelve bits decide the label, and 40% of the training labels are flipped."""

from collections.abc import Iterator
from functools import partial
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
_RUNS = 100
RECIPES = {
    "ours": Recipe(
        net=nn.Sequential([dbnets.Clauses(32, leak=0.2), dbnets.WeightedVotes(2)]),
        epochs=100,
        batch_size=500,
        learning_rate=0.06,
        ours=True,
        log_odds=0.05,
        literal_cost=1e-4,
        vote_cost=8e-3,
    ),
    "paper": Recipe(net=nets.noisy_xor(), epochs=2000, batch_size=5000),
}
_RUNS_PER_CASE = {"ours": 50, "paper": 1}
_PUBLISHED = (
    ("∂𝔹 net, published", 100, "97.9", "95.4, 100", "93.6", "100"),
    ("Tsetlin machine, published", "", "99.3", "95.9, 100", "91.6", "100"),
)


def cases(data: Path) -> Iterator[Case]:
    for name, count in _RUNS_PER_CASE.items():
        for first in range(0, _RUNS, count):
            yield f"{name}/{first}", partial(timed, _measure, data, name, first + np.arange(count))


def _measure(data: Path, name: str, seeds: np.ndarray) -> Record:
    recipe, (x, labels) = RECIPES[name], read_bits(data, "noisy-xor-train")
    whole = recipe.batch_size >= len(x)
    algorithm, rows = (
        merged(recipe, x, labels) if whole else (recipe.algorithm(len(x)), (x, labels))
    )
    result = train.run(
        algorithm, rows, epochs=recipe.epochs, batch_size=recipe.batch_size, seed=seeds
    )
    x, labels = read_bits(data, "noisy-xor-test")
    everything = np.tile(np.arange(len(x)), (len(seeds), 1))
    scores = scores_of_members(recipe.net, result.state.params, x, labels, everything)
    return {"recipe": name, **scores}


def merged(recipe: Recipe, x: np.ndarray, labels: np.ndarray) -> tuple[train.Algorithm, Any]:
    """The same full-batch training on each distinct row once, weighted by its labels' shares."""
    distinct, position = np.unique(x, axis=0, return_inverse=True)
    shares = np.zeros((len(distinct), labels.max() + 1), np.float32)
    np.add.at(shares, (position.ravel(), labels), 1 / len(x))

    def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
        return -(batch[1] * jax.nn.log_softmax(recipe.logits(variables, key, batch[0]))).sum()

    return train.from_optax(recipe.init, loss, recipe.optimizer(len(x))), (distinct, shares)


def section(records: list[Record]) -> str:
    return "\n\n".join(
        [
            "## ∂𝔹 nets: noisy XOR",
            "Test accuracy of the hard net after its last epoch, in float32. Our recipe is one "
            "layer of `Clauses` with `WeightedVotes`, and a cost for each literal and vote. It was "
            "chosen on the last 1,000 training rows, whose labels are as noisy as the rest.",
            comparison(records, _PUBLISHED, target=99.5),
        ]
    )

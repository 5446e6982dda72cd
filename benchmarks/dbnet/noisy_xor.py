"""Noisy XOR: two of twelve bits decide the label, and 40% of the training labels are flipped."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import Buffer, ExecutionContext, buffer_callback

import dbnets
import train

from ..runner import Case, Record
from . import nets
from .reporting import comparison, timed
from .training import Recipe, read_bits, scores_of_members

NEEDS_DATA = True
_RUNS = 100


class _Selecting(Recipe):
    """For the paper's net: the loss and gradient that `Majority(direct=True)` gives.

    Its median of 512 NOTs is most of a step. So NumPy, which selects several times as fast as XLA,
    finds which NOT that is, and only that one is differentiated. Their mean is linear.
    """

    def logits(self, variables: Any, key: jax.Array, x: jax.Array) -> jax.Array:
        layers: Any = getattr(self.net, "layers", ())
        ors: Any = nn.Sequential(layers[:3]).apply(variables, x)
        w = jnp.clip(variables["params"]["layers_3"]["w_bits"], 0, 1)
        nots = jax.lax.stop_gradient(dbnets.soft_xnor(w, ors[:, None])).reshape(len(x), -1)
        like = jax.ShapeDtypeStruct((len(x),), jnp.int32)
        # `pure_callback` copies its input on XLA's thread pool, which can deadlock on one core.
        found = buffer_callback(_median_position, like, vmap_method="sequential")(nots)
        copy, of = jnp.divmod(found, w.shape[1])
        median = dbnets.soft_xnor(w[copy, of], ors[jnp.arange(len(x)), of])
        mean = 0.5 + 2 * jnp.matmul(ors - 0.5, (w - 0.5).sum(axis=0), precision="highest") / w.size
        return layers[-1].apply({}, dbnets.soft_pack(median, mean)[:, None])


def _median_position(context: ExecutionContext, out: Buffer, bits: Buffer) -> None:
    """Writes which of each row's soft bits a stable sort makes the lower median."""
    values = np.asarray(bits).view(np.int32)  # in the same order, and quicker to compare
    rows, count = values.shape
    rank = (count - 1) // 2
    parted = np.partition(values, rank)
    median = parted[:, [rank]]
    tied, starts = np.flatnonzero(values == median), count * np.arange(rows)
    earlier = (parted[:, :rank] == median).sum(axis=1, dtype=np.uint16)
    np.asarray(out)[:] = tied[tied.searchsorted(starts) + earlier] - starts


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
    "paper": _Selecting(net=nets.noisy_xor(), epochs=2000, batch_size=5000),
}
_RUNS_PER_CASE = {"ours": 50, "paper": 1}
PUBLISHED = (
    ("∂𝔹 net, published", 100, "97.9", "95.4, 100", "93.6", "100"),
    ("Tsetlin machine, published", "", "99.3", "95.9, 100", "91.6", "100"),
)


def cases(data: Path) -> Iterator[Case]:
    for name, count in _RUNS_PER_CASE.items():
        for first in range(0, _RUNS, count):
            yield f"{name}/{first}", partial(timed, _measure, data, name, first + np.arange(count))


# The same algorithm for every case, which then compiles once.
@cache
def _training(data: Path, name: str) -> tuple[train.Algorithm, Any]:
    recipe, (x, labels) = RECIPES[name], read_bits(data, "noisy-xor-train")
    if recipe.batch_size >= len(x):
        return merged(recipe, x, labels)
    return recipe.algorithm(len(x)), (x, labels)


def _measure(data: Path, name: str, seeds: np.ndarray) -> Record:
    recipe, (algorithm, rows) = RECIPES[name], _training(data, name)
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
            "chosen on the last 1,000 training rows, whose labels are as noisy as the rest. In the "
            "paper's net, the median's gradient goes to one input, as it does through a sort.",
            comparison(records, PUBLISHED),
        ]
    )

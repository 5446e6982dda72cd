"""Training any net by a recipe, and scoring its hard reading."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

import dbnets
import train

from ..data import read_set

_ROWS_AT_ONCE = 500


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The defaults are the paper's: RAdam at a constant rate, on the plain cross-entropy.

    Attributes:
        ours: Use Adam with a cosine decay instead, and keep the weights inside [0, 1].
        log_odds: What one vote is worth in the loss.
        literal_cost: Added to the loss for each literal of a `Clauses` layer.
        vote_cost: Added to the loss for each unit by which a `WeightedVotes` weight is off ½.
    """

    net: nn.Module
    epochs: int
    batch_size: int
    learning_rate: float = 0.01
    ours: bool = False
    log_odds: float = 1.0
    literal_cost: float = 0.0
    vote_cost: float = 0.0

    def optimizer(self, rows: int) -> optax.GradientTransformation:
        if not self.ours:
            return optax.radam(self.learning_rate)
        steps = self.epochs * max(1, rows // self.batch_size)
        schedule = optax.cosine_decay_schedule(self.learning_rate, steps)
        return optax.chain(optax.adam(schedule), dbnets.stay_in_range())

    def init(self, key: jax.Array, batch: Any) -> Any:
        return self.net.init(key, batch[0])

    def logits(self, variables: Any, key: jax.Array, x: jax.Array) -> jax.Array:
        return self.log_odds * jnp.asarray(self.net.apply(variables, x, rngs={"dropout": key}))

    def loss(self, variables: Any, key: jax.Array, x: jax.Array, labels: Any) -> jax.Array:
        loss = dbnets.cross_entropy(self.logits(variables, key, x), labels)
        for index, layer in enumerate(getattr(self.net, "layers", ())):
            if isinstance(layer, dbnets.Clauses):
                literals = dbnets.harden(variables["params"][f"layers_{index}"]["w_bits"])
                loss += self.literal_cost * literals.sum()
            if isinstance(layer, dbnets.WeightedVotes) and self.vote_cost:
                votes = variables["params"][f"layers_{index}"]["votes_reals"]
                loss += self.vote_cost * abs(votes - 0.5).sum()
        return loss

    def algorithm(self, rows: int) -> train.Algorithm:
        return train.from_optax(
            self.init,
            lambda variables, key, batch, hyper: self.loss(variables, key, *batch),
            self.optimizer(rows),
        )


def read_bits(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    frame = read_set(folder, name)
    labels = np.unique(frame.pop("class"), return_inverse=True)[1]
    return frame.to_numpy() == "1", labels


def scores(net: nn.Module, variables: Any, x: Any, labels: Any) -> tuple[jax.Array, jax.Array]:
    """The hard net's accuracy in percent, and the rows on which the soft net disagrees with it."""
    x, hardened = jnp.asarray(x), dbnets.harden_weights(variables)

    def classes(rows: jax.Array) -> jax.Array:
        votes = dbnets.apply_hard(net, hardened, rows), jnp.asarray(net.apply(variables, rows))
        return jnp.stack([each.argmax(axis=-1) for each in votes], axis=-1)

    if len(x) <= _ROWS_AT_ONCE:
        hard, soft = classes(x).T
    else:
        batches = -(-len(x) // _ROWS_AT_ONCE)
        indices = jnp.resize(jnp.arange(len(x)), (batches, -(-len(x) // batches)))
        found = jax.lax.map(lambda batch: classes(x[batch]), indices)
        hard, soft = found.reshape(-1, 2)[: len(x)].T
    return 100 * jnp.mean(hard == labels), jnp.sum(hard != soft)


def scores_of_members(
    net: nn.Module, members: Any, x: np.ndarray, labels: np.ndarray, rows: np.ndarray
) -> dict[str, Any]:
    """`scores` of each member of a run, on its own `rows`."""
    one = partial(scores, net)
    accuracy, changed = jax.lax.map(lambda each: one(*each), (members, x[rows], labels[rows]))
    rounded = [round(value, 2) for value in accuracy.tolist()]
    return {"accuracy": rounded, "changed": int(changed.sum())}


def cache_folder(name: str) -> Path:
    """Where a long run keeps its checkpoints."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "hardlogic" / "benchmarks" / name

"""Training a ∂𝔹 net on a dataset's conditions, and lowering it to a circuit."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import flax.linen as nn
import jax
import numpy as np
import optax

import dbnets
from rns_jax import quantile_bounds

from ... import train
from ..._errors import InputError
from ...model.circuit import Builder, Circuit
from ...model.lowering import lower_onto
from ...table.conditions import Condition
from ..conditions import comparisons, distinct_conditions
from ..dataset import Dataset
from ..options import Options
from ..training import packed_bits, run, usual_conditions, usual_rows

# What one vote is worth. At a tenth, the votes are a model's points as they stand.
LOG_ODDS = 0.1
_MOST_VOTES, _FEW_VOTES = 30, dbnets.uniform(0.45, 0.55)
_BOUNDS_PER_NUMBER, _BOUNDS_IN_ALL = 20, 600
_LEARNING_RATE = 0.02
# In nats over all rows: what a literal must explain to stay in a clause.
_LITERAL_COST = 0.3


@dataclass(frozen=True)
class Settings:
    """See `DBNetClassifier`. None suits a setting to the table."""

    body: nn.Module | None = None
    epochs: int | None = None


@dataclass(frozen=True)
class TrainedNet:
    """A net whose inputs are the truth values of `conditions`, and whose outputs are votes."""

    net: nn.Module
    variables: Any
    conditions: list[Condition]
    losses: list[float]

    def rules(self, data: Dataset) -> tuple[Circuit, np.ndarray]:
        """The bits that vote, and the votes, `(1 + bits, classes)`, with the base first."""
        symbolic = dbnets.to_symbolic(self.net, self.variables, len(self.conditions))
        if symbolic.tests is not None:
            raise InputError(
                "body is given bits, so it cannot have a layer that reads real numbers"
            )
        builder = Builder(data.columns)
        inputs = [builder.condition(condition) for condition in self.conditions]
        circuit = lower_onto(builder, inputs, symbolic.gates)
        return circuit, np.vstack([symbolic.base, symbolic.points])


def train_net(data: Dataset, options: Options) -> TrainedNet | None:
    """None if no condition tells any two rows apart."""
    settings, accurate = options.config or Settings(), options.max_rules is None
    if not (conditions := _conditions(data)):
        return None
    conditions = conditions if settings.body else usual_conditions(conditions)
    rows = np.arange(data.n_rows) if settings.epochs else usual_rows(data.n_rows, options.seed)
    large = data.n_rows > 2000
    batch_size, wanted_steps = (256, 3000 if accurate else 1500) if large else (64, 1000)
    steps_per_epoch = max(1, len(rows) // batch_size)
    epochs = settings.epochs or -(-wanted_steps // steps_per_epoch)
    body = settings.body or dbnets.Clauses((256 if large else 96) * (3 if accurate else 1))
    head = dbnets.WeightedVotes(len(data.classes), _MOST_VOTES, _FEW_VOTES)
    net = nn.Sequential((body, head))
    result = run(
        # A body may hold lists, which cannot be a cache's key.
        (_algorithm.__wrapped__ if settings.body else _algorithm)(net, len(conditions)),
        (packed_bits(data, conditions)[rows], data.labels[rows]),
        data,
        options,
        epochs=epochs,
        batch_size=batch_size,
        seed=options.seed,
        hyper={"steps": epochs * steps_per_epoch, "literal_cost": _LITERAL_COST / data.n_rows},
    )
    if result.diverged:
        raise InputError("training diverged: a layer of body has a gradient that is not finite")
    losses = [round(loss, 5) for loss in result.history["loss"].tolist()]
    return TrainedNet(net, result.state.params, conditions, losses)


def _conditions(data: Dataset) -> list[Condition]:
    numbers = [column.name for column in data.usable if column.kind == "number"]
    count = int(np.clip(_BOUNDS_IN_ALL // max(1, len(numbers)), 2, _BOUNDS_PER_NUMBER))
    conditions: list[Condition] = []
    for column in data.usable:
        values = data.values[column.name]
        if column.kind == "number":
            # Lower bounds are enough, since the net can negate them.
            conditions += comparisons(column.name, values, quantile_bounds(values, count), ())
        conditions += distinct_conditions(column, values)
    return list(dict.fromkeys(conditions))


# The same object for the same net, so that a second fit does not compile again.
@lru_cache(maxsize=16)
def _algorithm(net: nn.Sequential, n_inputs: int) -> train.Algorithm:
    def bits(batch: Any) -> jax.Array:
        return jax.numpy.unpackbits(batch[0], axis=1, count=n_inputs).astype(bool)

    def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
        votes = net.apply(variables, bits(batch), rngs={"dropout": key})
        total = dbnets.cross_entropy(LOG_ODDS * jax.numpy.asarray(votes), batch[1])
        if isinstance(net.layers[0], dbnets.Clauses):
            literals = dbnets.harden(variables["params"]["layers_0"]["w_bits"]).sum()
            total += hyper["literal_cost"] * literals
        return total

    def optimizer(hyper: Any) -> optax.GradientTransformation:
        def rate(step: Any) -> jax.Array:
            return _LEARNING_RATE * (1 - step / hyper["steps"])

        return optax.chain(optax.adam(rate), dbnets.stay_in_range())

    return train.from_optax(lambda key, batch: net.init(key, bits(batch)), loss, optimizer)

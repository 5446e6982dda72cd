"""Training an RNS network on a dataset, and lowering it to a circuit."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import rns_jax
from rns_jax import RNS, Config

from ... import train
from ..._errors import InputError
from ...model.circuit import Builder, Circuit
from ...model.lowering import lower_onto
from ...table.columns import Column
from ...table.conditions import Condition
from ..conditions import comparisons, distinct_conditions, plain_conditions
from ..dataset import Dataset
from ..head import standardised
from ..options import Options
from ..training import packed_bits, run, usual_conditions, usual_rows
from .recipe import bounds_for, suited


@dataclass(frozen=True)
class TrainedNetwork:
    """A network with fixed bounds. Its inputs are the truth values of `conditions`."""

    net: RNS
    variables: Any
    columns: tuple[Column, ...]
    conditions: list[Condition]
    losses: list[float]

    def circuit(self) -> Circuit:
        """One output for each neuron of the last layer, with exactly that neuron's function."""
        builder = Builder(self.columns)
        inputs = [builder.condition(condition) for condition in self.conditions]
        return lower_onto(builder, inputs, rns_jax.to_gates(self.net, self.variables))

    def head(self) -> np.ndarray:
        """The head on 0/1 outputs, `(1 + outputs, classes)`: the base comes first."""
        head = self.variables["params"]["head"]
        kernel = np.asarray(head["kernel"], np.float64)
        config, when_false = self.net.config, -np.ones(len(kernel))
        if config.sparse_head and config.bias:
            operators = self.variables["params"][f"logic_{len(config.widths) - 1}"]["w_op"]
            when_false += np.where(np.asarray(operators) > 0, 1, -1)
        return np.vstack([np.asarray(head.get("bias", 0.0)) + when_false @ kernel, 2 * kernel])


def train_network(data: Dataset, options: Options) -> TrainedNetwork | None:
    """Train RNS. None if no condition tells any two rows apart."""
    given, seed, accurate = options.config, options.seed, not options.budgeted
    config = given or Config(bounds=bounds_for(data, accurate=accurate))
    conditions = [
        condition
        for position, column in enumerate(data.usable)
        for condition in _column_conditions(data, column, config, (seed, position), not given)
    ]
    scalers = _scalers(data) if config.binning == "auto" else {}
    if not conditions and not scalers:
        return None
    rows = np.arange(data.n_rows)
    if not given:
        rows, conditions = usual_rows(data.n_rows, seed), usual_conditions(conditions)
        config = suited(config, data, len(rows), len(conditions), accurate=accurate)
    labels = data.labels if data.classes else standardised(data).astype(np.float32)
    batch = [packed_bits(data, conditions), labels]
    if scalers:
        batch.append(np.stack([scale.apply(data.values[n]) for n, scale in scalers.items()], 1))

    # What differs from one table to the next goes in as numbers, so that the code can be reused.
    hyper = {name: getattr(config, name) for name in ("l2", "connection_penalty")}
    plain = replace(config, l2=0, connection_penalty=0, bounds=config.bounds if scalers else 1)
    n_scores = max(1, len(data.classes))
    result = run(
        _algorithm(RNS(n_scores, plain), len(conditions), max(1, len(rows) // config.batch_size)),
        tuple(part[rows] for part in batch),
        data,
        options,
        epochs=config.epochs,
        batch_size=config.batch_size,
        seed=seed,
        hyper=hyper,
    )
    if result.diverged:
        raise InputError("training diverged; lower the learning rate in the configuration")
    params = dict(result.state.params["params"])
    bounds = jax.device_get(params.pop("bounds", {}))
    for position, (name, scale) in enumerate(scalers.items()):
        lower, upper = bounds["lower"][position], bounds["upper"][position]
        conditions += scale.conditions(name, data.values[name], lower, upper)
    losses = [round(loss, 5) for loss in result.history["loss"].tolist()]
    return TrainedNetwork(
        RNS(n_scores, config), {"params": params}, data.columns, conditions, losses
    )


@lru_cache(maxsize=16)
def _algorithm(net: RNS, n_inputs: int, steps_per_epoch: int) -> train.Algorithm:
    # The same object for the same settings, so that a second fit does not compile again.
    def signs(batch: Any) -> jax.Array:
        return 2.0 * jnp.unpackbits(batch[0], axis=1, count=n_inputs) - 1

    def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
        return rns_jax.loss(net, variables, signs(batch), *batch[1:], key=key, hyper=hyper)

    return train.from_optax(
        lambda key, batch: net.init(key, signs(batch), *batch[2:]),
        loss,
        rns_jax.optimizer(net.config, steps_per_epoch),
    )


def _column_conditions(
    data: Dataset, column: Column, config: Config, seeds: tuple[int, int], sparing: bool
) -> list[Condition]:
    """`sparing` leaves out a test that is another's negation on these rows."""
    values = data.values[column.name]
    conditions = (distinct_conditions if sparing else plain_conditions)(column, values)
    if column.kind != "number" or config.binning == "auto":
        return conditions
    if config.binning == "random":
        keys = jax.random.split(jax.random.fold_in(jax.random.key(seeds[0]), seeds[1]))
        lower, upper = (rns_jax.random_bounds(key, values, config.bounds) for key in keys)
    elif config.binning == "entropy":
        lower = upper = rns_jax.entropy_bounds(values, data.labels, config.bounds)
    elif config.binning == "kmeans":
        lower = upper = rns_jax.kmeans_bounds(values, config.bounds)
    else:
        lower = upper = rns_jax.quantile_bounds(values, config.bounds)
    upper = upper[:0] if sparing and not conditions else upper
    return list(dict.fromkeys(comparisons(column.name, values, lower, upper))) + conditions


@dataclass(frozen=True)
class _Scaler:
    """Maps a column's finite range to [0, 1] for AutoInt, and its trained bounds back."""

    low: float
    high: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        share = (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
        return np.clip(share, 0, 1).astype(np.float32)

    def conditions(
        self, name: str, values: np.ndarray, lower: np.ndarray, upper: np.ndarray
    ) -> list[Condition]:
        """Tests in the user's units that split the rows just as the float32 bounds did."""
        distinct = np.unique(values[~np.isnan(values)])
        scaled = self.apply(distinct)
        largest = np.finfo(np.float64).max
        cuts = np.clip([np.nextafter(distinct[0], -np.inf), *distinct], -largest, largest)
        above, below = np.searchsorted(scaled, lower, "right"), np.searchsorted(scaled, upper)
        return comparisons(name, values, cuts[above], cuts[below])


def _scalers(data: Dataset) -> dict[str, _Scaler]:
    scalers = {}
    for column in data.usable:
        finite = data.values[column.name][np.isfinite(data.values[column.name])]
        if column.kind == "number" and finite.size and finite.min() < finite.max():
            scalers[column.name] = _Scaler(finite.min(), finite.max())
    return scalers

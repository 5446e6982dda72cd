"""Training an RNS network on a dataset, and lowering it to a circuit."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jax
import numpy as np

import rns_jax
from rns_jax import RNS, Config

from ... import train
from ..._errors import InputError
from ...model.circuit import Builder, Circuit, Values
from ...model.lowering import lower_onto
from ...table.columns import Column
from ...table.conditions import Condition, holds
from ..conditions import comparisons, plain_conditions
from ..dataset import Dataset

# A wide table gets fewer bounds per number, to stay near this many in all.
_BOUNDS = 500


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
        return np.vstack([np.asarray(head.get("bias", 0.0)) - kernel.sum(axis=0), 2 * kernel])


def sized_config(data: Dataset, *, accurate: bool) -> Config:
    """The default settings for a table of this size. Work is counted in steps, not in epochs."""
    numbers = sum(column.kind == "number" for column in data.usable)
    large = data.n_rows > 2000
    batch_size = 256 if large else 64
    steps = 3000 if accurate and large else 1200
    effort = (4 if large else 2) if accurate else 1
    return Config(
        widths=(256 * effort,),
        bounds=int(np.clip(_BOUNDS // max(1, numbers), 2, 30 if accurate and large else 15)),
        batch_size=batch_size,
        epochs=-(-steps // max(1, data.n_rows // batch_size)),
        learning_rate=4e-3,
        connection_penalty=max(1e-5, 0.02 / data.n_rows) / effort,
    )


def train_network(
    data: Dataset, config: Config, seed: int, progress: bool
) -> TrainedNetwork | None:
    """Train RNS. None if no condition tells any two rows apart."""
    conditions = [
        condition
        for position, column in enumerate(data.usable)
        for condition in _column_conditions(data, column, config, (seed, position))
    ]
    scalers = _scalers(data) if config.binning == "auto" else {}
    if not conditions and not scalers:
        return None
    batch = [signs(data.columns, conditions, data.values, data.n_rows), data.labels]
    if scalers:
        batch.append(
            np.stack([scale.apply(data.values[name]) for name, scale in scalers.items()], 1)
        )

    net = RNS(len(data.classes), config)
    result = train.run(
        _algorithm(net, max(1, data.n_rows // config.batch_size)),
        tuple(batch),
        epochs=config.epochs,
        batch_size=config.batch_size,
        seed=seed,
        progress=progress,
    )
    if result.diverged:
        raise InputError("training diverged; lower the learning rate in the configuration")
    params = dict(result.state.params["params"])
    bounds = jax.device_get(params.pop("bounds", {}))
    for position, (name, scale) in enumerate(scalers.items()):
        lower, upper = bounds["lower"][position], bounds["upper"][position]
        conditions += scale.conditions(name, data.values[name], lower, upper)
    losses = [round(loss, 5) for loss in result.history["loss"].tolist()]
    return TrainedNetwork(net, {"params": params}, data.columns, conditions, losses)


def signs(
    columns: tuple[Column, ...], conditions: list[Condition], values: Values, n_rows: int
) -> np.ndarray:
    """The network's input: ±1, `(rows, conditions)`."""
    by_name = {column.name: column for column in columns}
    truth = np.empty((len(conditions), n_rows), np.int8)
    for row, condition in zip(truth, conditions, strict=True):
        row[:] = holds(condition, by_name[condition.column], values[condition.column])
    return np.ascontiguousarray((2 * truth - 1).T)


@lru_cache(maxsize=16)
def _algorithm(net: RNS, steps_per_epoch: int) -> train.Algorithm:
    # The same object for the same settings, so that a second fit does not compile again.
    return train.from_optax(
        lambda key, batch: net.init(key, batch[0], *batch[2:]),
        lambda variables, key, batch, hyper: rns_jax.loss(net, variables, *batch),
        rns_jax.optimizer(net.config, steps_per_epoch),
    )


def _column_conditions(
    data: Dataset, column: Column, config: Config, seeds: tuple[int, int]
) -> list[Condition]:
    values = data.values[column.name]
    conditions = plain_conditions(column, values)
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

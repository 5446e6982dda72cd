"""The RNS paper's own ways to place thresholds, for a user who gives a `Config`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import jax
import numpy as np

import rns_jax

from ...model.circuit import Builder
from ...table.columns import Column
from ...table.conditions import Compare, Condition
from ..data.bins import bin_columns
from ..data.dataset import Dataset
from ..data.thresholds import shorten_thresholds
from ..family import Task


def with_configured_bounds(task: Task, config: rns_jax.Config) -> Task:
    """The task with lower and upper bounds as `config` places them, and every category."""
    data, conditions = task._data, list[Condition]()
    positions = {column.name: position for position, column in enumerate(data.usable)}
    for each in bin_columns(data):
        column = each.column
        if column.name in data.cuts:
            conditions += _comparisons(data, column, each.thresholds, each.thresholds)
        elif column.kind == "number" and config.binning != "auto":
            key = jax.random.fold_in(jax.random.key(task.seed), positions[column.name])
            bounds = _bounds(config, data.in_order(column)[task._rows], task.targets, key)
            conditions += dict.fromkeys(_comparisons(data, column, *bounds))
        conditions += each.outside_order
    builder = Builder(data.columns)
    return replace(task, inputs=builder.finish(list(map(builder.condition, conditions))))


class LearnedThresholds:
    """AutoInt: each number's finite range as [0, 1], and the trained bounds in its own units."""

    def __init__(self, task: Task) -> None:
        self._task, data = task, task._data
        self._ranges: dict[Column, tuple[float, float]] = {}
        for column in data.usable:
            if column.kind == "number" and column.name not in data.cuts:
                finite = (values := data.in_order(column))[np.isfinite(values)]
                if finite.size and finite.min() < finite.max():
                    self._ranges[column] = finite.min(), finite.max()

    def __bool__(self) -> bool:
        return bool(self._ranges)

    @property
    def scaled(self) -> np.ndarray:
        """`(rows, numbers)`."""
        columns = [self._scale(c, self._task._data.in_order(c)) for c in self._ranges]
        return np.stack(columns, axis=1)[self._task._rows]

    def task(self, bounds: Mapping[str, np.ndarray]) -> Task:
        """With further inputs that split the rows just as these float32 bounds did."""
        data, builder = self._task._data, Builder(self._task.inputs.columns)
        inputs, largest = builder.adopt(self._task.inputs), np.finfo(np.float64).max
        for column, lower, upper in zip(
            self._ranges, bounds["lower"], bounds["upper"], strict=True
        ):
            distinct = np.unique((values := data.in_order(column))[~np.isnan(values)])
            scaled = self._scale(column, distinct)
            cuts = np.clip([np.nextafter(distinct[0], -np.inf), *distinct], -largest, largest)
            above, below = np.searchsorted(scaled, lower, "right"), np.searchsorted(scaled, upper)
            inputs += map(builder.condition, _comparisons(data, column, cuts[above], cuts[below]))
        return replace(self._task, inputs=builder.finish(inputs))

    def _scale(self, column: Column, values: np.ndarray) -> np.ndarray:
        low, high = self._ranges[column]
        return np.clip((values / 2 - low / 2) / (high / 2 - low / 2), 0, 1).astype(np.float32)


def _bounds(
    config: rns_jax.Config, values: np.ndarray, labels: np.ndarray, key: jax.Array
) -> list[np.ndarray]:
    if config.binning in ("random", "deviations"):
        draw = rns_jax.random_bounds if config.binning == "random" else rns_jax.deviation_bounds
        return [draw(own, values, config.bounds) for own in jax.random.split(key)]
    if config.binning == "entropy":
        return 2 * [rns_jax.entropy_bounds(values, labels, config.bounds)]
    place = rns_jax.kmeans_bounds if config.binning == "kmeans" else rns_jax.quantile_bounds
    return 2 * [place(values, config.bounds)]


def _comparisons(
    data: Dataset, column: Column, lower: Iterable[float], upper: Iterable[float]
) -> list[Condition]:
    return [
        Compare(column.name, op, threshold)
        for op, bounds in ((">", lower), ("<=", upper))
        for threshold in shorten_thresholds(data, column, bounds)
    ]

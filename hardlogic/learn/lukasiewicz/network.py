"""Training Łukasiewicz networks on a table's conditions, several restarts side by side."""

from dataclasses import dataclass
from functools import lru_cache

import jax
import numpy as np

import lnn

from ... import train
from ..dataset import Dataset
from ..options import Options
from ..training import run

_BATCH, _TINY = 256, 100


@dataclass(frozen=True)
class Plan:
    width: int
    restarts: int
    steps: int

    @classmethod
    def suited_to(cls, data: Dataset, options: Options) -> "Plan":
        large = data.n_rows > 2000
        width = max(16 if large else 8, min(64, 3 * len(data.classes)))
        restarts = 8 if large else 24
        return cls(
            width, restarts * (2 if options.max_rules is None else 1), 1500 if large else 800
        )


def gradual_networks(
    data: Dataset, inputs: np.ndarray, plan: Plan, options: Options
) -> tuple[list[lnn.Layer], list[float]]:
    """Each restart's crystallized layer, and their mean loss in each epoch."""
    x, labels = np.ascontiguousarray(inputs.T), data.labels
    if data.n_rows <= _TINY:
        # Compiling is nearly all of such a fit, so tiny tables share a shape. The new inputs are 0.
        rows = np.resize(np.random.default_rng(options.seed).permutation(data.n_rows), _BATCH)
        x, labels = np.pad(x[rows], ((0, 0), (0, -len(inputs) % 64))), labels[rows]
    batch = _BATCH if len(x) > 2 * _BATCH else len(x)
    # A weight should save about a nat. The restarts try a range of prices around that.
    sparsity = np.geomspace(0.2, 2, plan.restarts) / min(data.n_rows, 4000)
    result = run(
        _gradual(plan.width, plan.steps, len(data.classes)),
        (x, labels),
        data,
        options,
        epochs=-(-plan.steps // (len(x) // batch)),
        batch_size=batch,
        seed=seeds_of(options.seed, plan.restarts),
        sweep={"sparsity": sparsity},
    )
    (layer,) = jax.device_get(result.state.crystallized)
    layers = [
        lnn.Layer(*arrays)
        for arrays in zip(layer.weights[..., : len(inputs)], layer.bias, strict=True)
    ]
    return layers, [round(loss, 5) for loss in result.history["loss"].mean(axis=0).tolist()]


# The same object for the same settings, so that a second fit does not compile again.
@lru_cache(maxsize=16)
def _gradual(width: int, steps: int, classes: int) -> train.Algorithm:
    return train.Algorithm(*lnn.gradual(lnn.LNN((width,)), steps=steps, classes=classes))


def seeds_of(seed: int, count: int) -> np.ndarray:
    return np.random.SeedSequence(seed).generate_state(count)

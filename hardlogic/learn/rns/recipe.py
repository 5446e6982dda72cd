"""The default network for a table of a given size. Work is counted in steps, not in epochs."""

from dataclasses import replace

import numpy as np

from rns_jax import Config

from ..dataset import Dataset

# A wide table gets fewer bounds per number, to stay near this many in all.
_BOUNDS = 600
_SMALL = 2000
# Steps × neurons × (inputs + overhead) for the most accurate model: about a minute of one core.
_WORK, _OVERHEAD = 2.4e9, 100


def bounds_for(data: Dataset, *, accurate: bool) -> int:
    numbers = sum(column.kind == "number" for column in data.usable)
    most = 40 if accurate and data.n_rows > _SMALL else 15
    return int(np.clip(_BOUNDS // max(1, numbers), 3, most))


def suited(config: Config, data: Dataset, n_rows: int, n_inputs: int, *, accurate: bool) -> Config:
    """`n_rows` and `n_inputs` are the sizes of the network's own input."""
    small = data.n_rows <= _SMALL
    batch_size, width, steps = 64 if small else 256, 512 if accurate else 256, 1200
    penalty = max(1e-5, 0.02 / data.n_rows) * 256 / width
    if accurate and not small:
        width = 2048 if len(data.classes) > 2 and n_inputs <= 1000 else 1024
        work = _WORK * max(1, n_inputs / 400)
        steps = int(min(60 * data.n_rows / batch_size, work / width / (n_inputs + _OVERHEAD)))
        penalty = 2e-3 / width
    return replace(
        config,
        widths=(width,),
        batch_size=batch_size,
        epochs=max(1, round(steps / (n_rows // batch_size))),
        learning_rate=3e-3 if accurate else 4e-3,
        l2=1e-6 if accurate else 1e-5,
        connection_penalty=penalty,
    )

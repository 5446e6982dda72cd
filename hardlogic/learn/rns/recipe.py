"""The default network for a table of a given size. Work is counted in steps, not in epochs."""

import math
from dataclasses import replace

import numpy as np

from rns_jax import Config

from ..dataset import Dataset

# A wide table gets fewer bounds per number, to stay near this many in all.
_BOUNDS = 600
_SMALL = 2000
# Steps × neurons × (inputs + overhead) for the most accurate model: some 90 s of one core.
_WORK, _OVERHEAD = 2.8e9, 100
_WIDE = 1000


def bounds_for(data: Dataset, *, accurate: bool) -> int:
    numbers = sum(column.kind == "number" for column in data.usable)
    most = 40 if accurate and data.n_rows > _SMALL else 15
    return int(np.clip(_BOUNDS // max(1, numbers), 3, most))


def suited(config: Config, data: Dataset, n_rows: int, n_inputs: int, *, accurate: bool) -> Config:
    """`n_rows` and `n_inputs` are the sizes of the network's own input."""
    small = data.n_rows <= _SMALL
    batch_size, width, steps = 64 if small else 256, 512 if accurate else 256, 1200.0
    penalty = max(1e-5, 0.02 / data.n_rows) * 256 / width
    # Many classes from few inputs run short of rules. Other tables run short of rows first.
    spacious = len(data.classes) > 2 and n_inputs <= _WIDE and not small
    if accurate and not small:
        width, epochs = (2048, 60) if spacious else (1024, 25)
        affordable = _WORK * max(1, n_inputs / 450) / width / (n_inputs + _OVERHEAD)
        steps = min(epochs * data.n_rows / batch_size, affordable)
        steps = max(1200, steps if len(data.classes) > 2 else min(steps, 2000))
        penalty = 2e-3 / width
    config = replace(
        config,
        widths=(width,),
        batch_size=batch_size,
        epochs=max(1, round(steps / (n_rows // batch_size))),
        learning_rate=4e-3,
        connection_penalty=penalty,
    )
    if not accurate:
        return config
    if not spacious:
        return replace(config, learning_rate=2e-3, dropout=0.5, l2=1e-6)
    # The more inputs there are for each row, the more there is to overfit.
    dropout = min(0.4, math.floor(200 * n_inputs / data.n_rows) / 10)
    return replace(config, learning_rate=3e-3, dropout=dropout, l2=1e-5 if dropout else 1e-6)

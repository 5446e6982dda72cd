"""What every family's training shares: its input, its time limit and its checkpoints."""

import time
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import train
from .._errors import InputError
from ..table.conditions import Condition, holds
from .dataset import Dataset
from .options import Options

# Of a time limit, the share after which networks stop and leave the rest to the search.
_NETWORK_SHARE = 0.5
_FEWEST_ROWS = 8192


def run(algorithm: train.Algorithm, rows: Any, data: Dataset, options: Options, **own: Any) -> Any:
    """`train.run` on arrays made from `data`. A command may train twice, on different rows,
    and each run has a folder of its own."""
    if options.time_limit is not None:
        left = options.started + _NETWORK_SHARE * options.time_limit - time.monotonic()
        own["time_limit"] = max(left, 1e-3)
    if options.checkpoint is not None:
        own["checkpoint"] = options.checkpoint / f"network-{zlib.crc32(data.labels.tobytes()):08x}"
    try:
        return train.run(
            algorithm, rows, progress=options.progress, on_resume=options.on_resume, **own
        )
    except train.CheckpointError as error:
        raise InputError(str(error)) from error


def packed_bits(data: Dataset, conditions: Sequence[Condition]) -> np.ndarray:
    """The conditions' truth, eight to a byte, `(rows, bytes)`. A step unpacks only its batch."""
    columns = {column.name: column for column in data.columns}
    packed = np.zeros((-(-len(conditions) // 8), data.n_rows), np.uint8)
    for index, condition in enumerate(conditions):
        truth = holds(condition, columns[condition.column], data.values[condition.column])
        packed[index // 8] |= truth.view(np.uint8) << (7 - index % 8)
    return np.ascontiguousarray(packed.T)


def usual_rows(n_rows: int, seed: int) -> np.ndarray:
    """Row numbers, repeated up to one of a few lengths, so that tables share compiled code."""
    count = max(_FEWEST_ROWS, _rounded_up(n_rows, 5))
    return np.resize(np.random.default_rng(seed).permutation(n_rows), count)


def usual_conditions(conditions: Sequence[Condition]) -> list[Condition]:
    """Likewise for conditions."""
    count = -(-_rounded_up(len(conditions), 3) // 32) * 32
    return [conditions[index % len(conditions)] for index in range(count)]


def _rounded_up(count: int, bits: int) -> int:
    step = 1 << max(0, count.bit_length() - bits)
    return -(-count // step) * step

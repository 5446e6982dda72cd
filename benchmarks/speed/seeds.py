"""Sixteen seeds in one call of `train.run`, beside sixteen calls."""

from functools import partial

import train

from ..runner import Record, table
from .timing import race, random_rows, rns

_SEEDS, _STEPS_PER_EPOCH = 16, 32


def measure(inputs: int, width: int, batch_size: int, epochs: int = 32) -> Record:
    data = random_rows(_STEPS_PER_EPOCH * batch_size, inputs)
    run = partial(train.run, rns(width), data, epochs=epochs, batch_size=batch_size)
    rivals = {
        "together": lambda: run(seed=range(_SEEDS)).state,
        "in_a_row": lambda: [run(seed=seed).state for seed in range(_SEEDS)],
    }
    sizes = {"inputs": inputs, "width": width, "batch_size": batch_size}
    return {**sizes, "steps": epochs * _STEPS_PER_EPOCH, **race(rivals, 3)}


def section(records: list[Record]) -> list[str]:
    def row(record: Record) -> tuple[object, ...]:
        times = record["together"], record["in_a_row"]
        ratio = times[0]["best_s"] / times[1]["best_s"]
        return (
            *(record[name] for name in ("inputs", "width", "batch_size", "steps")),
            *(f"{time['best_s']:.2f} ({time['first_s']:.2f})" for time in times),
            f"{ratio:.2f}",
        )

    header = ("inputs", "width", "batch", "steps", "under vmap, s", "in a row, s", "ratio")
    return [
        f"{_SEEDS} seeds of a small RNS net through `train.run`, and in brackets the first time, "
        "with compilation. `vmap` saves the fixed cost of each operation and none of its "
        "arithmetic, so on a CPU the gain shrinks as the net grows.",
        table(header, map(row, records)),
    ]

"""One training step at 1024@1024: the matrix form against the direct min/max form."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import jax
import numpy as np

import rns_jax
import train

from .runner import Case, Record, table, verdict

NEEDS_DATA = False
_INPUTS, _STEPS = 300, 7


def cases(data: Path) -> Iterator[Case]:
    for batch_size in (256, 32):
        yield f"batch {batch_size}", partial(_measure, batch_size)


def _measure(batch_size: int) -> Record:
    return {
        "batch_size": batch_size,
        "matrix": _time(batch_size, direct=False),
        "direct": _time(batch_size, direct=True),
    }


def _time(batch_size: int, direct: bool) -> Record:
    # The paper's gradient on both sides: our departures would slow the direct form further.
    config = rns_jax.Config(widths=(1024, 1024), direct=direct, ties="inputs", free_polarity=False)
    net = rns_jax.RNS(2, config)
    algorithm = train.from_optax(
        lambda key, batch: net.init(key, batch[0]),
        lambda variables, key, batch, hyper: rns_jax.loss(net, variables, *batch),
        rns_jax.optimizer(config, 100),
    )
    rng, key = np.random.default_rng(0), jax.random.key(0)
    x = rng.choice(np.array([-1, 1], np.float32), (batch_size, _INPUTS))
    batch = jax.device_put((x, rng.integers(2, size=batch_size)))
    state = jax.block_until_ready(jax.jit(algorithm.init)(key, batch, {}))
    step, seconds = jax.jit(algorithm.step, donate_argnums=1), []
    for _ in range(1 + _STEPS):
        start = time.perf_counter()
        state, _ = jax.block_until_ready(step(key, state, batch, {}))
        seconds.append(time.perf_counter() - start)
    return {"first_s": seconds[0], "step_s": median(seconds[1:])}


def section(records: list[Record]) -> str:
    def row(record: Record) -> tuple[object, ...]:
        matrix, direct = record["matrix"], record["direct"]
        ratio = direct["step_s"] / matrix["step_s"]
        return (
            record["batch_size"],
            *(
                f"{1000 * form['step_s']:,.0f} ({1000 * form['first_s']:,.0f})"
                for form in (matrix, direct)
            ),
            f"{ratio:.1f}",
            verdict(ratio >= 20),
        )

    return "\n\n".join(
        [
            "## An RNS training step",
            f"Loss, gradient and Adam update of a 1024@1024 network on {_INPUTS} random "
            f"conditions: the median of {_STEPS} steps, and in brackets the first step with its "
            "compilation. 256 rows is our default batch and 32 the paper's. The update costs the "
            "same in both forms at any batch size, so it weighs more in a small batch.",
            table(
                ("batch", "matrix form, ms", "direct form, ms", "ratio", "at least 20"),
                map(row, records),
            ),
        ]
    )

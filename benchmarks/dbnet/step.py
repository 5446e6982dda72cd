"""One training step of the paper's MNIST net: the fast layers against the direct formulas."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import jax
import numpy as np

from ..runner import Case, Record, table, verdict
from . import nets
from .digits import Digits, read_digits
from .training import Recipe

NEEDS_DATA = True
_TIMED_ROWS, _PAPER_ROWS, _STEPS = 600, 6000, 3


def cases(data: Path) -> Iterator[Case]:
    yield "step", partial(_measure, data)


def _measure(data: Path) -> Record:
    digits = read_digits(data, "train")
    return {"fast": _form(digits, direct=False), "direct": _form(digits, direct=True)}


def _form(digits: Digits, direct: bool) -> Record:
    recipe = Recipe(net=nets.mnist(direct=direct), epochs=1, batch_size=_TIMED_ROWS)
    algorithm, key = recipe.algorithm(len(digits.x)), jax.random.key(0)
    small, large = (
        jax.device_put(tuple(np.asarray(part[:rows]) for part in digits))
        for rows in (_TIMED_ROWS, _PAPER_ROWS)
    )
    state = jax.block_until_ready(jax.jit(algorithm.init)(key, small, {}))
    step, ticks = jax.jit(algorithm.step), [(time.perf_counter(), time.process_time())]
    for _ in range(1 + _STEPS):
        state = jax.block_until_ready(step(key, state, small, {})[0])
        ticks.append((time.perf_counter(), time.process_time()))
    wall, cpu = np.diff(ticks, axis=0).T.tolist()
    memory = step.lower(key, state, large, {}).compile().memory_analysis()
    assert memory is not None
    return {
        "first_s": wall[0],
        "step_s": median(wall[1:]),
        "cpu_s": median(cpu[1:]),
        "gib": memory.temp_size_in_bytes / 2**30,
    }


def section(records: list[Record]) -> str:
    fast, direct = records[0]["fast"], records[0]["direct"]
    ratio, first = (direct[key] / fast[key] for key in ("step_s", "first_s"))
    rows = [
        (name, *(f"{form[key]:.2f}" for key in ("step_s", "cpu_s", "first_s", "gib")))
        for name, form in (("fast layers", fast), ("direct formulas", direct))
    ]
    targets = [
        (
            "at least 5 times as fast",
            f"{ratio:.0f} ({first:.1f} on the first)",
            verdict(ratio >= 5),
        ),
        ("the paper's batch within 4 GiB", f"{fast['gib']:.2f}", verdict(fast["gib"] <= 4)),
    ]
    return "\n\n".join(
        [
            "## ∂𝔹 nets: a training step",
            f"Loss, gradient and update of the paper's MNIST net on {_TIMED_ROWS} images: the "
            f"median of {_STEPS} steps, and the first step with its compilation. Memory is what "
            f"the compiler reserves for a step on the paper's batch of {_PAPER_ROWS:,}.",
            table(("form", "seconds", "CPU seconds", "first step", "GiB"), rows),
            table(("target", "measured", ""), targets),
        ]
    )

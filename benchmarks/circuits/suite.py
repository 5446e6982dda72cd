"""The cases of the suite "circuits"."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ..runner import Case, Record, table
from . import learning, tasks
from .learning import LONG, LONG_RUNS

NEEDS_DATA = False


def cases(data: Path) -> Iterator[Case]:
    yield "four-bit adder", partial(_function, tasks.adder)
    yield "Life's rule", partial(_function, tasks.life)
    yield "counter modulo 5", _counter
    for number, language in tasks.TOMITA.items():
        yield f"Tomita {number}", partial(_language, language)


def _function(make: Callable[[], tasks.Task]) -> Record:
    return learning.measure(task := make(), task.x, task.y)


def _counter() -> Record:
    x = np.random.default_rng(0).random((LONG_RUNS, LONG, 1)) < 0.5
    return learning.measure(tasks.counter(), x, tasks.in_binary(x[..., 0].cumsum(axis=1) % 5, 3))


def _language(language: tasks.Language) -> Record:
    x = tasks.long_strings(language, LONG_RUNS, LONG)
    return learning.measure(tasks.recognition(language), x, tasks.labels(language, x))


def section(records: list[Record]) -> str:
    header = ["task", "seeds that fit", "literals", "bits of state", "equal to the specification"]
    header += ["wrong", "Icarus differs", "CPU s to learn", "CPU s to prove"]
    rows = [
        [r["case"], r["exact_seeds"], r["literals"], r["state"], r["status"],
         f"{r['wrong']} of {r['tried']:,}", r["icarus_wrong"], r["learn_s"], r["prove_s"]]
        for r in records
    ]  # fmt: skip
    return "\n\n".join(
        [
            "## Circuits from examples",
            f"A function is learned from its whole truth table, on "
            f"{learning.FUNCTION_SEEDS} seeds: "
            "by two layers of `Lookup` or, if those do not fit, by `AtLeast` under `Lookup`. "
            "A machine is learned from its outputs at each step "
            f"of all runs of {tasks.LENGTH} steps, by a `Recurrent` of {learning.STATE} bits on "
            f"{learning.MACHINE_SEEDS} seeds, and is tried on runs of {LONG} steps. A run is wrong "
            "if any step is. The seed is chosen on the training examples, and the times include "
            "all seeds and compiling. A machine's proof is for runs of any length.",
            table(header, rows),
        ]
    )

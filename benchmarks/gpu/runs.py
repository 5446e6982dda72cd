"""Whole runs of a small net of each family: resuming one, and many seeds under `vmap`."""

from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import flax.linen as nn
import jax
import numpy as np

import dbnets
import lnn
import train

from ..dbnet.training import Recipe
from ..runner import Record, table
from ..speed.timing import race, random_rows, rns
from .device import require, sized

FAMILIES = ("RNS", "∂𝔹", "Łukasiewicz")
SEEDS = (1, 16, 256)
_INPUTS, _WIDTH, _BATCH, _STEPS_PER_EPOCH = 32, 64, 32, 32


def _training(family: str) -> Any:
    x, labels = random_rows(_STEPS_PER_EPOCH * _BATCH, _INPUTS)
    net = nn.Sequential((dbnets.Clauses(_WIDTH), dbnets.WeightedVotes(2)))
    algorithm = {
        "RNS": rns(_WIDTH),
        "∂𝔹": Recipe(net=net, epochs=100, batch_size=_BATCH, ours=True).algorithm(len(x)),
        "Łukasiewicz": train.Algorithm(*lnn.gradual(lnn.LNN(widths=(_WIDTH, 1)), steps=10_000)),
    }[family]
    return partial(train.run, algorithm, ((x > 0).astype(np.float32), labels), batch_size=_BATCH)


def resume(family: str) -> Record:
    run, resumed_at = _training(family), list[int]()
    with TemporaryDirectory() as folder:
        halfway = run(epochs=2, checkpoint=folder).state
        resumed = run(epochs=4, checkpoint=folder, on_resume=resumed_at.append).state
    require(resumed_at == [2 * _STEPS_PER_EPOCH], f"the {family} run started again")
    require(not _equal(halfway, resumed), f"the {family} run did not go on")
    require(_equal(resumed, run(epochs=4).state), f"the resumed {family} run ended elsewhere")
    return {"family": family}


def _equal(one: Any, other: Any) -> bool:
    return bool(jax.tree.all(jax.tree.map(np.array_equal, one, other)))


def seeds(family: str) -> Record:
    run, epochs = _training(family), sized(128, 1)

    def final_state(count: int) -> Any:
        return run(epochs=epochs, seed=range(count) if count > 1 else 0).state

    times = race({str(count): partial(final_state, count) for count in SEEDS}, sized(3, 1))
    return {"family": family, "steps": epochs * _STEPS_PER_EPOCH, **times}


def resume_section(records: list[Record]) -> list[str]:
    families = ", ".join(record["family"] for record in records)
    return [
        "A run that stops halfway and resumes from its checkpoint ends, bit for bit, where an "
        f"unbroken one does: {families}."
    ]


def seeds_section(records: list[Record]) -> list[str]:
    def row(record: Record) -> tuple[object, ...]:
        times = [record[str(count)] for count in SEEDS]
        ratio = times[-1]["best_s"] / times[0]["best_s"]
        cells = (f"{time['best_s']:.2f} ({time['first_s']:.1f})" for time in times)
        return record["family"], *cells, f"{ratio:.1f}"

    header = ("family", *(f"{count} seed{'s' * (count > 1)}, s" for count in SEEDS),
              f"{SEEDS[-1]} ÷ 1")  # fmt: skip
    return [
        f"One call of `train.run`: {records[0]['steps']:,} steps of {_BATCH} rows, for a net of "
        f"{_WIDTH} neurons on {_INPUTS} inputs. In brackets is the first call, with compiling.",
        table(header, map(row, records)),
    ]

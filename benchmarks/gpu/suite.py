"""The cases of the suite "gpu"."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import jax

from ..runner import Case, Record
from . import layers, runs, steps

NEEDS_DATA = False
# For each part: its cases' names, what measures one, and what writes them up.
_PARTS = {
    "layers": (tuple(layers.LAYERS), layers.measure, layers.section),
    "resume": (runs.FAMILIES, runs.resume, runs.resume_section),
    "steps": (tuple(steps.WORKLOADS), steps.measure, steps.section),
    "seeds": (runs.FAMILIES, runs.seeds, runs.seeds_section),
}


def cases(data: Path) -> Iterator[Case]:
    for part, (names, measure, _) in _PARTS.items():
        for name in names:
            yield f"{jax.devices()[0].device_kind}/{part}/{name}", partial(measure, name)


def section(records: list[Record]) -> str:
    parts = []
    for device in dict.fromkeys(record["case"].split("/")[0] for record in records):
        parts.append(f"## On one device: {device}")
        if device == "cpu":
            parts.append("A CPU runs at small sizes.")
        for part, (_, _, write) in _PARTS.items():
            if own := [r for r in records if r["case"].startswith(f"{device}/{part}/")]:
                parts += write(own)
    return "\n\n".join(parts)

"""The cases of the suite "speed"."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..runner import Case, Record
from . import seeds, step

NEEDS_DATA = False


def cases(data: Path) -> Iterator[Case]:
    for inputs in (300, 2000):
        yield f"step, {inputs} inputs", partial(step.measure, inputs)
    for inputs, width, batch_size in ((8, 8, 16), (16, 16, 32), (32, 64, 32)):
        yield f"seeds, width {width}", partial(seeds.measure, inputs, width, batch_size)


def section(records: list[Record]) -> str:
    parts = ["## Training speed"]
    for name, module in (("step", step), ("seeds", seeds)):
        if own := [record for record in records if record["case"].startswith(name)]:
            parts += module.section(own)
    return "\n\n".join(parts)

"""The cases of the suite "speed"."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..runner import Case, Record
from . import seeds, step

NEEDS_DATA = False


def cases(data: Path) -> Iterator[Case]:
    # PyTorch is left out on the wider table, where each of its many arrays would take 2 GB.
    yield "step, 300 inputs", partial(step.measure, 300, with_torch=True)
    yield "step, 2000 inputs", partial(step.measure, 2000, with_torch=False)
    for inputs, width, batch_size in ((8, 8, 16), (16, 16, 32), (32, 64, 32)):
        yield f"seeds, width {width}", partial(seeds.measure, inputs, width, batch_size)


def section(records: list[Record]) -> str:
    parts = ["## Training speed"]
    for name, module in (("step", step), ("seeds", seeds)):
        if own := [record for record in records if record["case"].startswith(name)]:
            parts += module.section(own)
    return "\n\n".join(parts)

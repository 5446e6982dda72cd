"""MNIST at any size. The circuit is too large for yosys and Icarus."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..data import available
from ..runner import Case, Record, table
from .mnist import fitted

NEEDS_DATA = True


def cases(data: Path) -> Iterator[Case]:
    if available(data, "mnist"):
        yield "any", partial(_measure, data)


def _measure(data: Path) -> Record:
    return fitted(data, None)[1]


def section(records: list[Record]) -> str:
    rows = [
        (
            r["learner"],
            f"{r['accuracy']:.2f}",
            f"{r['cpu_s'] / 60:.1f}",
        )
        for r in records
    ]
    return "\n\n".join(
        [
            "## Circuits of any size: MNIST",
            "`CircuitClassifier(image_shape=(28, 28))` on the official split, from one seed. "
            "Settings were chosen on training images. The accuracy is that of the model's own "
            "circuit, which is too large to synthesise or simulate here.",
            table(("chosen", "accuracy", "CPU minutes"), rows),
        ]
    )

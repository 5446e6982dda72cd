"""MNIST from grey levels to Verilog, in one call for each budget."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hardlogic import CircuitClassifier

from ..data import available, image_split
from ..dbnet.reporting import timed
from ..hardware.tools import SCRIPT, count_luts, count_wrong
from ..runner import Case, Record, table

NEEDS_DATA = True
BUDGETS = (1000, 4000)
_SIMULATED = 1000


def cases(data: Path) -> Iterator[Case]:
    for most in BUDGETS if available(data, "mnist") else ():
        yield str(most), partial(_measure, data, most)


def fitted(data: Path, most: int | None) -> tuple[CircuitClassifier, Record]:
    x, y, x_test, y_test = image_split(data, "mnist")
    estimator = CircuitClassifier(max_luts=most, image_shape=(28, 28))
    record = timed(lambda: {"learner": estimator.fit(x, y).circuit_["learner"]})
    accuracy, literals = (
        round(100 * estimator.score(x_test, y_test), 2),
        estimator.model_.n_literals,
    )
    return estimator, record | {"most_luts": most, "accuracy": accuracy, "literals": literals}


def _measure(data: Path, most: int) -> Record:
    estimator, record = fitted(data, most)
    model, x_test = estimator.model_, image_split(data, "mnist").x_test
    size = count_luts(model, points=True)
    return record | {
        "own_luts": estimator.circuit_["luts"],
        "luts": size.luts,
        "depth": size.depth,
        "unlike": count_wrong(model, x_test[:_SIMULATED]),
    }


def section(records: list[Record]) -> str:
    rows = []
    for r in sorted(records, key=lambda r: r["most_luts"]):
        keys = "luts", "own_luts", "depth", "unlike", "literals"
        rows.append(
            (
                f"{r['most_luts']:,}",
                r["learner"],
                f"{r['accuracy']:.2f}",
                *(f"{r[key]:,}" for key in keys),
                f"{r['cpu_s'] / 60:.1f}",
            )
        )
    sizes = "LUTs", "our count", "depth", "unlike", "literals"
    return "\n\n".join(
        [
            "## Circuits within a budget: MNIST",
            "`CircuitClassifier(max_luts=N, image_shape=(28, 28))` on the official split, from one "
            "seed. Settings were chosen on training images. LUTs have six inputs, and are those "
            f"from the pixels' bits to the class and the points, by yosys's `{SCRIPT}`. *Unlike* "
            f"counts those of the first {_SIMULATED:,} test images on which the Verilog, simulated "
            "by Icarus, and the model differ. Minutes are those of the whole fit. DWN (Bacellar "
            "and others, 2024) reports 97.1 in 692 LUTs and 98.3 in 4,082, by a vendor's tool.",
            table(("`max_luts`", "chosen", "accuracy", *sizes, "CPU minutes"), rows),
        ]
    )

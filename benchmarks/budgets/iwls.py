"""The Boolean functions of the IWLS 2020 contest, each learned within 5,000 AND nodes."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from hardlogic import CircuitClassifier

from ..data import available
from ..dbnet.reporting import timed
from ..hardware.tools import count_ands
from ..runner import Case, Record, table

NEEDS_DATA = True
MOST_ANDS = 5000
# The contest's training and validation rows come first, and its test rows last.
_GIVEN_ROWS = 12_800
# Of each ten functions in turn.
_KINDS = (
    "adders",
    "dividers",
    "multipliers",
    "comparators",
    "square roots",
    "cones of PicoJava",
    "cones of i10",
    "other cones, and symmetric functions",
    "groups of MNIST's digits",
)
N_FUNCTIONS = 10 * len(_KINDS)


def cases(data: Path) -> Iterator[Case]:
    for number in range(N_FUNCTIONS) if available(data, "iwls2020") else ():
        yield f"ex{number:02}", partial(_measure, data, number)


def _measure(data: Path, number: int) -> Record:
    with np.load(data / "iwls2020.npz") as file:
        rows = np.unpackbits(file[f"ex{number:02}"], axis=0).astype(bool)
    inputs = np.random.default_rng(number).permutation(rows.shape[1] - 1)
    (x, x_test), (y, y_test) = (np.split(a, [_GIVEN_ROWS]) for a in (rows[:, inputs], rows[:, -1]))
    record = timed(lambda: {"fitted": CircuitClassifier(max_ands=MOST_ANDS).fit(x, y)})
    fitted = record.pop("fitted")
    return record | {
        "function": number,
        "accuracy": round(100 * fitted.score(x_test, y_test), 2),
        "ands": count_ands(fitted.model_),
        "learner": fitted.circuit_["learner"],
    }


def section(records: list[Record]) -> str:
    def row(title: str, own: list[Record]) -> tuple[str, ...]:
        ands, seconds = [r["ands"] for r in own], [r["cpu_s"] for r in own]
        chosen = Counter(r["learner"] for r in own).most_common()
        return (
            title,
            f"{mean(r['accuracy'] for r in own):.2f}",
            f"{mean(ands):,.0f} ({max(ands):,})",
            f"{mean(seconds):.0f} ({max(seconds):.0f})",
            ", ".join(f"{learner} {count}" for learner, count in chosen),
        )

    groups = {
        kind: [r for r in records if r["function"] // 10 == at] for at, kind in enumerate(_KINDS)
    }
    rows = [row(kind, own) for kind, own in (groups | {"all": records}).items() if own]
    header = "functions", "accuracy", "AND nodes (most)", "CPU s (most)", "chosen"
    return "\n\n".join(
        [
            "## Circuits within a budget: IWLS 2020",
            f"`CircuitClassifier(max_ands={MOST_ANDS})` learns each function from the contest's "
            f"{_GIVEN_ROWS:,} training and validation rows, with its inputs in a random order. "
            "Accuracy is on the 6,400 test rows, from one seed, and ABC counts the AND nodes of "
            "the export to AIGER. Settings were chosen on the other rows of these same functions. "
            "The contest's winner had about 90.7 on them (Rai and others, 2021), which we estimate "
            "by taking its ten functions of CIFAR out of its mean.",
            table(header, rows),
        ]
    )

"""The cases of the suite "constraints"."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ..runner import Case, Record, table
from ..versions import ROOT
from . import addition, few_labels, recipe

NEEDS_DATA = True
SEEDS = 5
# The fewest with which every seed got 97.7% of the sums right on the last 10,000 training images.
_FEWEST_EPOCHS = 4
_PEERS = {
    "example": "LTNtorch, with the network inside the predicate, as in its example",
    "once": "LTNtorch, with the network run once for each image",
}


def cases(data: Path) -> Iterator[Case]:
    yield "addition/ours", partial(addition.measure, data, SEEDS, recipe.EPOCHS)
    yield "addition/short", partial(addition.measure, data, SEEDS, _FEWEST_EPOCHS)
    yield "few labels/without", partial(few_labels.measure, data, SEEDS, 0.0)
    yield "few labels/with", partial(few_labels.measure, data, SEEDS, few_labels.WEIGHT)
    # The two styles compute the same loss, so one seed of the slow one gives its time.
    for style, seeds in (("once", SEEDS), ("example", 1)):
        for seed in range(seeds):
            yield f"addition/{style}/{seed}", partial(_ltn, data, style, seed)


def _ltn(data: Path, style: str, seed: int) -> Record:
    """`LTN_PYTHON` may name the Python of another environment, which has LTNtorch."""
    worker = [os.environ.get("LTN_PYTHON", sys.executable), "-m", f"{__package__}.ltn_worker"]
    command = [*worker, str(data.resolve()), style, str(seed)]
    return json.loads(subprocess.check_output(command, cwd=ROOT))


def section(records: list[Record]) -> str:
    return "\n\n".join(["## Constraints as losses", *_addition(records), *_few_labels(records)])


def _of(records: list[Record], case: str) -> tuple[np.ndarray, float]:
    """Each seed's accuracy, and the CPU seconds for one."""
    own = [record for record in records if record["case"].startswith(case)]
    accuracies = np.array([each for record in own for each in record["accuracies"]])
    return accuracies, sum(record.get("cpu_s", 0) for record in own) / max(1, len(accuracies))


def _percent(accuracies: np.ndarray) -> str:
    span = f" ({accuracies.min():.2%} to {accuracies.max():.2%})" if len(accuracies) > 1 else ""
    return f"{accuracies.mean():.2%}{span}"


def _addition(records: list[Record]) -> list[str]:
    runs = {name: _of(records, f"addition/{name}") for name in ("ours", "short", *_PEERS)}
    if not all(accuracies.size for accuracies, _ in runs.values()):
        return []
    ours = "`lnn` and `train`, all seeds under `vmap`"
    rows = []
    for name, (accuracies, seconds) in runs.items():
        epochs = _FEWEST_EPOCHS if name == "short" else recipe.EPOCHS
        row = [_PEERS.get(name, ours), epochs, len(accuracies), _percent(accuracies)]
        shares = [] if name in _PEERS else [seconds / runs[peer][1] for peer in _PEERS]
        rows.append([*row, f"{seconds:.1f}", *([f"{share:.2f}" for share in shares] or ["", ""])])
    header = ["library", "epochs", "seeds", "sums right", "CPU s a seed"]
    return [
        "MNIST addition: 30,000 pairs of training images with only their sums, and the accuracy of "
        "the 5,000 test sums. Every row has the same network, shifts and optimizer, and our time "
        "includes compiling.",
        table([*header, "time ÷ the example's", "time ÷ the faster style's"], rows),
    ]


def _few_labels(records: list[Record]) -> list[str]:
    found = {record["case"]: np.array(record["accuracies"]) for record in records}
    without, with_ = found.get("few labels/without"), found.get("few labels/with")
    if without is None or with_ is None:
        return []
    gain = 100 * (with_ - without)
    error = gain.std(ddof=1) / np.sqrt(len(gain))
    return [
        f"Few labels: a network with 128 hidden units has {few_labels.LABELS} labelled MNIST "
        f"images, drawn anew for each of {len(gain)} seeds. The constraint holds on "
        f"{few_labels.CODES:,} unlabelled codes of three images, whose third is the others' sum "
        f"modulo 10. It adds {gain.mean():.1f} ± {error:.1f} points (standard error).",
        table(
            ["loss", "test accuracy"],
            [["labels", _percent(without)], ["labels and `lnn.violation`", _percent(with_)]],
        ),
    ]

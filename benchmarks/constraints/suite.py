"""The cases of the suite "constraints"."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ..runner import Case, Record, table, verdict
from ..versions import ROOT
from . import addition, few_labels, recipe

NEEDS_DATA = True
SEEDS = 5
_LEAST_ACCURACY, _MOST_TIME = 0.977, 0.5
_PEERS = {
    "example": "LTNtorch, with the network inside the predicate, as in its example",
    "once": "LTNtorch, with the network run once for each image",
}


def cases(data: Path) -> Iterator[Case]:
    yield "addition/ours", partial(addition.measure, data, SEEDS)
    yield "few labels/without", partial(few_labels.measure, data, SEEDS, 0.0)
    yield "few labels/with", partial(few_labels.measure, data, SEEDS, few_labels.WEIGHT)
    for style in reversed(_PEERS):
        for seed in range(SEEDS):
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
    return f"{accuracies.mean():.2%} ({accuracies.min():.2%} to {accuracies.max():.2%})"


def _addition(records: list[Record]) -> list[str]:
    ours, seconds = _of(records, "addition/ours")
    if not ours.size:
        return []
    rows = [
        [
            "`lnn` and `train`, all seeds under `vmap`",
            len(ours),
            _percent(ours),
            f"{seconds:.1f}",
            "",
        ]
    ]
    for style, name in _PEERS.items():
        theirs, their_seconds = _of(records, f"addition/{style}")
        if theirs.size:
            share = seconds / their_seconds
            judged = f"{share:.2f}, {verdict(share <= _MOST_TIME)}"
            rows.append([name, len(theirs), _percent(theirs), f"{their_seconds:.1f}", judged])
    return [
        "MNIST addition: 30,000 pairs of training images with only their sums, and the accuracy of "
        "the 5,000 test sums. Every row has the same network, shifts, optimizer and "
        f"{recipe.EPOCHS} epochs. Our time includes compiling. The targets are "
        f"{_LEAST_ACCURACY:.1%} on every seed, {verdict(ours.min() >= _LEAST_ACCURACY)}, and at "
        "most half of LTNtorch's time.",
        table(["library", "seeds", "sums right", "CPU s a seed", "our share of that"], rows),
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

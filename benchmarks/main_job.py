"""From a file to a saved model and its score, through the command line, with default options."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from .data import FOLDS, fold, read_set
from .runner import Case, Record, table, verdict

NEEDS_DATA = True
_SETS = ("adult", "tic-tac-toe", "bank", "magic", "heart", "wine")


def cases(data: Path) -> Iterator[Case]:
    for name in _SETS:
        for number in range(FOLDS):
            yield f"{name}/{number}", partial(_measure, data, name, number)


def _measure(data: Path, name: str, number: int) -> Record:
    with TemporaryDirectory() as folder:
        cold = os.environ | {"XDG_CACHE_HOME": folder}

        def hardlogic(*arguments: str) -> tuple[float, bytes]:
            start = time.perf_counter()
            command = [sys.executable, "-m", "hardlogic", *arguments]
            done = subprocess.run(command, cwd=folder, env=cold, capture_output=True, check=True)
            return time.perf_counter() - start, done.stdout

        for part, rows in zip(("train", "test"), fold(read_set(data, name), number), strict=True):
            rows.to_csv(Path(folder, f"{part}.csv"), index=False)
        return {
            "set": name,
            "fit_s": hardlogic("fit", "train.csv", "--target", "class", "-o", "model.json")[0],
            "show_s": median(hardlogic("show", "model.json")[0] for _ in range(3)),
            **json.loads(hardlogic("score", "model.json", "test.csv", "--json")[1]),
        }


def section(records: list[Record]) -> str:
    def of(name: str, key: str) -> list[float]:
        return [record[key] for record in records if record["set"] == name]

    names = list(dict.fromkeys(record["set"] for record in records))
    rows = [
        (
            name,
            len(of(name, "auc")),
            *(f"{100 * mean(of(name, key)):.1f}" for key in ("macro_f1", "auc")),
            *(f"{mean(of(name, key)):.0f}" for key in ("n_rules", "n_literals", "fit_s")),
        )
        for name in names
    ]
    targets: list[tuple[object, ...]] = []
    if "adult" in names:
        slowest, largest = max(of("adult", "fit_s")), max(of("adult", "n_rules"))
        worst, show = 100 * min(of("adult", "macro_f1")), max(of("adult", "show_s"))
        targets += [
            ("adult: file to saved model in under 30 s", f"{slowest:.1f} s", verdict(slowest < 30)),
            ("adult: at most 60 rules", largest, verdict(largest <= 60)),
            ("adult: macro F1 of at least 79", f"{worst:.1f}", verdict(worst >= 79)),
            ("adult: `hardlogic show` in under 0.5 s", f"{show:.2f} s", verdict(show < 0.5)),
        ]
    if "tic-tac-toe" in names:
        worst = 100 * min(of("tic-tac-toe", "macro_f1"))
        targets.append(("tic-tac-toe: macro F1 of 100", f"{worst:.1f}", verdict(worst == 100)))
    return "\n\n".join(
        [
            "## The main job",
            "`hardlogic fit` with default options, then `hardlogic score` on the test rows: "
            "means over `StratifiedKFold(5, shuffle=True, random_state=0)`. Seconds are for the "
            "whole command in a new process, with imports, compilation and the held-out "
            "estimate. The decision is not tuned for F1. The defaults are the same for every "
            "table. They were developed on these and other sets, within the training rows of the "
            "first fold, so only that fold's test rows are wholly new to them.",
            table(("set", "folds", "macro F1", "AUC", "rules", "literals", "seconds"), rows),
            table(("target", "worst fold", ""), targets),
        ]
    )

"""Using a model: the time of proofs and of prediction on adult."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from hardlogic import Model, RNSClassifier

from .data import fold, typed_set
from .runner import Case, Record, table, verdict

NEEDS_DATA = True


def cases(data: Path) -> Iterator[Case]:
    yield "claims", partial(_claims, data)
    yield "predict", partial(_predict, data)


@cache
def _adult(data: Path) -> tuple[Any, Any, Model]:
    frame = typed_set(data, "adult")
    training = fold(frame, 0)[0]
    model = RNSClassifier().fit(training.drop(columns="class"), training["class"]).model_
    return frame.drop(columns="class"), training, model


def _seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def _claims(data: Path) -> Record:
    frame, _, model = _adult(data)
    claims = []
    for name, column in model.circuit.tested.items():
        claims.append(f"ignores {name}")
        if column.kind == "number":
            claims += [f"increasing {name}", f"decreasing {name}"]
    for rule in str(model.circuit).splitlines():
        claims += [f'{rule} implies "{label}"' for label in model.classes]
    claims += [f'age <= {age} and capital-gain <= 0 implies "<=50K"' for age in range(17, 30)]
    model.prove(claims[0])
    statuses: list[str] = []
    times = [_seconds(partial(lambda c: statuses.append(model.prove(c).status), c)) for c in claims]
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.json"))
        command = [
            sys.executable,
            "-m",
            "hardlogic",
            "prove",
            path,
            claims[times.index(max(times))],
        ]
        whole = _seconds(partial(subprocess.run, command, capture_output=True), 5)
    return {
        "statuses": {status: statuses.count(status) for status in sorted(set(statuses))},
        "median_s": median(times),
        "slowest_s": max(times),
        "command_s": whole,
        "explain_s": median(_seconds(partial(model.explain, frame, row)) for row in range(30)),
    }


def _predict(data: Path) -> Record:
    from lightgbm import LGBMClassifier

    frame, training, model = _adult(data)
    peer = LGBMClassifier(verbose=-1).fit(training.drop(columns="class"), training["class"])
    text = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    return {
        "rows": len(frame),
        "lightgbm_s": _seconds(partial(peer.predict, frame), 21),
        "ours_s": _seconds(partial(model.predict, frame), 21),
        "ours_text_s": _seconds(partial(model.predict, text), 21),
    }


def section(records: list[Record]) -> str:
    found = {key: value for record in records for key, value in record.items()}
    counts = ", ".join(f"{count} {status}" for status, count in found["statuses"].items())
    decided = found["slowest_s"] < 1 and "undecided" not in found["statuses"]
    rows = [
        (f"a claim ({counts}): median", f"{1000 * found['median_s']:.0f}", ""),
        (
            "the slowest of them",
            f"{1000 * found['slowest_s']:.0f}",
            f"under 1 s: {verdict(decided)}",
        ),
        ("that one as a command, with start-up", f"{1000 * found['command_s']:.0f}", ""),
        ("explaining a row: median", f"{1000 * found['explain_s']:.0f}", ""),
    ]
    if "ours_s" in found:
        ratio = found["lightgbm_s"] / found["ours_s"]
        rows += [
            (
                f"default LightGBM predicts {found['rows']:,} rows",
                f"{1000 * found['lightgbm_s']:.1f}",
                "",
            ),
            (
                f"`Model.predict` on the same frame: {ratio:.0f} times as fast",
                f"{1000 * found['ours_s']:.1f}",
                f"at least 10 times: {verdict(ratio >= 10)}",
            ),
            ("with text columns in place of categories", f"{1000 * found['ours_text_s']:.1f}", ""),
        ]
    return "\n\n".join(
        [
            "## Proofs and prediction",
            "The default model of adult's first fold. The claims are every trend of every tested "
            "column, every rule as the condition for each class, and some about the young. The "
            "frame is a pandas one with categorical columns, which LightGBM needs; times are "
            "medians of 21.",
            table(("", "ms", "target"), rows),
        ]
    )

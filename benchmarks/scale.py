"""Whole fits: time to a given F1 beside other learners, and time and memory on large tables."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from .data import fold, read_set, split_of
from .peers import PEERS, unlimited
from .records import matching
from .rns.scoring import ours, theirs
from .runner import Case, Record, table, verdict

NEEDS_DATA = True
_SETS, _BANK_F1 = ("bank", "adult", "magic"), 77.6
_FILES = (("parquet", 10**5), ("parquet", 10**6), ("parquet", 10**7), ("csv", 10**6))
# EBM's 14 outer bags are fitted independently, so one for each of two cores shows the time of all.
_BAGS, _DEFAULT_BAGS = 2, 14
_EBM = replace(
    PEERS["EBM"], fixed=partial(unlimited.ebm, options={"outer_bags": _BAGS, "n_jobs": _BAGS})
)
_HARDLOGIC = (sys.executable, "-m", "hardlogic")
_FIT = (*_HARDLOGIC, "fit", "t", "--target", "class", "-o", "m.json")
_FACEBOOK = """
import sys, numpy, scipy.sparse, hardlogic
hardlogic.RuleClassifier().fit(scipy.sparse.load_npz(sys.argv[1]), numpy.load(sys.argv[1])["y"])
"""


def cases(data: Path) -> Iterator[Case]:
    for name in _SETS:
        yield f"race/{name}", partial(_race, data, name)
    yield "race/bank, fit alone", partial(_fit_alone, data)
    for kind, rows in _FILES:
        yield f"large/{kind}/{rows}", partial(_large, kind, rows)
    yield "large/facebook", partial(_facebook, data)


def _process(folder: str, *command: str) -> Record:
    """Seconds and peak memory. Compiled code is cached in the folder, so a first run has none."""
    start, environment = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": folder}
    # Through a small parent, since a child's peak starts at that of the process that forked it.
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", parent, *command],
        cwd=folder,
        env=environment,
        capture_output=True,
        check=True,
    )
    return {"seconds": time.perf_counter() - start, "gib": int(done.stdout.split()[-1]) / 2**20}


def _race(data: Path, name: str) -> Record:
    with TemporaryDirectory() as folder:
        for file, rows in zip(("t", "test"), fold(read_set(data, name), 0), strict=True):
            rows.to_csv(Path(folder, file), index=False)
        cold, warm = (_process(folder, *_FIT, "--tune", "f1")["seconds"] for _ in range(2))
        score = subprocess.check_output(
            [*_HARDLOGIC, "score", "m.json", "test", "--json"], cwd=folder
        )
    split = split_of(data, name, 0)
    return {
        "kind": "race",
        "set": name,
        "ours": {"seconds": cold, "warm": warm, "f1": 100 * json.loads(score)["macro_f1"]},
        "LightGBM": theirs(split, PEERS["LightGBM"]),
        "EBM": theirs(split, _EBM) | {"bags": _BAGS},
    }


def _fit_alone(data: Path) -> Record:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return {
            "kind": "alone",
            **fresh.submit(ours, split_of(data, "bank", 0), "RuleClassifier").result(),
        }


def _large(kind: str, rows: int) -> Record:
    def part(seed: int) -> pa.Table:
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(20, 10**5)).round(3)
        odds = 2 * (x[0] > 0.5) - 3 * ((x[1] > 0) & (x[2] < 0)) + x[3] + rng.logistic(size=10**5)
        return pa.table({**{f"x{at}": column for at, column in enumerate(x)}, "class": odds > 0})

    with TemporaryDirectory() as folder:
        writer = parquet.ParquetWriter if kind == "parquet" else csv.CSVWriter
        with writer(f"{folder}/t", part(0).schema) as file:
            for seed in range(rows // 10**5):
                file.write_table(part(seed))
        return {"kind": "large", "table": f"{rows:,} × 20, {kind}", **_process(folder, *_FIT)}


def _facebook(data: Path) -> Record:
    with TemporaryDirectory() as folder:
        used = _process(
            folder, sys.executable, "-c", _FACEBOOK, str(data.resolve() / "facebook.npz")
        )
    return {"kind": "large", "table": "facebook, 22,470 × 4,714, sparse", **used}


def section(records: list[Record]) -> str:
    races, targets = [], []
    for r in matching(records, kind="race"):
        own, ebm = r["ours"], r["EBM"]
        ratio = ebm["seconds"] * _DEFAULT_BAGS / ebm["bags"] / own["seconds"]
        cells = (
            f"{r[side]['f1']:.1f} in {r[side]['seconds']:.1f} s"
            for side in ("ours", "LightGBM", "EBM")
        )
        races.append((r["set"], *cells, ebm["bags"], f"{own['warm']:.1f} s"))
        targets.append(
            (f"{r['set']}: 5 times as fast as default EBM", f"{ratio:.1f}", verdict(ratio >= 5))
        )
        if r["set"] == "bank":
            met = own["f1"] >= _BANK_F1 and own["seconds"] < 10
            targets.append(
                (f"bank: F1 {_BANK_F1} within 10 s, the whole command", races[-1][1], verdict(met))
            )
    for r in matching(records, kind="alone"):
        met, found = (
            r["f1"] >= _BANK_F1 and r["seconds"] < 10,
            f"{r['f1']:.1f} in {r['seconds']} s",
        )
        targets.append(("bank: the same for `fit` alone, with compiling", found, verdict(met)))
    large = matching(records, kind="large")
    times = [r["seconds"] for r in large if "parquet" in r["table"]]
    if len(times) > 1:
        growth = max(np.divide(times[1:], times[:-1]))
        targets.append(
            (
                "ten times the rows: at most 11 times the time",
                f"{growth:.1f}",
                verdict(growth <= 11),
            )
        )
        most = max(r["gib"] for r in large)
        targets.append(("each large table in under 2 GiB", f"{most:.2f}", verdict(most < 2)))
    million = {r["case"].split("/")[1]: r for r in large if r["case"].endswith(f"/{10**6}")}
    if len(million) == 2:
        ratio, gib = (
            million["csv"]["seconds"] / million["parquet"]["seconds"],
            million["csv"]["gib"],
        )
        targets.append(
            (
                "a million rows of CSV: at most 1.3 times Parquet's time, in under 2 GiB",
                f"{ratio:.2f}, {gib:.2f} GiB",
                verdict(ratio <= 1.3 and gib < 2),
            )
        )
    race = [
        "Macro F1 on the first fold, all with the same decision tuning. Our time is all of "
        "`hardlogic fit --tune f1` in a new process, with imports, reading and compilation. "
        "The peers' time is `fit` alone. They have default settings, but for LightGBM's one "
        "thread and EBM's number of outer bags. For the target, EBM's time is scaled to its "
        f"default of {_DEFAULT_BAGS} bags.",
        table(
            ("set", "hardlogic", "LightGBM", "EBM", "its bags", "hardlogic, compiled before"),
            races,
        ),
    ]
    return "\n\n".join(
        [
            "## Whole fits: time and memory",
            *(race if races else []),
            "Default fits in a new process. Rules are sought on a sample of at most 100,000 rows "
            "and points are fitted on all, so time grows more slowly than the table.",
            table(
                ("table", "seconds", "peak GiB"),
                [(r["table"], f"{r['seconds']:.0f}", f"{r['gib']:.2f}") for r in large],
            ),
            table(("target", "measured", ""), targets),
        ]
    )

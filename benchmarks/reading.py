"""Reading CSV files beside 6381c56: time, memory, start-up, and refusals past a limit."""

import compileall
import gzip
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from hardlogic import Model

from . import release
from .processes import usage
from .runner import Case, Record, table
from .versions import ROOT

NEEDS_DATA = False

_RELEASE = "6381c56"
_ROWS = 1_000_000
_MODEL = """hardlogic 2
predict y: 1 if points > 0, else 0
scale 1
base -1
x0 > 0 and town = "Köln" +2
x1 > 1 or x2 > 1 or n > 50 +1
column x0: number
column x1: number
column x2: number
column n: number
column town: category {"Bern", "Köln", "New York"}
"""
_READ = """
import sys, hardlogic
assert len(hardlogic.load("m.json").predict(hardlogic.read_table("t"))) == int(sys.argv[1])
"""
_PREDICT = "-m", "hardlogic", "predict", "m.json", "t", "-o", "out.csv"
# For each way to save the table, pandas' options.
_STYLES: dict[str, dict] = {
    "plain": {},
    "quoted": {"quoting": 2},
    "gzip": {"compression": {"method": "gzip", "compresslevel": 1}},
    "Excel on Windows": {"encoding": "cp1252", "sep": ";", "lineterminator": "\r\n"},
}
_PAST_LIMITS: dict[str, Callable[[], bytes]] = {
    "a line of 100 MB": lambda: b"x0,n\n" + b"1" * 10**8,
    "an open quote before 100 MB": lambda: b'x0,n\n1,"' + b"1,2\n" * 25_000_000,
    "100 million empty lines": lambda: b"x0,n\n1,2\n" + b"\n" * 10**8,
    "a million columns": lambda: b"a," * 10**6,
    "4 GB of rows in 4 MB of gzip": lambda: gzip.compress(b"1,2\n" * 2**20) * 1000,
}


def cases(data: Path) -> Iterator[Case]:
    for style in _STYLES:
        yield f"large/{style}", partial(_large, style, "-c", _READ, str(_ROWS))
    yield "large/command", partial(_large, "plain", *_PREDICT)
    for rows in (100, 10_000):
        yield f"small/{rows}", partial(_small, rows)
    for name in _PAST_LIMITS:
        yield f"limit/{name}", partial(_limit, name)


def _csv(rows: int, style: str, path: Path) -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 6)).round(4)).add_prefix("x")
    frame["n"] = rng.integers(100, size=rows)
    frame["town"] = rng.choice(["Bern", "Köln", "New York"], rows)
    frame["day"] = rng.choice(pd.date_range("2020", periods=999).astype(str), rows)
    frame["y"] = rng.integers(2, size=rows)
    frame.to_csv(path, index=False, **_STYLES[style])


def _large(style: str, *command: str) -> Record:
    what = f"{style}, " + ("`hardlogic predict`" if command == _PREDICT else "`read_table`")
    return {"kind": "large", "what": what} | _both(partial(_csv, _ROWS, style), command, 7)


def _small(rows: int) -> Record:
    about = {"kind": "small", "what": f"`hardlogic predict` on {rows:,} rows"}
    return about | _both(partial(_csv, rows, "plain"), _PREDICT, 9)


def _limit(name: str) -> Record:
    found = _both(lambda path: path.write_bytes(_PAST_LIMITS[name]()), _PREDICT, 1, status=2)
    return {"kind": "limit", "what": name} | found


def _both(
    write: Callable[[Path], object], command: tuple[str, ...], repeats: int, status: int = 0
) -> Record:
    """The medians of CPU seconds and of peak MiB. The two versions take turns."""
    sources = {"release": release.folder(_RELEASE), "now": ROOT}
    compileall.compile_dir(ROOT / "hardlogic", quiet=1)
    with TemporaryDirectory() as folder:
        write(Path(folder, "t"))
        Model.from_text(_MODEL).save(Path(folder, "m.json"))
        runs = [
            {name: _run(source, folder, command, status) for name, source in sources.items()}
            for _ in range(repeats)
        ]
    return {
        name: [median(each) for each in zip(*(run[name] for run in runs), strict=True)]
        for name in sources
    }


def _run(source: Path, folder: str, command: tuple[str, ...], status: int) -> list[float]:
    environment = {"PYTHONPATH": source, "OPENBLAS_NUM_THREADS": 1}
    used = usage(folder, sys.executable, *command, status=status, **environment)
    return [used["cpu_s"], 1024 * used["gib"]]


def section(records: list[Record]) -> str:
    rows = []
    for record in records:
        seconds, mib = zip(record["release"], record["now"], strict=True)
        what = record["what"] + (" (refused)" if record["kind"] == "limit" else "")
        rows.append((what, *(f"{each:.2f}" for each in seconds), *(f"{each:.0f}" for each in mib)))
    return "\n\n".join(
        [
            "## Reading tables",
            f"CPU time and peak memory of a new process. The large files have {_ROWS:,} rows of "
            "ten columns, and a model reads five of them.",
            table(("", f"{_RELEASE}, s", "now, s", f"{_RELEASE}, MiB", "now, MiB"), rows),
        ]
    )

"""How long a fit takes, beside LightGBM and the release: from Python, and as a command."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from .. import release
from ..data import Split, read_set
from ..peers import PEERS
from ..records import matching
from ..runner import Case, Record, table, verdict
from ..versions import PRODUCT, RELEASE, ROOT
from .learners import SIZE, fit_peer
from .tables import LITERALS, REPORTED_FOLDS, RULES, names, split_of
from .worker import Worker

NEEDS_DATA = True
_LEARNERS = ("quick", "normal", "release")
# How many times as fast as the release the quick command must be.
_SPEED_UPS = {"heart": 6, "adult": 4}
# One run of a command can be off by 40%.
_REPEATS = 3


def cases(data: Path) -> Iterator[Case]:
    for package in PRODUCT:
        compileall.compile_dir(ROOT / package, quiet=1)
    for name in names(data):
        yield f"fit/{name}", partial(_fits, data, name)
    for name in _SPEED_UPS:
        yield f"command/{name}", partial(_commands, data, name)


def _source(learner: str) -> Path:
    return release.folder() if learner == "release" else ROOT


def _fits(data: Path, name: str) -> Record:
    split, cores = split_of(data, name, REPORTED_FOLDS[0]), sorted(os.sched_getaffinity(0))
    found = {"LightGBM": [fit_peer(PEERS["LightGBM"], split)["cpu_s"] for _ in range(2)]}
    # The release takes as long as the others together, so it has a core to itself.
    with ThreadPoolExecutor(1) as pool:
        old = pool.submit(_twice, "release", split, cores[0])
        fits = {effort: _twice(effort, split, cores[-1]) for effort in ("quick", "normal")}
        fits["release"] = old.result()
    found |= {learner: [fit["cpu_s"] for fit in pair] for learner, pair in fits.items()}
    return {"kind": "fit", "set": name, **found, "quick_jax": fits["quick"][-1]["jax"]}


def _twice(learner: str, split: Split, core: int) -> list[Record]:
    """In a new process with an empty cache, so that the first fit compiles and the second not."""
    kind, options = ("RNS", SIZE) if learner == "release" else ("Rule", SIZE | {"effort": learner})
    imports = PRODUCT if learner == "release" else ()
    with TemporaryDirectory() as cache, Worker(_source(learner), core, XDG_CACHE_HOME=cache) as own:
        return [own.fit(kind, options, *split[:3], imports) for _ in range(2)]


def _commands(data: Path, name: str) -> Record:
    def seconds(learner: str, folder: str) -> float:
        command = [sys.executable, "-m", "hardlogic", "fit", "table.csv", "--target", "class"]
        command += ["--max-rules", str(RULES), "--max-literals", str(LITERALS), "-o", "model.json"]
        command += ["--effort", learner] * (learner != "release")
        paths = {"PYTHONPATH": str(_source(learner)), "XDG_CACHE_HOME": f"{folder}/{learner}"}
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=os.environ | paths, capture_output=True, check=True)
        return round(time.perf_counter() - start, 2)

    runs: dict[str, list[list[float]]] = {learner: [] for learner in _LEARNERS}
    for _ in range(_REPEATS):
        with TemporaryDirectory() as folder:
            read_set(data, name).to_csv(Path(folder, "table.csv"), index=False)
            for learner, own in runs.items():
                own.append([seconds(learner, folder) for _ in range(2)])
    found = {learner: list(map(median, zip(*own, strict=True))) for learner, own in runs.items()}
    return {"kind": "command", "set": name, **found}


def section(records: list[Record]) -> str:
    parts, targets = ["## The suite: speed"], []

    def target(title: str, ratios: list[float], met: bool) -> None:
        targets.append((title, *(f"{ratio:.2f}" for ratio in ratios), verdict(met)))

    if fits := matching(records, kind="fit"):
        medians, rows = {}, []
        for learner in ("LightGBM", *_LEARNERS):
            medians[learner] = [median(r[learner][at] for r in fits) for at in (0, 1)]
            slowest = max(fits, key=lambda r: r[learner][0])
            cells = (f"{seconds:.2f}" for seconds in medians[learner])
            rows.append((learner, *cells, f"{slowest['set']} {slowest[learner][0]:.1f}"))
        parts += [
            f"CPU seconds of `fit` on fold {REPORTED_FOLDS[0]} of {len(fits)} tables, at {RULES} "
            f"rules and {LITERALS} literals. Ours and the release ({RELEASE}) each fit twice, on "
            "one core, in a new process with an empty compile cache. "
            "The clock starts after the packages, and JAX where it is used, are imported. "
            "LightGBM has its defaults and one thread.",
            table(("", "median, with compiling", "without", "slowest, with compiling"), rows),
        ]
        for ours, other, most in (("quick", "LightGBM", 3), ("normal", "release", 0.5)):
            ratios = _ratios(medians, ours, other)
            target(f"`{ours}` / {other}, medians: at most {most}", ratios, max(ratios) <= most)
        target_met = not any(r["quick_jax"] for r in fits)
        targets.append(("`quick` imports no JAX", "", "", verdict(target_met)))
    if commands := matching(records, kind="command"):
        parts += [
            f"Seconds for all of `hardlogic fit --max-rules {RULES} --max-literals {LITERALS}` on "
            "a whole table, with an empty compile cache / a warm one. Bytecode is cached. "
            f"Each is the median of {_REPEATS} runs.",
            table(
                ("table", *_LEARNERS),
                [
                    (r["set"], *("{:.1f} / {:.1f}".format(*r[each]) for each in _LEARNERS))
                    for r in commands
                ],
            ),
        ]
    for r in commands:
        least, ratios = _SPEED_UPS[r["set"]], _ratios(r, "release", "quick")
        target(f"{r['set']}: release / `quick` at least {least}", ratios, min(ratios) >= least)
        ratios = _ratios(r, "normal", "release")
        target(f"{r['set']}: `normal` / release at most 0.5", ratios, max(ratios) <= 0.5)
    return "\n\n".join([*parts, table(("target", "with compiling", "without", "both"), targets)])


def _ratios(seconds: Record, above: str, below: str) -> list[float]:
    return [a / b for a, b in zip(seconds[above], seconds[below], strict=True)]

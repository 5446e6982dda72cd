"""How long a fit takes, with compiling and without, beside LightGBM."""

import compileall
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ..data import Split
from ..peers import PEERS
from ..runner import Case, Record, table
from ..versions import PRODUCT, ROOT
from .learners import SIZE, fit_peer
from .tables import LITERALS, REPORTED_FOLDS, RULES, names, split_of
from .worker import Worker

NEEDS_DATA = True
_LEARNERS = ("quick", "normal")


def cases(data: Path) -> Iterator[Case]:
    for package in PRODUCT:
        compileall.compile_dir(ROOT / package, quiet=1)
    for name in names(data):
        yield f"fit/{name}", partial(_fits, data, name)


def _fits(data: Path, name: str) -> Record:
    split = split_of(data, name, REPORTED_FOLDS[0])
    found = {"LightGBM": [fit_peer(PEERS["LightGBM"], split)["cpu_s"] for _ in range(2)]}
    return {"set": name} | found | {effort: _twice(effort, split) for effort in _LEARNERS}


def _twice(effort: str, split: Split) -> list[float]:
    """In a new process with an empty cache, so that the first fit compiles and the second not."""
    core, options = max(os.sched_getaffinity(0)), SIZE | {"effort": effort}
    with TemporaryDirectory() as cache, Worker(ROOT, core, XDG_CACHE_HOME=cache) as own:
        return [own.fit("Rule", options, *split[:3])["cpu_s"] for _ in range(2)]


def section(records: list[Record]) -> str:
    rows = []
    for learner in ("LightGBM", *_LEARNERS):
        medians = (f"{median(r[learner][at] for r in records):.2f}" for at in (0, 1))
        slowest = max(records, key=lambda r: r[learner][0])
        rows.append((learner, *medians, f"{slowest['set']} {slowest[learner][0]:.1f}"))
    return "\n\n".join(
        [
            "## The suite: speed",
            f"CPU seconds of `fit` on fold {REPORTED_FOLDS[0]} of {len(records)} tables, at "
            f"{RULES} rules and {LITERALS} literals. Ours each fit twice, on one core, in a new "
            "process with an empty compile cache. The clock starts after the packages are "
            "imported. LightGBM has its defaults and one thread.",
            table(("", "median, with compiling", "without", "slowest, with compiling"), rows),
        ]
    )

"""How long a fit takes, with compiling and without, beside default LightGBM."""

import compileall
import os
import sysconfig
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ..data import Split
from ..peers import PEERS
from ..runner import Case, Record, table
from ..versions import PRODUCT, ROOT
from .comparison import TITLES
from .learners import OURS, SIZE, fit_peer
from .tables import LITERALS, REPORTED_FOLDS, RULES, about, by_size, names, split_of
from .worker import Worker

NEEDS_DATA = True
_LEARNERS, _PEER = ("quick", "normal", "graded", "wide"), "LightGBM"


def cases(data: Path) -> Iterator[Case]:
    tables = names(data)
    # pip leaves bytecode and uv does not. Without it, each new process would seem seconds slower.
    for folder in (*(ROOT / package for package in PRODUCT), Path(sysconfig.get_path("purelib"))):
        compileall.compile_dir(folder, quiet=2)
    for name in tables:
        yield f"fit/{name}", partial(_fits, data, name)


def _fits(data: Path, name: str) -> Record:
    split = split_of(data, name, REPORTED_FOLDS[0], published=True)
    peer = min(fit_peer(PEERS[_PEER], split)["cpu_s"] for _ in range(2))
    return about(data, name) | {_PEER: peer} | {own: _twice(own, split) for own in _LEARNERS}


def _twice(learner: str, split: Split) -> list[float]:
    """In a new process with an empty cache, so that the first fit compiles and the second not."""
    core, options = max(os.sched_getaffinity(0)), SIZE | OURS[learner]()
    with TemporaryDirectory() as cache, Worker(ROOT, core, XDG_CACHE_HOME=cache) as own:
        first, second = (own.fit(options, *split[:3]) for _ in range(2))
    return [first["process_s"], second["cpu_s"]]


def section(records: list[Record]) -> str:
    groups = by_size(records)

    def row(learner: str) -> list[str]:
        cells = [TITLES[learner]]
        for group in groups.values():
            for at in (0, 1):
                ratio = median(r[learner][at] / r[_PEER] for r in group)
                cells.append(f"{median(r[learner][at] for r in group):.1f} ({ratio:,.0f}×)")
        slowest = max(records, key=lambda r: r[learner][0])
        return [*cells, f"{slowest['set']} {slowest[learner][0]:.0f}"]

    peer = [f"{median(r[_PEER] for r in group):.2f}" for group in groups.values()]
    columns = [f"{title}, {fit}" for title in groups for fit in ("with compiling", "without")]
    rows = [*map(row, _LEARNERS), [TITLES[_PEER], *(c for each in peer for c in ("", each)), ""]]
    return "\n\n".join(
        [
            "## The suite: speed",
            f"Median CPU seconds of `fit` on one core, within {RULES} rules and {LITERALS} "
            "literals but for `max_rules=None`. In brackets is the median ratio to default "
            "LightGBM's `fit`, on one thread in the same run. *With compiling* is a whole new "
            "process, with its imports and an empty cache, up to its first predictions. "
            "*Without* is a second fit of the same rows.",
            table(("learner", *columns, "slowest, with compiling"), rows),
        ]
    )

"""Running a suite's cases so that they can resume, and turning results into a page."""

import json
import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

_RESULTS = Path(__file__).parent / "results"

Record = dict[str, Any]
Case = tuple[str, Callable[[], Record]]


class Suite(Protocol):
    """A module with named cases, and a way to write their records up."""

    NEEDS_DATA: bool

    def cases(self, data: Path) -> Iterator[Case]: ...

    def section(self, records: list[Record]) -> str: ...


def run(name: str, suite: Suite, data: Path, *, fresh: bool, only: str = "") -> None:
    path = _RESULTS / f"{name}.jsonl"
    if fresh:
        path.unlink(missing_ok=True)
    done = {record["case"] for record in _records(name)}
    for case, measure in suite.cases(data):
        if case not in done and re.search(only, case):
            line = json.dumps({"case": case, **measure(), "machine": _machine()})
            print(line, file=sys.stderr)
            with path.open("a", encoding="utf-8") as file:
                print(line, file=file)


def report(suites: Mapping[str, Suite]) -> str:
    parts = [
        "# Results",
        "`python -m benchmarks` writes this page from `benchmarks/results/`. A run resumes where "
        "it stopped, and `--fresh` starts it again. [data.md](data.md) describes the data.",
    ]
    for name, suite in suites.items():
        if records := _records(name):
            command = f"python -m benchmarks {name}" + " --data FOLDER" * suite.NEEDS_DATA
            machines = "; ".join(sorted({record["machine"] for record in records}))
            parts += [suite.section(records), f"`{command}` on {machines}."]
    return "\n\n".join(parts) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _records(name: str) -> list[Record]:
    path = _RESULTS / f"{name}.jsonl"
    return (
        [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []
    )


def _machine() -> str:
    import jax

    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    device = jax.devices()[0]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (
        f"{cores} core{'s' * (cores != 1)} of {model[1] if model else platform.machine()}, "
        f"{'no GPU' if device.platform == 'cpu' else device.device_kind}, "
        f"Python {platform.python_version()}, JAX {version('jax')}"
    )

"""Running a suite's cases so that they can resume, and turning results into a page."""

import json
import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from . import records, versions
from .records import Record

Case = tuple[str, Callable[[], Record]]


class Suite(Protocol):
    """A module with named cases, and a way to write their records up."""

    NEEDS_DATA: bool

    def cases(self, data: Path) -> Iterator[Case]: ...

    def section(self, records: list[Record]) -> str: ...


def run(name: str, cases: Iterable[Case], *, fresh: bool = False, only: str = "") -> None:
    if fresh:
        records.forget(name, only)
    stamp, earlier = versions.current(), records.read(name)
    done = {record["case"] for record in records.of_source(earlier, stamp["source"])}
    if stale := len({record["case"] for record in earlier} - done):
        print(f"{name}: {stale} records are stale, since our source has changed", file=sys.stderr)
    for case, measure in cases:
        if case not in done and re.search(only, case):
            record = {"case": case, **measure()}
            record |= ({} if records.is_stamped(record) else stamp) | {"machine": _machine()}
            print(json.dumps(record), file=sys.stderr)
            records.add(name, record)


def rehearse(suite: Suite, data: Path, *, only: str = "") -> str:
    """Measure the cases and write them up, but keep no record."""
    chosen = [(case, measure) for case, measure in suite.cases(data) if re.search(only, case)]
    return suite.section([{"case": case, **measure()} for case, measure in chosen])


def report(suites: Mapping[str, Suite]) -> str:
    parts = [
        "# All results",
        "[The manual's page](../docs/results.md) is the short version.",
        "`python -m benchmarks` writes this page from `benchmarks/results/`. A run resumes where "
        "it stopped, and repeats our own cases if our source has changed. `--only PATTERN` picks "
        "cases, and `--fresh` forgets those first. [data.md](../docs/data.md) describes the "
        "data.",
    ]
    for name, suite in suites.items():
        if current := records.of_source(found := records.read(name)):
            command = f"python -m benchmarks {name}" + " --data FOLDER" * suite.NEEDS_DATA
            machines = "; ".join(sorted({record["machine"] for record in current}))
            origin = f"`{command}` on {machines}. {_versions(current)}"
            if stale := len(found) - len(current):
                origin += f" Left out, as from other versions of our code: {stale} records."
            parts += [suite.section(current), origin]
    return "\n\n".join(parts) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _versions(current: list[Record]) -> str:
    # All of ours have one source, so any of their commits names it.
    ours = [f"hardlogic at {r['commit']}" for r in current if "source" in r][-1:]
    others = {
        r.get("library") or f"the release {r['commit']}" for r in current if "source" not in r
    }
    return f"Measured: {', '.join([*ours, *sorted(others)])}."


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if jax := sys.modules.get("jax"):
        device = jax.devices()[0]
        gpu = "no GPU" if device.platform == "cpu" else device.device_kind
    else:
        gpu = "a GPU plugin" if find_spec("jax_plugins") else "no GPU"
    return (
        f"{cores} core{'s' * (cores != 1)} of {model[1] if model else platform.machine()}, "
        f"{gpu}, Python {platform.python_version()}, JAX {version('jax')}"
    )

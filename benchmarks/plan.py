"""`python -m benchmarks all`, which measures what is published, in order of importance."""

import sys
import warnings
from collections.abc import Iterable, Mapping
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from hardlogic import DataWarning

from .runner import run

# A suite, and the pattern of the cases to run. What an earlier step has measured is skipped.
STEPS = (
    # The README.
    ("suite", "^(quick|network|normal|graded|wide|LightGBM|tuned LightGBM)/"),
    ("suite", "^(CatBoost|EBM)/"),
    ("fit-speed", ""),
    ("rns-readable", ""),
    ("budget-iwls", ""),
    ("budget-mnist", ""),
    ("budget-none", ""),
    # The manual's page of results.
    ("suite", ""),
    ("shapes", ""),
    ("losses", ""),
    ("circuits", ""),
    ("constraints", ""),
    ("stated", ""),
    ("spark-reasons", ""),
    # What other pages cite.
    ("speed", ""),
    ("hardware", ""),
    ("validation", ""),
    # The papers, with the longest run last.
    ("dbnet-toys", ""),
    ("dbnet-iris", ""),
    ("dbnet-xor", ""),
    ("dbnet-mnist", ""),
    ("lnn-paper", ""),
    ("lnn-recovery", ""),
    ("lnn-showcase", ""),
    ("lnn-residual", ""),
    ("rns-ablations", ""),
    ("rns-constraint", ""),
    ("rns-formulas", ""),
    ("rns-networks", ""),
)


def steps(suites: Iterable[str]) -> list[tuple[str, str]]:
    """With any suite that has no place above at the end. That for a GPU is run by itself."""
    return [*STEPS, *((name, "") for name in suites if name != "gpu" and (name, "") not in STEPS)]


def measure_all(data: Path, modules: Mapping[str, str]) -> list[str]:
    """The suites that failed. Each step has its own process, so that the later ones still run."""
    failed = []
    for name, only in steps(modules):
        print(f"measuring {name} {only}", file=sys.stderr)
        step = name, modules[name], data, only
        process = get_context("spawn").Process(target=_measure, args=step)
        process.start()
        process.join()
        if process.exitcode:
            failed.append(name)
    return failed


def _measure(name: str, module: str, data: Path, only: str) -> None:
    warnings.simplefilter("ignore", DataWarning)
    run(name, import_module(f".{module}", __package__).cases(data), only=only)

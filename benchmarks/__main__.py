"""Run suites of benchmarks, and write docs/results.md from their results."""

import argparse
import importlib
import pkgutil
import warnings
from pathlib import Path

from hardlogic import DataWarning

from . import c_speed, main_job, rns_step, scale, using
from .runner import Suite, report, run

_FOLDER = Path(__file__).parent
SUITES: dict[str, Suite] = {
    "main-job": main_job,
    "rns-step": rns_step,
    "using": using,
    "c-speed": c_speed,
    "scale": scale,
}
for _module in pkgutil.iter_modules([str(_FOLDER)]):
    if _module.ispkg:
        SUITES |= getattr(importlib.import_module(f".{_module.name}", __package__), "SUITES", {})


def main() -> None:
    warnings.simplefilter("ignore", DataWarning)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
    parser.add_argument("--data", type=Path, help="the folder of NAME.csv.gz files")
    parser.add_argument("--fresh", action="store_true", help="forget the suites' earlier results")
    parser.add_argument("--only", default="", metavar="PATTERN", help="run the cases that match")
    arguments = parser.parse_args()
    for name in arguments.suites:
        if name not in SUITES:
            parser.error(f"there is no suite {name!r}; choose from {', '.join(SUITES)}")
        if SUITES[name].NEEDS_DATA and not (arguments.data and arguments.data.is_dir()):
            parser.error(f"{name} needs --data, a folder with the benchmark sets")
    for name in arguments.suites:
        run(
            name, SUITES[name], arguments.data or Path(), fresh=arguments.fresh, only=arguments.only
        )
    (_FOLDER.parent / "docs" / "results.md").write_text(report(SUITES), "utf-8")


if __name__ == "__main__":
    main()

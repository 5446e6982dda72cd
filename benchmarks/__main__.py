"""Run suites of benchmarks, and write benchmarks/RESULTS.md and the manual's figures from them."""

import argparse
import re
import sys
import warnings
from importlib import import_module
from pathlib import Path

from hardlogic import DataWarning

from .plan import measure_all
from .runner import Suite, rehearse, report, run
from .versions import ROOT

# Each suite's module, in the order of the page. Many import JAX, so they are loaded on demand.
SUITES = {
    "suite": "suite.comparison",
    "shapes": "shapes.comparison",
    "fit-speed": "suite.speed",
    "losses": "losses.suite",
    "spark-reasons": "spark_reasons",
    "hardware": "hardware.suite",
    "validation": "validation.suite",
    "stated": "validation.stated",
    "dbnet-toys": "dbnet.toys",
    "dbnet-iris": "dbnet.iris",
    "dbnet-xor": "dbnet.noisy_xor",
    "dbnet-mnist": "dbnet.mnist",
    "budget-iwls": "budgets.iwls",
    "budget-mnist": "budgets.mnist",
    "budget-none": "budgets.unlimited",
    "gates": "circuits.gates",
    "circuits": "circuits.suite",
    "lnn-paper": "lukasiewicz.paper",
    "lnn-recovery": "lukasiewicz.recovery",
    "lnn-residual": "lukasiewicz.residual",
    "lnn-showcase": "lukasiewicz.showcase",
    "constraints": "constraints.suite",
    "rns-networks": "rns.networks",
    "rns-formulas": "rns.formulas",
    "rns-constraint": "rns.constraint",
    "rns-readable": "rns.readable",
    "rns-ablations": "rns.ablations",
    "speed": "speed.suite",
    "gpu": "gpu.suite",
}


def load(name: str) -> Suite:
    return import_module(f".{SUITES[name]}", __package__)


def main() -> None:
    warnings.simplefilter("ignore", DataWarning)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"`all`, or any of {', '.join(SUITES)}"
    )
    parser.add_argument("--data", type=Path, help="the folder of NAME.csv.gz files")
    parser.add_argument(
        "--only", default="", metavar="PATTERN", help="run the cases that match, such as '^quick/'"
    )
    parser.add_argument("--fresh", action="store_true", help="forget those cases' earlier results")
    parser.add_argument(
        "--family", metavar="MODULE:CLASS", help="run `suite` with a family of your own"
    )
    arguments = parser.parse_args()
    data, family, only = arguments.data or Path(), arguments.family, arguments.only
    everything, failed = arguments.suites == ["all"], []
    if everything and (family or only or arguments.fresh or not (arguments.data and data.is_dir())):
        parser.error("`all` takes --data, a folder with the benchmark sets, and no other option")
    for name in [] if everything else arguments.suites:
        if name not in SUITES:
            parser.error(f"there is no suite {name!r}; choose from {', '.join(SUITES)}")
        if load(name).NEEDS_DATA and not (arguments.data and data.is_dir()):
            parser.error(f"{name} needs --data, a folder with the benchmark sets")
    if everything:
        failed = measure_all(data, SUITES)
    elif family:
        from .suite.learners import family_cases

        if arguments.suites != ["suite"]:
            parser.error("--family goes with `suite` alone")
        try:
            cases = family_cases(data, family)
        except (ImportError, AttributeError, ValueError) as error:
            parser.error(f"cannot load the family {family}: {error}")
        # So that --fresh leaves every other learner's records alone.
        run("suite", cases, fresh=arguments.fresh, only=f"^(?={re.escape(family)}/).*?(?:{only})")
    else:
        for name in arguments.suites:
            # A CPU's records would put those of a GPU, which are rarer, out of date.
            if name == "gpu" and import_module(".gpu.device", __package__).is_cpu():
                print(rehearse(load(name), data, only=only))
                if arguments.suites == [name]:
                    return
            else:
                run(name, load(name).cases(data), fresh=arguments.fresh, only=only)
    page = report({name: load(name) for name in SUITES})
    (ROOT / "benchmarks" / "RESULTS.md").write_text(page, "utf-8")
    import_module(".manual.pages", __package__).update()
    if failed:
        sys.exit(f"these suites failed, and resume at the next run: {', '.join(failed)}")


if __name__ == "__main__":
    main()

"""The cases of `validation`, and their part of the page."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..records import matching
from ..runner import Case, Record, table
from .coverage import Design, coverage
from .memory import measure
from .panel import Panel, estimates

NEEDS_DATA = False
_SAMPLES, _ROWS = 1000, 10**7
DESIGNS = {
    "two classes, 500 rows": Design(2, 500),
    "two classes, one of 5%, 2,000 rows": Design(2, 2000, shift=3.7),
    "two classes, 150 groups of 6": Design(2, 150, 6),
    "two classes, 40 uneven groups of 20": Design(2, 40, 20, uneven=True),
    "three classes, 500 rows": Design(3, 500),
    "three classes, 150 groups of 6": Design(3, 150, 6),
    "regression, 300 rows": Design(0, 300),
    "regression, 100 groups of 6": Design(0, 100, 6),
    "difference, 500 rows": Design(2, 500, paired=True),
    "difference, 150 groups of 6": Design(2, 150, 6, paired=True),
    "control: 150 groups of 6, without `--group`": Design(2, 150, 6, blind=True),
}
_PANELS = {
    "500 customers, one month": Panel(500, 1, "hidden", 50),
    "500 customers, six months, `--group`": Panel(500, 6, "told", 50),
    "3,000 customers, one month": Panel(3000, 1, "hidden", 50),
    "3,000 customers, six months, `--group`": Panel(3000, 6, "told", 50),
    "control: 500 customers, six months, without `--group`": Panel(500, 6, "hidden", 2),
}
_COMMANDS = (
    ("score a t", "two", False),
    ("score a t --group customer --by region", "two", True),
    ("score a t", "three", False),
    ("score a t", "number", False),
    ("drift a t", "two", False),
    ("compare a b t --group customer", "two", False),
)
_MODELS = {"two": "two classes", "three": "three classes", "number": "regression"}


def cases(data: Path) -> Iterator[Case]:
    for name in _PANELS:
        yield f"panel/{name}", partial(_panel, name)
    for name in DESIGNS:
        yield f"coverage/{name}", partial(_coverage, name)
    for command, target, graded in _COMMANDS:
        yield f"memory/{command}/{target}", partial(_memory, command, target, graded)


def _panel(name: str) -> Record:
    return {"kind": "panel", "design": name, **estimates(_PANELS[name])}


def _coverage(name: str) -> Record:
    return {"kind": "coverage", "design": name, "covered": coverage(DESIGNS[name], _SAMPLES)}


def _memory(command: str, target: str, graded: bool) -> Record:
    about = {"kind": "memory", "command": command, "model": _MODELS[target] + ", graded" * graded}
    return about | measure(command, target, graded, _ROWS)


def section(records: list[Record]) -> str:
    panels = []
    for r in matching(records, kind="panel"):
        panel = _PANELS[r["design"]]
        figures = (f"{r[key]:.3f}" for key in ("estimate", "width", "actual"))
        counts = panel.samples, f"{r['folds']:.0f}", f"{r['literals']:.1f}"
        panels.append((r["design"], *counts, *figures, f"{r['covered']:.0%}"))
    covers = []
    for r in matching(records, kind="coverage"):
        shares = r["covered"]
        ends = [end(shares, key=shares.get) for end in (min, max)]
        cells = (f"{shares[name]:.1%} (`{name}`)" for name in ends)
        covers.append((r["design"], *cells))
    sizes = [
        (f"`{r['command']}`", r["model"], f"{r['seconds']:.0f}", f"{r['gib']:.2f}")
        for r in matching(records, kind="memory")
    ]
    header = ("rows", "samples", "folds", "literals", "estimate", "interval's width")
    return "\n\n".join(
        [
            "## Validation: estimates, intervals and memory",
            "The AUC that a quick `fit` estimates, against its model's on 50,000 new customers: "
            "means over samples of a made-up panel, in which a customer's months differ little.",
            table((*header, "new customers", "covered"), panels),
            f"How often each figure's 95% interval covers the true value, in {_SAMPLES:,} samples. "
            "The true values are scikit-learn's and SciPy's on a million rows.",
            table(("sample", "least", "most"), covers),
            f"Each command in a new process, on {_ROWS:,} rows of Parquet with 5 million "
            "customers and 20 regions, and models of 30 rules.",
            table(("command", "model", "seconds", "peak GiB"), sizes),
        ]
    )

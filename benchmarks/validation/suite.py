"""The cases of `validation`, and their part of the page."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from ..records import matching
from ..runner import Case, Record, table, verdict
from .coverage import Design, coverage
from .memory import measure
from .panel import Panel, estimates, operating_points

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
    "two classes, 600 weighted rows": Design(2, 600, weighted=True),
    "two classes, 200 weighted groups of 6": Design(2, 200, 6, weighted=True),
    "regression, 600 weighted rows": Design(0, 600, weighted=True),
    "difference, 500 rows": Design(2, 500, paired=True),
    "difference, 150 groups of 6": Design(2, 150, 6, paired=True),
    "control: 150 groups of 6, without `--group`": Design(2, 150, 6, blind=True),
}
_PANELS = {
    "500 customers, one month": Panel(500, 1, "hidden", 100),
    "500 customers, six months, `--group`": Panel(500, 6, "told", 100),
    "500 customers, six months, an unnamed `customer_id`": Panel(500, 6, "unnamed", 100),
    "1,200 customers, thinned and weighted": Panel(1200, 1, "hidden", 100, weighted=True),
    "3,000 customers, one month": Panel(3000, 1, "hidden", 100),
    "3,000 customers, six months, `--group`": Panel(3000, 6, "told", 100),
    "6,000 customers, three months, unnamed and weighted": Panel(6000, 3, "unnamed", 100, True),
    "control: 500 customers, six months, no identifier": Panel(500, 6, "hidden", 2),
}
_POINTS = {
    "600 customers": Panel(600, 1, "hidden", 200),
    "600 customers, six months, an unnamed `customer_id`": Panel(600, 6, "unnamed", 200),
    "3,000 customers, thinned and weighted": Panel(3000, 1, "hidden", 200, weighted=True),
}
_GOALS = ("precision=0.6", "sensitivity=0.9", "share=0.1")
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
    for name, goal in product(_POINTS, _GOALS):
        yield f"point/{name}/{goal}", partial(_point, name, goal)
    for name in DESIGNS:
        yield f"coverage/{name}", partial(_coverage, name)
    for command, target, graded in _COMMANDS:
        yield f"memory/{command}/{target}", partial(_memory, command, target, graded)


def _panel(name: str) -> Record:
    return {"kind": "panel", "design": name, **estimates(_PANELS[name])}


def _point(name: str, goal: str) -> Record:
    return {"kind": "point", "design": name, "goal": goal, **operating_points(_POINTS[name], goal)}


def _coverage(name: str) -> Record:
    return {"kind": "coverage", "design": name, "covered": coverage(DESIGNS[name], _SAMPLES)}


def _memory(command: str, target: str, graded: bool) -> Record:
    about = {"kind": "memory", "command": command, "model": _MODELS[target] + ", graded" * graded}
    return about | measure(command, target, graded, _ROWS)


def section(records: list[Record]) -> str:
    panels = []
    for r in matching(records, kind="panel"):
        shares = r["covered"], r["accuracy_covered"]
        met = "" if "control" in r["design"] else verdict(all(0.9 <= x <= 0.98 for x in shares))
        figures = (f"{r[key]:.3f}" for key in ("estimate", "width", "actual"))
        counts = _PANELS[r["design"]].samples, f"{r['folds']:.0f}", f"{r['literals']:.1f}"
        panels.append((r["design"], *counts, *figures, *(f"{x:.0%}" for x in shares), met))
    points = [
        (
            *(r["design"], f"`{r['goal']}`", r["fits"], f"{r['stated']:.3f}", f"{r['actual']:.3f}"),
            f"{r['stated'] - r['actual']:+.3f} ± {r['error']:.3f}",
            f"{r['covered']:.0%}",
            verdict(abs(r["stated"] - r["actual"]) <= 0.02),
        )
        for r in matching(records, kind="point")
    ]
    covers = []
    for r in matching(records, kind="coverage"):
        shares = r["covered"]
        ends = [end(shares, key=shares.get) for end in (min, max)]
        met = verdict(all(0.9 <= share <= 0.98 for share in shares.values()))
        cells = (f"{shares[name]:.1%} (`{name}`)" for name in ends)
        covers.append((r["design"], *cells, "" if DESIGNS[r["design"]].blind else met))
    sizes = [
        (f"`{r['command']}`", r["model"], f"{r['seconds']:.0f}", f"{r['gib']:.2f}", verdict(met))
        for r in matching(records, kind="memory")
        for met in [r["gib"] < 2]
    ]
    header = ("rows", "samples", "folds", "literals", "estimate", "interval's width")
    covered, stated = ("covered", "accuracy covered"), ("stated", "new customers", "difference")
    return "\n\n".join(
        [
            "## Validation: estimates, intervals and memory",
            "The AUC that a quick `fit` estimates, against its model's on 50,000 new customers: "
            "means over samples of a made-up panel, in which a customer's months differ little. "
            "A thinned panel keeps an eighth or a half of the customers without the label.",
            table((*header, "new customers", *covered, "target: 90 to 98%"), panels),
            "The figure that a quick `fit` states for an operating point, against its model's on "
            "new customers: means over those of 200 samples whose goal was not refused, with the "
            "standard error of the difference.",
            table(("rows", "goal", "fits", *stated, "covered", "target: within 0.02"), points),
            f"How often each figure's 95% interval covers the true value, in {_SAMPLES:,} samples. "
            "The true values are scikit-learn's and SciPy's on a million rows.",
            table(("sample", "least", "most", "target: 90 to 98%"), covers),
            f"Each command in a new process, on {_ROWS:,} rows of Parquet with 5 million "
            "customers and 20 regions, and models of 30 rules.",
            table(("command", "model", "seconds", "peak GiB", "target: under 2 GiB"), sizes),
        ]
    )

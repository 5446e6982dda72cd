"""The cases of `stated`: figures under weights and unnamed identifiers, and operating points."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from ..records import matching
from ..runner import Case, Record, table
from .coverage import Design, coverage
from .panel import Panel, estimates, operating_points

NEEDS_DATA = False
_SAMPLES, _ESTIMATES, _FITS = 1000, 150, 150
_DESIGNS = {
    "two classes, 600 rows": Design(2, 600, weighted=True),
    "two classes, 200 groups of 6": Design(2, 200, 6, weighted=True),
    "regression, 600 rows": Design(0, 600, weighted=True),
}
_PANELS = {
    "400 customers, four months": Panel(400, 4, "unnamed", _ESTIMATES),
    "1,200 customers, weighted": Panel(1200, 1, "hidden", _ESTIMATES, weighted=True),
    "6,000 customers, two months, weighted": Panel(6000, 2, "unnamed", _ESTIMATES, weighted=True),
}
_POINTS = {
    "600 customers": Panel(600, 1, "hidden", _FITS),
    "1,000 customers, three months": Panel(1000, 3, "unnamed", _FITS),
    "3,000 customers, weighted": Panel(3000, 1, "hidden", _FITS, weighted=True),
}
_GOALS = ("precision=0.6", "sensitivity=0.9", "share=0.1")


def cases(data: Path) -> Iterator[Case]:
    for name in _DESIGNS:
        yield f"score/{name}", partial(_score, name)
    for name in _PANELS:
        yield f"estimate/{name}", partial(_estimate, name)
    for goal, name in product(_GOALS, _POINTS):
        yield f"point/{goal}/{name}", partial(_point, name, goal)


def _score(name: str) -> Record:
    return {"kind": "score", "design": name, "covered": coverage(_DESIGNS[name], _SAMPLES)}


def _estimate(name: str) -> Record:
    return {"kind": "estimate", "design": name, **estimates(_PANELS[name])}


def _point(name: str, goal: str) -> Record:
    return {"kind": "point", "design": name, "goal": goal, **operating_points(_POINTS[name], goal)}


def _covering(*shares: float) -> list[str]:
    return [f"{share:.1%}" for share in shares]


def section(records: list[Record]) -> str:
    scores = [
        (r["design"], *_covering(min(r["covered"].values()), max(r["covered"].values())))
        for r in matching(records, kind="score")
    ]
    panels = [
        [r["design"], f"{r['estimate']:.3f}", f"{r['actual']:.3f}", *covering]
        for r in matching(records, kind="estimate")
        for covering in [_covering(r["covered"], r["accuracy_covered"])]
    ]
    points = [
        (
            *(f"`{r['goal']}`", r["design"], r["fits"], f"{r['stated']:.3f}", f"{r['actual']:.3f}"),
            f"{r['stated'] - r['actual']:+.3f} ± {r['error']:.3f}",
            *_covering(r["covered"]),
        )
        for r in matching(records, kind="point")
    ]
    new = "new customers"
    of_points = ("goal", "rows", "fits", "stated", new, "difference")
    return "\n\n".join(
        [
            "## Stated figures: weights, repeated identifiers and operating points",
            "A weighted sample keeps a half or an eighth of the units without the label, and "
            "weighs them back. Its size is of all units. Several months of a customer share "
            "a `customer_id`, which is in the table but is not named to the fit.",
            f"How often the 95% intervals of `score` cover, in {_SAMPLES:,} weighted samples.",
            table(("sample", "the figure that covers least", "most"), scores),
            f"The estimate of a quick `fit`, in {_ESTIMATES} samples, against its model on "
            "50,000 new customers.",
            table(("rows", "AUC", new, "AUC covered", "accuracy covered"), panels),
            f"The same for an operating point, in those of {_FITS} samples whose goal was not "
            "refused. ± is a standard error.",
            table((*of_points, "covered"), points),
        ]
    )

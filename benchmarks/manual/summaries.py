"""The tables of docs/results.md for the smaller suites."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from .. import records
from ..constraints import suite as constraints
from ..losses import suite as losses
from ..losses import survival
from ..records import Record, matching
from ..runner import table
from ..suite.comparison import with_error, worst
from ..validation import stated
from .regions import Unfinished
from .tables import current, finished


def _whole(suite: str, section: Callable[[list[Record]], str]) -> str:
    """A short suite's section of the full results, without its heading."""
    found = current(suite)
    if not found or len(found) < len(records.read(suite)):
        raise Unfinished
    return section(found).partition("\n\n")[2]


def counts_and_survival() -> str:
    found = finished("losses", losses.cases(Path()))
    motor, skewed, lives = (losses.part(found, name) for name in losses.PARTS)

    def row(title: str, peer: str, gains: dict[str, float]) -> tuple[object, ...]:
        return title, peer, with_error(gains), worst(gains)

    rows = [
        row(
            f"Δ deviance explained, {len(skewed)} tables of counts and costs: the default",
            "a GLM with a log link, on every column",
            losses.gains(skewed, "ours", "glm"),
        )
    ]
    for name in survival.OURS:
        title = f"Δ concordance, {len(lives)} survival tables: {name}"
        gains = losses.gains(lives, name, "Cox")
        rows.append(row(title, "Cox's model on every column", gains))
    header = "measure, times 100", "vs.", "mean ± standard error", "worst table"
    return "\n\n".join([*losses.motor_section(motor), table(header, rows)])


def intervals() -> str:
    found = finished("stated", stated.cases(Path()))
    scores, fits, points = (matching(found, kind=kind) for kind in ("score", "estimate", "point"))
    shares = {
        "The figures of `score`": [share for r in scores for share in r["covered"].values()],
        "The AUC that `fit` estimates": [r["covered"] for r in fits],
        "The accuracy that `fit` estimates": [r["accuracy_covered"] for r in fits],
        "The figure of an operating point": [r["covered"] for r in points],
    }
    rows = [
        (title, *(f"{measure(own):.1%}" for measure in (min, mean, max)))
        for title, own in shares.items()
    ]
    return table(("95% interval", "lowest coverage", "mean", "highest"), rows)


WRITERS = {
    "losses": counts_and_survival,
    "stated": intervals,
    "constraints": partial(_whole, "constraints", constraints.section),
}

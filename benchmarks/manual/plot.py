"""The plot of quality against literals."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from ..peers import SIZED
from ..records import Record, matching, mean_over_tables
from ..rns.readable import LITERALS, TREES, is_finished
from .regions import Unfinished
from .tables import current


def _point(found: list[Record], learner: str, size: object) -> tuple[float, float]:
    if not is_finished(found, learner):
        raise Unfinished
    own = matching(found, learner=learner, size=size)
    literals = mean_over_tables(own, "literals") if learner != TREES else 0
    return literals, mean_over_tables(own, "auc")


def draw(path: Path) -> None:
    found = current("rns-readable")
    curves = {name: [_point(found, name, size) for size in LITERALS] for name in ("normal", *SIZED)}
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(trees := _point(found, TREES, None)[1], color="0.3", linestyle=":")
    axes.annotate(f"{TREES}, of any size", (4, trees), (0, 4), textcoords="offset points")
    for name, points in sorted(curves.items(), key=lambda item: -item[1][-1][1]):
        style = {"color": "black", "linewidth": 2.5} if name == "normal" else {"linewidth": 1.2}
        label = "hardlogic" if name == "normal" else name
        axes.plot(*zip(*points, strict=True), marker="o", markersize=4, label=label, **style)
    axes.set(xscale="log", xlabel="Literals in the model", ylabel="Mean AUC on six tables, × 100")
    axes.set_xticks(ticks := [5, 10, 20, 50, 100], map(str, ticks))
    axes.minorticks_off()
    axes.margins(y=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    # The same records give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "hardlogic", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})

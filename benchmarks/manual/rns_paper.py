"""The RNS paper's tables and figures, for docs/papers.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..records import Record, mean_of
from ..rns import constraint, formulas, networks_page
from ..rns.networks_page import MEASURES, NAMES, by_set, by_width
from ..rns.published import PUBLISHED
from ..rns.tuning import SWEPT
from ..runner import table
from .plot import save
from .regions import Unfinished
from .tables import current, finished, record_of

# No copy of activity was at hand.
SETS = [name for name in PUBLISHED if name != "activity"]
_MARKERS = dict(zip(NAMES, "os^", strict=True))
# A row of the page: the paper's macro F1 on bank, and our case.
_ABLATIONS = {
    "the full network": (77.18, "our switches, 128@128"),
    "no negation": (76.92, "no negation"),
    "no HCC": (76.36, "no HCC"),
    "RanInt": (77.18, "RanInt"),
    "EntInt": (77.02, "EntInt"),
    "AutoInt": (75.59, "AutoInt"),
    "KInt": (74.37, "KInt"),
}


def folds_of(network: str, name: str) -> list[Record]:
    if not (folds := by_set(current("rns-networks"), network).get(name)):
        raise Unfinished
    return folds


def by_measure(network: str, measure: str) -> np.ndarray:
    """The mean over the folds, for each set."""
    return np.array([mean_of(folds_of(network, name), measure) for name in SETS])


def by_size(network: str, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The connections and the macro F1 at each width, as means over the folds."""
    widths = by_width(folds_of(network, name))
    sizes, f1 = ([mean_of(runs, key) for runs in widths] for key in ("connections", "f1"))
    return np.array(sizes), np.array(f1)


def accuracy() -> str:
    folds = [fold for network in NAMES for name in SETS for fold in folds_of(network, name)]
    return networks_page.accuracy(folds)


def quality() -> str:
    claims = {"accuracy": np.greater, "coverage": np.less, "diversity": np.greater}
    rows = []
    for measure in MEASURES:
        *ours, rival = (by_measure(network, measure) for network in NAMES)
        if measure in claims:
            claim = f"{'lower' if measure == 'coverage' else 'higher'} than RRL's"
            holds = [claims[measure](own, rival) for own in ours]
        else:
            claim, holds = "under 6, but on two sets", [own < 6 for own in ours]
        cells = (
            f"{np.median(own):.2f} ({sets.sum()} of {len(SETS)})"
            for own, sets in zip(ours, holds, strict=True)
        )
        rows.append((measure, claim, *cells, f"{np.median(rival):.2f}"))
    return table(("of a rule", "the paper's RNS is", *NAMES.values()), rows)


def ablations() -> str:
    rows = [
        (name, f"{paper:.2f}", f"{record_of('rns-ablations', case)['f1']:.1f}")
        for name, (paper, case) in _ABLATIONS.items()
    ]
    return table(("128@128 on bank", "paper", "ours"), rows)


def draw_quality(path: Path) -> None:
    """Each measure of the rules, on each set."""
    figure = Figure(figsize=(7.2, 4), layout="constrained")
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    for axes, measure in zip(panels, MEASURES, strict=True):
        for network, marker in _MARKERS.items():
            axes.plot(by_measure(network, measure), SETS, marker, label=NAMES[network], alpha=0.8)
        axes.set(xlabel=f"Rule {measure}")
        axes.grid(axis="y", color="0.9")
        axes.set(**{"xscale": "log"} if measure == "length" else {"xlim": (0, 1)})
    panels[0].invert_yaxis()
    _finish(figure, path)


def draw_sizes(path: Path) -> None:
    """Macro F1 against the connections of the live rules, as the width grows."""
    figure = Figure(figsize=(7.2, 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(SWEPT)), SWEPT, strict=True):
        for network, marker in _MARKERS.items():
            axes.plot(*by_size(network, name), marker=marker, markersize=4, label=NAMES[network])
        axes.set(title=name, xscale="log", xlabel="Connections")
    figure.supylabel("Macro F1", fontsize="medium")
    _finish(figure, path)


def _finish(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=len(labels), frameon=False)
    save(figure, path)


WRITERS = {
    "rns-accuracy": accuracy,
    "rns-quality": quality,
    "rns-formulas": lambda: formulas.summary(finished("rns-formulas", formulas.cases(Path()))),
    "rns-constraint": lambda: constraint.summary(
        finished("rns-constraint", constraint.cases(Path()))
    ),
    "rns-ablations": ablations,
}

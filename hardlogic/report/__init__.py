"""Plots of a model, as matplotlib figures, and a page of them. It needs the extra "all".

Each plot returns a new figure and shows nothing. Save it with `figure.savefig("plot.png")`.
"""

from ._accuracy import plot_calibration, plot_confusion, plot_errors, plot_path, plot_roc
from ._benefit import plot_decision_curve
from ._page import to_html
from ._structure import plot_circuit, plot_effects, plot_training
from ._survival import plot_survival

__all__ = [
    "plot_calibration",
    "plot_circuit",
    "plot_confusion",
    "plot_decision_curve",
    "plot_effects",
    "plot_errors",
    "plot_path",
    "plot_roc",
    "plot_survival",
    "plot_training",
    "to_html",
]

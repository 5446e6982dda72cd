"""The decision curve of Vickers and Elkin (2006): what acting on a probability is worth."""

from typing import Any

import numpy as np

from .._errors import InputError
from .._model import Model
from ._figures import BLUE, GREY, ORANGE, axes, figure
from ._rows import Scored

_STEPS = 200


def plot_decision_curve(
    model: Model, table: Any, labels: Any = None, *, weights: Any = None, counts: Any = None
) -> Any:
    """Plot the net benefit of flagging the rows whose probability reaches a threshold `t`.

    It is `(true positives − false positives · t / (1 − t)) / rows`, and is drawn beside that of
    flagging all rows or none.

    Args:
        model: A `Model` with two classes.
        table: The rows to measure on, as for `Model.predict`.
        labels: `(rows,)`, or a column's name. None is the table's target column.
        weights: As for `hardlogic.score`.
        counts: Likewise.

    Returns:
        A matplotlib `Figure`.
    """
    if model.positive is None:
        raise InputError("a decision curve needs two classes")
    return draw_decision_curve(model, Scored.read(model, table, labels, weights, counts))


def net_benefits(model: Model, rows: Scored, thresholds: np.ndarray) -> np.ndarray:
    """`(2, thresholds)`: of the model, and of flagging every row."""
    position = model.classes.index(model.positive)
    passed = thresholds.searchsorted(rows.probabilities[:, position], "right")
    shares, positive = rows.counts / rows.counts.sum(), rows.labels == position
    # Entry k is the share that reaches at least k thresholds, so entry 0 has every row.
    true, false = (
        np.bincount(passed, shares * own, len(thresholds) + 1)[::-1].cumsum()[::-1]
        for own in (positive, ~positive)
    )
    odds = thresholds / (1 - thresholds)
    return np.array([true[1:] - false[1:] * odds, true[0] - false[0] * odds])


def draw_decision_curve(model: Model, rows: Scored) -> Any:
    # Past the highest probability the model flags nothing, which for a rare class is early.
    highest = rows.probabilities[:, model.classes.index(model.positive)].max()
    thresholds = np.linspace(0, min(0.99, 1.1 * highest or 1), _STEPS)
    own, everyone = net_benefits(model, rows, thresholds)
    ax = axes(made := figure(), xlabel="threshold probability", ylabel="net benefit")
    ax.plot(thresholds, own, color=BLUE, label="the model")
    ax.plot(thresholds, everyone, "--", color=ORANGE, label="flag all")
    ax.axhline(0, ls=":", color=GREY, label="flag none")
    top = own[0] or 1
    ax.set(xlim=(0, thresholds[-1]), ylim=(-0.2 * top, 1.1 * top))
    ax.legend(fontsize=8, frameon=False, loc="upper right")
    return made

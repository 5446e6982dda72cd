"""Kaplan-Meier curves by risk group, beside what a survival model predicts."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._errors import InputError
from .._literals import number
from .._model import Model
from ..model.survival import survival
from ..validate.inputs import chunks_and_roles
from ..validate.metrics import Record
from ..validate.scoring import score_chunks
from ..validate.source import Source
from ..validate.survival import kaplan_meier, risk_groups
from ..validate.titles import OF_RISK_GROUPS, title
from ._blocks import Block, Text, listing, measured, picture, words
from ._figures import axes, figure, shown
from ._rows import Scored

_MOST_STEPS = 400


def plot_survival(
    model: Model,
    table: Any,
    labels: Any = None,
    *,
    horizons: Any = None,
    weights: Any = None,
    counts: Any = None,
) -> Any:
    """Plot the Kaplan-Meier curve of each quarter of the rows by risk, beside the predicted one.

    Args:
        model: A survival `Model`.
        table: The rows to measure on, as for `Model.predict`.
        labels: The times and events, as for `hardlogic.score`.
        horizons: The times at which the curves show their 95% intervals. None is three round ones.
        weights: As for `hardlogic.score`.
        counts: Likewise.

    Returns:
        A matplotlib `Figure`.
    """
    if not model.is_survival:
        raise InputError("plot_survival is for a survival model; see RuleSurvival")
    given = {"target": labels, "weights": weights, "counts": counts}
    with chunks_and_roles([model], table, **given) as (chunks, roles):
        tables = list(chunks)
    lines = score_chunks(model, tables, roles, horizons).overall.survival
    parts = list(Source([model], tables, roles, labelled_only=True).parts())
    return _draw(model, Scored.of(model, parts, labelled_only=True), lines)


def risk_group_blocks(model: Model, rows: Scored, lines: Sequence[Record]) -> Iterator[Block]:
    yield Text(
        "The rows are in up to four groups by their risk. A solid line is a group's Kaplan-Meier "
        "curve, with its 95% interval at each horizon. A dashed line is what the model predicts."
    )
    yield picture("Survival by risk group", _draw(model, rows, lines))
    cells = (
        [
            words(number(x[key])) if key in ("risk_group", "time") else measured(x[key])
            for key in OF_RISK_GROUPS
        ]
        for x in lines
    )
    yield listing("The risk by each time", list(map(title, OF_RISK_GROUPS)), cells)


def _draw(model: Model, rows: Scored, lines: Sequence[Record]) -> Any:
    assert rows.times is not None
    assert rows.events is not None
    ax = axes(made := figure(7, 3.8), xlabel=shown(model.target), ylabel="share without the event")
    groups = risk_groups(rows.predicted, rows.counts)
    grid = np.linspace(0, min(rows.times.max(), model.baseline[-1][0]), 100)
    for group in range(1, groups.max() + 1):
        inside, colour = groups == group, f"C{group - 1}"
        times, shares, *_ = kaplan_meier(
            rows.times[inside], rows.events[inside], rows.counts[inside]
        )
        steps = np.unique(np.linspace(0, len(times) - 1, _MOST_STEPS).round().astype(int))
        ax.step(
            [0, *times[steps]],
            [1, *shares[steps]],
            where="post",
            color=colour,
            label=f"group {group}",
        )
        ratios, position = np.unique(rows.predicted[inside], return_inverse=True)
        cases = np.bincount(position, rows.counts[inside])
        ax.plot(
            grid,
            cases @ survival(model.baseline, ratios, grid) / cases.sum(),
            "--",
            color=colour,
            lw=0.9,
        )
        for line in lines:
            if line["risk_group"] == group and (ends := line["observed"].interval):
                ax.plot([line["time"]] * 2, 1 - np.array(ends), "_-", color=colour, lw=0.9)
    ax.legend(fontsize=8, frameon=False)
    return made

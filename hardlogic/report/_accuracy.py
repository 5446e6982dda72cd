"""Plots of how well a model predicts some labelled rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._errors import InputError
from .._model import Model
from ..model.profile import band_starts
from ..table.columns.quiet import quietly
from ..validate.inputs import chunks_and_roles
from ..validate.metrics import Record
from ..validate.scoring import score_chunks
from ..validate.titles import title
from ._figures import BLUE, GREY, ORANGE, Labeller, axes, figure, shown
from ._rows import Scored, spaced

_MOST_CURVES, _MOST_DOTS = 10, 1500


def plot_confusion(
    model: Model, table: Any, labels: Any = None, *, weights: Any = None, counts: Any = None
) -> Any:
    """Plot the confusion matrix: the rows of each class, by the class that they are given.

    Args:
        model: A `Model` with classes.
        table: The rows to measure on, as for `Model.predict`.
        labels: `(rows,)`, or a column's name. None is the table's target column.
        weights: As for `hardlogic.score`.
        counts: Likewise.

    Returns:
        A matplotlib `Figure`.
    """
    rows, size = _classified(model, table, labels, weights, counts), len(model.classes)
    matrix = confusion(model, rows)
    ax = axes(made := figure(), xlabel="predicted", ylabel="actual")
    shares = matrix / np.maximum(1, matrix.sum(axis=1, keepdims=True))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    if size <= 30:
        names = [shown(label, 14) for label in model.classes]
        ax.set_xticks(range(size), names, rotation=90 * (size > 4))
        ax.set_yticks(range(size), names)
    for (row, column), count in np.ndenumerate(matrix) if size <= 10 else ():
        colour = "white" if shares[row, column] > 0.6 else "black"
        ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=9)
    return made


def confusion(model: Model, rows: Scored) -> np.ndarray:
    size, known = len(model.classes), rows.labels >= 0
    cells = rows.labels[known].astype(np.intp) * size + rows.predicted[known]
    return (
        np.bincount(cells, rows.counts[known], size**2).round().astype(np.int64).reshape(size, -1)
    )


def plot_roc(
    model: Model, table: Any, labels: Any = None, *, weights: Any = None, counts: Any = None
) -> Any:
    """Plot the ROC curve, with its AUC.

    It is that of the positive class or, with more classes, of each of the ten commonest against
    the rest.

    Args:
        model: A `Model` with classes.
        table: The rows to measure on, as for `Model.predict`.
        labels: `(rows,)`, or a column's name. None is the table's target column.
        weights: As for `hardlogic.score`.
        counts: Likewise.

    Returns:
        A matplotlib `Figure`.
    """
    return draw_roc(model, _classified(model, table, labels, weights, counts), shown)


def draw_roc(model: Model, rows: Scored, label: Labeller) -> Any:
    from sklearn.metrics import auc, roc_curve

    ax = axes(made := figure(), xlabel="false positive rate", ylabel="true positive rate")
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    if model.positive is None:
        commonest = np.argsort(-confusion(model, rows).sum(axis=1), kind="stable")[:_MOST_CURVES]
        scores = {at: rows.probabilities[:, at] for at in commonest.tolist()}
    else:
        # Points rank the rows exactly, where probabilities round to 0 or 1.
        scores = {model.classes.index(model.positive): rows.points}
    lines, names = [], []
    for at, score in scores.items():
        if 0 < np.sum(has := rows.labels == at) < len(has):
            x, y, _ = roc_curve(has, score, sample_weight=rows.counts)
            lines += ax.plot(x, y)
            names.append(f" {label(model.classes[at], 18)}: AUC {auc(x, y):.3f}")
    ax.legend(lines, names, fontsize=8, frameon=False, loc="lower right")
    return made


def plot_calibration(
    model: Model, table: Any, labels: Any = None, *, weights: Any = None, counts: Any = None
) -> Any:
    """Plot the predicted probability against the observed share, in up to ten equal groups.

    It is the probability of the positive class or, with more classes, of the likeliest.

    Args:
        model: A `Model` with classes.
        table: The rows to measure on, as for `Model.predict`.
        labels: `(rows,)`, or a column's name. None is the table's target column.
        weights: As for `hardlogic.score`.
        counts: Likewise.

    Returns:
        A matplotlib `Figure`.
    """
    return draw_calibration(model, _classified(model, table, labels, weights, counts))


def draw_calibration(model: Model, rows: Scored) -> Any:
    at = rows.probabilities.argmax(axis=1)
    if model.positive is not None:
        at[:] = model.classes.index(model.positive)
    stated = rows.probabilities[np.arange(len(at)), at]
    place = np.unique(stated, return_inverse=True)[1]
    sums = [np.bincount(place, rows.counts * term) for term in (1, stated, rows.labels == at)]
    cases, expected, observed = np.add.reduceat(sums, band_starts(sums[0]), axis=1)
    ax = axes(made := figure(), xlabel="stated probability", ylabel="observed share")
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    ax.plot(expected / cases, observed / cases, "o-", color=BLUE)
    return made


def draw_bands(model: Model, gains: Sequence[Record]) -> Any:
    """The calibration of a gains table, with its intervals."""
    names = (
        ("predicted", "actual") if model.is_regression else ("stated probability", "observed share")
    )
    ax = axes(made := figure(), xlabel=names[0], ylabel=names[1])
    expected = [band["expected"] for band in gains]
    ax.plot(*[[min(expected), max(expected)]] * 2, ":", color=GREY)
    ax.plot(expected, [band["observed"].value for band in gains], "o-", color=BLUE, ms=4)
    for band in gains:
        if ends := band["observed"].interval:
            ax.plot([band["expected"]] * 2, ends, color=BLUE, lw=0.8, alpha=0.6)
    return made


def draw_lift(gains: Sequence[Record]) -> Any:
    """The actual and the predicted rate in each band of a gains table, lowest first."""
    ax = axes(made := figure(), xlabel="band of the predicted rate", ylabel="rate")
    places, bands = range(1, len(gains) + 1), gains[::-1]
    ax.bar(
        places, [band["observed"].value for band in bands], color=BLUE, alpha=0.5, label="actual"
    )
    ax.plot(
        places, [band["expected"] for band in bands], "o-", color=ORANGE, ms=4, label="predicted"
    )
    ax.set_xticks(places)
    ax.legend(fontsize=8, frameon=False)
    return made


def plot_errors(
    model: Model, table: Any, labels: Any = None, *, weights: Any = None, counts: Any = None
) -> Any:
    """Plot a regression's predictions against the actual values, for up to 1,500 rows.

    Args:
        model: A `Model` of a regression.
        table: The rows to measure on, as for `Model.predict`.
        labels: `(rows,)`, or a column's name. None is the table's target column.
        weights: As for `hardlogic.score`.
        counts: Likewise.

    Returns:
        A matplotlib `Figure`.
    """
    if model.is_survival:
        raise InputError("a survival model predicts no time to plot; see plot_survival")
    if not model.is_regression:
        raise InputError("plot_errors is for a regression; see plot_confusion")
    return draw_errors(Scored.read(model, table, labels, weights, counts))


def draw_errors(rows: Scored) -> Any:
    dots = spaced(rows.counts, _MOST_DOTS)
    ax = axes(made := figure(), xlabel="predicted", ylabel="actual")
    ax.plot(*[[rows.labels.min(), rows.labels.max()]] * 2, ":", color=GREY)
    ax.plot(rows.predicted[dots], rows.labels[dots], ".", color=BLUE, alpha=0.4)
    return made


def plot_path(
    models: Sequence[Model],
    table: Any,
    labels: Any = None,
    *,
    weights: Any = None,
    counts: Any = None,
) -> Any:
    """Plot AUC and macro F1, a regression's R², or concordance, against the number of literals.

    Args:
        models: Models of several sizes, such as an estimator's `path_`.
        table: Rows that they were not fitted on, as for `Model.predict`.
        labels: `(rows,)`, or a column's name. None is the table's target column.
        weights: As for `hardlogic.score`.
        counts: Likewise.

    Returns:
        A matplotlib `Figure`.
    """
    if not models:
        raise InputError("there are no models to plot")
    scores = []
    for model in models:
        with (
            quietly(),
            chunks_and_roles(
                [model], table, target=labels, weights=weights, counts=counts, group=False
            ) as given,
        ):
            scores.append(score_chunks(model, *given).overall.figures)
    ax = axes(made := figure(), xlabel="literals")
    sizes = [model.n_literals for model in models]
    for key in [key for key in ("auc", "macro_f1", "r2", "concordance") if key in scores[0]]:
        ax.plot(sizes, [each[key].value for each in scores], "o-", ms=3, label=title(key))
    ax.legend(frameon=False)
    return made


def _classified(model: Model, table: Any, labels: Any, weights: Any, counts: Any) -> Scored:
    if model.is_regression:
        raise InputError("a regression has no classes to plot; see plot_errors")
    return Scored.read(model, table, labels, weights, counts)

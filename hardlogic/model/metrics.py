"""How well a model's predictions match the labels."""

import math
from typing import Any

import numpy as np

from .._errors import InputError, excerpt, listing, note
from ..table.columns import UNSEEN
from ..table.frames import as_table
from ..table.labels import labelled_rows, match_labels, target_numbers
from ..table.layout import Expected
from ..table.series import as_cells
from .circuit import Values
from .plain import PlainModel, outcome


def expected_by(model: PlainModel, target: str | None = None) -> Expected:
    """What helps to read a file for this model."""
    expect = Expected.of(model.circuit.columns, target or model.target)
    classes = {target or model.target: tuple(map(str, model.classes))}
    return expect._replace(categories={**classes, **expect.categories})


def read_labelled(
    model: PlainModel, data: Any, labels: Any = None, *, strict: bool = False
) -> tuple[Values, np.ndarray]:
    """The typed columns and the labels of the rows that have one.

    Args:
        labels: One for each row, a column's name, or None for the model's target column. They come
            back as positions in `model.classes` or UNSEEN, or as a regression's numbers.
        strict: Refuse a label that is none of the classes.
    """
    target = labels if isinstance(labels, str) else model.target
    table = model.circuit.table(data, target)
    source = table if labels is None or labels is target else as_table({target: as_cells(labels)})
    if source.n_rows != table.n_rows:
        raise InputError(f"there are {table.n_rows:,} rows and {source.n_rows:,} labels")
    if model.is_regression:
        table, found = labelled_rows(table, target, target_numbers(source, target))
        return model.circuit.read(table)[0], found
    found = match_labels(source.cells(target), model.classes)
    if strict and UNSEEN in found:
        label = source.texts(target)[int(np.argmax(found == UNSEEN))]
        raise InputError(f"the label {excerpt(label)} is none of {listing(model.classes)}")
    table, found = labelled_rows(table, target, found)
    if unknown := int(np.sum(found == UNSEEN)):
        known = listing(model.classes)
        if unknown == len(found):
            raise InputError(f"no label in column {excerpt(target)} is one of the model's: {known}")
        note(f"{unknown:,} row(s) count as wrong, since their label is none of {known}")
    return model.circuit.read(table)[0], found


def measure(model: PlainModel, values: Values, labels: np.ndarray) -> dict[str, Any]:
    """Accuracy, macro F1 and AUC as fractions, or a regression's errors, with the model's size.

    Args:
        values: The typed columns, as `Circuit.read` gives them.
        labels: As `read_labelled` gives them.
    """
    scores = (_of_numbers if model.is_regression else _of_classes)(model, values, labels)
    return {"rows": len(labels), **scores, "n_rules": model.n_rules, "n_literals": model.n_literals}


def _of_numbers(model: PlainModel, values: Values, targets: np.ndarray) -> dict[str, Any]:
    errors = outcome(model, values, len(targets))[0] - targets
    rmse, spread = root_mean_square(errors), root_mean_square(targets - targets.mean())
    return {
        "rmse": rmse,
        "mae": float(np.mean(abs(errors))),
        "r2": 1 - min(rmse / spread, 1e150) ** 2 if np.ptp(targets) else None,
    }


def root_mean_square(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Also of values whose squares a float cannot hold."""
    unit = unit_of(values)
    return unit * float(np.average((values / unit) ** 2, weights=weights) ** 0.5)


def unit_of(values: np.ndarray) -> float:
    """A power of two near the largest value, by which a division is exact."""
    return math.ldexp(0.5, math.frexp(np.max(abs(values), initial=0))[1])


def _of_classes(model: PlainModel, values: Values, labels: np.ndarray) -> dict[str, Any]:
    predicted, points, probabilities = outcome(model, values, len(labels))
    if len(model.classes) == 2:
        # Points rank the rows exactly, where probabilities round to 0 or 1.
        rankings = {model.classes.index(model.positive): points}
    else:
        rankings = dict(enumerate(probabilities.T))
    areas = [
        _auc(labels == position, ranking)
        for position, ranking in rankings.items()
        if 0 < np.sum(labels == position) < len(labels)
    ]
    return {
        "accuracy": float(np.mean(predicted == labels)),
        "macro_f1": _macro_f1(labels, predicted),
        "auc": float(np.mean(areas)) if areas else None,
    }


# The tests hold these two to scikit-learn's, whose import would add a second to each command.
def _macro_f1(labels: np.ndarray, predicted: np.ndarray) -> float:
    pairs = ((labels == each, predicted == each) for each in np.union1d(labels, predicted))
    return float(np.mean([2 * np.sum(a & b) / (a.sum() + b.sum()) for a, b in pairs]))


def _auc(positive: np.ndarray, scores: np.ndarray) -> float:
    others = np.sort(scores[~positive])
    below, up_to = (
        others.searchsorted(scores[positive]),
        others.searchsorted(scores[positive], "right"),
    )
    return float(np.mean(below + up_to) / 2 / len(others))

"""An estimator's `score`, for labels and weights that may be columns of the table."""

from typing import Any

import numpy as np
from sklearn.metrics import r2_score

from .._model import Model
from ..learn.data.examples import read_weights
from ..model.metrics import unit_of
from ..model.plain import outcome
from ..table.cells import Table
from ..table.labels import has_label, labelled_rows, match_labels, target_numbers


def accuracy(model: Model, data: Any, target: str, weights: Any) -> float:
    table, labels, weights = _labelled(model, data, target, weights)
    predicted = outcome(model, *model.circuit.read(table))[0]
    return float(np.average(predicted == labels, weights=weights))


def r_squared(model: Model, data: Any, y: Any, weights: Any) -> float:
    if isinstance(y, str):
        data, y, weights = _labelled(model, data, y, weights)
    # Near 1, the squares neither overflow nor vanish.
    unit = unit_of(y := np.asarray(y, float))
    return float(r2_score(y / unit, model.predict(data) / unit, sample_weight=weights))


def _labelled(
    model: Model, data: Any, target: str, weights: Any
) -> tuple[Table, np.ndarray, np.ndarray]:
    """The rows that have a label, their classes' positions or numbers, and their weights."""
    table = model.circuit.table(data, target)
    if model.classes:
        labels = match_labels(table.cells(target), model.classes)
    else:
        labels = target_numbers(table, target)
    own, found = labelled_rows(table, target, labels)
    if isinstance(weights, str):
        return own, found, read_weights(own, weights)
    return own, found, read_weights(table, weights)[has_label(labels)]

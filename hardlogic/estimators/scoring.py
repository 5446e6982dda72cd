"""An estimator's `score`, for labels and weights that may be columns of the table."""

from typing import Any

import numpy as np
from sklearn.metrics import r2_score

from .._model import Model
from ..model.metrics import read_labelled, unit_of
from ..model.plain import outcome
from ..model.roles import fitted_column, fitted_roles
from ..table.amounts import read_counts, read_weights
from ..table.cells import Table


def accuracy(model: Model, data: Any, target: str, weights: Any) -> float:
    labels, predicted, weights = _labelled(model, data, target, weights)
    return float(np.average(predicted == labels, weights=weights))


def r_squared(model: Model, data: Any, y: Any, weights: Any) -> float:
    if isinstance(y, str):
        y, predicted, weights = _labelled(model, data, y, weights)
    else:
        predicted, weights = model.predict(data), weights_in(model, data, weights)
    # Near 1, the squares neither overflow nor vanish.
    unit = unit_of(y := np.asarray(y, float))
    return float(r2_score(y / unit, predicted / unit, sample_weight=weights))


def weights_in(model: Model, data: Any, given: Any) -> np.ndarray | None:
    """Each row's weight in a score, or None for equal ones."""
    if given is False or (given is None and not _named(model)):
        return None
    table = model.circuit.table(data)
    weights, counts = (None if x is False else x for x in _roles(model, table, given))
    return read_weights(table, weights) * read_counts(table, counts)


def _named(model: Model) -> dict[str, str]:
    """Weights that came as values are left to the caller, since scikit-learn's searches pass them
    to `fit` and score without them."""
    roles = fitted_roles(model)
    return {k: own for k in ("weights", "counts") if isinstance(own := roles.get(k), str)}


def _roles(model: Model, table: Table, given: Any) -> tuple[Any, Any]:
    """The weights and the counts."""
    if given is not None:
        return given, False
    found = {k: fitted_column(table, k, v, "sample_weight") for k, v in _named(model).items()}
    return found.get("weights", False), found.get("counts", False)


def _labelled(model: Model, data: Any, target: str, given: Any) -> tuple[np.ndarray, ...]:
    """The labels, the predictions and the weights of the rows that count."""
    table = model.circuit.table(data, target)
    weights, counts = _roles(model, table, given)
    rows = read_labelled(model, table, target, {"weights": weights, "counts": counts})
    predicted = outcome(model, rows.values, len(rows.labels))[0]
    return rows.labels, predicted, rows.weights * rows.counts

"""An estimator's `score`, for labels and weights that may be columns of the table."""

from typing import Any

import numpy as np
from sklearn.metrics import r2_score

from .._errors import InputError
from .._model import Model
from ..model.metrics import read_labelled, unit_of
from ..model.plain import outcome
from ..model.roles import fitted_column, fitted_roles
from ..table.amounts import read_counts, read_weights
from ..table.cells import Table
from ..validate.concordance import pairs_of


def accuracy(model: Model, data: Any, target: str, weights: Any) -> float:
    labels, predicted, weights = _labelled(model, data, target, weights)
    return float(np.average(predicted == labels, weights=weights))


def r_squared(model: Model, data: Any, y: Any, weights: Any, exposure: Any) -> float:
    if isinstance(y, str) or model.exposure or exposure is not None:
        y, predicted, weights = _labelled(model, data, y, weights, exposure)
    else:
        predicted, weights = model.predict(data), weights_in(model, data, weights)
    # Near 1, the squares neither overflow nor vanish.
    unit = unit_of(y := np.asarray(y, float))
    return float(r2_score(y / unit, predicted / unit, sample_weight=weights))


def concordance(model: Model, data: Any, y: Any, weights: Any) -> float:
    table = model.circuit.table(data)
    weights, counts = _roles(model, table, weights)
    found = read_labelled(model, table, y, {"weights": weights, "counts": counts})
    assert found.events is not None
    ratios = outcome(model, found.values, len(found.labels))[0]
    cases = found.weights * found.counts
    agreeing, pairs = pairs_of(found.labels, found.events, ratios, cases)
    if not pairs.any():
        raise InputError("no event comes before another row's time, so there is no concordance")
    return float(np.average(agreeing, weights=cases) / np.average(pairs, weights=cases))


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


def _labelled(
    model: Model, data: Any, target: Any, given: Any, exposure: Any = None
) -> tuple[np.ndarray, ...]:
    """The labels, the predictions and the weights of the rows that count."""
    table = model.circuit.table(data, target if isinstance(target, str) else None)
    weights, counts = _roles(model, table, given)
    roles = {"weights": weights, "counts": counts, "exposure": exposure}
    rows = read_labelled(model, table, target, roles)
    predicted = outcome(model, rows.values, len(rows.labels))[0]
    if rows.exposure is None:
        return rows.labels, predicted, rows.weights * rows.counts
    return rows.labels / rows.exposure, predicted, rows.weights * rows.counts * rows.exposure

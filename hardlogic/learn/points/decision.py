"""Decision offsets for macro F1 or for costs. They leave the probabilities alone."""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from ..._errors import InputError, excerpt, listing
from ...model.plain import PlainModel, offsets_above, outcome
from ...table.labels import find_class
from ..data.dataset import Dataset

_STEPS = np.array([0, *(sign * size for size in (0.05, 0.1, 0.2, 0.4, 0.8) for sign in (1, -1))])
_MOST_ROWS, _MOST_ROUNDS = 20_000, 6


def log_costs(data: Dataset, costs: Mapping[Any, float]) -> np.ndarray:
    """For each class, the logarithm of what it costs to get one of its rows wrong."""
    result = np.zeros(len(data.classes))
    for label, cost in costs.items():
        if (position := find_class(label, data.classes)) is None:
            raise InputError(
                f"a cost is given for {excerpt(label)}, not one of {listing(data.classes)}"
            )
        if not (isinstance(cost, Real) and 0 < float(cost) < math.inf):
            raise InputError(
                f"the cost of {excerpt(label)} must be a positive number, not {cost!r}"
            )
        result[position] = math.log(cost)
    return result


def tune_decision(
    model: PlainModel, data: Dataset, tune: str | Mapping[Any, float] | None
) -> PlainModel:
    if tune is None:
        return model
    if isinstance(tune, Mapping):
        shifts = log_costs(data, tune)
    else:
        rows = data.sample(_MOST_ROWS, 0)
        shifts = f1_shifts(outcome(model, rows.values, rows.n_rows)[2], rows.weights)
    if len(model.classes) == 2:
        positive = model.classes.index(model.positive)
        shifts = shifts[[positive]] - shifts[1 - positive]
        if model.origin:
            return cut_at(model, -shifts[0])
    return replace(model, offsets=tuple(map(round, (model.scale * shifts).tolist())))


def cut_at(model: PlainModel, log_odds: float) -> PlainModel:
    """The positive class goes to the whole totals above these log-odds."""
    last_below = math.floor(model.origin + model.scale * log_odds)
    return replace(model, offsets=offsets_above(model, last_below))


def f1_shifts(probabilities: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """What to add to each class's log-probability for the best expected macro F1.

    The probabilities stand in for the labels. Their own labels would flatter the training rows,
    and a few held-out ones would be noisy.
    """
    n_rows, n_classes = probabilities.shape
    weights = np.ones(n_rows) if weights is None else weights
    logs, mass = np.log(probabilities + 1e-12), probabilities * weights[:, None]
    true = mass.sum(axis=0)

    def macro_f1(chosen: np.ndarray) -> float:
        hits = np.bincount(chosen, mass[np.arange(n_rows), chosen], n_classes)
        return float(np.mean(2 * hits / (true + np.bincount(chosen, weights, n_classes) + 1e-12)))

    shifts = np.zeros(n_classes)
    for _ in range(_MOST_ROUNDS):
        before = shifts.copy()
        for position in range(n_classes):
            scores = logs + shifts
            own, scores[:, position] = scores[:, position].copy(), -np.inf
            rival, lead = scores.argmax(axis=1), own - scores.max(axis=1)
            found = [macro_f1(np.where(lead + step > 0, position, rival)) for step in _STEPS]
            shifts[position] += _STEPS[int(np.argmax(found))]
        if np.array_equal(before, shifts):
            break
    return shifts - np.median(shifts)

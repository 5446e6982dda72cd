"""Fitting a layer of gates that vote into a budget, before its training and after."""

from dataclasses import replace

import numpy as np

from ..learn.data.dataset import Dataset
from ..learn.points.order import picked
from ..model.lowering import lower
from ..model.plain import PlainModel
from .budget import Budget
from .candidates import model_of_votes

_INPUTS, _ROWS = 1024, 5000


def widest(data: Dataset, budget: Budget, fan_in: int, most: int) -> int:
    """The gates for each class, up to `most`, with which a layer of random tables still fits."""
    if not budget.is_limited:
        return most
    n_classes, rng = len(data.classes), np.random.default_rng(0)

    def share(each: int) -> float:
        sources = rng.integers(_INPUTS, size=(n_classes * each, fan_in))
        layer = {"sources": sources, "tables": rng.integers(2, size=(len(sources), 2**fan_in))}
        votes = np.repeat(np.eye(n_classes, dtype=int), each, axis=0)
        circuit = lower([layer], _INPUTS)
        return budget.share(model_of_votes(data, circuit, np.vstack([0 * votes[0], votes])))

    # The size is nearly in proportion to the width, so a few guesses close in on it.
    low, high, guess = 0, most + 1, min(most, _INPUTS // (16 * n_classes) + 1)
    while high - low > 1 + low // 100:
        taken = share(guess)
        low, high = (guess, high) if taken <= 1 else (low, guess)
        guess = int(np.clip(guess / max(taken, 1e-9), low + 1, high - 1))
    return low


def trimmed(model: PlainModel, budget: Budget, data: Dataset) -> PlainModel:
    """Within the budget, by fixing the gates that say least about their class at their usual value.

    Trained tables are seldom larger than random ones, so few have to go.
    """
    data = data.sample(_ROWS, 0)
    while (taken := budget.share(model)) > 1:
        truth = model.circuit.truth(data.values, data.n_rows)
        points = np.array(model.rule_points)
        centred = data.weights * (data.targets - data.targets.mean(axis=1, keepdims=True))
        order = np.argsort(np.sum(points * (truth @ centred.T), axis=1), kind="stable")
        gone, kept = np.split(order, [1 + int(model.n_rules * (1 - 1 / taken) / 2)])
        base = model.base + (truth[gone].mean(axis=1) > 0.5) @ points[gone]
        model = picked(replace(model, base=tuple(base.tolist())), sorted(kept.tolist()))
    return model

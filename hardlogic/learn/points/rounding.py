"""From real weights to a model with integer points."""

import math
from dataclasses import replace

import numpy as np

from ...model.circuit import LARGEST_INTEGER, Circuit
from ...model.model import Model
from ...model.simplify import simplify
from ..data.dataset import Dataset
from .losses import Loss
from .solver import design_for, scores_of

_MOST_ROWS = 20_000
# The coarsest scale is taken at which rounding adds at most this many nats per row.
_ROUNDING_LOSS = 1e-3


def rounded_model(data: Dataset, circuit: Circuit, weights: np.ndarray, kept: int = 0) -> Model:
    """A simplified model, strongest rule first. The first `kept` rules stay even at 0 points."""
    model = with_points(data, circuit, weights)
    if not kept:
        return _strongest_first(model.simplify())
    rules = [index for index, points in enumerate(model.rule_points) if index < kept or any(points)]
    return _strongest_first(_picked(replace(model, circuit=simplify(circuit)), rules))


def with_points(data: Dataset, circuit: Circuit, weights: np.ndarray) -> Model:
    """`weights` are `(1 + rules, scores)`, base first."""
    data = data.sample(_MOST_ROWS, 0)
    loss = Loss(data)
    design = design_for(data, circuit)
    if loss.n_scores > 1:
        # Softmax ignores a shift. This one gives the typical class no points.
        weights = weights - np.sort(weights, axis=1)[:, [(loss.n_scores - 1) // 2]]

    def mean_loss(weights: np.ndarray) -> float:
        return loss.mean(scores_of(design, weights))

    coverage, exact = design[1:] @ data.weights / loss.mass, mean_loss(weights)
    origin = np.zeros_like(weights)
    origin[0] = data.centre
    amounts = origin + data.spread * weights
    allowed = _ROUNDING_LOSS * (2 * exact + 2e-6 if loss.regression else 1)
    for scale in _scales(data, abs(amounts).max()):
        points = np.rint(scale * amounts)
        # The base makes up for the rules' mean rounding error.
        points[0] = np.rint(scale * amounts[0] + coverage @ (scale * amounts - points)[1:])
        rise = mean_loss((points / scale - origin) / data.spread) - exact
        if (rise if loss.regression else abs(rise)) <= allowed:
            break
    if scale < 1 and abs(points).max() / scale <= LARGEST_INTEGER:
        # Then points are the target's own units, in round numbers.
        points, scale = points * round(1 / scale), 1
    base, *rule_points = (tuple(row) for row in points.astype(int).tolist())
    return Model(
        target=data.target,
        classes=data.classes,
        positive=data.positive,
        circuit=circuit,
        rule_points=tuple(rule_points),
        base=base,
        offsets=(0,) * len(base),
        scale=scale,
    )


def replace_points(model: Model, data: Dataset, weights: np.ndarray) -> Model:
    """The model with these weights as its points. Its offsets keep their meaning."""
    fitted = with_points(data, model.circuit, weights)
    offsets = tuple(round(offset * fitted.scale / model.scale) for offset in model.offsets)
    return replace(fitted, offsets=offsets)


def weights_of(model: Model, data: Dataset) -> np.ndarray:
    """The inverse of `with_points`."""
    amounts = np.array([model.base, *model.rule_points]) / model.scale
    amounts[0] -= data.centre
    return amounts / data.spread


def _scales(data: Dataset, largest: float) -> list[float]:
    """Powers of ten, from the coarsest. A regression's depend on its target's size."""
    if data.classes:
        return [10, 100, 1000, 10_000]
    coarsest = 1 - math.floor(math.log10(data.spread))
    finest = min(90, math.floor(math.log10(LARGEST_INTEGER / 2 / max(largest, 1e-99))))
    powers = range(min(coarsest, finest), min(coarsest + 4, finest) + 1)
    return [10**power if 0 <= power < 16 else 10.0**power for power in powers]


def _strongest_first(model: Model) -> Model:
    """Two classes: from most for to most against. More: grouped by the favoured class."""
    points = model.rule_points
    order = sorted(range(len(points)), key=lambda i: (np.argmax(points[i]), -max(points[i])))
    return _picked(model, order)


def _picked(model: Model, rules: list[int]) -> Model:
    return replace(
        model,
        circuit=model.circuit.only([model.circuit.outputs[index] for index in rules]),
        rule_points=tuple(model.rule_points[index] for index in rules),
    )

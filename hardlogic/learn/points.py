"""From real weights to a model with integer points."""

from dataclasses import replace

import numpy as np

from ..model.circuit import Circuit
from ..model.model import Model
from ..model.simplify import simplify
from .dataset import Dataset
from .head import Likelihood, design_of, scores_of

_SCALES = (10, 100, 1000, 10_000)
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
    likelihood = Likelihood(data)
    design = design_of(circuit.truth(data.values, data.n_rows))
    if likelihood.n_scores > 1:
        # Softmax ignores a shift. This one gives the typical class no points.
        weights = weights - np.sort(weights, axis=1)[:, [(likelihood.n_scores - 1) // 2]]

    def mean_loss(weights: np.ndarray) -> float:
        return float(likelihood.evaluate(scores_of(design, weights))[0].mean(dtype=float))

    coverage, exact = design[1:].mean(axis=1), mean_loss(weights)
    for scale in _SCALES:
        points = np.rint(scale * weights)
        # The base makes up for the rules' mean rounding error.
        points[0] = np.rint(scale * weights[0] + coverage @ (scale * weights - points)[1:])
        if abs(mean_loss(points / scale) - exact) <= _ROUNDING_LOSS:
            break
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

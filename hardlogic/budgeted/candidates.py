"""What the learners share: their task, their answer, and models of votes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from ..learn.data.dataset import Dataset
from ..learn.options import Options
from ..learn.points.rounding import with_points
from ..learn.solver import first_weights
from ..model.circuit import Builder, Circuit
from ..model.plain import PlainModel, outcome
from .budget import Budget
from .images import Image

# The bounds on the natural logarithm of the points in a unit of log-odds.
_LOG_SCALES = (-3, 8)


@dataclass(frozen=True)
class Task:
    """A learner fits the `training` rows, and chooses its own settings on the `validation` rows.

    Attributes:
        options: The seed, and how a net's training is shown and saved.
        epochs: Of a net, or None for the default.
    """

    training: Dataset
    validation: Dataset
    budget: Budget
    options: Options
    image: Image | None = None
    epochs: int | None = None


class Candidate(NamedTuple):
    """A model within the budget. `refit` learns from other rows with the same settings, and its
    model may exceed the budget."""

    learner: str
    model: PlainModel
    refit: Callable[[Dataset], PlainModel]


def mistakes(model: PlainModel, data: Dataset) -> np.ndarray:
    """Each row's weight if the model gets it wrong, and otherwise 0."""
    return data.weights * (outcome(model, data.values, data.n_rows)[0] != data.labels)


def constant_model(data: Dataset) -> PlainModel:
    return with_points(data, Builder(data.columns).finish([]), first_weights(data.loss, 1))


def model_of_votes(data: Dataset, circuit: Circuit, votes: np.ndarray) -> PlainModel:
    """`votes` are whole numbers, `(1 + rules, classes)` with the base first."""
    if len(data.classes) == 2:
        positive = data.classes.index(data.positive)
        votes = votes[:, [positive]] - votes[:, [1 - positive]]
    base, *rule_points = map(tuple, votes.tolist())
    return PlainModel(
        target=data.target,
        classes=data.classes,
        positive=data.positive,
        circuit=circuit,
        rule_points=tuple(rule_points),
        base=base,
        offsets=(0,) * len(base),
        scale=1,
    )


def model_of_decisions(data: Dataset, circuit: Circuit) -> PlainModel:
    """The circuit has an output for each class or, of two, one for the positive class."""
    count = len(data.classes)
    if count > 2:
        return model_of_votes(data, circuit, np.eye(1 + count, count, -1, int))
    is_positive = np.array([label == data.positive for label in data.classes])
    return model_of_votes(data, circuit, np.array([~is_positive, 2 * is_positive], int))


def with_fitted_scale(model: PlainModel, data: Dataset) -> PlainModel:
    """With the likeliest scale for these rows. It changes no decision, and no hardware."""
    points = outcome(model, data.values, data.n_rows)[1].reshape(data.n_rows, -1).T
    # As if one more case had each class, so that no mistakes do not make for certainty.
    share = len(data.classes) / (data.loss.mass + len(data.classes))
    loss = replace(data.loss, target=(1 - share) * data.targets + share / len(data.classes))
    best = minimize_scalar(lambda x: loss.mean(points / np.exp(x)), bounds=_LOG_SCALES)
    return replace(model, scale=float(f"{np.exp(best.x):.3g}"))

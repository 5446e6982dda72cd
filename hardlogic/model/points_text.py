"""Writing a model's points as text."""

from collections.abc import Sequence

import numpy as np

from .._literals import cell_text, number
from .._literals import literal as value_text
from .links import exponential
from .plain import PlainModel


def scale_unit(model: PlainModel) -> str:
    if model.link == "log":
        return "log hazard ratio" if model.is_survival else "the prediction's logarithm"
    return "the target" if model.is_regression else "log-odds"


def formula(model: PlainModel) -> str:
    """A regression's prediction."""
    score = "(points - origin) / scale" if model.origin else "points / scale"
    if model.link == "log":
        return f"exp({score})"
    return score if model.floor is None else f"max({number(model.floor)}, {score})"


def prediction_sentence(model: PlainModel) -> str:
    """A regression's formula in words."""
    less = f", less {number(model.origin)}," if model.origin else ""
    score = f"the points{less} divided by {number(model.scale)}"
    if model.link == "log":
        what = "hazard ratio" if model.is_survival else "rate" if model.exposure else "prediction"
        return f"The {what} is e to the power of {score}."
    least = "" if model.floor is None else f", but at least {number(model.floor)}"
    return f"The prediction is {score}{least}."


def factor(model: PlainModel, points: float) -> float:
    """What so many points multiply a prediction by, under the log link."""
    return float(exponential(np.array(points / model.scale)))


def points_text(model: PlainModel, points: Sequence[float]) -> str:
    def signed_text(value: float) -> str:
        return "+" * (value >= 0) + cell_text(value)

    if len(points) == 1:
        return signed_text(points[0])
    pairs = sorted(zip(model.classes, points, strict=True), key=lambda pair: -pair[1])
    shown = [pair for pair in pairs if pair[1]] or pairs[:1]
    return "-> " + ", ".join(f"{value_text(label)} {signed_text(value)}" for label, value in shown)

"""Writing a model's points as text."""

from collections.abc import Sequence

from .._literals import cell_text
from .._literals import literal as value_text
from .plain import PlainModel


def scale_unit(model: PlainModel) -> str:
    return "the target" if model.is_regression else "log-odds"


def points_text(model: PlainModel, points: Sequence[float]) -> str:
    def signed_text(value: float) -> str:
        return "+" * (value >= 0) + cell_text(value)

    if len(points) == 1:
        return signed_text(points[0])
    pairs = sorted(zip(model.classes, points, strict=True), key=lambda pair: -pair[1])
    shown = [pair for pair in pairs if pair[1]] or pairs[:1]
    return "-> " + ", ".join(f"{value_text(label)} {signed_text(value)}" for label, value in shown)

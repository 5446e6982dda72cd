"""A table whose columns are the pixels of an image."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from ..learn.data.dataset import Dataset
from ..model.circuit import Builder
from ..table.conditions import Compare, shortest_threshold

_ROWS_FOR_RANGE = 2000


class Image(NamedTuple):
    """`names` are the columns in row-major order, and `shape` is `(height, width, channels)`."""

    names: tuple[str, ...]
    shape: tuple[int, int, int]

    def pixels(self, data: Dataset) -> np.ndarray:
        """`(rows, height, width, channels)`. A missing value is the lowest."""
        flat = np.array([data.values[name] for name in self.names], np.float32).T
        known = flat[np.isfinite(flat)]
        low, high = known.min(initial=np.inf), known.max(initial=-np.inf)
        return np.nan_to_num(flat, False, low, high, low).reshape(-1, *self.shape)

    def thresholds(self, data: Dataset, count: int) -> list[float]:
        """Evenly spaced, and the same for all pixels, so that an image can be moved."""
        values = np.unique(self.pixels(data.sample(_ROWS_FOR_RANGE, 0))).astype(float)
        low, high = np.quantile(values, [0.01, 0.99])
        levels = np.linspace(low, high, count + 2)[1:-1]
        below = np.unique(values.searchsorted(levels, "right") - 1)
        return [shortest_threshold(*values[at : at + 2]) for at in below if at + 1 < len(values)]

    def literals(self, builder: Builder, thresholds: Sequence[float]) -> list[int]:
        return [builder.condition(Compare(x, ">", t)) for x in self.names for t in thresholds]


def image_of(names: Sequence[str], shape: Any) -> Image:
    sizes = tuple(shape) if isinstance(shape, tuple | list) else ()
    if len(sizes) not in (2, 3) or not all(isinstance(x, Integral) and int(x) >= 1 for x in sizes):
        raise InputError(
            f"image_shape must be (height, width) or (height, width, channels), not {shape!r}"
        )
    if math.prod(sizes) != len(names):
        raise InputError(
            f"an image of the shape {sizes} has {math.prod(sizes):,} values, but the table has "
            f"{len(names):,} columns to learn from"
        )
    height, width, channels = map(int, (*sizes, 1)[:3])
    return Image(tuple(names), (height, width, channels))

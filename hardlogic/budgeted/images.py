"""A table whose columns are the pixels of an image."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr

from .._errors import InputError
from ..learn.data.dataset import Dataset
from ..model.circuit import Builder
from ..table.conditions import Compare, shortest_threshold

_SAMPLED_ROWS, _CANDIDATES = 2000, 15
# One more threshold must add this share to what the others say of the label.
_LEAST_GAIN = 0.12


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
        values = np.unique(self.pixels(data.sample(_SAMPLED_ROWS, 0))).astype(float)
        low, high = np.quantile(values, [0.01, 0.99])
        levels = np.linspace(low, high, count + 2)[1:-1]
        below = np.unique(values.searchsorted(levels, "right") - 1)
        return [shortest_threshold(*values[at : at + 2]) for at in below if at + 1 < len(values)]

    def best_thresholds(self, data: Dataset, most: int) -> list[float]:
        """The few at which pixels say most about the label. A gate that reads only some of the bits
        learns worse if there are weak ones to choose from."""
        data, candidates = data.sample(_SAMPLED_ROWS, 0), self.thresholds(data, _CANDIDATES)
        levels = np.searchsorted(candidates, self.pixels(data).reshape(data.n_rows, -1))
        shape = len(self.names), len(candidates) + 1, len(data.classes)
        cells = np.ravel_multi_index((np.arange(shape[0]), levels, data.labels[:, None]), shape)
        counts = np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)

        def information(cuts: list[int]) -> float:
            return _information(np.add.reduceat(counts, [0, *sorted(cuts)], axis=1))

        cuts = list[int]()
        for _ in range(min(most, len(candidates))):
            more = max(
                ([*cuts, at] for at in range(1, shape[1]) if at not in cuts), key=information
            )
            if cuts and information(more) < (1 + _LEAST_GAIN) * information(cuts):
                break
            cuts = more
        return [candidates[at - 1] for at in sorted(cuts)]

    def literals(self, builder: Builder, thresholds: Sequence[float]) -> list[int]:
        return [builder.condition(Compare(x, ">", t)) for x in self.names for t in thresholds]


def _information(counts: np.ndarray) -> float:
    """The mutual information in `(pixels, levels, classes)`, summed over the pixels and the rows,
    less what chance gives."""
    by_level, by_class = counts.sum(axis=2), counts.sum(axis=1)
    margins = entr(by_level).sum() + entr(by_class).sum() - entr(by_level.sum(axis=1)).sum()
    freedom = (np.count_nonzero(by_level, axis=1) - 1) @ (np.count_nonzero(by_class, axis=1) - 1)
    return float(margins - entr(counts).sum() - freedom / 2)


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

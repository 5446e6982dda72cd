"""Synthetic rows, each a mixture of a real row and one that is like it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..data.stored import Stored

# Synthetic rows fill a table up to so many rows, within so many cells.
_ROWS, _MOST_CELLS = 6000, 2_000_000
# The random rows of which the nearest is a row's partner.
_NEIGHBOURS = 8


class Mixture(NamedTuple):
    """The real rows, and then the synthetic ones.

    Attributes:
        rows: The real row that each starts from.
        partners: The row that it takes some cells from.
        swapped: For each column of the table, which rows do so.
    """

    rows: np.ndarray
    partners: np.ndarray
    swapped: dict[str, np.ndarray]

    def sources(self, name: str) -> np.ndarray:
        """The real row that each cell of this column of the table comes from."""
        return np.where(self.swapped.get(name, False), self.partners, self.rows)

    def bins(self, bins: list[BinnedColumn]) -> list[BinnedColumn]:
        return [each.take(self.sources(each.column.input_name)) for each in bins]

    def dataset(self, data: Dataset) -> Dataset:
        """A synthetic row stands for no case."""
        values = ((c.name, data.values[c.name][self.sources(c.input_name)]) for c in data.usable)
        counts = np.pad(data.cases, (0, len(self.rows) - data.n_rows))
        return replace(data.take(self.rows, counts), values=Stored(values))

    def weights(self, data: Dataset) -> np.ndarray:
        """All rows together weigh what the real ones did."""
        added = np.full(len(self.rows) - data.n_rows, data.weights.mean())
        return np.r_[data.weights, added] * data.n_rows / len(self.rows)


def mix_rows(data: Dataset, bins: list[BinnedColumn], seed: int) -> Mixture:
    """A partner is the nearest of a few random rows, so that columns which go together still do."""
    rng, real = np.random.default_rng(seed), np.arange(data.n_rows)
    count = int(min(max(_ROWS - data.n_rows, 0), _MOST_CELLS / len(data.values)))
    if not count:
        return Mixture(real, real, {})
    rows = data.resample(count, seed)
    others = rng.choice(real, (_NEIGHBOURS, count), p=data.weights / data.weights.sum())
    distances = np.where(others == rows, np.inf, 0)
    for each in bins:
        apart = abs(each.codes[others].astype(int) - each.codes[rows])
        distances += apart / each.n_bins if each.is_number else (apart > 0) / 2
    partners = others[distances.argmin(axis=0), np.arange(count)]
    # The parts of a date stay with it.
    names = dict.fromkeys(column.input_name for column in data.usable)
    swapped = {name: rng.random(data.n_rows + count) < 0.5 for name in names}
    return Mixture(np.r_[real, rows], np.r_[real, partners], swapped)

"""Histograms and Gram matrices. Only arrays come in and go out."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array, csr_array

# A chunk of this many cells stays in the processor's cache.
_CELLS_PER_CHUNK = 2**17


class Histogram:
    """Sums over the rows in each bin of each column, with all columns' bins numbered in a row.

    Attributes:
        starts: Where each column's bins start, and where the last ones end.
    """

    def __init__(self, codes: Sequence[np.ndarray], sizes: Sequence[int], n_rows: int) -> None:
        """`codes` are each row's bin in each column, and `sizes` the columns' numbers of bins."""
        self.starts = np.cumsum([0, *sizes], dtype=np.int32)
        # A column's commonest bin is left out, since its sum is what the others leave.
        commonest = np.array([np.bincount(own).argmax() for own in codes], int)
        self._commonest = self.starts[:-1] + commonest
        rows, cells = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        for start, own, skipped in zip(self.starts, codes, commonest, strict=False):
            rows.append(np.flatnonzero(own != skipped).astype(np.int32))
            cells.append(start + own[rows[-1]])
        places = np.concatenate(cells), np.concatenate(rows)
        ones = np.ones(len(places[0]), np.float32)
        self._one_hot = csc_array((ones, places), (self.starts[-1], n_rows))

    @property
    def work(self) -> int:
        """About the additions that one histogram takes."""
        return self._one_hot.nnz + self._one_hot.shape[1]

    def sums(self, amounts: np.ndarray) -> np.ndarray:
        """From float32 `(k, rows)` to `(bins, k)`."""
        return self._completed(self._one_hot @ amounts.T, amounts.sum(axis=1))

    def counts(
        self, rows: np.ndarray, groups: np.ndarray, weights: np.ndarray, size: int
    ) -> np.ndarray:
        """The weight of just these rows in each bin and each group, `(bins, size)`."""
        shape = size, self._one_hot.shape[1]
        members = csr_array((weights.astype(np.float32), (groups, rows)), shape)
        partial = (members @ self._one_hot.T).toarray().T
        return self._completed(partial, np.bincount(groups, weights, size))

    def lookup(self, values: np.ndarray) -> np.ndarray:
        """The transpose of `sums`: each row's total of its bins' `(bins, k)`, as `(k, rows)`."""
        usual = values[self._commonest]
        differences = values - np.repeat(usual, np.diff(self.starts), axis=0)
        return (self._one_hot.T @ differences.astype(np.float32) + usual.sum(axis=0)).T

    def _completed(self, partial: np.ndarray, totals: np.ndarray) -> np.ndarray:
        partial[self._commonest] = totals - np.add.reduceat(partial, self.starts[:-1])
        return partial


def gram(design: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """`design @ diag(row_weights) @ design.T`, summed in float64."""
    total, step = np.zeros((len(design),) * 2), max(1024, _CELLS_PER_CHUNK // len(design))
    roots = np.sqrt(row_weights)
    for start in range(0, design.shape[1], step):
        rooted = design[:, start : start + step] * roots[start : start + step]
        total += rooted @ rooted.T
    return total

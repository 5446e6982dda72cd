"""The figures of a confusion matrix. A batch's first output is the decided class."""

import numpy as np

from .._errors import excerpt
from ..table.labels import Label
from .batch import Batch
from .influence import Statistic, Statistics, everywhere, ratio
from .intervals import bounded


def is_right(batch: Batch) -> np.ndarray:
    return batch.labels == batch.outputs[0]


class Confusion:
    """The cases by label and by decision. The last class holds the labels that the model lacks."""

    def __init__(self, rows: Batch, n_classes: int) -> None:
        self._size = size = n_classes + 1
        cells = np.bincount(self._cells(rows), rows.counts, size**2)
        self.matrix = np.reshape(cells, (size, size))
        self.actual, self.decided = self.matrix.sum(axis=1), self.matrix.sum(axis=0)
        self.cases = float(self.actual.sum())

    def _cells(self, batch: Batch) -> np.ndarray:
        labels = np.where(batch.labels < 0, self._size - 1, batch.labels)
        return (labels * self._size + batch.outputs[0]).astype(np.intp)

    def accuracy(self) -> Statistic:
        return ratio(self.matrix.trace(), self.cases, is_right, everywhere)

    def macro_f1(self) -> Statistic:
        """Over the classes that occur, as a label or as a decision."""
        sizes = self.actual + self.decided
        weights = np.divide(1, sizes * np.count_nonzero(sizes), where=sizes > 0, out=0 * sizes)
        scores = 2 * self.matrix.diagonal() / np.where(sizes > 0, sizes, 1)
        losses = scores * weights
        table = (2 * np.diag(weights) - losses[:, None] - losses).ravel()
        value = float(scores[sizes > 0].mean())
        return Statistic(value, lambda batch: table[self._cells(batch)], bounded)

    def lack(self, position: int, label: Label) -> str:
        """Why this class cannot be told from the rest, if it cannot."""
        if 0 < self.actual[position] < self.cases:
            return ""
        return f"{'every' if self.actual[position] else 'no'} row has the class {excerpt(label)}"

    def rates(self, position: int, label: Label) -> Statistics:
        """Of one class against the rest."""

        def has(batch: Batch) -> np.ndarray:
            return batch.labels == position

        def gets(batch: Batch) -> np.ndarray:
            return batch.outputs[0] == position

        actual, decided = self.actual[position], self.decided[position]
        hits, others = self.matrix[position, position], self.cases - actual
        lack, never = self.lack(position, label), f"no row is predicted as {excerpt(label)}"
        passed = others - decided + hits
        return {
            "base_rate": ratio(actual, self.cases, has, everywhere),
            "selection_rate": ratio(decided, self.cases, gets, everywhere),
            "sensitivity": ratio(hits, actual, gets, has) if actual else lack,
            "specificity": (
                ratio(passed, others, lambda b: ~gets(b), lambda b: ~has(b)) if others else lack
            ),
            "precision": ratio(hits, decided, has, gets) if decided else never,
        }

"""Scored rows, as arrays."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np


class Batch(NamedTuple):
    """Some rows.

    Attributes:
        counts: The cases that each row stands for, at least 1.
        groups: A whole number for each row's group, or None if cases are what was sampled.
        outputs: `(outputs, rows)`: what the model gave. See `metrics.Task.outputs`.
    """

    labels: np.ndarray
    counts: np.ndarray
    groups: np.ndarray | None
    outputs: np.ndarray

    @staticmethod
    def joined(parts: Sequence["Batch"]) -> "Batch":
        labels, counts, groups, outputs = zip(*parts, strict=True)
        return Batch(
            np.concatenate(labels, dtype=np.float64),
            np.concatenate(counts, dtype=np.float64),
            None if groups[0] is None else np.concatenate(groups),
            np.hstack(outputs),
        )

    def take(self, rows: np.ndarray) -> "Batch":
        groups = None if self.groups is None else self.groups[rows]
        return Batch(self.labels[rows], self.counts[rows], groups, self.outputs[:, rows])

    def only(self, outputs: slice) -> "Batch":
        return self._replace(outputs=self.outputs[outputs])

    def totals(self, *terms: "PerRow") -> list[float]:
        """The sum of each term over the cases."""
        return [float(np.sum(self.counts * term(self))) for term in terms]


PerRow = Callable[[Batch], Any]

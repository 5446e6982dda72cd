"""Scored rows, as arrays."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..table.amounts import weighed


class Batch(NamedTuple):
    """Some rows.

    Attributes:
        counts: The cases that each row is worth, above 0.
        groups: A whole number for each row's group, or None if cases are what was sampled.
        outputs: `(outputs, rows)`: what the model gave. See `metrics.Task.outputs`.
        cases: The cases that each row stands for, if weights make `counts` differ from those.
        events: If the labels are survival times, whether each ended in the event.
    """

    labels: np.ndarray
    counts: np.ndarray
    groups: np.ndarray | None
    outputs: np.ndarray
    cases: np.ndarray | None = None
    events: np.ndarray | None = None

    @staticmethod
    def joined(parts: Sequence["Batch"]) -> "Batch":
        labels, counts, groups, outputs, cases, events = zip(*parts, strict=True)
        return Batch(
            np.concatenate(labels, dtype=np.float64),
            np.concatenate(counts, dtype=np.float64),
            None if groups[0] is None else np.concatenate(groups),
            np.hstack(outputs),
            None if cases[0] is None else np.concatenate(cases),
            None if events[0] is None else np.concatenate(events),
        )

    def normalised(self) -> "Batch":
        """With a mean weight of 1, so that `counts` add up to the cases."""
        if self.cases is None:
            return self
        counts = weighed(self.cases.astype(np.float64), self.counts / self.cases)
        return self._replace(
            counts=counts, cases=None if np.array_equal(counts, self.cases) else self.cases
        )

    def take(self, rows: np.ndarray) -> "Batch":
        optional = self.groups, self.cases, self.events
        groups, cases, events = (None if own is None else own[rows] for own in optional)
        return Batch(
            self.labels[rows], self.counts[rows], groups, self.outputs[:, rows], cases, events
        )

    def only(self, outputs: slice) -> "Batch":
        return self._replace(outputs=self.outputs[outputs])

    def totals(self, *terms: "PerRow") -> list[float]:
        """The sum of each term over the cases."""
        return [float(np.sum(self.counts * term(self))) for term in terms]


PerRow = Callable[[Batch], Any]

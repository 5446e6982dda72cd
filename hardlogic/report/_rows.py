"""A table's rows in memory, with what a model gives for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._model import Model
from ..model.circuit import Values
from ..model.metrics import read_weighed
from ..model.plain import outcome
from ..model.survival import excess_events
from ..table.amounts import weighed
from ..table.labels import has_label
from ..validate.source import Part


class Scored(NamedTuple):
    """The first three are as `read_weighed` gives them, and the next three as `outcome` does.
    A survival model's rows also have their `times` and `events`, if they are labelled."""

    values: Values
    labels: np.ndarray
    counts: np.ndarray
    predicted: np.ndarray
    points: np.ndarray
    probabilities: np.ndarray
    times: np.ndarray | None = None
    events: np.ndarray | None = None

    @classmethod
    def read(cls, model: Model, table: Any, labels: Any, weights: Any, counts: Any) -> "Scored":
        values, truth, amounts = read_weighed(model, table, labels, weights, counts)
        return cls(values, truth, amounts, *outcome(model, values, len(truth)))

    @classmethod
    def of(cls, model: Model, parts: Sequence[Part], labelled_only: bool) -> "Scored":
        labels = np.concatenate([part.labels for part in parts])
        kept = has_label(labels) if labelled_only else np.ones(len(labels), bool)
        values = {
            name: np.concatenate([part.values[0][name] for part in parts])[kept]
            for name in model.circuit.tested
        }
        counts = np.concatenate([part.counts for part in parts])[kept]
        weights = [part.weights for part in parts if part.weights is not None]
        counts = weighed(counts, np.concatenate(weights)[kept] if weights else None)
        found = cls(values, labels[kept], counts, *outcome(model, values, len(counts)))
        if not (labelled_only and model.is_survival):
            return found
        events = np.concatenate([np.asarray(part.events) for part in parts])[kept]
        excess = excess_events(found.labels, events, counts)
        return found._replace(labels=excess, times=found.labels, events=events)

    def share(self, chosen: np.ndarray) -> float:
        return float(self.counts @ chosen / max(1, self.counts.sum()))

    def rate(self, chosen: np.ndarray, position: int) -> float | None:
        """The share of the chosen rows that have a class, if any are chosen."""
        cases = self.counts @ chosen
        return float(self.counts @ (chosen & (self.labels == position)) / cases) if cases else None


def spaced(counts: np.ndarray, most: int) -> np.ndarray:
    """The rows of up to `most` evenly spaced cases."""
    total = round(counts.sum())
    return np.cumsum(counts).searchsorted(np.arange(0, total, max(1, -(-total // most))), "right")

"""What every family's learner does: a model of all rows, and an honest estimate of its accuracy."""

import json
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from .._version import __version__
from ..model.metrics import measure
from ..model.model import Model
from .dataset import Dataset
from .options import Options

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 4000


class Learner(ABC):
    family: ClassVar[str] = ""

    def __init__(self, data: Dataset, options: Options) -> None:
        self._data, self._options = data, options
        held_out = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / data.n_rows)
        kept, self._held_out = data.split(1 - held_out, options.seed)
        self._kept = data.take(kept)

    def model(self) -> Model:
        """The model of all rows. It is the same whether or not an estimate is made."""
        model, details = self._fit(self._data)
        return replace(model, metadata=self._metadata(model, details))

    def estimate(self) -> dict[str, Any] | None:
        """The score, on held-out rows, of a model learned without them."""
        if not self._held_out.size:
            return None
        held_out = self._data.take(self._held_out)
        return measure(self._fit(self._kept)[0], held_out.values, held_out.labels)

    @abstractmethod
    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        """A model of these rows, and the family's own metadata."""

    def _metadata(self, model: Model, details: dict[str, Any]) -> dict[str, Any]:
        options = self._options
        metadata = {
            "hardlogic": __version__,
            "family": self.family,
            "seed": options.seed,
            "options": {
                name: getattr(options, name) for name in ("max_rules", "max_literals", "compact")
            },
            **counts(model, self._data),
            **details,
        }
        # Through JSON, so that NumPy's numbers become plain and a loaded model has the same.
        return json.loads(json.dumps(metadata, default=lambda numbers: numbers.tolist()))


def counts(model: Model, data: Dataset) -> dict[str, Any]:
    """The training rows in all, per class, and per rule that holds."""
    truth = model.circuit.truth(data.values, data.n_rows)
    return {
        "rows": data.n_rows,
        "class_rows": np.bincount(data.labels).tolist(),
        "rule_rows": np.count_nonzero(truth, axis=1).tolist(),
    }

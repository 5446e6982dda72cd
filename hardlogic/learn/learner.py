"""What every family's learner does: a model of all rows, and an honest estimate of its accuracy."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from threadpoolctl import threadpool_limits

from .._errors import InputError
from .._version import __version__
from ..model.circuit import Circuit
from ..model.metrics import measure
from ..model.model import Model
from . import checkpoints
from .compaction import size_path
from .counts import counts
from .dataset import Dataset
from .options import Options
from .tuning import log_costs, tuned

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 4000
_SEARCH_ROWS, _SEARCH_CELLS = 100_000, 120_000_000
_LONGEST_PATH = 200

# One thread is as fast on these thin matrices, and makes sums independent of the core count.
_one_thread = threadpool_limits.wrap(1, "blas")


class Learner(ABC):
    family: ClassVar[str] = ""
    regresses: ClassVar[bool] = False

    _keep: Circuit | None = None

    def __init__(self, data: Dataset, options: Options) -> None:
        if not data.classes and not self.regresses:
            raise InputError("only the family rns learns regressions")
        if options.tune is not None and not data.classes:
            raise InputError("a regression makes no decision, so there is nothing to tune")
        if isinstance(options.tune, Mapping):
            log_costs(data, options.tune)
        self._data, self._options = data, options
        held_out = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / data.n_rows)
        self._kept, self._held_out = data.split(1 - held_out, options.seed)

    def claim_checkpoint(self) -> None:
        if self._options.checkpoint is not None:
            checkpoints.claim(self._options.checkpoint, self.family, self._data, self._options)

    @_one_thread
    def model(self) -> Model:
        """The model of all rows. It is the same whether or not an estimate is made."""
        model, details = self._fit(self._data)
        return self._finished(model, details)

    @_one_thread
    def estimate(self) -> dict[str, Any] | None:
        """The score, on held-out rows, of a model learned without them."""
        if not self._held_out.size or self._options.budget.late:
            return None
        kept, held_out = self._data.take(self._kept), self._data.take(self._held_out)
        model = tuned(self._fit(kept)[0], kept, self._options.tune)
        return measure(model, held_out.values, held_out.labels)

    @_one_thread
    def path(self, model: Model) -> list[Model]:
        """Models from one rule upward, of which this one is the last."""
        if model.circuit.graded or model.n_rules > _LONGEST_PATH:
            raise InputError(
                f"a path needs at most {_LONGEST_PATH} rules, none graded; set max_rules"
            )
        *smaller, _ = size_path(self._sample(self._data), model, self._options.budget, self._keep)
        return [*(self._finished(each, {}) for each in smaller), model]

    @abstractmethod
    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        """A model of these rows, and the family's own metadata."""

    def _sample(self, data: Dataset) -> Dataset:
        """The rows on which rules are sought. Points are fitted on all."""
        return data.sample(min(_SEARCH_ROWS, _SEARCH_CELLS // len(data.values)), self._options.seed)

    def _finished(self, model: Model, details: dict[str, Any]) -> Model:
        options = self._options
        named = ("max_rules", "max_literals", "max_rule_length", "time_limit", "compact")
        metadata = {
            "hardlogic": __version__,
            "family": self.family,
            "seed": options.seed,
            "options": {name: getattr(options, name) for name in named},
            **counts(model, self._data),
            **details,
        }
        # Through JSON, so that NumPy's numbers become plain and a loaded model has the same.
        metadata = json.loads(json.dumps(metadata, default=lambda numbers: numbers.tolist()))
        return replace(tuned(model, self._data, options.tune), metadata=metadata)

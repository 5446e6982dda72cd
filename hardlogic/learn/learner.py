"""The path from training rows to a model, and an honest estimate of that model's accuracy."""

import json
import math
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from .._version import __version__
from ..model.circuit import Builder
from ..model.metrics import measure
from ..model.model import Model
from .compaction import RIDGE, Budget, blend, compact
from .dataset import Dataset
from .head import Likelihood, design_of
from .options import Options
from .points import rounded_model
from .rns import TrainedNetwork, sized_config, train_network

AUTO_RULES = 50
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 4000
# From this many rows on, a network that only proposes rules can spare the held-out ones.
_PLENTY = 10_000
# Rules are sought on a sample of at most this many rows and cells. Points are fitted on all.
_SEARCH_ROWS, _SEARCH_CELLS = 100_000, 50_000_000


class Learner:
    def __init__(self, data: Dataset, options: Options) -> None:
        self._data, self._options = data, options
        held_out = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / data.n_rows)
        kept, self._held_out = data.split(1 - held_out, options.seed)
        self._kept = data.take(kept)

    def model(self) -> Model:
        """The model of all rows. It is the same whether or not an estimate is made."""
        spare = self._options.budgeted and self._data.n_rows >= _PLENTY
        network = self._network_of_kept if spare else self._network(self._data)
        model = self._model(self._data, network)
        return replace(model, metadata=self._metadata(model, network))

    def estimate(self) -> dict[str, Any] | None:
        """The score, on held-out rows, of a model learned without them."""
        if not self._held_out.size:
            return None
        model, held_out = (
            self._model(self._kept, self._network_of_kept),
            self._data.take(self._held_out),
        )
        return measure(model, held_out.values, held_out.labels)

    @cached_property
    def _network_of_kept(self) -> TrainedNetwork | None:
        return self._network(self._kept)

    def _network(self, data: Dataset) -> TrainedNetwork | None:
        options = self._options
        data = self._sample(data) if options.budgeted else data
        config = options.config or sized_config(data, accurate=options.max_rules is None)
        return train_network(data, config, options.seed, options.progress)

    def _sample(self, data: Dataset) -> Dataset:
        rows = min(_SEARCH_ROWS, _SEARCH_CELLS // len(data.values))
        return (
            data
            if data.n_rows <= rows
            else data.take(data.split(rows / data.n_rows, self._options.seed)[0])
        )

    # One thread is as fast on these thin matrices, and makes sums independent of the core count.
    @threadpool_limits.wrap(1, "blas")
    def _model(self, data: Dataset, network: TrainedNetwork | None) -> Model:
        options = self._options
        circuit = Builder(data.columns).finish([]) if network is None else network.circuit()
        if network is not None and not options.compact:
            return rounded_model(data, circuit, _towards_positive(data, network.head()))
        sample = self._sample(data)
        if options.max_rules is None and options.max_literals is None:
            return rounded_model(data, *blend(sample, circuit))
        rules = AUTO_RULES if options.max_rules == "auto" else options.max_rules
        budget = Budget(rules or math.inf, options.max_literals or math.inf)
        circuit, weights = compact(sample, circuit, budget)
        design = design_of(circuit.truth(data.values, data.n_rows))
        return rounded_model(data, circuit, Likelihood(data).fit(design, weights, RIDGE, 100)[0])

    def _metadata(self, model: Model, network: TrainedNetwork | None) -> dict[str, Any]:
        data, options = self._data, self._options
        metadata = {
            "hardlogic": __version__,
            "family": "rns",
            "seed": options.seed,
            "options": {
                name: getattr(options, name) for name in ("max_rules", "max_literals", "compact")
            },
            "rows": data.n_rows,
            "class_rows": np.bincount(data.labels).tolist(),
            "rule_rows": model.circuit.truth(data.values, data.n_rows).sum(axis=1).tolist(),
        }
        if network is not None:
            metadata |= {"config": asdict(network.net.config), "history": {"loss": network.losses}}
        # Through JSON, so that NumPy's numbers become plain and a loaded model has the same.
        return json.loads(json.dumps(metadata, default=lambda number: number.item()))


def _towards_positive(data: Dataset, weights: np.ndarray) -> np.ndarray:
    """One column of weights per class, as the scores that a model holds."""
    if len(data.classes) > 2:
        return weights
    return np.diff(weights, axis=1) * (1 if data.positive == data.classes[1] else -1)

"""From training rows to a model, through an RNS network and compaction."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ...model.circuit import Builder
from ...model.model import Model
from ..compaction import RIDGE, blend, compact
from ..dataset import Dataset
from ..head import Likelihood, design_of
from ..learner import Learner
from ..points import rounded_model
from .network import TrainedNetwork, sized_config, train_network

# From this many rows on, a network that only proposes rules can spare the held-out ones.
_PLENTY = 10_000
# Rules are sought on a sample of at most this many rows and cells. Points are fitted on all.
_SEARCH_ROWS, _SEARCH_CELLS = 100_000, 50_000_000


class RNSLearner(Learner):
    family = "rns"

    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        spare = self._options.budgeted and self._data.n_rows >= _PLENTY
        network = self._network_of_kept if spare else self._network(data)
        model = self._model(data, network)
        if network is None:
            return model, {}
        return model, {"config": asdict(network.net.config), "history": {"loss": network.losses}}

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
        circuit, weights = compact(sample, circuit, options.budget)
        design = design_of(circuit.truth(data.values, data.n_rows))
        return rounded_model(data, circuit, Likelihood(data).fit(design, weights, RIDGE, 100)[0])


def _towards_positive(data: Dataset, weights: np.ndarray) -> np.ndarray:
    """One column of weights per class, as the scores that a model holds."""
    if len(data.classes) > 2:
        return weights
    return np.diff(weights, axis=1) * (1 if data.positive == data.classes[1] else -1)

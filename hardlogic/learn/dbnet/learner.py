"""From training rows to a model, through a ∂𝔹 net."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ...model.circuit import Builder, Circuit
from ...model.model import Model
from ..compaction import RIDGE, blend, compact
from ..dataset import Dataset
from ..head import Likelihood, design_of
from ..learner import Learner
from ..points import rounded_model
from .network import LOG_ODDS, Settings, train_net

_MOST_ROWS, _MOST_CELLS = 100_000, 50_000_000


class DBNetLearner(Learner):
    family = "dbnet"

    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        options = self._options
        share = min(_MOST_ROWS, _MOST_CELLS / len(data.values)) / data.n_rows
        sample = data if share >= 1 else data.take(data.split(share, options.seed)[0])
        net = train_net(
            sample if options.budgeted else data,
            options.config or Settings(),
            accurate=options.max_rules is None,
            seed=options.seed,
            progress=options.progress,
        )
        if net is None:
            return self._compacted(data, sample, Builder(data.columns).finish([])), {}
        (circuit, votes), details = net.rules(data), {"history": {"loss": net.losses}}
        if options.compact:
            return self._compacted(data, sample, circuit), details
        if len(data.classes) == 2:
            votes = votes @ np.array([[1 if c == data.positive else -1] for c in data.classes])
        return rounded_model(data, circuit, LOG_ODDS * votes), details

    @threadpool_limits.wrap(1, "blas")
    def _compacted(self, data: Dataset, sample: Dataset, circuit: Circuit) -> Model:
        if not self._options.budgeted:
            return rounded_model(data, *blend(sample, circuit))
        circuit, start = compact(sample, circuit, self._options.budget)
        design = design_of(circuit.truth(data.values, data.n_rows))
        return rounded_model(data, circuit, Likelihood(data).fit(design, start, RIDGE, 100)[0])

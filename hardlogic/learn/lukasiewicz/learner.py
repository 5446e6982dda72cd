"""From training rows to a model, through crystallized Łukasiewicz networks."""

from dataclasses import asdict
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ...model.circuit import Builder, Circuit
from ...model.model import Model
from ...table.conditions import Condition
from ..dataset import Dataset
from ..head import RIDGE, Likelihood, design_of
from ..learner import Learner
from ..points import rounded_model
from .inputs import conditions_of
from .network import Plan, gradual_networks
from .neurons import Neuron, Neurons
from .paper import STRATEGIES, paper_rules
from .selection import Selection

# Logic is sought on a sample of at most this many rows and cells. Points are fitted on all.
_SEARCH_ROWS, _SEARCH_CELLS = 50_000, 30_000_000


class LukasiewiczLearner(Learner):
    """`Options.config` names the strategy, and None is the default one."""

    family = "lnn"

    # One thread is as fast on these thin matrices, and makes sums independent of the core count.
    @threadpool_limits.wrap(1, "blas")
    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        options, likelihood = self._options, Likelihood(data)
        details: dict[str, Any] = {
            "strategy": options.config or "gradual",
            "graded": options.graded,
        }
        conditions = conditions_of(data, graded=options.graded)
        rows = min(_SEARCH_ROWS, _SEARCH_CELLS // max(1, len(conditions)))
        sample = data
        if data.n_rows > rows:
            sample = data.take(data.split(rows / data.n_rows, options.seed)[0])
        if not conditions:
            circuit, weights = Builder(data.columns).finish([]), np.zeros((1, likelihood.n_scores))
        elif options.config in STRATEGIES:
            circuit, weights = paper_rules(sample, conditions, options)
        else:
            circuit, weights = self._gradual_rules(sample, conditions, details)
        design = design_of(circuit.truth(data.values, data.n_rows))
        return rounded_model(data, circuit, likelihood.fit(design, weights, RIDGE, 100)[0]), details

    def _gradual_rules(
        self, data: Dataset, conditions: list[Condition], details: dict[str, Any]
    ) -> tuple[Circuit, np.ndarray]:
        options, neurons = self._options, Neurons(data, conditions)
        plan = Plan.suited_to(data, options)
        layers, losses = gradual_networks(data, neurons.inputs, plan, options)
        details |= {"config": asdict(plan), "history": {"loss": losses}}
        networks = [list(map(Neuron.of_weights, layer.weights, layer.bias)) for layer in layers]
        selection = Selection(neurons, Likelihood(data))
        fit = (
            selection.within(networks, options.budget)
            if options.compact
            else selection.whole(networks)
        )
        return neurons.circuit(fit.neurons), fit.weights

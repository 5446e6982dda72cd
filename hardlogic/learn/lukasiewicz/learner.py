"""From training rows to a model, through crystallized Łukasiewicz networks."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ...model.circuit import Builder, Circuit
from ...model.model import Model
from ...table.conditions import Condition, Ramp
from ..compaction import compact, exceeds, fitted_model
from ..dataset import Dataset
from ..head import Likelihood
from ..learner import Learner
from .inputs import conditions_of, truth_of
from .network import Plan, gradual_networks
from .neurons import Neuron, Neurons
from .paper import STRATEGIES, paper_rules
from .selection import Selection

# Logic is sought on a sample of at most this many rows and cells. Points are fitted on all.
_SEARCH_ROWS, _SEARCH_CELLS = 50_000, 30_000_000


class LukasiewiczLearner(Learner):
    """`Options.config` names the strategy, and None is the default one."""

    family = "lnn"

    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        options, likelihood = self._options, Likelihood(data)
        details: dict[str, Any] = {
            "strategy": options.config or "gradual",
            "graded": options.graded,
        }
        conditions = conditions_of(data, graded=options.graded)
        rows = min(_SEARCH_ROWS, _SEARCH_CELLS // max(1, len(conditions)))
        sample = data.sample(rows, options.seed)
        if not conditions:
            circuit, weights = Builder(data.columns).finish([]), np.zeros((1, likelihood.n_scores))
        elif options.config in STRATEGIES:
            circuit, weights = paper_rules(sample.unweighted(), conditions, options)
        else:
            circuit, weights = self._gradual_rules(sample, conditions, details)
        model = fitted_model(data, circuit, weights)
        if options.max_rule_length and exceeds(model, options.budget):
            model = fitted_model(data, *compact(sample, model.circuit, options.budget))
        return model, details

    def _gradual_rules(
        self, data: Dataset, conditions: list[Condition], details: dict[str, Any]
    ) -> tuple[Circuit, np.ndarray]:
        options, neurons = self._options, Neurons(data, conditions)
        rows = data.unweighted()
        inputs = neurons.inputs if rows is data else truth_of(rows, conditions)
        plan = Plan.suited_to(data, options)
        layers, losses = gradual_networks(rows, inputs, plan, options)
        details |= {"config": asdict(plan), "history": {"loss": losses}}
        networks = [list(map(Neuron.of_weights, layer.weights, layer.bias)) for layer in layers]
        if options.graded and options.compact:
            networks.append(_linear(conditions))
        likelihood = Likelihood(data)
        # A wide ramp needs large points, and the usual shrinkage would favour narrow ones.
        likelihood.ridge /= 10 if options.graded else 1
        selection = Selection(neurons, likelihood, options.budget)
        fit = selection.within(networks) if options.compact else selection.whole(networks)
        return neurons.circuit(fit.neurons), fit.weights


def _linear(conditions: list[Condition]) -> list[Neuron]:
    """A neuron for each column's first ramp, which spans it. Editing seldom finds these."""
    ramps = {
        c.column: at for at, c in reversed(list(enumerate(conditions, 1))) if isinstance(c, Ramp)
    }
    return [Neuron(1, (literal,)) for literal in sorted(ramps.values())]

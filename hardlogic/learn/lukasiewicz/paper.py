"""The paper's three strategies as learners: one network, whose outputs are the rules."""

from functools import lru_cache

import jax
import numpy as np

import lnn

from ... import train
from ..._errors import InputError
from ...model.circuit import Builder, Circuit
from ...model.lowering import lower_onto
from ...table.conditions import Condition
from ..dataset import Dataset
from ..head import Likelihood, design_for
from ..options import Options
from ..training import run
from .inputs import truth_of
from .network import seeds_of

STRATEGIES = ("lm", "ste", "proximal")

_RESTARTS, _BATCH = 16, 512
_LM_STEPS, _ADAM_STEPS, _HARDENING_STEPS = 200, 3000, 200


def paper_rules(
    data: Dataset, conditions: list[Condition], options: Options
) -> tuple[Circuit, np.ndarray]:
    """The outputs of the best crystallized restart that fit the budget, and their weights."""
    counted = data.classes if len(data.classes) > 2 else [data.positive]
    x = np.ascontiguousarray(truth_of(data, conditions).T)
    y = np.stack([data.labels == data.classes.index(label) for label in counted], axis=1)
    second_order = options.config == "lm"
    batch = data.n_rows if second_order else min(_BATCH, data.n_rows)
    steps = _LM_STEPS if second_order else _ADAM_STEPS + _HARDENING_STEPS
    try:
        result = run(
            _algorithm(options.config, len(counted)),
            (x, y),
            data,
            options,
            epochs=-(-steps // (data.n_rows // batch)),
            batch_size=batch,
            seed=seeds_of(options.seed, _RESTARTS),
            monitor="step",
            maximize=True,
            patience=1,
        )
    except ValueError as error:
        raise InputError(str(error)) from error
    network = jax.device_get(lnn.best_restart(result.state.crystallized, x, y))
    builder = Builder(data.columns)
    circuit = lower_onto(builder, list(map(builder.condition, conditions)), lnn.to_gates(network))

    likelihood, budget = Likelihood(data), options.budget
    while True:
        design = design_for(data, circuit)
        start = np.zeros((len(design), likelihood.n_scores))
        weights = likelihood.fit(design, start, likelihood.ridge, 100)[0]
        if len(circuit.outputs) <= budget.rules and circuit.n_literals <= budget.literals:
            return circuit, weights
        weakest = np.argmin(abs(weights[1:]).sum(axis=1) * design[1:].std(axis=1))
        outputs = [output for index, output in enumerate(circuit.outputs) if index != weakest]
        circuit = circuit.only(outputs)


@lru_cache(maxsize=16)
def _algorithm(name: str, outputs: int) -> train.Algorithm:
    width = max(4, outputs)
    if name == "lm":
        net = lnn.LNN((width, outputs), blocks=1)
        return train.Algorithm(*lnn.levenberg_marquardt(net, jacobian_rows=_BATCH))
    strategy = lnn.straight_through if name == "ste" else lnn.proximal
    return train.Algorithm(*strategy(lnn.LNN((2 * width, width, outputs)), steps=_ADAM_STEPS))

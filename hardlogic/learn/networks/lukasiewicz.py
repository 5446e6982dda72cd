"""The Łukasiewicz family: crystallized networks, several restarts side by side."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import jax
import numpy as np

import lnn

from ... import train
from ..._errors import InputError
from ...model.circuit import Circuit
from ...nets.lukasiewicz import dense_head
from ...nets.trained import rebuild
from ...table.conditions import Ramp
from ..family import Proposal, Task, loss_history

Layers = tuple[lnn.Layer, ...]
Head = dict[str, np.ndarray]

STRATEGIES = ("gradual", "lm", "ste", "proximal")

_BATCH = 256
_PAPER_RESTARTS, _PAPER_BATCH = 16, 512
_LM_STEPS, _ADAM_STEPS, _HARDENING_STEPS = 200, 3000, 200


@dataclass(frozen=True)
class LukasiewiczFamily:
    """See `LukasiewiczClassifier`."""

    strategy: str = "gradual"
    name = "lnn"

    def propose(self, task: Task) -> list[Proposal]:
        if self.strategy == "gradual":
            task = task.padded(4096 if task.n_cases <= 2000 else 32_768, repeat_inputs=False)
        return self.train(task)

    def train(self, task: Task) -> list[Proposal]:
        details = {"strategy": self.strategy, "graded": task.inputs.graded}
        if self.strategy != "gradual":
            return [_proposal(*_train_as_published(task, self.strategy), details, task)]
        large, n_rows = task.n_cases > 2000, task.shape[0]
        width = max(16 if large else 8, min(64, 3 * task.n_classes))
        restarts, steps = (8, 1500) if large else (24, 800)
        restarts *= 2 if task.wide else 1
        batch_size = _BATCH if n_rows > 2 * _BATCH else n_rows
        result = task.train(
            _gradual(width, steps, task.n_classes),
            (task.bits.astype(np.float32), task.targets),
            epochs=-(-steps // (n_rows // batch_size)),
            batch_size=batch_size,
            seed=_seeds(task.seed, restarts),
            # A weight should save about a nat. The restarts try a range of penalties around that.
            sweep={"sparsity": np.geomspace(0.2, 2, restarts) / min(task.n_cases, 4000)},
        )
        details |= {"config": {"width": width, "restarts": restarts, "steps": steps}}
        details |= loss_history(result.history["loss"].mean(axis=0))
        (layer,) = jax.device_get(result.state.crystallized)
        heads = map(dense_head, *jax.device_get(result.state.head))
        restarted = zip(map(lnn.Layer, layer.weights, layer.bias), heads, strict=True)
        untrained = (lnn.to_gates((each,)) for each in _linear_layer(task.inputs))
        proposals = [_proposal((each,), head, details, task) for each, head in restarted]
        return proposals + [Proposal(gates, None, details, task) for gates in untrained]


def _proposal(layers: Layers, head: Head, details: dict[str, Any], task: Task) -> Proposal:
    """The head is only kept with the network: the search fits a better one."""
    network = partial(rebuild, "lukasiewicz", list(map(tuple, layers)), head)
    return Proposal(lnn.to_gates(layers), None, details, task, network)


def _linear_layer(inputs: Circuit) -> list[lnn.Layer]:
    """A neuron for each number's first ramp, which spans it. Training seldom finds these."""
    nodes = reversed(list(enumerate(inputs.nodes[abs(output) - 1] for output in inputs.outputs)))
    firsts = sorted({node.column: at for at, node in nodes if isinstance(node, Ramp)}.values())
    weights = np.eye(len(inputs.outputs))[firsts]
    return [lnn.Layer(weights, np.zeros(len(firsts)))] if firsts else []


def _train_as_published(task: Task, strategy: str) -> tuple[Layers, Head]:
    """The best crystallized restart of one network, with an output for each score, and the head
    that makes these the classes' scores."""
    data, x = task._data, task.bits.astype(np.float32)
    counted = range(task.n_classes) if task.n_classes > 2 else [data.classes.index(data.positive)]
    y = task.targets[:, None] == np.array(counted)
    batch_size = len(x) if strategy == "lm" else min(_PAPER_BATCH, len(x))
    steps = _LM_STEPS if strategy == "lm" else _ADAM_STEPS + _HARDENING_STEPS
    try:
        result = task.train(
            _published(strategy, len(counted)),
            (x, y),
            epochs=-(-steps // (len(x) // batch_size)),
            batch_size=batch_size,
            seed=_seeds(task.seed, _PAPER_RESTARTS),
            monitor="step",
            maximize=True,
            patience=1,
        )
    except ValueError as error:
        raise InputError(str(error)) from error
    signs = np.eye(len(counted)) * (-1 if counted == [0] else 1)
    layers = jax.device_get(lnn.best_restart(result.state.crystallized, x, y))
    return layers, dense_head(signs, np.zeros(len(signs)))


# The same object for the same settings, so that a second fit does not compile again.
@lru_cache(maxsize=16)
def _gradual(width: int, steps: int, classes: int) -> train.Algorithm:
    return train.Algorithm(*lnn.gradual(lnn.LNN((width,)), steps=steps, classes=classes))


@lru_cache(maxsize=16)
def _published(name: str, outputs: int) -> train.Algorithm:
    width = max(4, outputs)
    if name == "lm":
        net = lnn.LNN((width, outputs), blocks=1)
        return train.Algorithm(*lnn.levenberg_marquardt(net, jacobian_rows=_PAPER_BATCH))
    strategy = lnn.straight_through if name == "ste" else lnn.proximal
    return train.Algorithm(*strategy(lnn.LNN((2 * width, width, outputs)), steps=_ADAM_STEPS))


def _seeds(seed: int, count: int) -> np.ndarray:
    return np.random.SeedSequence(seed).generate_state(count)

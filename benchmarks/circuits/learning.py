"""Learning a task from its examples, and checking the circuit in three ways."""

import time
from typing import Any

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
import optax

import dbnets
import hardlogic
import train

from ..hardware.tools import count_wrong
from ..records import Record
from .tasks import LENGTH, Task

FUNCTION_SEEDS, MACHINE_SEEDS, STATE = 8, 64, 4
LONG_RUNS, LONG = 1000, 10 * LENGTH
_STEPS, _BATCH_SIZE = 1200, 32


def learn(task: Task) -> tuple[hardlogic.NamedCircuit, int]:
    """The circuit of the first net that fits the examples, and on how many seeds it does."""
    width = len(task.outputs)
    if task.x.ndim == 3:
        cell = dbnets.Lookup(STATE, STATE + len(task.inputs))
        net = nn.Sequential([dbnets.Recurrent(cell, STATE), dbnets.Lookup(width, STATE)])
        return _fit(net, task, *_balanced(task.x, task.y), MACHINE_SEEDS)
    for layers in (
        [dbnets.Lookup(64), dbnets.Lookup(width)],
        [dbnets.AtLeast(8), dbnets.Lookup(width, 4)],
    ):
        circuit, exact = _fit(nn.Sequential(layers), task, task.x, task.y, FUNCTION_SEEDS)
        if exact:
            break
    return circuit, exact


def _fit(
    net: nn.Module, task: Task, x: np.ndarray, y: np.ndarray, seeds: int
) -> tuple[hardlogic.NamedCircuit, int]:
    def loss(variables: Any, key: Any, batch: Any, hyper: Any) -> Any:
        return dbnets.bit_loss(jnp.asarray(net.apply(variables, batch[0])), batch[1])

    def wrong(state: Any, rows: Any) -> dict[str, Any]:
        return {"wrong": (dbnets.apply_hard(net, state.params, rows[0]) != rows[1]).sum()}

    algorithm = train.from_optax(
        lambda key, batch: net.init(key, batch[0]),
        loss,
        optax.chain(optax.clip_by_global_norm(0.01), optax.adam(0.03), dbnets.stay_in_range()),
    )
    result = train.run(
        algorithm,
        (x, y),
        epochs=_STEPS * _BATCH_SIZE // len(x),
        batch_size=_BATCH_SIZE,
        seed=range(seeds),
        validation=(task.x, task.y),
        evaluate=wrong,
        monitor="val_wrong",
    )
    variables = result.best_member().best_state.params
    exact = int((result.history["val_wrong"] == 0).any(axis=1).sum())
    return hardlogic.to_circuit(net, variables, task.inputs, task.outputs), exact


def _balanced(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs are repeated, so that each last output is as common as the commonest."""
    kinds = np.unique(y[:, -1], axis=0, return_inverse=True)[1].ravel()
    most = np.bincount(kinds).max()
    rows = np.concatenate([np.resize(np.flatnonzero(kinds == k), most) for k in np.unique(kinds)])
    return x[rows], y[rows]


def measure(task: Task, x: np.ndarray, y: np.ndarray) -> Record:
    """`x` and `y` are the rows or the long runs on which it is tried."""
    began = time.process_time()
    circuit, exact = learn(task)
    learned = time.process_time()
    verdict = circuit.diff(task.specification)
    proved = time.process_time()
    return {
        "exact_seeds": exact,
        "literals": circuit.n_literals,
        "state": len(circuit.initial),
        "status": verdict.status,
        "tried": len(x),
        "wrong": int((circuit.evaluate(x) != y).reshape(len(x), -1).any(axis=1).sum()),
        "icarus_wrong": count_wrong(circuit, x),
        "learn_s": round(learned - began, 1),
        "prove_s": round(proved - learned, 2),
    }

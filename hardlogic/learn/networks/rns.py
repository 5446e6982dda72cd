"""The RNS family: one layer of ANDs and ORs under a linear head."""

import math
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp

import rns_jax
from rns_jax import RNS, Config

from ... import train
from ..._errors import InputError
from ...nets.rns import lower_rns
from ...nets.trained import rebuild
from ..family import Proposal, Task, loss_history
from .rns_bounds import LearnedThresholds, with_configured_bounds

# The networks that propose rules. Each has one shape for most tables, so it compiles once.
_PROPOSER = Config(widths=(256,), batch_size=128, epochs=6, learning_rate=6e-3)
_LIGHT_PROPOSER = replace(_PROPOSER, widths=(128,), epochs=4, learning_rate=1e-2)
_PROPOSER_ROWS, _CLASS_STEP = 16_384, 8
# Steps × neurons × (inputs + overhead) for the most accurate model: some 90 s of one core.
_WORK, _OVERHEAD = 2.8e9, 100
_FEW_CASES, _MANY_INPUTS = 2000, 1000


@dataclass(frozen=True)
class RNSFamily:
    """`config` is a user's own, with its own binning. None suits the network to the task, and
    `light` then cuts its work to a third."""

    config: Config | None = None
    light: bool = False
    name = "rns"

    def propose(self, task: Task) -> Proposal:
        n_scores = task.n_classes or 1
        if self.config is not None:
            return train_rns(with_configured_bounds(task, self.config), self.config, n_scores)
        if task.wide:
            return train_rns(task := task.padded(), wide_config(task), n_scores)
        config = _LIGHT_PROPOSER if self.light else _PROPOSER
        config = replace(config, connection_penalty=max(1e-5, 0.02 / task.n_cases))
        n_scores += -task.n_classes % _CLASS_STEP
        return train_rns(task.padded(_PROPOSER_ROWS), config, n_scores)


def wide_config(task: Task) -> Config:
    """The network for the most accurate model. Work is counted in steps, not in epochs."""
    (n_rows, n_inputs), small = task.shape, task.n_cases <= _FEW_CASES
    # Many classes from few inputs run short of rules. Other tables run short of rows first.
    spacious = task.n_classes > 2 and n_inputs <= _MANY_INPUTS and not small
    batch_size, width, steps, penalty = 64, 512, 1200.0, max(1e-5, 0.02 / task.n_cases) / 2
    if not small:
        batch_size, (width, epochs) = 256, (2048, 60) if spacious else (1024, 25)
        affordable = _WORK * max(1, n_inputs / 450) / width / (n_inputs + _OVERHEAD)
        steps = min(epochs * task.n_cases / batch_size, affordable)
        steps, penalty = max(1200, steps if task.n_classes > 2 else min(steps, 2000)), 2e-3 / width
    # The more inputs there are for each row, the more there is to overfit.
    dropout = min(0.4, math.floor(200 * n_inputs / task.n_cases) / 10) if spacious else 0.5
    return Config(
        widths=(width,),
        batch_size=batch_size,
        epochs=max(1, round(steps / (n_rows // batch_size))),
        learning_rate=3e-3 if spacious else 2e-3,
        connection_penalty=penalty,
        dropout=dropout,
        l2=1e-5 if spacious and dropout else 1e-6,
    )


def train_rns(task: Task, config: Config, n_scores: int) -> Proposal:
    """`n_scores` may exceed the classes, so that tables share compiled code."""
    learned = LearnedThresholds(task) if config.binning == "auto" else None
    numbers = [learned.scaled] if learned else []
    # What differs from one table to the next goes in as numbers, for the same reason.
    hyper = {name: getattr(config, name) for name in ("l2", "connection_penalty")}
    plain = replace(config, l2=0, connection_penalty=0, bounds=config.bounds if numbers else 1)
    n_rows, n_inputs = task.shape
    # The rows are shuffled, so the first are a fair sample.
    data, held = (task.packed_bits, task.targets, *numbers), int(config.validation_share * n_rows)
    steps_per_epoch = max(1, (n_rows - held) // config.batch_size)
    algorithm, evaluate = _training(RNS(n_scores, plain), n_inputs, steps_per_epoch)
    best_epoch = {
        "validation": tuple(array[:held] for array in data),
        "evaluate": evaluate,
        "monitor": "val_f1" if task.n_classes else "val_loss",
        "maximize": bool(task.n_classes),
    }
    result = task.train(
        algorithm,
        tuple(array[held:] for array in data),
        epochs=config.epochs,
        batch_size=config.batch_size,
        seed=task.seed,
        hyper=hyper,
        **(best_epoch if held else {}),
    )
    if result.diverged:
        raise InputError("training diverged; lower the learning rate in the configuration")
    params = jax.device_get(result.best_state.params["params"])
    lowered = lower_rns(RNS(n_scores, plain), {"params": params})
    return Proposal(
        lowered.gates,
        lowered.head[:, : task.n_classes or 1],
        {"config": asdict(config), **loss_history(result.history["loss"])},
        learned.task(params["bounds"]) if learned else task,
        partial(rebuild, "rns", asdict(config), params, task.n_classes or 1),
    )


# The same objects for the same settings, so that a second fit does not compile again.
@lru_cache(maxsize=16)
def _training(net: RNS, n_inputs: int, steps_per_epoch: int) -> tuple[train.Algorithm, Any]:
    def signs(batch: Any) -> jax.Array:
        return 2.0 * jnp.unpackbits(batch[0], axis=1, count=n_inputs) - 1

    def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
        return rns_jax.loss(net, variables, signs(batch), *batch[1:], key=key, hyper=hyper)

    def evaluate(state: Any, batch: Any) -> dict[str, jax.Array]:
        return rns_jax.evaluate(net, state.params, signs(batch), *batch[1:])

    algorithm = train.from_optax(
        lambda key, batch: net.init(key, signs(batch), *batch[2:]),
        loss,
        rns_jax.optimizer(net.config, steps_per_epoch),
    )
    return algorithm, evaluate

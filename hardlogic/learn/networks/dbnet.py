"""The ∂𝔹 family: clauses, or a user's own net, under weighted votes."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import flax.linen as nn
import jax
import optax

import dbnets

from ... import train
from ..._errors import InputError
from ...nets.dbnet import lower_dbnet, voting_net
from ...nets.trained import rebuild
from ..family import Proposal, Task, loss_history

# What one vote is worth. At a tenth, the votes are a model's points as they stand.
_LOG_ODDS = 0.1
_LEARNING_RATE = 0.02
# In nats over all rows: what a literal must explain to stay in a clause.
_LITERAL_COST = 0.3


@dataclass(frozen=True)
class DBNetFamily:
    """See `DBNetClassifier`. None suits a setting to the task."""

    body: nn.Module | None = None
    epochs: int | None = None
    name = "dbnet"

    def propose(self, task: Task) -> Proposal:
        if self.body is None:
            task = task.padded(task.shape[0] if self.epochs else None)
        return self.train(task)

    def train(self, task: Task) -> Proposal:
        large, (n_rows, n_inputs) = task.n_cases > 2000, task.shape
        batch_size, wanted_steps = (256, 3000 if task.wide else 1500) if large else (64, 1000)
        steps_per_epoch = max(1, n_rows // batch_size)
        epochs = self.epochs or -(-wanted_steps // steps_per_epoch)
        body = self.body or (256 if large else 96) * (3 if task.wide else 1)
        net = voting_net(body, task.n_classes)
        result = task.train(
            # A body may hold lists, which cannot be a cache's key.
            (_algorithm.__wrapped__ if self.body else _algorithm)(net, n_inputs),
            (task.packed_bits, task.targets),
            epochs=epochs,
            batch_size=batch_size,
            seed=task.seed,
            hyper={"steps": epochs * steps_per_epoch, "literal_cost": _LITERAL_COST / task.n_cases},
        )
        if result.diverged:
            raise InputError("training diverged: a layer of body has a gradient that is not finite")
        variables = jax.device_get(result.state.params)
        lowered = lower_dbnet(net, variables, (n_inputs,))
        if not lowered.n_bits:
            raise InputError(
                "body is given bits, so it cannot have a layer that reads real numbers"
            )
        history = loss_history(result.history["loss"])
        network = partial(rebuild, "dbnet", body, task.n_classes, variables)
        return Proposal(lowered.gates, _LOG_ODDS * lowered.head, history, task, network)


# The same object for the same net, so that a second fit does not compile again.
@lru_cache(maxsize=16)
def _algorithm(net: nn.Sequential, n_inputs: int) -> train.Algorithm:
    def bits(batch: Any) -> jax.Array:
        return jax.numpy.unpackbits(batch[0], axis=1, count=n_inputs).astype(bool)

    def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
        votes = net.apply(variables, bits(batch), rngs={"dropout": key})
        total = dbnets.cross_entropy(_LOG_ODDS * jax.numpy.asarray(votes), batch[1])
        literals: Any = 0
        if isinstance(net.layers[0], dbnets.Clauses):
            literals = dbnets.harden(variables["params"]["layers_0"]["w_bits"]).sum()
        return total + hyper["literal_cost"] * literals

    def optimizer(hyper: Any) -> optax.GradientTransformation:
        def rate(step: Any) -> jax.Array:
            return _LEARNING_RATE * (1 - step / hyper["steps"])

        return optax.chain(optax.adam(rate), dbnets.stay_in_range())

    return train.from_optax(lambda key, batch: net.init(key, bits(batch)), loss, optimizer)

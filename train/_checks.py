"""Checking a run's rows as the layers and losses check concrete arrays."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import checkify

from ._algorithm import Hyper, Learner
from ._epochs import Evaluate, Inputs, Plan, count_rows
from ._tracing import errors_of

# A message that starts so is about the data as a whole. A few batches may fail it by chance.
_OF_MOST_ROWS = "on most rows, "


def one_member(plan: Plan, inputs: Inputs, states: Any) -> tuple[Any, Hyper]:
    """A copy of the first member's state, and its swept values. It is checked for all."""
    return _first((states, plan.layout.gather(inputs.sweep)), plan.layout.members is not None)


def refusal(plan: Plan, inputs: Inputs, member: tuple[Any, Hyper]) -> str | None:
    """Why a step on any of the rows, or the validation, would refuse them as concrete arrays."""
    state, sweep = member
    data, validation, hyper = plan.layout.local((inputs.data, inputs.validation, inputs.hyper))
    size = min(plan.batch_size or count_rows(data), count_rows(data))
    arguments = state, data, validation, {**hyper, **sweep}
    if not jax.tree.leaves(_check.eval_shape(plan.algorithm, plan.evaluate, size, *arguments)):
        return None
    of_steps, of_validation = jax.device_get(
        _check(plan.algorithm, plan.evaluate, size, *arguments)
    )
    if message := _verdict(of_steps):
        return message
    if message := _message(of_validation):
        return f"in validation: {message}"
    return None


@partial(jax.jit, static_argnums=1, compiler_options={"xla_backend_optimization_level": 0})
def _first(tree: Any, several: bool) -> Any:
    return jax.tree.map(lambda leaf: jnp.copy(leaf[0] if several else leaf), tree)


@partial(jax.jit, static_argnums=(0, 1, 2))
def _check(
    algorithm: Learner,
    evaluate: Evaluate | None,
    size: int,
    state: Any,
    data: Any,
    validation: Any,
    hyper: Hyper,
) -> tuple[checkify.Error, checkify.Error]:
    rows = count_rows(data)
    batches = -(-rows // size)

    def of_batch(number: Any) -> checkify.Error:
        # Each batch is spread over all the rows, since they may be sorted.
        spread = (number + batches * jnp.arange(size)) % rows
        batch = data if batches == 1 else jax.tree.map(lambda leaf: leaf[spread], data)
        return errors_of(algorithm.step, jax.random.key(0), state, batch, hyper)

    of_validation = errors_of(evaluate, state, validation) if evaluate else checkify.init_error
    return jax.lax.map(of_batch, jnp.arange(batches)), of_validation


def _verdict(errors: checkify.Error) -> str | None:
    """The first failure among the batches that counts."""
    if not (leaves := jax.tree.leaves(errors)) or errors.get_exception() is None:
        return None
    batches = range(len(leaves[0]))
    messages = (
        _message(jax.tree.map(partial(np.take, indices=n, axis=0), errors)) for n in batches
    )
    for failed, message in enumerate(filter(None, messages), 1):
        if not message.startswith(_OF_MOST_ROWS) or failed > len(batches) / 2:
            return message
    return None


def _message(error: checkify.Error) -> str | None:
    message = error.get()
    return message and message.removesuffix(" (`check` failed)")

"""Validation in batches: a function of one row, and then measures of all the rows' results."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from ._algorithm import Metrics
from ._arguments import on_device
from ._epochs import Evaluate, count_rows

PerRow = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class InBatches:
    """An `Evaluate`. Unlike a closure it equals another of the same parts, so it compiles once."""

    per_row: PerRow
    evaluate: Evaluate | None
    batch_size: int

    def __call__(self, state: Any, validation: Any) -> Metrics:
        # Cutting the rows themselves would copy them all, and a short batch would compile again.
        rows = count_rows(validation)
        batches = -(-rows // self.batch_size)
        size = -(-rows // batches)
        one = partial(self._of_row, state, validation)
        results = jax.lax.map(one, jnp.arange(batches * size) % rows, batch_size=size)
        results = jax.tree.map(lambda leaf: leaf[:rows], results)
        if self.evaluate is not None:
            return self.evaluate(state, results)
        if not isinstance(results, dict):
            raise ValueError("without evaluate, per_row must return a dict of metrics")
        return jax.tree.map(lambda values: jnp.mean(values, axis=0, dtype=float), results)

    def _of_row(self, state: Any, validation: Any, index: jax.Array) -> Any:
        return self.per_row(state, jax.tree.map(lambda leaf: leaf[index], validation))


def prepare_validation(
    validation: Any, evaluate: Evaluate | None, per_row: PerRow | None, batch_size: int
) -> tuple[Any, Evaluate | None]:
    """The validation data as arrays, and the one function that measures a state on it."""
    if (validation is None) != (evaluate is None and per_row is None):
        raise ValueError("validation and evaluate (or per_row) go together: give both or neither")
    if per_row is None:
        return jax.tree.map(jnp.asarray, validation), evaluate
    return on_device(validation, "validation"), InBatches(per_row, evaluate, batch_size)

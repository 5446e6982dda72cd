"""Running a strategy until it ends."""

from typing import Any

import jax

import train

TRIALS = 10
# The proximal strategy's last phase comes on top of its budget.
HARDENING_STEPS = 200


def trained(strategy: Any, x: Any, y: Any, steps: int, seed: Any, batch: int | None = None) -> Any:
    """The last state, on the host."""
    result = train.run(
        strategy,
        (x, y),
        epochs=-(-steps // max(1, len(x) // (batch or len(x)))),
        batch_size=batch,
        seed=seed,
        monitor="step",
        maximize=True,
        patience=1,
    )
    return jax.device_get(result.state)


def member(stacked: Any, index: Any) -> Any:
    return jax.tree.map(lambda leaf: leaf[index], stacked)

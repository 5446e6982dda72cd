"""Training without importing JAX until it starts."""

from collections.abc import Callable
from typing import Any

from ..options import Options


def runner(options: Options, folder: str) -> Callable[..., Any]:
    """`train.run` with the fit's options. A second run gets another checkpoint folder."""
    runs = 0

    def run(algorithm: Any, data: Any, **own: Any) -> Any:
        from .training import run_training

        nonlocal runs
        runs += 1
        name = f"{folder}-{runs}" if runs > 1 else folder
        return run_training(algorithm, data, options, name, **own)

    return run

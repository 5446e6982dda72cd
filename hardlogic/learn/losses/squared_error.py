"""The Gaussian likelihood, with its variance unknown."""

from typing import Any

from .base import Loss


class SquaredError(Loss):
    def terms(self, prediction: Any, target: Any, xp: Any) -> tuple[Any, Any, Any]:
        error = prediction - target
        return error**2 / 2, error, xp.ones_like(error)

"""Tweedie deviances with a log link, for counts and costs. The variance is φ · mean ** power."""

from functools import cache
from typing import Any, ClassVar

import numpy as np

from .base import Evaluation, Loss

_LARGEST_EXPONENT = 30


class Tweedie(Loss):
    """Half the deviance. A power of 1 is Poisson's, and 2 is the Gamma's. Targets are rates, and
    their exposure is in the weights."""

    link = "log"
    power: ClassVar[float]

    def terms(self, prediction: Any, target: Any, xp: Any) -> tuple[Any, Any, Any]:
        # In terms of the log of target / mean, so that a close fit loses no digits.
        prediction, p = xp.clip(prediction, -_LARGEST_EXPONENT, _LARGEST_EXPONENT), self.power
        is_zero = target == 0
        logs = xp.where(is_zero, 0, xp.log(xp.where(is_zero, 1, target)) - prediction)
        ratio, size = xp.where(is_zero, 0, xp.exp(logs)), xp.exp((2 - p) * prediction)
        positive = ratio * _box_cox(logs, 1 - p, xp) - _box_cox(logs, 2 - p, xp)
        losses = size * xp.where(is_zero, 1 / ((2 - p) or 1), positive)
        return xp.maximum(losses, 0), size * (1 - ratio), size * (2 - p + (p - 1) * ratio)

    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))

    def changes(self, at: Evaluation, shifts: np.ndarray) -> np.ndarray:
        return exponential_changes(at, shifts, self.power)


@cache
def tweedie(power: float) -> type[Tweedie]:
    """The same class for the same power, so that ramps do not compile again."""
    return type("Tweedie", (Tweedie,), {"power": power})


def exponential_changes(at: Evaluation, shifts: np.ndarray, power: float) -> np.ndarray:
    """`Loss.changes`, exactly, from the two exponentials that the derivatives are made of."""
    shifts = shifts.astype(np.float32).clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    expected = at.hessian + (power - 1) * at.gradient
    observed = at.hessian - (2 - power) * at.gradient
    return expected * _box_cox(shifts, 2 - power, np) - observed * _box_cox(shifts, 1 - power, np)


def _box_cox(logs: Any, power: float, xp: Any) -> Any:
    """(x ** power − 1) / power, from log x."""
    return xp.expm1(power * logs) / power if power else logs

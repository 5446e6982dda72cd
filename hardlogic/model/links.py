"""The inverse links, each from scores to what a model expects of the target."""

from collections.abc import Callable
from typing import Literal

import numpy as np

Link = Literal["identity", "log", "logit", "softmax"]
# The Tweedie powers that have names of their own.
POWERS = {"poisson": 1.0, "gamma": 2.0}


def identity(scores: np.ndarray) -> np.ndarray:
    return scores


def exponential(scores: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.exp(scores)


def sigmoid(scores: np.ndarray) -> np.ndarray:
    """The positive class's probability, from its log-odds. It never overflows."""
    odds = np.exp(-np.abs(scores))
    return np.where(scores >= 0, 1, odds) / (1 + odds)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Each class's probability, from scores that have the classes on the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


INVERSE_LINKS: dict[Link, Callable[[np.ndarray], np.ndarray]] = {
    "identity": identity,
    "log": exponential,
    "logit": sigmoid,
    "softmax": softmax,
}

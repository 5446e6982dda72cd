"""The families by name. Each is imported only when it is asked for."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .learner import Learner

_LEARNERS = {
    "rns": ("rns", "RNSLearner"),
    "dbnet": ("dbnet", "DBNetLearner"),
    "lnn": ("lukasiewicz", "LukasiewiczLearner"),
}


def learner_of(family: str) -> "type[Learner]":
    package, name = _LEARNERS[family]
    return getattr(importlib.import_module(f".{package}.learner", __package__), name)

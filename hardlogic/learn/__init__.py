"""Learning a model from a table. `fit` is the whole of it, from top to bottom."""

import importlib
import sys
from types import ModuleType
from typing import Any

# Pickles name a class by its module. These are the modules that released classes have left.
_MOVED = {
    "reservoir": "learn.data.reservoir",
    "rns.estimator": "estimators.rns",
    "dbnet.estimator": "estimators.dbnet",
    "lukasiewicz.estimator": "estimators.lukasiewicz",
}


def _forward(old: str, new: str) -> None:
    def find(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(f"hardlogic.{new}"), name)

    sys.modules[old] = module = ModuleType(old)
    vars(module)["__getattr__"] = find
    if (package := old.rpartition(".")[0]) not in sys.modules:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = []


for _old, _new in _MOVED.items():
    _forward(f"{__name__}.{_old}", _new)

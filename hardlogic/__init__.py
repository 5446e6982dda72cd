"""Exact, readable logic learned by gradient descent. What is printed is exactly what runs."""

import importlib
from typing import TYPE_CHECKING, Any

from ._errors import DataWarning, InputError
from ._knowledge import Knowledge
from ._version import __version__
from .model.circuit import Circuit
from .model.files import load
from .model.lowering import lower
from .model.model import Model
from .table.files import read_table

if TYPE_CHECKING:
    from . import report, train
    from .learn.dbnet.estimator import DBNetClassifier
    from .learn.lukasiewicz.estimator import LukasiewiczClassifier
    from .learn.rns.estimator import RNSClassifier, RNSRegressor

__all__ = [
    "Circuit",
    "DBNetClassifier",
    "DataWarning",
    "InputError",
    "Knowledge",
    "LukasiewiczClassifier",
    "Model",
    "RNSClassifier",
    "RNSRegressor",
    "__version__",
    "load",
    "lower",
    "read_table",
    "report",
    "train",
]


_ESTIMATORS = {
    "DBNetClassifier": "dbnet",
    "LukasiewiczClassifier": "lukasiewicz",
    "RNSClassifier": "rns",
    "RNSRegressor": "rns",
}


def __getattr__(name: str) -> Any:
    # These import JAX, which loading, showing and predicting do without.
    if name in _ESTIMATORS:
        module = importlib.import_module(f".learn.{_ESTIMATORS[name]}.estimator", __name__)
        return getattr(module, name)
    if name in ("report", "train"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

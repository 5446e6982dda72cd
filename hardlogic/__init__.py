"""Exact, readable logic learned by gradient descent. What is printed is exactly what runs.

Start with `RuleClassifier`, `RuleRegressor` or `RuleSurvival`. Their `model_` is a `Model`, which
predicts, explains, proves and exports, and which `load` reads from a file. `score`,
`cross_validate` and `report` say how good it is.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._circuit import NamedCircuit, load
from ._errors import DataWarning, InputError
from ._knowledge import Knowledge
from ._model import Model
from ._version import __version__
from .migrations.modules import forward_moved_modules as _forward_moved_modules
from .model.circuit import Circuit
from .model.lowering import lower
from .table.files import read_table

if TYPE_CHECKING:
    from . import report, train
    from ._conversion import to_circuit, to_model
    from .estimators.circuit import CircuitClassifier
    from .estimators.dbnet import DBNetClassifier
    from .estimators.lukasiewicz import LukasiewiczClassifier
    from .estimators.resampling import cross_validate, stability
    from .estimators.rns import RNSClassifier, RNSRegressor
    from .estimators.rules import RuleClassifier, RuleRegressor
    from .estimators.survival import RuleSurvival
    from .learn.family import Family, Proposal, Task
    from .learn.losses import Loss
    from .validate.frames import compare, drift, score

__all__ = [
    "Circuit",
    "CircuitClassifier",
    "DBNetClassifier",
    "DataWarning",
    "Family",
    "InputError",
    "Knowledge",
    "Loss",
    "LukasiewiczClassifier",
    "Model",
    "NamedCircuit",
    "Proposal",
    "RNSClassifier",
    "RNSRegressor",
    "RuleClassifier",
    "RuleRegressor",
    "RuleSurvival",
    "Task",
    "__version__",
    "compare",
    "cross_validate",
    "drift",
    "load",
    "lower",
    "read_table",
    "report",
    "score",
    "stability",
    "to_circuit",
    "to_model",
    "train",
]

_forward_moved_modules()

# Loading, showing and predicting do without these, which import SciPy, scikit-learn or JAX.
_LAZY = {
    "CircuitClassifier": "estimators.circuit",
    "DBNetClassifier": "estimators.dbnet",
    "LukasiewiczClassifier": "estimators.lukasiewicz",
    "Loss": "learn.losses",
    **dict.fromkeys(["to_circuit", "to_model"], "_conversion"),
    **dict.fromkeys(["RNSClassifier", "RNSRegressor"], "estimators.rns"),
    **dict.fromkeys(["RuleClassifier", "RuleRegressor"], "estimators.rules"),
    "RuleSurvival": "estimators.survival",
    **dict.fromkeys(["Family", "Proposal", "Task"], "learn.family"),
    **dict.fromkeys(["cross_validate", "stability"], "estimators.resampling"),
    **dict.fromkeys(["compare", "drift", "score"], "validate.frames"),
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(importlib.import_module(f".{_LAZY[name]}", __name__), name)
    if name in ("report", "train"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

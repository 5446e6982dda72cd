"""A pickle names each class by its module, so a module that a class has left must still import."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# From a module that a released pickle names, to the one that has its classes now.
MOVED = {
    "hardlogic.learn.dbnet.estimator": "hardlogic.estimators.dbnet",
    "hardlogic.learn.lukasiewicz.estimator": "hardlogic.estimators.lukasiewicz",
    "hardlogic.learn.reservoir": "hardlogic.learn.data.reservoir",
    "hardlogic.learn.rns.estimator": "hardlogic.estimators.rns",
    "hardlogic.model.model": "hardlogic._model",
    "hardlogic.table.timestamps": "hardlogic.table.cells.timestamps",
    "hardlogic.table.values": "hardlogic.table.cells.values",
    "hardlogic.table.words": "hardlogic.table.cells.words",
}


class _Forwarder:
    """Imports a module of `MOVED` as its successor, and a package that is gone as empty."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_package = any(old.startswith(f"{name}.") for old in MOVED)
        if is_package or name in MOVED:
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in MOVED:
            sys.modules[module.__name__] = importlib.import_module(MOVED[module.__name__])


def forward_moved_modules() -> None:
    # It comes last, so it is asked only about modules that do not exist.
    sys.meta_path.append(_Forwarder())

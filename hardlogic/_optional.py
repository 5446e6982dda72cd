"""Libraries that only some features need."""

import importlib
from typing import Any

from ._errors import InputError


def optional(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs {module.partition('.')[0]} ({error}); install hardlogic with its "
            'extra "all", as in: pip install ".[all]"'
        ) from None

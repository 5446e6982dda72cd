"""A model in another language, or as a sheet. Each language is a module with `write`."""

import importlib
import inspect
import os
from typing import Any

from .._disk import PathLike, write_atomically
from .._errors import InputError, excerpt, listing, suggestion
from ..model.plain import PlainModel
from ..model.ports import PlainCircuit

TARGETS = ("python", "sql", "c", "onnx", "pmml", "verilog", "testbench", "aiger", "csv", "xlsx")
CIRCUIT_TARGETS = ("python", "c", "verilog", "testbench", "aiger")


def export(
    model: PlainModel | PlainCircuit, to: str, path: PathLike | None, options: dict[str, Any]
) -> str | bytes:
    if isinstance(model, PlainCircuit) and to not in CIRCUIT_TARGETS:
        raise InputError(f"a circuit exports to {listing(CIRCUIT_TARGETS)}, not to {excerpt(to)}")
    if to not in TARGETS:
        raise InputError(f"there is no export to {excerpt(to)}; {suggestion(str(to), TARGETS)}")
    module, name = ("card", f"write_{to}") if to in ("csv", "xlsx") else (to, "write")
    module = f"circuits.{module}" if isinstance(model, PlainCircuit) else module
    write = getattr(importlib.import_module(f".{module}", __name__), name)
    if foreign := options.keys() - list(inspect.signature(write).parameters)[1:]:
        raise InputError(f"the export to {to} has no option {listing(sorted(foreign))}")
    if to == "aiger" and path is not None:
        options = {"binary": os.fspath(path).endswith(".aig"), **options}
    try:
        result = write(model, **options)
        content = result.encode() if isinstance(result, str) else result
    except UnicodeEncodeError as error:
        text = excerpt(error.object[error.start : error.end])
        raise InputError(f"the model holds {text}, which is not valid Unicode") from None
    if path is not None:
        write_atomically(path, content)
    return result

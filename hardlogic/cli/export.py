"""hardlogic export"""

import sys
from argparse import Namespace

from .._circuit import load
from .._errors import InputError, excerpt
from .output import check_output, emit, is_terminal
from .wording import load_wording

_OPTIONS = ("dialect", "table", "keep", "float32", "name", "probabilities", "reasons", "reasons_to",
            "inputs", "pipeline", "rows")  # fmt: skip


def run(arguments: Namespace) -> None:
    check_output(
        arguments.output, arguments.model, *filter(None, [arguments.wording, arguments.rows])
    )
    if arguments.to in ("onnx", "xlsx") and arguments.output is None and is_terminal(sys.stdout):
        raise InputError(f"{arguments.to} is binary; name a file with -o")
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    given = {name: value for name, value in options.items() if value is not None}
    if arguments.wording is not None:
        given["wording"] = load_wording(arguments.wording)
    if arguments.range is not None:
        given["ranges"] = dict(map(_range, arguments.range))
    result = load(arguments.model).export(arguments.to, arguments.output, **given)
    if arguments.output is None:
        emit(result)


def _range(text: str) -> tuple[str | None, list[float]]:
    name, equals, numbers = text.rpartition("=")
    try:
        return name if equals else None, list(map(float, numbers.split(":")))
    except ValueError:
        raise InputError(f"--range takes [COLUMN=]LOW:HIGH[:STEP], not {excerpt(text)}") from None

"""The `hardlogic` command."""

import importlib
import io
import traceback
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout

from .._errors import DataWarning, InputError
from .arguments import parser
from .output import emit, lost_notes, say

_CANNOT_READ_OR_WRITE, _INTERNAL_ERROR, _INTERRUPTED, _BROKEN_PIPE = 2, 4, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    lost_notes.clear()
    with warnings.catch_warnings():
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
        status = _run(argv)
    return _CANNOT_READ_OR_WRITE if lost_notes and status != _INTERRUPTED else status


def _run(argv: Sequence[str] | None) -> int:
    try:
        arguments = _parsed(argv)
        # Each command is imported only when it runs, since some need slow libraries.
        return importlib.import_module(f".{arguments.command}", __name__).run(arguments) or 0
    except KeyboardInterrupt:
        say("hardlogic: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:  # the reader left early, as `head` does
        return _BROKEN_PIPE
    except Exception as error:
        if problem := _outside_cause(error):
            say(f"hardlogic: error: {problem}")
            return _CANNOT_READ_OR_WRITE
        say(traceback.format_exc().rstrip())
        say("hardlogic: internal error; please report it with the lines above")
        return _INTERNAL_ERROR


def _parsed(argv: Sequence[str] | None) -> Namespace:
    """argparse would not notice that its help or its complaint could not be written."""
    results, notes = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(results), redirect_stderr(notes):
            return parser().parse_args(argv)
    finally:
        if notes.getvalue():
            say(notes.getvalue().rstrip())
        if results.getvalue():
            emit(results.getvalue())


def _outside_cause(error: Exception) -> str | None:
    """What is wrong with the input or the system, or None if the fault is ours."""
    if isinstance(error, OSError) and error.errno:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) if isinstance(error, InputError) else None

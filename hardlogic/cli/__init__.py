"""The `hardlogic` command."""

import importlib
import os
import sys
import traceback
import warnings
from collections.abc import Sequence

from .._errors import DataWarning, InputError
from .arguments import parser
from .output import say

_BAD_INPUT, _INTERNAL_ERROR, _INTERRUPTED, _BROKEN_PIPE = 2, 4, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    with warnings.catch_warnings():
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
        try:
            # Each command is imported only when it runs, since some need slow libraries.
            return importlib.import_module(f".{arguments.command}", __name__).run(arguments) or 0
        except InputError as error:
            say(f"hardlogic: error: {error}")
            return _BAD_INPUT
        except KeyboardInterrupt:
            say("hardlogic: interrupted")
            return _INTERRUPTED
        except BrokenPipeError:
            # The reader left early, as `head` does. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _BROKEN_PIPE
        except Exception:
            traceback.print_exc()
            say("hardlogic: internal error; please report it with the lines above")
            return _INTERNAL_ERROR

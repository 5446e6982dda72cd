"""Where the commands write."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from .._disk import check_writable, writing_atomically
from .._errors import InputError


def say(message: str) -> None:
    print(message, file=sys.stderr)


def emit(text: str | bytes, path: str | None = None) -> None:
    with emitting(path) as write:
        write(text)


@contextmanager
def emitting(path: str | None) -> Iterator[Callable[[str | bytes], None]]:
    """Write a result in parts, as UTF-8 whatever the locale, so that it can always be read back."""
    console = nullcontext(getattr(sys.stdout, "buffer", None))
    with console if path is None else writing_atomically(path) as file:

        def write(text: str | bytes) -> None:
            content = text if isinstance(text, bytes) else text.encode("utf-8", "backslashreplace")
            if file is None:
                sys.stdout.write(content.decode("utf-8", "replace"))
            else:
                sys.stdout.flush()
                file.write(content)
                file.flush()

        yield write


def check_output(path: str | None, *inputs: str) -> None:
    if path is None:
        return
    check_writable(path)
    for source in inputs:
        if os.path.isfile(path) and os.path.isfile(source) and os.path.samefile(path, source):
            raise InputError(f"the output {path} is also an input; choose another name")

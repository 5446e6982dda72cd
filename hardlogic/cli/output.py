"""Where the commands write."""

import os
import sys

from .._disk import check_writable, write_atomically
from .._errors import InputError


def say(message: str) -> None:
    print(message, file=sys.stderr)


def emit(text: str | bytes, path: str | None = None) -> None:
    """Write a result as UTF-8, whatever the locale, so that it can always be read back."""
    content = text if isinstance(text, bytes) else text.encode("utf-8", "backslashreplace")
    if path is not None:
        write_atomically(path, content)
    elif hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        sys.stdout.write(content.decode("utf-8", "replace"))


def check_output(path: str | None, *inputs: str) -> None:
    if path is None:
        return
    check_writable(path)
    for source in inputs:
        if os.path.isfile(path) and os.path.isfile(source) and os.path.samefile(path, source):
            raise InputError(f"the output {path} is also an input; choose another name")

"""Where the commands write."""

import errno
import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from .._disk import check_writable, naming_errors, writing_atomically
from .._errors import InputError

# Why notes could not be written, since `main` began.
lost_notes: list[OSError] = []


def say(message: str) -> None:
    """A note that cannot be written stops no work. It is lost, unless nobody was listening."""
    encoding = getattr(sys.stderr, "encoding", None) or "utf-8"
    try:
        _write_all(sys.stderr, f"{message}\n".encode(encoding, "backslashreplace"))
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EBADF):
            lost_notes.append(error)


def is_terminal(stream: Any) -> bool:
    return stream is not None and stream.isatty()


def _write_all(stream: Any, content: bytes) -> None:
    """Beneath the buffer, which would keep what it could not write, fail on it again at exit, and
    turn the status into 120. Without a buffer, Python drops the rest of a short write."""
    if stream is None:
        raise OSError(errno.EBADF, "it is closed")
    if not hasattr(stream, "buffer"):  # no file, as in a notebook
        stream.write(content.decode("utf-8", "replace"))
        return
    stream.flush()
    raw, rest = getattr(stream.buffer, "raw", stream.buffer), memoryview(content)
    while rest:
        if (written := raw.write(rest)) is None:  # a full pipe that does not block
            select.select([], [raw], [])
        rest = rest[written or 0 :]


def emit(text: str | bytes, path: str | None = None) -> None:
    with emitting(path) as write:
        write(text)


@contextmanager
def emitting(path: str | None) -> Iterator[Callable[[str | bytes], None]]:
    """Write a result in parts, as UTF-8 whatever the locale, so that it can always be read back."""
    with nullcontext() if path is None else writing_atomically(path) as file:

        def write(text: str | bytes) -> None:
            content = text if isinstance(text, bytes) else text.encode("utf-8", "backslashreplace")
            if file is not None:
                file.write(content)
                file.flush()
                return
            with naming_errors("standard output"):
                _write_all(sys.stdout, content)

        yield write


def check_output(path: str | None, *inputs: str) -> None:
    """Fail before the work, and before any input is overwritten. None is standard output."""
    if path is not None:
        check_writable(path)
    for source in filter(os.path.isfile, inputs):
        with suppress(OSError, AttributeError):  # no file yet, or a stream that is none
            if os.path.samestat(os.stat(source), os.stat(path or sys.stdout.fileno())):
                name = "standard output" if path is None else f"the output {path}"
                raise InputError(f"{name} is also an input; choose another name")

"""Standard input and other pipes, which are copied only as far as they have been read."""

import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any

from ..._disk import PathLike
from ..._errors import InputError

_IN_MEMORY, _PIECE = 2**25, 2**20
_LARGEST_WHOLE = 2**31


def source_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


class Pipe:
    """A stream that can be read again from its start, until `stop_copying`.

    Attributes:
        size: The bytes that have come so far.
    """

    def __init__(self, stream: IO[bytes], copy: IO[bytes], source: str, again: bool) -> None:
        self._stream, self._copy, self._source, self._again = stream, copy, source, again
        self._copying, self._ended, self.size = True, False, 0

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_Reader(self), 2**16)

    def stop_copying(self) -> None:
        """The next reading is the last, unless the pipe was opened to be read again."""
        self._copying = self._again

    def whole(self) -> IO[bytes]:
        """All of it, for a format that is read out of order."""
        while self.read(self.size, _PIECE):
            if self.size > _LARGEST_WHOLE:
                raise InputError(
                    f"{self._source} is over 2 GiB, the limit for a pipe that is not text; "
                    "save it as a file"
                )
        self._copy.seek(0)
        return self._copy

    def read(self, start: int, count: int) -> bytes:
        if start < self.size:
            self._copy.seek(start)
            return self._copy.read(count)
        data = b"" if self._ended else self._stream.read(count)
        self._ended = not data
        if self._copying:
            self._keep(data)
        self.size += len(data)
        return data

    def _keep(self, data: bytes) -> None:
        try:
            self._copy.seek(self.size)
            self._copy.write(data)
            self._copy.flush()
        except OSError as error:
            raise InputError(
                f"cannot keep a temporary copy of {self._source}: {error.strerror or error}; "
                "save it as a file, or set TMPDIR"
            ) from None


class _Reader(io.RawIOBase):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe, self._position = pipe, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextmanager
def opened(path: PathLike, again: bool = False) -> Iterator[PathLike | Pipe]:
    """The path itself, unless it is a pipe. With `again`, a pipe too can be read many times."""
    if path != "-" and (os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path)):
        yield path
        return
    if path == "-" and sys.stdin is None:
        raise InputError("cannot read standard input: it is closed")
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(f"cannot read {source_name(path)}: {error.strerror}") from None
        # It has no name, so not even a killed process leaves it behind.
        copy = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        try:
            yield Pipe(stream, copy, source_name(path), again)
        finally:
            with suppress(OSError):  # on a full disk, closing tries the failed write again
                copy.close()

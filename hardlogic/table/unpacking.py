"""A file or standard input as a stream of bytes, unpacked if it is compressed."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from .._disk import PathLike
from .._errors import InputError, listing

# Past the first size, a file may unpack to this many times its own. Tables reach about 50.
_ALWAYS_ALLOWED, MOST_EXPANSION = 2**25, 500
_COMPRESSED: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile)


def source_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def spooled(path: PathLike) -> Iterator[PathLike]:
    """A path that can be read twice, and out of order, even if this one is a pipe."""
    if path != "-" and (os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path)):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        with open(copy := os.path.join(folder, "table"), "wb") as file:
            shutil.copyfileobj(stream, file)
        yield copy


@contextmanager
def unpacked(path: PathLike, source: str) -> Iterator[io.BufferedReader]:
    try:
        with ExitStack() as stack:
            file = stack.enter_context(open(path, "rb"))
            start, size = file.peek(8)[:8], os.path.getsize(path)
            start = start[:3] + b"9" + start[4:] if start.startswith(b"BZh") else start
            inner: Any = next(
                (o(file) for k, o in _COMPRESSED.items() if start.startswith(k)), None
            )
            if start.startswith(b"PK\x03\x04"):
                inner = _member(stack.enter_context(zipfile.ZipFile(file)), source, size)
                file.seek(0)
            yield file if inner is None else io.BufferedReader(_Limited(inner, source, size), 2**16)
    except _DAMAGE as error:
        raise InputError(f"{source} is a damaged gzip, xz or zip file: {error}") from None
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot read {source}: {error.strerror or error}") from error


def check_expansion(source: str, packed: int, size: int) -> None:
    if size > max(_ALWAYS_ALLOWED, MOST_EXPANSION * packed):
        raise InputError(
            f"{source} unpacks to more than {MOST_EXPANSION} times its size, the limit; "
            "if it really is a table, save it without compression"
        )


def _member(archive: zipfile.ZipFile, source: str, size: int) -> IO[bytes] | None:
    """An archive's one file, or None for a workbook, which is read as it is."""
    check_expansion(source, size, sum(member.file_size for member in archive.infolist()))
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if "[Content_Types].xml" in names:
        return None
    if "mimetype" in names:
        raise InputError(f"{source} is an OpenDocument file; save it as xlsx or CSV")
    names = [name for name in names if not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise InputError(f"{source} must hold one table, but holds: {listing(names)}")
    try:
        return archive.open(names[0])
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(f"cannot unpack {source}: {error}") from None


class _Limited(io.RawIOBase):
    def __init__(self, inner: Any, source: str, packed: int) -> None:
        self._inner, self._source, self._packed, self._size = inner, source, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._inner.readinto(buffer)
        self._size += count
        check_expansion(self._source, self._packed, self._size)
        return count

"""A file or a pipe as a stream of bytes, unpacked if it is compressed."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from ..._disk import PathLike
from ..._errors import InputError, listing
from ..limits import LONGEST_LINE, check_expansion
from .sources import Pipe

_COMPRESSED: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
# The formats that are not text, by their first bytes.
_BINARY = {
    "xlsx": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb"(?s).{40}(?:ASCII )?SPSS PORT FILE",
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile)
_PIECE, _USUAL_EXPANSION = 2**20, 100


class Content(NamedTuple):
    """What a file holds.

    Attributes:
        kind: A binary format, whose stream can seek, or "text".
    """

    kind: str
    stream: Any


@contextmanager
def unpacked(path: PathLike | Pipe, source: str) -> Iterator[Content]:
    try:
        with ExitStack() as stack:
            yield _content(path, source, stack)
    except _DAMAGE as error:
        raise InputError(f"{source} is a damaged gzip, xz or zip file: {error}") from None
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot read {source}: {error.strerror or error}") from error


def _content(path: PathLike | Pipe, source: str, stack: ExitStack) -> Content:
    def start() -> io.BufferedReader:
        return path.open() if isinstance(path, Pipe) else stack.enter_context(open(path, "rb"))

    def size() -> int:
        return path.size if isinstance(path, Pipe) else os.path.getsize(path)

    stream: Any = start()
    first, inner = stream.peek(80)[:80], None
    if (kind := _kind(first)) != "text":
        stream = path.whole() if isinstance(path, Pipe) else stream
        if kind == "xlsx":
            inner = _member(stack.enter_context(zipfile.ZipFile(stream)), source, size())
        if inner is None:
            stream.seek(0)
            return Content(kind, stream)
    elif unpack := next((how for mark, how in _COMPRESSED.items() if re.match(mark, first)), None):
        _probe(_Limited(unpack(stream), source, size), stream.tell)
        inner = unpack(start())
    if isinstance(path, Pipe):
        path.stop_copying()
    if inner is not None:
        stream = io.BufferedReader(_Limited(inner, source, size), 2**16)
        if (kind := _kind(stream.peek(80)[:80])) not in ("text", "xls"):
            raise InputError(f"{source} holds a file that is not text ({kind}); unpack it first")
    return Content(kind, stream)


def _kind(first: bytes) -> str:
    return next((kind for kind, mark in _BINARY.items() if re.match(mark, first)), "text")


def _probe(stream: io.RawIOBase, packed: Callable[[], int]) -> None:
    """Unpack ahead while the ratio is suspect, as that meets the limit far sooner than parsing."""
    size = line = 0
    while piece := stream.read(_PIECE):
        size, line = size + len(piece), 0 if b"\n" in piece or b"\r" in piece else line + len(piece)
        # The reader of lines has a better message for a long one.
        if line > LONGEST_LINE or _PIECE < packed() > size / _USUAL_EXPANSION:
            return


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
    def __init__(self, inner: Any, source: str, packed: Callable[[], int]) -> None:
        self._inner, self._source, self._packed, self._size = inner, source, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._inner.readinto(buffer)
        self._size += count
        check_expansion(self._source, self._packed(), self._size)
        return count

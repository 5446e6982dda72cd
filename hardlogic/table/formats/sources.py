"""What a file or a pipe holds: a binary format, or the bytes of a text, perhaps packed."""

import io
import os
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

from ..._disk import PathLike
from ..._errors import InputError, excerpt, listing
from ..limits import ALWAYS_ALLOWED, check_expansion, check_pipe

# A text is read in blocks of these sizes. The first is its head.
FIRST_BLOCK, BLOCK = 2**15, 2**21
_IN_MEMORY, _PIECE, _USUAL_EXPANSION = 2**25, 2**15, 100
_PACKED = ("gz", "bz2", "xz", "zst")
_FIRST_BYTES = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ\0",
    "zst": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb"(?s).{40}(?:ASCII )?SPSS PORT FILE",
}


@dataclass
class Pipe:
    """With `again`, what is read goes to `copy`, which serves any later reading."""

    stream: IO[bytes]
    copy: IO[bytes]
    again: bool


def source_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def library_errors(source: str, kind: str) -> Iterator[None]:
    """Libraries raise many kinds of error for a damaged file."""
    try:
        yield
    except (InputError, Warning):
        raise
    except Exception as error:
        raise InputError(f"{source} is {kind}: {excerpt(str(error))}") from None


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
            yield Pipe(stream, copy, again)
        finally:
            with suppress(OSError):  # on a full disk, closing tries the failed write again
                copy.close()


@contextmanager
def unpacked(path: PathLike | Pipe, source: str) -> Iterator[tuple[str, Any]]:
    """A binary format and a file that can seek, or else "text" and its blocks of bytes."""
    try:
        with ExitStack() as stack:
            yield _content(path, source, stack)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror or error}") from error


def _content(path: PathLike | Pipe, source: str, stack: ExitStack) -> tuple[str, Any]:
    pipe = None
    if not isinstance(path, Pipe):
        file: IO[bytes] = stack.enter_context(open(path, "rb"))  # noqa: SIM115
    elif path.copy.seek(0, os.SEEK_END):
        file = path.copy
        file.seek(0)
    else:
        file, pipe = path.stream, path
    start = file.read(80)
    kind = _kind(start)
    streamed = kind == "text" or kind in _PACKED
    raw = _Counted(start, file, pipe.copy if pipe and (pipe.again or not streamed) else None)
    if kind == "text":
        return kind, _blocks(io.BufferedReader(raw))
    if kind in _PACKED:
        from xopen import xopen

        inner = stack.enter_context(xopen(raw, "rb", threads=0, format=kind))  # type: ignore[call-overload]
        return "text", _expanded(inner, source, lambda: raw.size)
    if pipe:
        for _ in _blocks(raw):  # reading copies it
            check_pipe(source, raw.size)
        file = pipe.copy
    size = file.seek(0, os.SEEK_END)
    if kind == "zip":
        with library_errors(source, "a damaged or encrypted zip file"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            check_expansion(source, size, sum(member.file_size for member in archive.infolist()))
            if "[Content_Types].xml" not in archive.namelist():
                return "text", _expanded(_only_member(archive, source), source, lambda: size)
    file.seek(0)
    return "xlsx" if kind == "zip" else kind, file


def _kind(start: bytes) -> str:
    return next((kind for kind, mark in _FIRST_BYTES.items() if re.match(mark, start)), "text")


def _only_member(archive: zipfile.ZipFile, source: str) -> IO[bytes]:
    names = [n for n in archive.namelist() if not (n.endswith("/") or n.startswith("__MACOSX/"))]
    if "mimetype" in names:
        raise InputError(f"{source} is an OpenDocument file; save it as xlsx or CSV")
    if len(names) != 1:
        raise InputError(f"{source} must hold one table, but holds: {listing(names)}")
    return archive.open(names[0])


def _blocks(stream: Any) -> Iterator[bytes]:
    return chain([stream.read(FIRST_BLOCK)], iter(lambda: stream.read(BLOCK), b""))


def _expanded(stream: IO[bytes], source: str, packed: Callable[[], int]) -> Iterator[bytes]:
    """While the ratio is suspect it unpacks ahead, which meets the limit sooner than parsing."""
    held, size = list[bytes](), 0
    with library_errors(source, "a damaged gzip, bzip2, xz, zstd or zip file"):
        for block in _blocks(stream):
            if not size and (kind := _kind(block)) != "text":
                raise InputError(f"{source} holds a file that is not text ({kind}); unpack it")
            held.append(block)
            size += len(block)
            check_expansion(source, packed(), size)
            if size > ALWAYS_ALLOWED or packed() > max(2**20, size / _USUAL_EXPANSION):
                yield from held
                held = []
    yield from held


class _Counted(io.RawIOBase):
    """A stream whose start is put back. It counts its bytes, and may copy them."""

    def __init__(self, start: bytes, rest: Any, copy: IO[bytes] | None) -> None:
        self._start, self._rest, self._copy, self.size = io.BytesIO(start), rest, copy, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # In pieces, so that `size` is not far ahead of what has been unpacked.
        piece = memoryview(buffer)[:_PIECE]
        count = self._start.readinto(piece) or self._rest.readinto(piece)
        self.size += count
        try:
            if self._copy:
                self._copy.write(piece[:count])
        except OSError as error:
            raise InputError(
                f"cannot keep a temporary copy of a pipe: {error.strerror or error}; "
                "save it as a file, or set TMPDIR"
            ) from None
        return count

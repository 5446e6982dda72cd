"""Reading and writing whole files, with errors that name them."""

import math
import os
import re
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from ._errors import InputError

PathLike = str | os.PathLike[str]

_FATAL = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGXCPU")


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def encoding_of(content: bytes) -> str:
    """The first that fits of UTF-8, -16, -32 and Windows-1252, or UTF-8 if none does."""
    from charset_normalizer import from_bytes

    # Almost any bytes are valid UTF-16, so without a byte order mark it needs a zero to show it.
    others = ["utf_16_le", "utf_16_be"] if 0 in content[:2] else ["utf_8", "cp1252"]
    # Codes and symbols look like noise to the library, so its measure of that rules nothing out.
    matches = from_bytes(
        content,
        cp_isolation=["utf_32", "utf_16", *others],
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    best = matches.best()
    fitting = [name for match in matches for name in match.could_be_from_charset]
    return "utf_8" if best is None or "utf_8" in fitting else best.encoding


def decode(content: bytes, source: str) -> str:
    try:
        encoding = "ascii" if content.isascii() else encoding_of(content)
        return content.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}, line {line}: this is not UTF-8 text; save it as UTF-8"
        ) from None


def check_writable(path: PathLike) -> None:
    """Fail before the work, not after it."""
    with naming_errors(path):
        if _open_descriptor(path) is not None:
            return
        mode, folder = _mode(path), os.path.dirname(os.path.realpath(path))
        if not os.path.basename(path) or (mode is not None and stat.S_ISDIR(mode)):
            raise InputError(f"cannot write {path}: it is a folder")
        if mode is None and not os.path.isdir(folder):
            absent = folder if os.path.islink(path) else os.path.dirname(path)
            raise InputError(f"cannot write {path}: the folder {absent} does not exist")
        # A file is replaced by a new one beside it.
        needed = [folder] if mode is None else [path, folder] if stat.S_ISREG(mode) else [path]
        if not all(os.access(each, os.W_OK) for each in needed):
            raise InputError(f"cannot write {path}: permission denied")


def write_atomically(path: PathLike, content: bytes) -> None:
    with writing_atomically(path) as file:
        file.write(content)


@contextmanager
def writing_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Leave either the old file or the whole new one, whatever happens."""
    check_writable(path)
    with naming_errors(path), _opened(path) as file:
        yield file


@contextmanager
def naming_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader chose to leave
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _opened(path: PathLike) -> AbstractContextManager[BinaryIO]:
    """An open stream, a device or a pipe must not be replaced."""
    if (descriptor := _open_descriptor(path)) is not None:
        return open(descriptor, "wb", closefd=False)
    if (mode := _mode(path)) is not None and not stat.S_ISREG(mode):
        return open(path, "wb")
    return _replacing(Path(os.path.realpath(path)))


def _open_descriptor(path: PathLike) -> int | None:
    """The number behind a name such as /dev/stdout, whose file may hold earlier output."""
    name = os.fspath(path)
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", name):
        return int(numbered[1])
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def _mode(path: PathLike) -> int | None:
    try:
        return os.stat(path).st_mode
    except FileNotFoundError:
        return None


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    # It has no name while the work goes on, so that nothing is left however the process ends.
    with tempfile.TemporaryFile(dir=target.parent) as file:
        yield file
        file.seek(0)
        with _deferring_signals():
            _replace(target, file)


def _replace(target: Path, content: BinaryIO) -> None:
    # In a folder, since a temporary file of its own would get other permissions than a new one.
    with tempfile.TemporaryDirectory(prefix=".hardlogic-", dir=target.parent) as folder:
        temporary = Path(folder, "new")
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)


@contextmanager
def _deferring_signals() -> Iterator[None]:
    """Those that would end the process at once do so afterwards. Only the main thread can ask."""
    is_main = threading.current_thread() is threading.main_thread()
    known = [getattr(signal, name) for name in _FATAL if is_main and hasattr(signal, name)]
    fatal = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    caught: list[int] = []
    for number in fatal:
        signal.signal(number, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if caught:
            signal.raise_signal(caught[0])

"""Reading and writing whole files, with errors that name them."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ._errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def decode(content: bytes, source: str) -> str:
    """UTF-8, or UTF-16 with a byte order mark."""
    try:
        return content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}, line {line}: this is not UTF-8 text; save it as UTF-8"
        ) from None


def check_writable(path: PathLike) -> None:
    """Fail before the work, not after it."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def write_atomically(path: PathLike, content: bytes) -> None:
    with writing_atomically(path) as file:
        file.write(content)


@contextmanager
def writing_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Leave either the old file or the whole new one, whatever happens."""
    check_writable(path)
    # A device or a pipe must not be replaced.
    special = Path(path).exists() and not Path(path).is_file()
    try:
        with Path(path).open("wb") if special else _replacing(Path(path).resolve()) as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    temporary = target.with_name(f".hardlogic-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)

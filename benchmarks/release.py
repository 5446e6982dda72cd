"""A release's source, unpacked from git, for running beside today's in another process."""

import atexit
import compileall
import io
import shutil
import tarfile
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from .versions import PRODUCT, git


@cache
def folder(commit: str) -> Path:
    """Put it on `PYTHONPATH`. It has its bytecode, as an install would, and goes at exit."""
    path = Path(mkdtemp(prefix="hardlogic-release-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(git("archive", commit, *PRODUCT))) as archive:
        archive.extractall(path, filter="data")
    compileall.compile_dir(path, quiet=1)
    return path

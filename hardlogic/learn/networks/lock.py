"""One fit at a time in a checkpoint folder. A fit cannot ask `train`, which imports JAX."""

import errno
import os
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TypeVar

from ..._errors import InputError, note
from ..data.dataset import Dataset
from ..options import Options

T = TypeVar("T")

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:(/|$)|/(gs|s3|az|hf)(/|$)")
_UNWRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT)


def holding_checkpoint(fit: Callable[[Dataset, Options], T]) -> Callable[[Dataset, Options], T]:
    """Make the fit's checkpoint folder, and keep other fits out of it until `fit` ends."""

    @wraps(fit)
    def held(rows: Dataset, options: Options) -> T:
        with ExitStack() as stack:
            folder = options.checkpoint and _make_folder(options.checkpoint)
            if folder and not _follows_another_process():
                with suppress(OSError, NotImplementedError):  # read-only, or without locks
                    _lock(folder, stack)
            return fit(rows, replace(options, checkpoint=folder))

    return held


def note_unsaved(reason: str) -> None:
    note(f"{reason}. The fit goes on without a checkpoint")


def _make_folder(name: Path) -> Path | None:
    if _URL.match(name.as_posix()):
        raise InputError(f"cannot use {name} for checkpoints: give a local folder, not a URL")
    folder = Path(os.path.expanduser(name))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"cannot use {folder} for checkpoints: {error.strerror}"
        if error.errno not in _UNWRITABLE:
            raise InputError(problem) from None
        note_unsaved(problem)
        return None
    return folder


def _follows_another_process() -> bool:
    """The processes of a cluster make one fit, and the first holds its lock."""
    jax = sys.modules.get("jax")
    return jax is not None and jax.distributed.is_initialized() and jax.process_index() > 0


def _lock(folder: Path, stack: ExitStack) -> None:
    """The lock ends with `stack`, or with the process."""
    from filelock import FileLock, Timeout  # slow to import, and most fits do without

    try:
        stack.enter_context(FileLock(folder / ".fit.lock", blocking=False))
    except Timeout:
        raise InputError(
            f"another fit is using the checkpoint in {folder}; wait for it, or use another folder"
        ) from None

"""JAX's persistent cache of compiled code, switched on only while a network trains."""

import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import jax
import platformdirs
from jax.experimental.compilation_cache import compilation_cache

_FOLDER, _LEAST_SECONDS = "jax_compilation_cache_dir", "jax_persistent_cache_min_compile_time_secs"
_MAX_SIZE, _UNLIMITED = "jax_compilation_cache_max_size", -1
# On a GPU, XLA would add files of its own. They have no limit, and cannot be given one: a file that
# goes while XLA is using it fails the compilation. Compiled code holds its tuning anyway.
_XLA_CACHES = "jax_persistent_cache_enable_xla_caches"
_DEFAULT_BYTES = 256 * 2**20
_owner = threading.Lock()


@contextmanager
def compile_cache() -> Iterator[None]:
    """Use the user's cache folder if it is theirs alone, unless JAX has been given one."""
    # JAX's settings are global, so of fits in several threads the first sets and restores them.
    if not _owner.acquire(blocking=False):
        yield
        return
    with ExitStack() as stack:
        stack.callback(_owner.release)
        names = _FOLDER, _LEAST_SECONDS, _MAX_SIZE, _XLA_CACHES
        before = {name: jax.config.values[name] for name in names}
        wanted = jax.config.values["jax_enable_compilation_cache"] and before[_MAX_SIZE] != 0
        if wanted and not before[_FOLDER] and (folder := _private_folder()):
            most_bytes = _DEFAULT_BYTES if before[_MAX_SIZE] == _UNLIMITED else before[_MAX_SIZE]
            stack.callback(_configure, before)
            _configure(dict(zip(names, (str(folder), 0, most_bytes, "none"), strict=True)))
        yield


def _configure(settings: dict[str, object]) -> None:
    for name, value in settings.items():
        jax.config.update(name, value)
    # Otherwise JAX would keep to what it decided at its first compilation.
    compilation_cache.reset_cache()


def _private_folder() -> Path | None:
    """Whoever can write to it, or put another in its place, can run code as this user."""
    try:
        parent = platformdirs.user_cache_path("hardlogic", appauthor=False)
        parent.mkdir(0o700, parents=True, exist_ok=True)
        (parent / "compiled").mkdir(0o700, exist_ok=True)
        folder = (parent / "compiled").resolve()
        is_private = _is_private(folder) and os.access(folder, os.W_OK)
    except OSError:
        return None
    return folder if is_private else None


def _is_private(folder: Path) -> bool:
    if sys.platform == "win32":  # where the cache is in the user's own profile
        return True
    for each in (folder, *folder.parents):
        status = each.stat()
        # In a sticky folder, such as that of temporary files, others cannot move what is ours.
        is_sticky = each != folder and status.st_mode & stat.S_ISVTX
        is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not is_sticky
        if is_shared or status.st_uid not in (0, os.getuid()):
            return False
    return True

"""JAX's persistent cache of compiled code, switched on only while a network trains."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jax
from jax.experimental.compilation_cache import compilation_cache

_FOLDER, _LEAST_SECONDS = "jax_compilation_cache_dir", "jax_persistent_cache_min_compile_time_secs"
_owner = threading.Lock()


@contextmanager
def compile_cache() -> Iterator[None]:
    """Use the user's cache folder, unless JAX has been given one or there is nowhere to write."""
    # JAX's settings are global, so of fits in several threads the first sets and restores them.
    if not _owner.acquire(blocking=False):
        yield
        return
    before = {name: jax.config.values[name] for name in (_FOLDER, _LEAST_SECONDS)}
    folder = None if before[_FOLDER] else _writable_folder()
    try:
        if folder:
            _configure({_FOLDER: folder, _LEAST_SECONDS: 0})
        yield
    finally:
        if folder:
            _configure(before)
        _owner.release()


def _configure(settings: dict[str, object]) -> None:
    for name, value in settings.items():
        jax.config.update(name, value)
    # Otherwise JAX would keep to what it decided at its first compilation.
    compilation_cache.reset_cache()


def _writable_folder() -> str | None:
    with suppress(OSError, RuntimeError):
        root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        # Whoever can write here can run code as this user.
        (folder := root / "hardlogic" / "jax").mkdir(0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return str(folder)
    return None

"""JAX's persistent cache of compiled code, for the command line."""

import os
from contextlib import suppress
from pathlib import Path

import jax


def use_compile_cache() -> None:
    """In the user's cache folder, unless JAX has been given one or there is nowhere to write."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        with suppress(OSError, RuntimeError):
            root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            # Whoever can write here can run code as this user.
            (folder := root / "hardlogic" / "jax").mkdir(0o700, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)

"""How many members fit in a device's memory at once."""

import os
from contextlib import suppress
from pathlib import Path

import jax

from ._layout import Layout
from ._processes import from_all

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def fitting_chunk_size(layout: Layout, compiled: jax.stages.Compiled) -> int:
    """The layout's chunk size if `compiled` fits, and otherwise a smaller one to try."""
    usage = compiled.memory_analysis()
    size = layout.chunk_size
    if usage is not None and usage.temp_size_in_bytes:
        # Half is left for the rest of the program, and for what the compiler cannot foresee.
        room = (capacity(layout) - usage.argument_size_in_bytes) / 2
        size = int(max(1, min(size, size * room / usage.temp_size_in_bytes)))
    return min(from_all(layout, size))


def capacity(layout: Layout) -> float:
    """A device's bytes in all. What is free would vary, and the rounding of a run with it."""
    if limit := (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit"):
        return limit
    limits = [float("inf")]
    with suppress(AttributeError, ValueError):  # Windows has no sysconf
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or no limit
            limits.append(int(Path(path).read_text()))
    return min(limits) / (1 if layout.mesh is None else jax.local_device_count())

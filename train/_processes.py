"""Keeping the processes of one run in step."""

import pickle
from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils

from ._layout import Layout

T = TypeVar("T")

_FRAME = 2**16


def leads(layout: Layout) -> bool:
    """Whether this process writes the run's checkpoints and shows its progress."""
    return not layout.spans_processes or jax.process_index() == 0


def from_leader(layout: Layout, function: Callable[[], T]) -> T:
    """Call `function` in the leading process, and return or raise its outcome in every one."""
    if not layout.spans_processes:
        return function()
    if not leads(layout):
        value, error = _broadcast(None)
        if error is not None:
            raise error
        return value
    try:
        value = function()
    except Exception as error:  # the others would wait for ever
        _broadcast((None, error))
        raise
    _broadcast((value, None))
    return value


def from_all(layout: Layout, value: Any) -> list[Any]:
    """Every process's `value`."""
    if not layout.spans_processes:
        return [value]
    return [_broadcast(value, source) for source in range(jax.process_count())]


def _broadcast(value: Any, source: int = 0) -> Any:
    sending = jax.process_index() == source
    message = pickle.dumps(value) if sending else b""
    message = len(message).to_bytes(8) + message
    received = bytearray()
    # Frames of one size need one compilation. They hold words, since a sum would widen bytes.
    while len(received) < 8 + int.from_bytes(received[:8]):
        frame = message[len(received) : len(received) + _FRAME].ljust(_FRAME)
        words = np.frombuffer(frame, np.uint32).copy()
        received += np.asarray(multihost_utils.broadcast_one_to_all(words, sending)).tobytes()
    return pickle.loads(received[8:])

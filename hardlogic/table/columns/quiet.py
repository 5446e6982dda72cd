"""A switch for the warnings that reading rows gives."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

QUIET = ContextVar("quiet", default=False)


@contextmanager
def quietly() -> Iterator[None]:
    """For rows of our own making, such as a solver's, and for rows that were read before."""
    token = QUIET.set(True)
    try:
        yield
    finally:
        QUIET.reset(token)

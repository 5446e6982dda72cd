"""Errors that callers can catch without importing orbax."""


class CheckpointError(ValueError):
    """A checkpoint is of another run, or nothing in its folder can be read."""

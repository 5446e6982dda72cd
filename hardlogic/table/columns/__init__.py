"""Column types: how training chooses them, and how they read cells."""

from .column import Column, finite
from .reading import MISSING, UNSEEN

__all__ = ["MISSING", "UNSEEN", "Column", "finite"]

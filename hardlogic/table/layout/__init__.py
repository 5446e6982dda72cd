"""Finding the table among a file's lines: its header, its rows, and what is no data."""

from .header import Expected

__all__ = ["Expected"]

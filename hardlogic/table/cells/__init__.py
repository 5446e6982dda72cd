"""Columns of cells that have no type yet, and the values that a cell can spell."""

from .table import Table, default_names, joined, respelled
from .table import _given as _given  # released pickles name it here
from .words import GAP_WORDS, MISSING_WORDS, Cells, Words, as_words, is_gap

__all__ = [
    "GAP_WORDS", "MISSING_WORDS", "Cells", "Table", "Words",
    "as_words", "default_names", "is_gap", "joined", "respelled",
]  # fmt: skip

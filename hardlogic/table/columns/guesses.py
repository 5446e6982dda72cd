"""Notes on how a column was typed. Each names the option that overrules it."""

import re

from ..._errors import excerpt, note
from ..._literals import quote
from .column import Column


def type_option(name: str, kind: str) -> str:
    return f"--type {quote(f'{name}={kind}')} (in Python, column_types)"


def note_guess(name: str, guess: str, instead: str) -> None:
    note(f"column {excerpt(name)} {guess}; {type_option(name, instead)} overrules this")


def left_out(name: str, reason: str, instead: str | None = None) -> Column:
    option = f"; {type_option(name, instead)} keeps it" if instead else ""
    note(f"left out column {excerpt(name)}: {reason}{option}")
    return Column(name, "ignored")


def name_words(name: str) -> list[str]:
    """A column's name in lower-case words: "LoanNr_2" is loan, nr and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.lower())

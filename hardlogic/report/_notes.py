"""The notes that reading and measuring give, as a page shows them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .._errors import DataWarning, excerpt
from .._literals import literal
from ..table.layout.totals import KEEP

# How a note on a line that was left out quotes its cells.
_QUOTED_LINE = re.compile(rf' \(".*\)(?=; {re.escape(KEEP)})', re.DOTALL)


@contextmanager
def noting(said: set[str]) -> Iterator[list[str]]:
    """On leaving, the list holds the notes that were not among those `said`, which they join."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        yield notes
    found = dict.fromkeys(str(w.message) for w in caught if issubclass(w.category, DataWarning))
    notes += [message for message in found if message not in said]
    said.update(notes)


def for_filing(message: str, path: str, names: Iterable[str | float]) -> str:
    """Without the table's folder or its lines, and with each of these names in full where it was
    cut short."""
    message = _QUOTED_LINE.sub("", message)
    cut = {name: excerpt(name) for name in names if excerpt(name) != literal(name)}
    alike = Counter(cut.values())
    for name, start in cut.items():
        if alike[start] == 1:
            message = message.replace(start, literal(name))
    return message.replace(path, Path(path).name)

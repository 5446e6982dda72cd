"""Finding special codes, such as −7 for "never" in a column of months."""

from dataclasses import replace

import numpy as np

from ..._errors import excerpt, note
from ..._knowledge import Knowledge
from ..._literals import number
from ...table.columns.quiet import QUIET
from ...table.columns.sentinels import note_sentinels, sentinels
from .dataset import FEWEST_CASES, Dataset
from .typed_columns import ordered_names

_MOST_NEGATIVE_CODES, _LEAST_OTHER_VALUES = 3, 4
# Next to 0, a negative value is a code if it is so many times as common as 0 and as 1.
_SPIKE = 3


def with_found_codes(rows: Dataset, known: Knowledge, shape: str) -> Dataset:
    """For a scorecard or a score, in the numbers for which the user has given no codes. Rules can
    single a value out by themselves, so for them it is only noted."""
    columns = []
    amounts = [c.name for c in rows.usable if c.kind == "number" and not c.whole_range]
    if shape not in ("scorecard", "score"):
        ordered = ordered_names(known)
        unknown = [] if QUIET.get() else [x for x in amounts if x not in ordered]
        note_sentinels((name, rows.values[name]) for name in unknown)
        return rows
    for column in rows.columns:
        is_open = column.name in amounts and column.name not in known.codes
        codes = _codes(rows.values[column.name]) if is_open else ()
        columns.append(replace(column, codes=codes) if codes else column)
        if codes and not QUIET.get():
            note(
                f"in column {excerpt(column.name)}, {', '.join(map(number, codes))} is taken for a "
                "special code, which stands outside the order; to name other codes or none, give "
                "--codes (in Python, Knowledge's codes)"
            )
    return replace(rows, columns=tuple(columns))


def _codes(values: np.ndarray) -> tuple[float, ...]:
    values = values[np.isfinite(values)]
    if not values.size:
        return ()
    negative, counts = np.unique(values[values < 0], return_counts=True)
    found = set(sentinels(values))
    is_few = 0 < len(negative) <= _MOST_NEGATIVE_CODES and not np.any(negative % 1)
    if is_few and len(np.unique(values)) - len(negative) >= _LEAST_OTHER_VALUES:
        usual = max(np.count_nonzero(values == 0), np.count_nonzero(values == 1))
        stands_apart = negative[-1] < -1 or counts[-1] > _SPIKE * usual
        if stands_apart and counts.max() >= FEWEST_CASES:
            found.update(negative.tolist())
    return tuple(sorted(map(float, found)))

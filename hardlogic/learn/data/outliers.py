"""A regression's stray targets, such as one 999999 among values near 100."""

from dataclasses import replace

import numpy as np

from ..._errors import excerpt, note
from ...table.columns.quiet import QUIET
from .dataset import FEWEST_CASES, Dataset

# A target is stray if it lies this many times as far from the others as those span.
_GAP = 20


def without_strays(data: Dataset) -> Dataset:
    """With each stray target moved to the nearest ordinary one. They are too few for a rule of
    their own, so they would spoil the points of every rule that they meet, and hide the rest."""
    low, high = _ordinary_range(data)
    if not np.any((data.labels < low) | (data.labels > high)):
        return data
    return replace(data, labels=data.labels.clip(low, high)).normalise()


def note_strays(data: Dataset) -> None:
    low, high = _ordinary_range(data)
    strays = np.flatnonzero((data.labels < low) | (data.labels > high))
    if strays.size and not QUIET.get():
        rows = strays if data.origins is None else data.origins[strays]
        found = ", ".join(
            f"{value:.15g} in row {row + 1}"
            for value, row in zip(data.labels[strays], rows, strict=True)
        )
        note(
            f"{excerpt(data.target)} lies between {low:.15g} and {high:.15g}, but for {found} "
            "(counted from 1). The fit takes the nearer end of that range instead; check those rows"
        )


def plausible_range(sample: Dataset) -> tuple[float, float]:
    """Past which a target of the rows that this is a sample of would be stray."""
    low, high = _ordinary_range(sample)
    return low - _GAP * (high - low), high + _GAP * (high - low)


def _ordinary_range(data: Dataset) -> tuple[float, float]:
    if (
        data.classes
        or data.events is not None
        or data.exposure is not None
        or data.n_cases < 4 * FEWEST_CASES
    ):
        return -np.inf, np.inf
    order = np.argsort(data.labels)
    values, cases = data.labels[order].astype(float), data.cases[order]
    first = int(np.cumsum(cases).searchsorted(FEWEST_CASES))
    last = len(values) - 1 - int(np.cumsum(cases[::-1]).searchsorted(FEWEST_CASES))
    if values[first] == values[last]:  # whatever varies is all that there is to learn
        return -np.inf, np.inf
    # The range grows from the bulk outwards, until the next value on either side is too far.
    while True:
        reach = _GAP * (values[last] - values[first])
        if first > 0 and values[first] - values[first - 1] <= reach:
            first -= 1
        elif last + 1 < len(values) and values[last + 1] - values[last] <= reach:
            last += 1
        else:
            return float(values[first]), float(values[last])

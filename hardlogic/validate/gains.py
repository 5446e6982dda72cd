"""The gains table, which is also the calibration curve: the rows in tenths, highest score first."""

from typing import Any

import numpy as np

from ..model.profile import band_starts
from .batch import PerRow
from .influence import Statistic, ratio
from .intervals import Method
from .ranking import Histogram

Band = dict[str, Any]


def bands(histogram: Histogram, observed: PerRow, method: Method, unit: float = 1.0) -> list[Band]:
    """The histogram's first two terms are what was observed and what was expected, in `unit`s."""
    starts = band_starts(histogram.cases)
    cases = np.add.reduceat(histogram.cases, starts)
    seen, expected = np.add.reduceat(histogram.sums[:2], starts, axis=1)
    edges = np.append(histogram.scores[starts], np.inf)

    def observed_in(at: int) -> Statistic:
        def inside(batch: Any) -> np.ndarray:
            return (edges[at] <= (scores := histogram.score(batch))) & (scores < edges[at + 1])

        found = ratio(seen[at], cases[at], observed, inside, method)
        return found._replace(value=found.value * unit, unit=unit)

    return [
        {
            "min_score": float(edges[at]),
            "rows": round(cases[at]),
            "cumulative_share": float(cases[at:].sum() / cases.sum()),
            "expected": float(expected[at] / cases[at] * unit),
            "observed": observed_in(at),
        }
        for at in reversed(range(len(starts)))
    ]


def with_gains(table: list[Band]) -> list[Band]:
    """For a class: the share of its cases down to each band, and that over the share of rows."""
    shares = np.diff([band["cumulative_share"] for band in table], prepend=0)
    found = np.cumsum(shares * [band["observed"].value for band in table])
    gains = found / found[-1] if found[-1] else [None] * len(table)
    return [
        band
        | {
            "positives": round(band["observed"].value * band["rows"]),
            "gain": None if gain is None else float(gain),
            "lift": None if gain is None else float(gain / band["cumulative_share"]),
        }
        for band, gain in zip(table, gains, strict=True)
    ]

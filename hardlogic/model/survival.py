"""The baseline of a survival model: its cumulative hazard at a hazard ratio of 1, as steps."""

from itertools import pairwise
from typing import Any

import numpy as np

from .._errors import InputError
from .._literals import number
from ..table.columns import finite

# Pairs of a time and the cumulative hazard from then on. The last time ends the follow-up.
Baseline = tuple[tuple[float, float], ...]


def checked_baseline(baseline: Any) -> Baseline:
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in baseline):
        raise InputError("a baseline is made of pairs of a time and a cumulative hazard")
    pairs = tuple((float(finite(time)), float(finite(hazard))) for time, hazard in baseline)
    if pairs and min(pairs[0]) < 0:
        raise InputError("a baseline's times and hazards cannot be negative")
    if any(later[0] <= earlier[0] or later[1] < earlier[1] for earlier, later in pairwise(pairs)):
        raise InputError("a baseline's times must rise, and its cumulative hazard cannot fall")
    return pairs


def survival(baseline: Baseline, ratios: np.ndarray, times: Any) -> np.ndarray:
    """The chance of no event up to each time, `(ratios, times)`."""
    return np.exp(
        -np.outer(ratios, cumulative_hazards(baseline, checked_horizons(baseline, times)))
    )


def cumulative_hazards(baseline: Baseline, times: np.ndarray) -> np.ndarray:
    steps, hazards = np.array(baseline).T
    return np.r_[0, hazards][steps.searchsorted(times, "right")]


def checked_horizons(baseline: Baseline, times: Any) -> np.ndarray:
    try:
        horizons = np.atleast_1d(np.asarray(times, float))
    except (TypeError, ValueError):
        raise InputError("each time must be a number, in the units of the training times") from None
    if horizons.ndim > 1 or not horizons.size or not np.all(horizons >= 0):
        raise InputError("the times must be a list of numbers that are not negative")
    if horizons.max() > baseline[-1][0]:
        raise InputError(
            f"the time {number(float(horizons.max()))} is past the follow-up, which ended at "
            f"{number(baseline[-1][0])}; nothing is known of survival after that"
        )
    return horizons


def excess_events(times: np.ndarray, events: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Martingale residuals: each row's event, less the Nelson-Aalen hazard of all rows by then."""
    ranks = np.unique(times, return_inverse=True)[1]
    at_risk = np.cumsum(np.bincount(ranks, weights)[::-1])[::-1]
    return events - np.cumsum(np.bincount(ranks, weights * events) / (at_risk + 1e-300))[ranks]


def usual_horizons(baseline: Baseline) -> list[float]:
    """Round times near a quarter, a half and three quarters of the follow-up."""
    end = baseline[-1][0]
    return sorted({min(end, float(f"{share * end:.1g}")) for share in (0.25, 0.5, 0.75)})

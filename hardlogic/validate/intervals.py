"""95% intervals, from a figure and how much it varies between samples."""

import math
from collections.abc import Callable
from typing import NamedTuple

from scipy.special import ndtri, stdtrit

UPPER_TAIL = 0.975
Z = float(ndtri(UPPER_TAIL))

Interval = tuple[float, float]


class Figure(NamedTuple):
    """A value and its 95% interval. Where either is None, `note` says why."""

    value: float | None
    interval: Interval | None = None
    note: str = ""

    def rescaled(self, factor: float, shift: float = 0.0) -> "Figure":
        if self.value is None:
            return self
        value, ends = factor * self.value + shift, self.interval
        if ends is None:
            return self._replace(value=value)
        low, high = sorted(factor * end + shift for end in ends)
        return Figure(value, (low, high))

    def stretched(self, other: "Figure", share: float) -> "Figure":
        """With each end moved this share of the way to the other's, where that is outward."""
        if self.interval is None or other.interval is None:
            return self
        (low, high), (lower, higher) = self.interval, other.interval
        ends = low - share * max(0, low - lower), high + share * max(0, higher - high)
        return self._replace(interval=ends)


class Spread(NamedTuple):
    """A figure's standard error, and the evidence on which it rests.

    Attributes:
        cases: Those that bear on the figure, such as the positive ones for a sensitivity.
        units: The groups that hold them. Without groups, each case is one.
        effective_units: As many equal groups as would weigh the same (Kish).
    """

    error: float
    cases: float
    units: float
    effective_units: float
    grouped: bool
    weighted: bool = False

    @property
    def critical(self) -> float:
        return float(stdtrit(max(1.0, self.effective_units - 1), UPPER_TAIL))


Method = Callable[[float, Spread], Interval]


def symmetric(value: float, spread: Spread) -> Interval:
    margin = spread.critical * spread.error
    return value - margin, value + margin


def positive(value: float, spread: Spread) -> Interval:
    """Symmetric in the logarithm."""
    factor = math.exp(spread.critical * spread.error / value) if value else 1.0
    return value / factor, value * factor


def proportion(value: float, spread: Spread) -> Interval:
    """Wilson's. Groups and weighted rows count as the plain cases that would vary as much, and
    never as more cases than they hold (Korn and Graubard)."""
    if not (spread.grouped or spread.weighted):
        return _wilson(value, spread.cases, Z)
    return _wilson(value, min(spread.cases, _equivalent_cases(value, spread)), spread.critical)


def bounded(value: float, spread: Spread) -> Interval:
    """For a figure from 0 to 1: Wilson's, for the proportion that would vary as much."""
    return _wilson(value, _equivalent_cases(value, spread), spread.critical)


def _equivalent_cases(value: float, spread: Spread) -> float:
    # Where no variation shows, assume that a group's rows all go alike.
    if not 1e-13 < value < 1 - 1e-13:
        return spread.effective_units
    return value * (1 - value) / variance if (variance := spread.error**2) else math.inf


def _wilson(share: float, cases: float, critical: float) -> Interval:
    pull = critical**2 / cases
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(max(0.0, pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    return min(share, max(0.0, centre - margin)), max(share, min(1.0, centre + margin))

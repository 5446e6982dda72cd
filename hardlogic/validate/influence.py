"""Standard errors by the delta method, which is one mechanism for every figure.

A case's influence is how much a figure would move if there were one more like it. The variance is
the sum of the squared influences or, with groups, of their squared sums over each group.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .batch import Batch, PerRow
from .intervals import Figure, Method, Spread, positive, proportion, symmetric

# A variance from fewer units than this is a guess.
FEWEST_UNITS = 5

Key = TypeVar("Key", bound=Hashable)


def everywhere(batch: Batch) -> np.ndarray:
    return np.ones(len(batch.labels), bool)


class Statistic(NamedTuple):
    """A figure before it has an interval.

    Attributes:
        influence: That of one case of each row, in multiples of `unit`.
        support: The rows whose number limits how well the figure is known.
        unit: It keeps the squares of huge and tiny influences within a float.
    """

    value: float
    influence: PerRow
    method: Method = symmetric
    support: PerRow = everywhere
    unit: float = 1.0


# A figure that has no value is the text that says why.
Statistics = dict[str, Statistic | str]


class Measures(NamedTuple):
    """The statistics of all rows, and the lines of the tables of gains, classes and survival."""

    overall: Statistics
    gains: Sequence[dict[str, Any]] = ()
    classes: Sequence[dict[str, Any]] = ()
    survival: Sequence[dict[str, Any]] = ()


def mean(value: float, cases: float, term: PerRow, method: Method = symmetric) -> Statistic:
    return Statistic(value, lambda batch: (term(batch) - value) / cases, method)


def ratio(
    total: float, cases: float, term: PerRow, among: PerRow, method: Method = proportion
) -> Statistic:
    """The mean of a term among some rows, which hold `cases` and add up to `total`."""
    value = float(total / cases)
    if method is proportion:  # sums of weights are rounded
        value = min(1.0, max(0.0, value))
    return Statistic(
        value, lambda batch: among(batch) * (term(batch) - value) / cases, method, among
    )


def quotient(rows: Batch, above: PerRow, below: PerRow, support: PerRow = everywhere) -> Statistic:
    """One total over another, which is above 0."""
    top, bottom = rows.totals(above, below)
    value = top / bottom
    return Statistic(value, lambda b: (above(b) - value * below(b)) / bottom, positive, support)


def average(parts: Sequence[Statistic], method: Method, support: PerRow) -> Statistic:
    def influence(batch: Batch) -> np.ndarray:
        return np.mean([part.influence(batch) for part in parts], axis=0)

    return Statistic(float(np.mean([part.value for part in parts])), influence, method, support)


def with_intervals(rows: Batch, statistics: Mapping[Key, Statistic | str]) -> dict[Key, Figure]:
    groups = None if rows.groups is None else np.unique(rows.groups, return_inverse=True)[1]
    return {
        key: Figure(None, note=each)
        if isinstance(each, str)
        else _figure(each, _spread(rows, groups, each))
        for key, each in statistics.items()
    }


def _figure(statistic: Statistic, spread: Spread) -> Figure:
    value = float(statistic.value)
    needs_variance = spread.grouped or statistic.method is not proportion
    if needs_variance and spread.units < FEWEST_UNITS:
        units = "groups" if spread.grouped else "rows"
        return Figure(value, note=f"too few {units} of the kind needed (under {FEWEST_UNITS})")
    low, high = map(float, statistic.method(value, spread))
    if not math.isfinite(high - low):
        return Figure(value, note="the numbers are too large")
    return Figure(value, (low, high))


def _spread(rows: Batch, groups: np.ndarray | None, statistic: Statistic) -> Spread:
    """`groups` are numbered from 0. Without them, each case is a sampled unit."""
    influence, support = statistic.influence(rows), statistic.support(rows)
    copies: Any = rows.counts if rows.cases is None else rows.cases
    cases, total = (float(np.sum(each * support)) for each in (copies, rows.counts))
    if groups is not None:
        influence = np.bincount(groups, rows.counts * influence)
        support = np.bincount(groups, rows.counts * support)
        copies = 1
    elif rows.cases is not None:
        weights = rows.counts / rows.cases
        influence, support = weights * influence, weights * support
    share = support / total
    # A unit pulls the figure towards itself, which hides that share of its variance.
    variance = np.sum(copies * influence**2 / np.maximum(1 - share, 1e-12))
    return Spread(
        error=statistic.unit * math.sqrt(variance),
        cases=cases,
        units=float(np.sum(copies * (support > 0))),
        effective_units=1 / float(np.sum(copies * share**2)),
        grouped=groups is not None,
        weighted=rows.cases is not None,
    )

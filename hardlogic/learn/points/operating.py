"""Operating points: a cut-off for a sensitivity, a precision or a share of rows to flag."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._errors import InputError, listing
from ...model.plain import PlainModel, offsets_above, outcome
from ..data.dataset import Dataset
from .calibration import count_by_total

MEASURES = ("sensitivity", "precision", "share")
# The precision of fewer flagged cases says too little.
_LEAST_FLAGGED = 10
# How far a stricter point lies on the way to the ideal.
_MARGINS = {"sensitivity": 0.7, "precision": 0.25, "share": 0.5}

# The worth, up to about 1, of flagging rows of so much weight, with so much of the positive class.
Goal = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Unreachable(InputError):
    """No cut-off gives what was asked."""


class Choice(NamedTuple):
    """How many levels to flag. `left_out` is the sensitivity or the share if each case is judged by
    the cut-off that the others would choose."""

    size: int
    left_out: float


class OperatingPoint(NamedTuple):
    """At least this sensitivity or precision, or at most this share of rows flagged."""

    measure: str
    value: float

    @classmethod
    def parse(cls, text: str) -> "OperatingPoint":
        measure, _, number = (part.strip() for part in text.partition("="))
        if measure not in MEASURES:
            raise InputError(
                f'tune must be "f1" or map classes to costs, or be one of {listing(MEASURES)} '
                f'with a value, as in "sensitivity=0.9"; not {text!r}'
            )
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not 0 < value <= 1:
            raise InputError(f"the {measure} must be above 0 and at most 1, not {number!r}")
        return cls(measure, value)

    def choose(
        self, levels: np.ndarray, rest: np.ndarray, held_out: Dataset, least: int = 0
    ) -> Choice:
        """The cut-off that would still meet the goal if one more case went against it, or else the
        nearest to that.

        Args:
            levels: The other class's and the positive one's weight in each, the surest first.
            rest: Those of the rows that cannot be flagged.
            least: So many levels are flagged in any case.
        """
        wrong, hits = levels.cumsum(axis=0).T.reshape(2, -1)
        flagged, total = wrong + hits, levels.sum(axis=0) + rest
        possible = (flagged > 0) & (np.arange(1, len(levels) + 1) >= least)
        if self.measure == "precision":
            possible &= flagged >= min(_LEAST_FLAGGED, total[1] / 2)
        figures, case = self._figure(hits, flagged, total), self._case_weight(held_out)
        missed = self.measure == "sensitivity"
        worse = self._figure(hits, flagged + case, total + case * np.array([not missed, missed]))
        sign, end = -1 if self.measure == "share" else 1, 0 if missed else -1
        met, safe = (
            np.flatnonzero(possible & (sign * (own - self.value) > -1e-9))
            for own in (figures, worse)
        )
        if len(safe):
            # Leaving a case out uses up the one to spare. So of a sensitivity or a share, those
            # that are flagged by the cut-off chosen without them are just the ones up to `met`.
            return Choice(1 + int(safe[end]), float(figures[met[end]]))
        if len(met):
            nearest = int(met[np.argmax(sign * worse[met])])
            return Choice(1 + nearest, float(worse[nearest]))
        best = sign * np.max(sign * figures[possible], initial=-math.inf)
        found = (
            f"the {'lowest' if sign < 0 else 'highest'} that can be is {best:.3g}"
            if possible.any()
            else "no rules were found that flag enough of them"
        )
        raise Unreachable(
            f"a {self.measure} of {self.value:g} cannot be reached on the {held_out.n_cases:,} "
            f"held-out rows: {found}. Ask for that, or allow more rules"
        )

    def goals(self, total: np.ndarray) -> list[Goal]:
        """What rules should be sought for: this point, and one with a margin for other rows.
        `total` is the weight of the other class and of the positive one."""
        ideal = 0 if self.measure == "share" else 1
        stricter = self._replace(value=self.value + _MARGINS[self.measure] * (ideal - self.value))
        return [partial(point._worth, total.astype(np.float32)) for point in (self, stricter)]

    def _worth(self, total: np.ndarray, flagged: np.ndarray, hits: np.ndarray) -> np.ndarray:
        """The recall or, for a sensitivity, the precision. It is 0 where the point is not met."""
        figures = self._figure(hits, flagged, total)
        if self.measure == "share":
            return (figures <= self.value) * hits / min(total[1], self.value * total.sum())
        gained = hits / (total[1] if self.measure == "precision" else flagged + 1e-9)
        return (figures >= self.value - 1e-4) * gained

    def report(self, model: PlainModel, choice: Choice, rows: Dataset) -> dict[str, Any]:
        """What a model's metadata says of it. For a precision, `rows` had no part in the choice.
        `cases` is the number of plain, independent cases whose share would vary as much, and
        `observed` is the figure of the cut-off itself on `rows`."""
        flagged = outcome(model, rows.values, rows.n_rows)[0] == model.classes.index(model.positive)
        counted, among = {
            "sensitivity": (flagged, rows.is_positive),
            "precision": (rows.is_positive, flagged),
            "share": (flagged, np.ones(rows.n_rows)),
        }[self.measure]
        found = {"measure": self.measure, "asked": self.value}
        if not (weights := rows.weights * among).any():
            return found | {"reached": None, "cases": 0}
        share = float(np.average(counted, weights=weights))
        errors = weights * (counted - share) / weights.sum()
        variance = np.sum(errors**2 / rows.cases)
        if rows.units is not None:
            sums = np.bincount(np.unique(rows.units, return_inverse=True)[1], errors)
            variance = max(variance, sums @ sums)
        cases = weights.sum() / self._case_weight(rows)
        if np.ptp(counted[among > 0] * 1):
            # Few heavy cases may happen to go against the goal, and the variance is then too small.
            if self.measure == "precision":
                cases = share * (1 - share) / (variance + (share / cases) ** 2)
            else:
                cases = min(cases, share * (1 - share) / variance)
        reached = share if self.measure == "precision" else choice.left_out
        return found | {"reached": reached, "observed": share, "cases": float(f"{cases:.4g}")}

    def _case_weight(self, rows: Dataset) -> float:
        """That of a typical case among those that can go against the goal."""
        among = {"sensitivity": rows.is_positive, "precision": 1 - rows.is_positive, "share": 1}
        if (each := rows.weight_per_case) is None:
            return 1.0
        return float(np.average(each, weights=rows.weights * among[self.measure]))

    def _figure(self, hits: np.ndarray, flagged: np.ndarray, total: np.ndarray) -> np.ndarray:
        if self.measure == "share":
            return flagged / total.sum()
        return hits / np.maximum(flagged if self.measure == "precision" else total[1], 1e-30)


def set_cut_off(
    model: PlainModel, point: OperatingPoint, held_out: Dataset
) -> tuple[PlainModel, Choice]:
    totals, counts = count_by_total(outcome(model, held_out.values, held_out.n_rows)[1], held_out)
    # A cut-off is a whole number, so graded totals between two of those are one level.
    totals, starts = np.unique(
        np.ceil(totals) if model.positive == model.classes[1] else np.floor(totals),
        return_index=True,
    )
    levels = np.add.reduceat(counts, starts, axis=1).T[::-1]
    choice = point.choose(levels, np.zeros(2), held_out)
    lowest = len(totals) - choice.size
    # Midway to the next total, since new rows fall between the two.
    below = totals[lowest - 1] if lowest else totals[0] - 1
    return replace(model, offsets=offsets_above(model, int((below + totals[lowest]) // 2))), choice

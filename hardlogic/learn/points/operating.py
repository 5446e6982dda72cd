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

    def choose(self, levels: np.ndarray, rest: np.ndarray, least: int = 0) -> int:
        """How many levels to flag.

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
        figures = self._figure(hits, flagged, total)
        sign = -1 if self.measure == "share" else 1
        if len(met := np.flatnonzero(possible & (sign * (figures - self.value) > -1e-9))):
            return 1 + int(met[0] if self.measure == "sensitivity" else met[-1])
        best = sign * np.max(sign * figures[possible], initial=-math.inf)
        found = (
            f"the {'lowest' if sign < 0 else 'highest'} that can be is {best:.3g}"
            if possible.any()
            else "no rules were found that flag enough of them"
        )
        raise Unreachable(
            f"a {self.measure} of {self.value:g} cannot be reached on the {total.sum():,.0f} "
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

    def report(self, model: PlainModel, held_out: Dataset) -> dict[str, Any]:
        """What a model's metadata says of it."""
        decided = outcome(model, held_out.values, held_out.n_rows)[0]
        flagged = held_out.weights * (decided == model.classes.index(model.positive))
        total = np.bincount(held_out.is_positive, held_out.weights, 2)
        reached = float(self._figure(flagged @ held_out.is_positive, flagged.sum(), total))
        asked = {"measure": self.measure, "asked": self.value}
        return asked | {"reached": reached, "rows": held_out.n_cases}

    def _figure(self, hits: np.ndarray, flagged: np.ndarray, total: np.ndarray) -> np.ndarray:
        if self.measure == "share":
            return flagged / total.sum()
        return hits / np.maximum(flagged if self.measure == "precision" else total[1], 1e-30)


def set_cut_off(model: PlainModel, point: OperatingPoint, held_out: Dataset) -> PlainModel:
    totals, counts = count_by_total(outcome(model, held_out.values, held_out.n_rows)[1], held_out)
    # A cut-off is a whole number, so graded totals between two of those are one level.
    totals, starts = np.unique(
        np.ceil(totals) if model.positive == model.classes[1] else np.floor(totals),
        return_index=True,
    )
    levels = np.add.reduceat(counts, starts, axis=1).T[::-1]
    lowest = len(totals) - point.choose(levels, np.zeros(2))
    # Midway to the next total, since new rows fall between the two.
    below = totals[lowest - 1] if lowest else totals[0] - 1
    return replace(model, offsets=offsets_above(model, int((below + totals[lowest]) // 2)))

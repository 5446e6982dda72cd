"""A column's endless values as the few *cases* that some conditions can tell apart.

The cases' truth comes from reading sample values as `predict` would, so nothing is defined twice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from math import ceil, floor, inf, isinf, nextafter
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, excerpt
from ..table.columns import Column
from ..table.conditions import GRID, Compare, Condition, OneOf, Ramp, levels, shortest_threshold
from ..table.dates import FIRST_DAY, ISO, LAST_DAY, date_text, read_date
from ..table.frames import as_table

Test = tuple[Column, Condition]


class _Sample(NamedTuple):
    value: Any
    awkward: bool = False


class Cases:
    """The *odd* cases come first: missing, special codes, an unseen category. The ordinary ones
    follow, for a number in rising order.

    Args:
        columns: The column as each model in question has it.
        tests: The conditions on it.
        known: A value that `position` must be able to find.
    """

    def __init__(self, columns: Sequence[Column], tests: Sequence[Test], known: Any = None) -> None:
        self.name, self.kind = columns[0].name, columns[0].kind
        if kinds := {column.kind for column in columns} - {self.kind}:
            raise InputError(
                f"column {excerpt(self.name)} is a {self.kind} in one model and a {kinds.pop()} in "
                "the other, so they cannot read the same row"
            )
        self._dated = columns[0].is_date
        if any(column.is_date != self._dated for column in columns):
            raise InputError(f"column {excerpt(self.name)} holds dates in only one of the models")
        odd, ordinary = _samples(columns, [test for _, test in tests], self._inner(known))
        samples = odd + ordinary
        table = as_table({self.name: [self._outer(sample.value) for sample in samples]})
        read = {column: column.read(table) for column in columns}
        truth = np.array([levels(test, column, read[column]) for column, test in tests], np.int64)
        truth = truth.reshape(len(tests), len(samples))

        groups: dict[object, list[int]] = {}
        run, previous = 0, None
        for index in range(len(samples)):
            signature = truth[:, index].tobytes()
            # Numbers keep their order, so only neighbours merge.
            run += self.kind == "number" and signature != previous
            groups.setdefault((index < len(odd), run, signature), []).append(index)
            previous = signature
        self._samples = [[samples[index] for index in group] for group in groups.values()]
        self.n_odd = sum(group[0] < len(odd) for group in groups.values())
        firsts = [group[0] for group in groups.values()]
        self.levels = dict(zip(tests, truth[:, firsts], strict=True))

    def __len__(self) -> int:
        return len(self._samples)

    def position(self, value: Any) -> int:
        return next(
            position
            for position, samples in enumerate(self._samples)
            if any(sample.value == self._inner(value) for sample in samples)
        )

    def value(self, position: int, near: Any = None) -> Any:
        """A plain value of this case. Of numbers, the nearest to `near`, or else to zero."""
        samples = self._samples[position]
        if self.kind != "number" or position < self.n_odd:
            return self._outer(samples[0].value)
        aim = float(np.nan_to_num(self._inner(near) or 0.0))
        best = min(samples, key=lambda sample: (sample.awkward, abs(sample.value - aim)))
        return self._outer(best.value)

    # A row holds a date as text, and a sample as its number of days.
    def _inner(self, value: Any) -> Any:
        return read_date(value, ISO) if self._dated and value is not None else value

    def _outer(self, value: Any) -> Any:
        return date_text(value) if self._dated and value is not None else value


def _samples(
    columns: Sequence[Column], conditions: list[Condition], known: Any
) -> tuple[list[_Sample], list[_Sample]]:
    odd: list[Any] = [None]
    if columns[0].kind == "number":
        codes = sorted({code for column in columns for code in column.codes})
        numbers = set(_numbers(columns[0], conditions, codes))
        if columns[0].is_date:
            days = {float(near(sample.value)) for sample in numbers for near in (floor, ceil)}
            numbers = {_Sample(day + step) for day in days for step in (-1, 0, 1)}
            numbers = {sample for sample in numbers if FIRST_DAY <= sample.value <= LAST_DAY}
        numbers |= set() if known is None else {_Sample(known)}
        ordinary = sorted(sample for sample in numbers if sample.value not in codes)
        return list(map(_Sample, odd + codes)), ordinary
    choices = dict.fromkeys(choice for column in columns for choice in column.choices)
    if columns[0].kind == "category":
        words = dict.fromkeys(word for column in columns for word in column.missing)
        unseen = "(any other)"
        while unseen in choices or unseen in words:
            unseen += "'"
        odd += [unseen, *(word for word in words if word not in choices)]
        odd += [] if known in odd or known in choices else [known]
    return list(map(_Sample, odd)), list(map(_Sample, choices))


def _numbers(column: Column, conditions: list[Condition], codes: list[float]) -> Iterator[_Sample]:
    """Every point at which a condition may change, and a number from every gap between them."""
    written, steps = set(codes), set()
    for condition in conditions:
        if isinstance(condition, Compare):
            written.add(condition.value)
        elif isinstance(condition, OneOf):
            written.update(condition.values)
        elif isinstance(condition, Ramp):
            written.update((condition.low, condition.high))
            steps.update(_steps(condition, replace(column, codes=())))
    written = written or {0.0}
    points = sorted(written | steps)
    yield from (_Sample(point, point not in written) for point in points)
    for low, high in pairwise([-inf, *points, inf]):
        beside = [
            _beside(point, side) for point, side in ((low, 1), (high, -1)) if point in written
        ]
        if inside := [value for value in beside if low < value < high]:
            yield from map(_Sample, inside)
        elif isinf(low) or isinf(high):
            yield _Sample(nextafter(high, low) if isinf(low) else nextafter(low, high), True)
        elif nextafter(low, inf) < high:
            yield _Sample(shortest_threshold(nextafter(low, inf), high), not steps)


def _beside(point: float, side: int) -> float:
    """One unit further in the last decimal place: 42 beside 41, and 0.26 beside 0.25."""
    decimal = Decimal(repr(point)).normalize()
    return float(decimal + Decimal(side).scaleb(min(0, int(decimal.as_tuple().exponent))))


def _steps(ramp: Ramp, column: Column) -> list[float]:
    """The first float of each level of a ramp, by bisection on the floats' ranks."""

    def mirrored(bits: np.ndarray) -> np.ndarray:
        return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)

    ends = mirrored(np.array(sorted([ramp.low, ramp.high])).view(np.int64))
    below, above = np.full(GRID, ends[0]), np.full(GRID, ends[1])
    for _ in range(64):
        middle = (below >> 1) + (above >> 1) + (below & above & 1)
        level = levels(ramp, column, mirrored(middle).view(np.float64))
        reached = (level if ramp.low < ramp.high else GRID - level) > np.arange(GRID)
        below, above = np.where(reached, below, middle), np.where(reached, middle, above)
    return mirrored(above).view(np.float64).tolist()

"""The cases of a date together with its weekday, month and time, which are not independent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..table.cells.dates import FIRST_DAY, ISO, LAST_DAY, date_text, part_of, read_date
from ..table.cells.times import LAST_SECOND, read_time, time_text
from ..table.columns import Column
from ..table.conditions import Condition, levels
from .cases import Test
from .readings import Reading, check_alike, other_spellings, read_cells
from .samples import Sample, ordinary_numbers

# A time that no clock shows is missing, and leaves its date standing. It gets a second of its own.
NO_TIME, _NO_SECOND = "99:99", LAST_SECOND + 1
_DAY = _NO_SECOND + 1
# Within so many days, every weekday of every month comes up both before and after every other.
_REACH = {"month": 800, "weekday": 14, "time": 2}
_DATE = Column("", "number", written=ISO)
_TIME = _DATE.part_column("time")


class TimestampCases:
    """The `Cases` of a column of dates of which some part is tested. Each is a combination that
    some real timestamp has: of a *run* of the date, and one of each part. A run is a stretch of
    values that the tests cannot tell apart.

    The arguments are those of `ColumnCases`, with the parts among the columns.
    """

    def __init__(self, columns: Sequence[Column], tests: Sequence[Test], known: Any = None) -> None:
        check_alike(columns)
        self._parts: list[Any] = list(dict.fromkeys(["", *(column.part for column in columns)]))
        self._timed = "time" in self._parts
        by_part = {part: [test for test in tests if test[0].part == part] for part in self._parts}
        on_date, on_time = ([test for _, test in by_part.get(part, ())] for part in ("", "time"))
        codes = sorted({code for column in columns for code in column.codes})
        day, second = (None, None) if known is None else divmod(_moment(known), _DAY)
        times = _times(on_time, second) if self._timed else [Sample(0)]
        anchors = [sample.value for sample in ordinary_numbers(_DATE, on_date, codes, day)]
        reach = max(_REACH.get(part, 0) for part in self._parts)
        days = np.unique(np.add.outer(anchors + codes, np.arange(-reach, reach + 1)))
        days = days[(days >= FIRST_DAY) & (days <= LAST_DAY)]
        aims = np.array(anchors if day is None else [day])

        self._moments = _moments(by_part, days, ~np.isin(days, codes), aims, times)
        self._keys = sorted(self._moments)
        clocks = [f" {_clock(sample.value)}" * self._timed for sample in times]
        others = other_spellings(columns, on_date, clocks)
        self.misread, self._odd = others.differs, [None, *others.cells]
        cells = [self._text(self._moments[key][0].value) for key in self._keys]
        read = Reading.joined(read_cells(columns, [None]), others, read_cells(columns, cells))
        truth = np.array([levels(test, column, read.values[column]) for column, test in tests])
        distinct = np.sort(np.unique(truth[:, : len(self._odd)], axis=1, return_index=True)[1])
        truth = truth[:, [*distinct, *range(len(self._odd), len(read.cells))]]
        self._odd = [self._odd[index] for index in distinct]
        self.n_odd = len(self._odd) + sum(not key[0] for key in self._keys)
        self.levels = dict(zip(tests, truth, strict=True))

    def __len__(self) -> int:
        return len(self._odd) + len(self._keys)

    def position(self, cell: Any) -> int:
        if cell in self._odd:
            return self._odd.index(cell)
        moment = _moment(cell)
        return next(at for at in range(len(self)) if any(x.value == moment for x in self._of(at)))

    def cell(self, position: int, near: Any = None) -> Any:
        if position < len(self._odd):
            return self._odd[position]
        samples = self._of(position)
        if near is not None:
            samples = sorted(samples, key=lambda sample: _gap(sample, _moment(near)))
        return self._text(samples[0].value)

    def distances(self, position: int) -> np.ndarray:
        runs = np.array([self.runs(part) for part in self._parts])
        return abs(runs - runs[:, [position]]).sum(axis=0) * (position >= len(self._odd))

    def runs(self, part: str) -> np.ndarray:
        """Each case's run of a part, or of the date for "". They count from 1, and 0 is missing."""
        at = 1 + self._parts.index(part)
        return np.array([0] * len(self._odd) + [key[at] for key in self._keys])

    def other_runs(self, part: str) -> list[np.ndarray]:
        return [self.runs(other) for other in self._parts if other != part]

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """The ranks in time of each case's first and last moment."""
        moments = [[sample.value for sample in self._of(at)] or [0] for at in range(len(self))]
        ends = [list(map(end, moments)) for end in (min, max)]
        first, last = np.unique(ends, return_inverse=True)[1].reshape(2, -1)
        return first, last

    def pair(self, first: Any, second: Any, rising: bool) -> tuple[Any, Any]:
        """Cells of the same two cases, as close as can be and, if `rising`, in order of time."""
        pairs = [
            (ours, theirs)
            for ours, theirs in product(*(self._of(self.position(x)) for x in (first, second)))
            if ours.value < theirs.value or not rising
        ]
        if not pairs:
            return first, second
        ours, theirs = min(pairs, key=lambda pair: (pair[0].awkward, _gap(pair[1], pair[0].value)))
        return self._text(ours.value), self._text(theirs.value)

    def _of(self, position: int) -> list[Sample]:
        at = position - len(self._odd)
        return self._moments[self._keys[at]] if at >= 0 else []

    def _text(self, moment: int) -> str:
        day, second = divmod(moment, _DAY)
        return date_text(day) + f" {_clock(second)}" * self._timed


def _moment(cell: str) -> int:
    """A number that orders the cells."""
    day, _, time = cell.partition(" ")
    second = _NO_SECOND if time == NO_TIME else read_time(time) or 0
    return int((read_date(day, ISO) or 0) * _DAY + second)


def _gap(sample: Sample, moment: int) -> tuple[int, bool, int]:
    days = abs(sample.value // _DAY - moment // _DAY)
    return days, sample.awkward, abs(sample.value % _DAY - moment % _DAY)


def _clock(second: int) -> str:
    return NO_TIME if second == _NO_SECOND else time_text(second)


def _times(conditions: Sequence[Condition], known: int | None) -> list[Sample]:
    """The plainest first."""
    times = ordinary_numbers(_TIME, conditions, (), None if known == _NO_SECOND else known)
    return [*sorted(times, key=lambda sample: sample.awkward), Sample(_NO_SECOND, True)]


def _moments(
    tests: Mapping[Any, Sequence[Test]],
    days: np.ndarray,
    ordinary: np.ndarray,
    aims: np.ndarray,
    times: list[Sample],
) -> dict[tuple[int, ...], list[Sample]]:
    """Some moments of each case, the plainest first. Its key is whether it is ordinary, and then
    its run of each part in `tests`."""
    seconds = np.array([sample.value for sample in times])
    real = seconds < _NO_SECOND
    midnights = np.stack([days, np.zeros_like(days)])
    runs = {
        part: _runs(own, seconds) * real if part == "time" else _runs(own, part_of(midnights, part))
        for part, own in tests.items()
    }
    keys = np.stack([ordinary, *(runs[part] for part in runs if part != "time")], axis=1)
    moments = defaultdict(list)
    for at, (time, sample) in product(_telling(days, keys, aims), enumerate(times)):
        own = (int(runs[part][time if part == "time" else at]) for part in runs)
        moment = Sample(int(days[at] * _DAY + sample.value), sample.awkward)
        moments[int(ordinary[at] and real[time]), *own].append(moment)
    return dict(moments)


def _runs(tests: Sequence[Test], values: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(values, return_inverse=True)
    starts = np.arange(len(distinct)) == 0
    for column, test in tests:
        starts[1:] |= np.diff(levels(test, column, distinct)) != 0
    return np.cumsum(starts)[places]


def _telling(days: np.ndarray, keys: np.ndarray, aims: np.ndarray) -> list[int]:
    """For each key the place of its day that is nearest to an aim, and of its first and last."""
    after = aims.searchsorted(days)
    gaps = np.minimum(*(abs(days - aims.take(at, mode="clip")) for at in (after - 1, after)))
    groups, chosen = np.unique(keys, axis=0, return_inverse=True)[1].ravel(), []
    for order in (
        np.argsort(gaps, kind="stable"),
        np.arange(len(days)),
        np.arange(len(days))[::-1],
    ):
        chosen += order[np.unique(groups[order], return_index=True)[1]].tolist()
    return list(dict.fromkeys(chosen))

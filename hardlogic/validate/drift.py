"""How far a table has moved from the training rows. It needs neither those rows nor labels."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, listing, note
from .._literals import number
from .._model import Model
from ..migrations.profiles import coarsened
from ..model.printing import Printer
from ..model.profile import NEW, cases, scores_of, tests_of
from ..model.quality import holding
from ..table.cells import Table
from ..table.columns import UNSEEN, Column
from ..table.columns.reading import read_positions
from . import baseline
from .categories import NewCategories
from .periods import Periods
from .source import Part, Roles, Source, some_of

# By convention, an index below the first is stable, and one above the second is a large shift.
MODERATE_PSI, LARGE_PSI = 0.1, 0.25
# A column's bins are merged until chance alone gives no more than this.
_MOST_CHANCE = MODERATE_PSI / 2


class Shift(NamedTuple):
    """The training rows and the table's rows in each bin. `before` is None if it is not known.
    `usual_new` is the share of rows that have a new category even if nothing shifts."""

    bins: Sequence[str]
    before: np.ndarray | None
    now: np.ndarray
    usual_new: float = 0.0

    @property
    def psi(self) -> float | None:
        """The population stability index, `Σ (now − before) · ln(now / before)` over the shares.

        A bin that is empty on one side gets half a row there, or the other's share if that is less.
        That of new categories gets `usual_new` in place of the half row.
        """
        if self.before is None:
            return None
        used = self.before + self.now > 0
        rows = np.array([self.before, self.now])[:, used]
        totals = rows.sum(axis=1, keepdims=True)
        shares = rows / totals
        is_new = np.array([name == NEW for name in self.bins])[used]
        floors = np.maximum(0.5 / totals, self.usual_new * is_new)
        before, now = np.where(rows > 0, shares, np.minimum(floors, shares[::-1]))
        return float(np.sum((now - before) * np.log(now / before)))

    @property
    def chance(self) -> float:
        """About the mean index of two samples of these sizes from one population."""
        if self.before is None:
            return 0.0
        return self.chance_per_bin * (int(np.count_nonzero(self.before + self.now)) - 1)

    @property
    def chance_per_bin(self) -> float:
        return 0.0 if self.before is None else float(1 / self.before.sum() + 1 / self.now.sum())

    @property
    def size(self) -> str:
        psi = self.psi or 0.0
        return "large" if psi > LARGE_PSI else "moderate" if psi >= MODERATE_PSI else "small"

    def most_changed(self) -> dict[str, Any]:
        return max(self.records(), key=lambda line: abs(line["now"] - line["before"]))

    def records(self) -> list[dict[str, Any]]:
        before = [None] * len(self.bins) if self.before is None else _shares(self.before)
        bins = zip(self.bins, before, _shares(self.now), strict=True)
        return [{"bin": name, "before": old, "now": new} for name, old, new in bins]


def _shares(rows: np.ndarray) -> list[Any]:
    return (rows / rows.sum()).tolist()


class Drift(NamedTuple):
    """A table beside the training rows.

    Attributes:
        scores: Named "points", or "points_CLASS" for each class. Empty if training's are unknown.
        rules: Each one's text, and its coverage `before` and `now`, with the `change`.
        periods: The same for each period that has rows. That of missing values is None.
    """

    rows: int
    columns: dict[str, Shift]
    scores: dict[str, Shift]
    rules: list[dict[str, Any]]
    new_categories: dict[str, dict[str, Any]]
    periods: dict[str | None, Any]

    @property
    def score_psi(self) -> float | None:
        return max((shift.psi or 0.0 for shift in self.scores.values()), default=None)

    def exceeding(self, limit: float) -> list[str]:
        shifts = [*self.columns.items(), *self.scores.items()]
        return [name for name, shift in shifts if (shift.psi or 0) > limit]

    def record(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "rows": self.rows,
            "psi": {name: shift.psi for name, shift in self.columns.items()},
            "score_psi": self.score_psi,
            "rules": self.rules,
            "new_categories": self.new_categories,
            "bins": {name: shift.records() for name, shift in self.columns.items()},
            "score_bins": {name: shift.records() for name, shift in self.scores.items()},
        }


def drift_chunks(
    model: Model, chunks: Iterable[Table], roles: Roles, period: str | None = None
) -> Drift:
    """`roles.by` holds each row's period, or a date that falls into a calendar `period`."""
    if period is not None and roles.by is None:
        raise InputError("a period needs a column of dates; give --by COLUMN (in Python, by=...)")
    # An older file counted its training rows without their weights, so these must match.
    weights = roles.weights if roles.weights or "roles" in model.metadata else False
    own = Roles(group=False, counts=roles.counts, weights=weights, exposure=False, event=False)
    source, whole = Source([model], chunks, own, labelled_only=False), _Tally(model)
    periods = None if roles.by is None else Periods(model, roles.by, period)
    tallies, chunk = defaultdict[int, _Tally](lambda: _Tally(model)), None
    for part in source.parts(read_labels=False):
        whole.add(part)
        if periods and len(part.rows):
            if part.table is not chunk:
                chunk, numbers = part.table, periods.numbers(part.table)
            here = numbers[part.rows]
            for at in np.unique(here).tolist():
                tallies[at].add(some_of(part, here == at))
    found = whole.drift()
    for name, at in periods.in_order() if periods else ():
        if at in tallies:
            found.periods[name] = tallies[at].drift()
    _note_limits(found)
    return found


class _Tally:
    """Counts rows as the model's metadata counted those of training."""

    def __init__(self, model: Model) -> None:
        self._model, self._tests = model, tests_of(model.circuit)
        self._cuts = {k: baseline.finer_cuts(model, c) for k, c in model.circuit.tested.items()}
        self._bands = baseline.score_bands(model) or []
        self._in_bands = [0 * each.rows for each in self._bands]
        self._in_cases: dict[str, Any] = dict.fromkeys(self._cuts, 0)
        self._covered, self._new = np.zeros(model.n_rules), NewCategories()
        self._cases, self._total = 0, 0.0

    def add(self, part: Part) -> None:
        model, values, amounts = self._model, part.values[0], part.amounts.astype(np.float64)
        table = part.table.take(part.rows)
        self._new.add(table, model.circuit.tested, values, part.counts)
        for name, column in model.circuit.tested.items():
            own = values[name]
            if column.levels and not column.part and np.isnan(own).any():
                own = np.where(read_positions(column, table) == UNSEEN, UNSEEN, own)
            labels, case = cases(column, self._tests[name], own, self._cuts[name])
            self._in_cases[name] += np.bincount(case, amounts, len(labels))
        self._cases += int(part.counts.sum())
        self._total += amounts.sum()
        self._covered += holding(model, values, len(amounts)) @ amounts
        points = scores_of(model, values, len(amounts)) if self._bands else ()
        for each, tally, scores in zip(self._bands, self._in_bands, points, strict=True):
            tally += np.bincount(each.cuts.searchsorted(scores, "right"), amounts, len(tally))

    def drift(self) -> Drift:
        model, unit = self._model, self._cases / self._total
        columns = {name: self._shift(own, unit) for name, own in model.circuit.tested.items()}
        # If a condition has been edited, the counts of the rules and the points may be stale too.
        known = all(shift.before is not None for shift in columns.values())
        edited = not known and "profile" in model.metadata
        names = [f"points_{own}" for own in model.classes] if len(model.base) > 1 else ["points"]
        shifts = [
            Shift(_band_names(each.cuts), each.rows, unit * now)
            for each, now in zip(self._bands, self._in_bands, strict=True)
        ]
        before = None if edited else baseline.rule_coverage(model)
        return Drift(
            self._cases,
            columns,
            dict(zip(names, shifts, strict=True)) if shifts and not edited else {},
            _rules(model, before, self._covered / self._total),
            self._new.record(),
            {},
        )

    def _shift(self, column: Column, unit: float) -> Shift:
        name, now = column.name, unit * self._in_cases[column.name]
        counted = dict(zip(self._binned(column, self._cuts[name])[0], now.tolist(), strict=True))
        usual_new = baseline.share_seen_once(self._model, name)
        for rows in (counted, coarsened(counted)):
            before = baseline.column_rows(self._model, name, [*rows])
            if before is not None:
                shift = Shift([*rows], before, np.array([*rows.values()]), usual_new)
                return self._merged(column, shift) if rows is counted else shift
        return Shift([*counted], None, np.array([*counted.values()]))

    def _merged(self, column: Column, shift: Shift) -> Shift:
        """With as many of the finer cuts, evenly spaced, as so many rows can bear."""
        cuts = self._cuts[column.name]
        excess = math.ceil((shift.chance - _MOST_CHANCE) / shift.chance_per_bin)
        if excess <= 0 or shift.before is None:
            return shift
        spaced = np.linspace(-1, len(cuts), max(0, len(cuts) - excess) + 2)
        kept = spaced[1:-1].round().astype(int)
        ended = np.delete(self._binned(column, cuts)[1], kept)
        starts = np.setdiff1d(np.arange(len(shift.bins)), ended + 1)
        before, now = np.add.reduceat([shift.before, shift.now], starts, axis=1)
        labels = self._binned(column, [cuts[at] for at in kept])[0]
        return Shift(labels, before, now, shift.usual_new)

    def _binned(self, column: Column, cuts: Sequence[float]) -> tuple[list[str], np.ndarray]:
        """The names of the bins, and the one that each cut ends."""
        ends = np.array(cuts, float if column.kind == "number" else int)
        return cases(column, self._tests[column.name], ends, cuts)


def _band_names(cuts: np.ndarray) -> list[str]:
    if not (texts := list(map(number, cuts))):
        return ["any"]
    inner = (f"{low} to under {high}" for low, high in pairwise(texts))
    return [f"under {texts[0]}", *inner, f"{texts[-1]} or more"]


def _rules(model: Model, before: np.ndarray | None, now: np.ndarray) -> list[dict[str, Any]]:
    texts = map(Printer(model.circuit).expression, model.circuit.outputs)
    earlier: list[Any] = [None] * len(now) if before is None else before.tolist()
    return [
        {"rule": text, "before": old, "now": new, "change": None if old is None else new - old}
        for text, old, new in zip(texts, earlier, now.tolist(), strict=True)
    ]


def _note_limits(drift: Drift) -> None:
    lacks_coverage = any(rule["before"] is None for rule in drift.rules)
    unknown = [name for name, shift in drift.columns.items() if shift.before is None]
    lacking = [f"the column(s) {listing(unknown)}"] * bool(unknown)
    lacking += ["the score"] * (not drift.scores) + ["the rules"] * lacks_coverage
    if lacking:
        note(
            f"the model has no training counts for {', '.join(lacking)}, so that drift is "
            "unknown; a JSON file from fit or refit has them, until it is edited"
        )
    each = (drift, *drift.periods.values())
    shifts = [shift for own in each for shift in (*own.columns.values(), *own.scores.values())]
    if (chance := max((shift.chance for shift in shifts), default=0)) > _MOST_CHANCE:
        where = "in a period" if drift.periods else "here"
        note(
            f"with so few rows, {where} or in training, chance alone gives a PSI of about "
            f"{chance:.2f}"
        )

"""How far a table has moved from the training rows. It needs neither those rows nor labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._errors import listing, note
from .._literals import number
from .._model import Model
from ..migrations.profiles import coarsened
from ..model.printing import Printer
from ..model.profile import profile, scores_of
from ..model.quality import holding
from ..table.cells import Table
from . import baseline
from .source import Roles, Source

# By convention, an index below the first is stable, and one above the second is a large shift.
MODERATE_PSI, LARGE_PSI = 0.1, 0.25


class Shift(NamedTuple):
    """The training rows and the table's rows in each bin. `before` is None if it is not known."""

    bins: Sequence[str]
    before: np.ndarray | None
    now: np.ndarray

    @property
    def psi(self) -> float | None:
        """The population stability index, `Σ (now − before) · ln(now / before)` over the shares.

        A bin that is empty on one side gets half a row there, or the other's share if that is less.
        """
        if self.before is None:
            return None
        rows = np.array([self.before, self.now])[:, self.before + self.now > 0]
        totals = rows.sum(axis=1, keepdims=True)
        shares = rows / totals
        before, now = np.where(rows > 0, shares, np.minimum(0.5 / totals, shares[::-1]))
        return float(np.sum((now - before) * np.log(now / before)))

    @property
    def chance(self) -> float:
        """About the mean index of two samples of these sizes from one population."""
        if self.before is None:
            return 0.0
        degrees = np.count_nonzero(self.before + self.now) - 1
        return float(degrees * (1 / self.before.sum() + 1 / self.now.sum()))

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
    """

    rows: int
    columns: dict[str, Shift]
    scores: dict[str, Shift]
    rules: list[dict[str, Any]]
    new_categories: dict[str, dict[str, Any]]

    def record(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "rows": self.rows,
            "psi": {name: shift.psi for name, shift in self.columns.items()},
            "score_psi": max((shift.psi or 0.0 for shift in self.scores.values()), default=None),
            "rules": self.rules,
            "new_categories": self.new_categories,
            "bins": {name: shift.records() for name, shift in self.columns.items()},
            "score_bins": {name: shift.records() for name, shift in self.scores.items()},
        }


def drift_chunks(model: Model, chunks: Iterable[Table], roles: Roles) -> Drift:
    # An older file counted its training rows without their weights, so these must match.
    weights = roles.weights if roles.weights or "roles" in model.metadata else False
    own = Roles(group=False, counts=roles.counts, weights=weights)
    source, total = Source([model], chunks, own, labelled_only=False), 0.0
    bands, cases = baseline.score_bands(model) or [], defaultdict[str, Counter[str]](Counter)
    covered, in_bands = np.zeros(model.n_rules), [0 * each.rows for each in bands]
    for part in source.parts(read_labels=False):
        values, n_rows = part.values[0], len(part.rows)
        for name, rows in profile(model.circuit, values, part.amounts).items():
            cases[name].update(rows)
        total += part.amounts.sum()
        covered += holding(model, values, n_rows) @ part.amounts.astype(np.float64)
        points = scores_of(model, values, n_rows) if bands else ()
        for each, tally, scores in zip(bands, in_bands, points, strict=True):
            tally += np.bincount(each.cuts.searchsorted(scores, "right"), part.amounts, len(tally))
    unit = source.cases / total
    columns = {name: _column_shift(model, name, rows, unit) for name, rows in cases.items()}
    # If a condition has been edited, the counts of the rules and the points may be stale too.
    known = all(shift.before is not None for shift in columns.values())
    edited = not known and "profile" in model.metadata
    names = [f"points_{label}" for label in model.classes] if len(model.base) > 1 else ["points"]
    shifts = [
        Shift(_band_names(b.cuts), b.rows, unit * now)
        for b, now in zip(bands, in_bands, strict=True)
    ]
    before = None if edited else baseline.rule_coverage(model)
    found = Drift(
        source.cases,
        columns,
        dict(zip(names, shifts, strict=True)) if shifts and not edited else {},
        _rules(model, before, covered / total),
        source.new_categories[0].record(),
    )
    _note_limits(found, lacks_coverage=before is None and model.n_rules > 0)
    return found


def _column_shift(model: Model, name: str, counted: Mapping[str, int], unit: float) -> Shift:
    for rows in (counted, coarsened(counted)):
        if (before := baseline.column_rows(model, name, [*rows])) is not None:
            return Shift([*rows], before, unit * np.array([*rows.values()]))
    return Shift([*counted], None, unit * np.array([*counted.values()]))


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


def _note_limits(drift: Drift, lacks_coverage: bool) -> None:
    unknown = [name for name, shift in drift.columns.items() if shift.before is None]
    lacking = [f"the column(s) {listing(unknown)}"] * bool(unknown)
    lacking += ["the score"] * (not drift.scores) + ["the rules"] * lacks_coverage
    if lacking:
        note(
            f"the model has no training counts for {', '.join(lacking)}, so that drift is "
            "unknown; a JSON file from fit or refit has them, until it is edited"
        )
    shifts = [*drift.columns.values(), *drift.scores.values()]
    if (chance := max((shift.chance for shift in shifts), default=0)) > MODERATE_PSI / 2:
        note(
            f"with so few rows, here or in training, chance alone gives a PSI of about {chance:.2f}"
        )

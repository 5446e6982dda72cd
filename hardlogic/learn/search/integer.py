"""Coordinate descent on a score's items and their whole points.

A total takes few values, so each trial is judged exactly from a small table of counts: by its loss
with the scale and origin fitted anew, and by how well it ranks. The loss alone would overlook that
a score's many ties tell no two rows apart.
"""

from typing import NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..data.distillation import DistillationSet
from ..points.calibration import class_weights, fit_lines
from ..solver import NOT_NEGATIVE, NOT_POSITIVE
from .objective import TOLERANCE, Objective
from .rules import HOLE, Rule
from .splits import SplitEvaluator

_STARTS, _SWEEPS, _COLUMNS, _REPLACEMENTS, _AMOUNTS = 3, 4, 5, 10, 11
# Nats for each point, so that of two scores that fit alike the one with smaller points wins.
_PER_POINT = 0.05
# Nats for each pair of a positive row and another that is ranked rightly, times the rows.
_RANKING = 100


class Item(NamedTuple):
    """`rule` is None for an item that may not be replaced. `allowed` are its possible points."""

    rule: Rule | None
    truth: np.ndarray
    allowed: np.ndarray
    length: int = 1
    points: int = 0


class Offer(NamedTuple):
    """Other items are the objective's candidates, at its penalties. None may have the `signs`."""

    objective: Objective
    signs: int


def allowed_points(most: int, signs: int) -> np.ndarray:
    low, high = (most * (not signs & flag) for flag in (NOT_NEGATIVE, NOT_POSITIVE))
    return np.arange(-low, high + 1)


def is_twin(truth: np.ndarray, others: list[Item]) -> bool:
    """A copy of an item, or its opposite, would get round the limit on points."""
    return any(np.ptp((truth ^ other.truth).view(np.int8)) == 0 for other in others)


class IntegerSearch:
    """Without an `offer`, only the points change."""

    def __init__(self, data: Dataset, ridge: float, most: int, offer: Offer | None = None) -> None:
        self._ridge, self._most, self._offer = ridge, most, offer
        self._targets = class_weights(data)
        # On labels, chance alone would move the ranking by far more nats than any item costs.
        is_soft = isinstance(data, DistillationSet)
        self._per_pair = _RANKING / self._targets.sum() if is_soft else 0.0

    def best(self, *starts: tuple[list[Item], np.ndarray]) -> list[Item]:
        """From the best roundings of multiples of some items' real weights."""
        rounded = [items for start in starts for items in self._roundings(*start)]
        return min(map(self._descend, sorted(rounded, key=self._value)[:_STARTS]), key=self._value)

    def _roundings(self, items: list[Item], weights: np.ndarray) -> list[list[Item]]:
        if not np.any(weights):
            return [items]
        sizes = np.arange(1, 1.3 * self._most + 0.5, max(0.1, self._most / 50)) / abs(weights).max()
        ranges = np.array([item.allowed[[0, -1]] for item in items]).T
        roundings = np.unique(np.rint(np.outer(sizes, weights)).clip(*ranges), axis=0).astype(int)
        return [
            [item._replace(points=amount) for item, amount in zip(items, points, strict=True)]
            for points in roundings.tolist()
        ]

    def _table(self, items: list[Item]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct totals, each row's place among them, and each class's weight at each."""
        sums = sum(
            (item.points * item.truth for item in items), np.zeros(self._targets.shape[1], int)
        )
        seen = np.bincount(sums - sums.min()) > 0
        totals, places = sums.min() + np.flatnonzero(seen), (seen.cumsum() - 1)[sums - sums.min()]
        return totals, places, np.array([np.bincount(places, own) for own in self._targets])

    def _cost(self, points: np.ndarray | int, lengths: np.ndarray) -> np.ndarray:
        cost = _PER_POINT * np.abs(points)
        if not self._offer:
            return cost
        objective = self._offer.objective
        return cost + (objective.penalty + objective.per_literal * (lengths - 1)) * (points != 0)

    def _value(self, items: list[Item]) -> float:
        points, lengths = np.array([(item.points, item.length) for item in items]).reshape(-1, 2).T
        totals, _, counts = self._table(items)
        pairs = counts[1] @ (counts[0].cumsum() - counts[0] / 2)
        (loss,), _, _ = fit_lines(totals[None], counts[:, None], self._ridge * points @ points)
        return float(loss - self._per_pair * pairs + self._cost(points, lengths).sum())

    def _descend(self, items: list[Item]) -> list[Item]:
        items, value = list(items), self._value(items)
        for _ in range(_SWEEPS):
            for at, item in enumerate(items):
                items[at] = self._best_item(item, items[:at] + items[at + 1 :])
            before, value = value, self._value(items)
            if value > before - TOLERANCE or (
                self._offer and self._offer.objective.constraints.late
            ):
                break
        return items

    def _best_item(self, item: Item, others: list[Item]) -> Item:
        """The best condition and points for one item, while the others stand."""
        (totals, places, whole), rivals = self._table(others), [item]
        if item.rule is not None:
            rivals += self._replacements(totals, places, whole, others)
        inside = np.array(
            [[np.bincount(places, own * rival.truth) for rival in rivals] for own in self._targets]
        )
        owners = np.repeat(np.arange(len(rivals)), [len(rival.allowed) for rival in rivals])
        points = np.concatenate([rival.allowed for rival in rivals])
        amounts = np.arange(-self._most, self._most + 1)
        pairs = ranked_pairs(totals, whole, inside, amounts)[self._most + points, owners]
        counts = np.concatenate([whole[:, None] - inside, inside], axis=2)[:, owners]
        shifted = np.hstack([totals + 0 * points[:, None], totals + points[:, None]])
        squares = sum(other.points**2 for other in others) + points**2
        losses, slopes, _ = fit_lines(shifted, counts, self._ridge * squares, TOLERANCE)
        lengths = np.array([rival.length for rival in rivals])[owners]
        values = losses - self._per_pair * pairs + self._cost(points, lengths)
        best = np.argmin(np.where(slopes < -1e-9, np.inf, values))
        return rivals[owners[best]]._replace(points=int(points[best]))

    def _replacements(
        self, totals: np.ndarray, places: np.ndarray, whole: np.ndarray, others: list[Item]
    ) -> list[Item]:
        """Of the columns that promise most beside these totals, the conditions that rank best."""
        assert self._offer
        objective, table = self._offer.objective, self._offer.objective.table
        room = objective.constraints.literals - sum(other.length for other in others)
        (costs,) = SplitEvaluator(objective, [HOLE]).costs(room)
        indices, signs = np.flatnonzero(costs < np.inf), table.signs | self._offer.signs
        rows, groups = np.tile(np.arange(len(places)), 2), np.r_[places, places + len(totals)]
        counts = table.conditions.counts(rows, groups, self._targets.ravel(), whole.size)
        inside = counts[:, indices].reshape(*whole.shape, len(indices)).clip(0, whole[..., None])
        held, mass = inside.sum(axis=0), whole.sum(axis=0) + 1e-9
        rates = whole[1] / mass
        slopes = inside[1].sum(axis=0) - rates @ held
        curvatures = rates * (1 - rates) @ (held * (1 - held / mass[:, None]))
        gains = slopes**2 / (abs(curvatures) + self._ridge) / 2
        gains[signs[indices] & np.where(slopes > 0, NOT_POSITIVE, NOT_NEGATIVE) > 0] = 0
        columns = table.conditions.columns[indices]
        leading = list(dict.fromkeys(columns[np.argsort(-gains)].tolist()))[:_COLUMNS]
        found = np.flatnonzero(np.isin(columns, leading) & (gains > 0))
        amounts = np.unique(np.linspace(-self._most, self._most, _AMOUNTS).round())
        pairs = ranked_pairs(totals, whole, inside[..., found].mT, amounts)
        promise = gains[found] + self._per_pair * pairs.max(axis=0) - costs[indices[found]]
        fresh: list[Item] = []
        for index in indices[found[np.argsort(-promise)[: 2 * _REPLACEMENTS]]].tolist():
            rule = table.candidate(index)
            if objective.allows(rule) and not is_twin(table.truth(rule), others + fresh):
                allowed = allowed_points(self._most, signs[index])
                fresh.append(Item(rule, table.truth(rule), allowed, table.length(rule)))
        return fresh[:_REPLACEMENTS]


def ranked_pairs(
    totals: np.ndarray, whole: np.ndarray, inside: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """The weight of the pairs in which the positive row has more points, a tie counting half, if
    each rule's rows got each of these `points` more, `(points, rules)`.

    Args:
        whole: Each class's weight at each total, `(2, totals)`.
        inside: That of each rule's rows, `(2, rules, totals)`.
    """
    outside, none = whole[:, None] - inside, np.zeros(1)

    def pairs(hits: np.ndarray, others: np.ndarray, leads: np.ndarray) -> np.ndarray:
        below = np.pad(others.cumsum(axis=1), ((0, 0), (1, 0)))
        sides = (
            below[:, totals.searchsorted(totals + leads[:, None], side)]
            for side in ("left", "right")
        )
        return np.einsum("rt,rpt->pr", hits, sum(sides)) / 2

    level = pairs(inside[1], inside[0], none) + pairs(outside[1], outside[0], none)
    return level + pairs(inside[1], outside[0], points) + pairs(outside[1], inside[0], -points)

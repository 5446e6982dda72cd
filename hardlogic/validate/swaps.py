"""The rows that two models decide differently, and the rules that move them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._model import Model
from ..model.printing import Printer
from ..table.labels import has_label
from .source import Part

BASE = "(base points and cut-off)"
_DIRECTIONS = ("lower", "higher")


class Changes(NamedTuple):
    """The rows of a part that change.

    Attributes:
        rows: Their positions in the part.
        before: The first model's prediction for each, and `after` the second's.
        rules: The text of the rule that does most to move each.
    """

    rows: np.ndarray
    before: list[Any]
    after: list[Any]
    rules: list[str]


class Swaps:
    """A rule's push on a row is what it adds to the new class's lead over the old one, in log-odds,
    in the second model less in the first. Rules with the same text are one rule.

    Args:
        orders: For each model, where the first one's classes stand among its own.
    """

    def __init__(self, models: Sequence[Model], orders: Sequence[list[int]]) -> None:
        self._models, self._classes = models, models[0].classes
        texts = [list(map(Printer(m.circuit).expression, m.circuit.outputs)) for m in models]
        self._texts = [*dict.fromkeys([*texts[0], *texts[1]]), BASE]
        numbers = {text: at for at, text in enumerate(self._texts)}
        self._numbers = [[numbers[text] for text in [*own, BASE]] for own in texts]
        self._weights = [_weights(m)[:, order] for m, order in zip(models, orders, strict=True)]
        self._totals = defaultdict[tuple[int, int], Counter[str]](Counter)
        self._rules = defaultdict[tuple[int, int], Any](lambda: np.zeros((2, len(self._texts))))

    def add(self, part: Part, before: np.ndarray, after: np.ndarray) -> Changes:
        """Predictions are positions among the first model's classes, or a regression's values."""
        if self._classes:
            rows = np.flatnonzero(before != after)
            old, new = before[rows].astype(np.intp), after[rows].astype(np.intp)
            shown = [[self._classes[at] for at in own.tolist()] for own in (old, new)]
        else:
            rows = np.flatnonzero(~np.isclose(before, after, rtol=1e-12, atol=0))
            new = (after[rows] > before[rows]).astype(np.intp)
            old, shown = 1 - new, [before[rows].tolist(), after[rows].tolist()]
        pushes = self._pushes(part, rows, old, new)
        main, counts, labels = pushes.argmax(axis=0), part.counts[rows], part.labels[rows]
        width = max(2, len(self._classes))
        for kind in np.unique(kinds := old * width + new).tolist():
            own, key = kinds == kind, divmod(kind, width)
            self._rules[key][0] += np.bincount(main[own], counts[own], len(self._texts))
            self._rules[key][1] += (pushes[:, own] > 0) @ counts[own].astype(np.float64)
            tallies = {"rows": own}
            if self._classes:
                tallies["labelled"] = own & has_label(labels)
                tallies |= {"now_right": own & (labels == new), "now_wrong": own & (labels == old)}
            self._totals[key].update({name: int(counts @ at) for name, at in tallies.items()})
        return Changes(rows, shown[0], shown[1], [self._texts[at] for at in main.tolist()])

    def _pushes(self, part: Part, rows: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """`(texts, rows)`."""
        sides = np.zeros((2, len(self._texts), len(rows)))
        for at, model in enumerate(self._models):
            values = {name: column[rows] for name, column in part.values[at].items()}
            truths = [*model.circuit.truth(values, len(rows)), 1.0]
            for number, truth, weights in zip(
                self._numbers[at], truths, self._weights[at], strict=True
            ):
                sides[at, number] += truth * (weights[new] - weights[old])
        return np.where(np.isclose(sides[0], sides[1], rtol=1e-12, atol=0), 0, sides[1] - sides[0])

    def records(self) -> list[dict[str, Any]]:
        """Each kind of swap, the commonest first."""
        found = [
            {**self._ends(*key), **totals, "rules": self._rule_records(*self._rules[key])}
            for key, totals in sorted(self._totals.items())
        ]
        return sorted(found, key=lambda swap: -swap["rows"])

    def _ends(self, old: int, new: int) -> dict[str, Any]:
        if not self._classes:
            return {"swap": _DIRECTIONS[new]}
        ends, positive = (self._classes[old], self._classes[new]), self._models[0].positive
        swap = "across" if positive is None else "in" if ends[1] == positive else "out"
        return {"swap": swap, "from": ends[0], "to": ends[1]}

    def _rule_records(self, main: np.ndarray, pushed: np.ndarray) -> list[dict[str, Any]]:
        first, second = map(set, self._numbers)
        return [
            {
                "rule": self._texts[at],
                "model": "first" if at not in second else "both" if at in first else "second",
                "main_rows": int(main[at]),
                "rows": int(max(main[at], pushed[at])),
            }
            for at in np.lexsort([-pushed, -main]).tolist()
            if main[at] or pushed[at]
        ]


def _weights(model: Model) -> np.ndarray:
    """`(rules + 1, classes)`: what each rule and then the base give towards the decision.
    A regression's two classes are `_DIRECTIONS`."""
    constant = np.add(model.base, model.offsets) - (model.origin if model.is_regression else 0)
    points = np.array([*model.rule_points, constant], np.float64) / model.scale
    if len(model.base) > 1:
        return points
    return points * ([label == model.positive for label in model.classes] or [False, True])

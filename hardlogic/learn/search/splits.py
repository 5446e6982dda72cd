"""Trying every candidate in the holes of many templates at once."""

from collections.abc import Sequence

import numpy as np

from .objective import Effects, Objective
from .rules import HOLE, Rule, fill

# Templates are taken in batches, so that their histograms stay in the processor's cache.
_BATCH = 32


class SplitEvaluator:
    """With the candidate `c` in its hole, a template's truth is `low + (high − low) · c`, where
    `low` and `high` are its truth with the hole false and true. That holds for every kind of gate.

    Attributes:
        pivotal: `high − low`, `(templates, rows)`.
    """

    def __init__(self, objective: Objective, templates: Sequence[Rule]) -> None:
        self._objective, self.templates = objective, templates
        truth = objective.table.truth
        self._low = np.array([truth(template) for template in templates])
        high = np.array([truth(template, True) for template in templates])
        self.pivotal = high.astype(np.float32)
        # An AND with a false input is false, so most batches need no `low`.
        self._has_low = bool(self._low.any())
        if self._has_low:
            self.pivotal -= self._low

    def sums(self, amounts: np.ndarray, pivotal_only: bool = False) -> np.ndarray:
        """From `(templates, rows)`, the sums over each filled template, `(templates, candidates)`.
        `pivotal_only` counts just the rows that the candidate decides."""
        offsets = np.vecdot(self._low, amounts) if self._has_low and not pivotal_only else 0.0
        return self._objective.table.conditions.sums(self.pivotal * amounts, offsets)

    def losses(self, effects: Effects, rules: list[int]) -> np.ndarray:
        """Those of each filled template in the place of its rule, `(templates, candidates)`."""
        slopes = effects.slopes[rules]
        if effects.curvatures is None:
            return self.sums(slopes)
        ends = self._low.astype(np.float32), self._low + self.pivotal
        curvatures = effects.curvatures[rules]
        low, high = (truth * (slopes - curvatures * (1 - truth)) for truth in ends)
        return self._objective.table.conditions.sums(high - low, low.sum(axis=1))

    def costs(self, most_literals: np.ndarray | float) -> np.ndarray:
        """The penalty on each filled template, or infinity if it is plainly not allowed."""
        objective, table, limits = (
            self._objective,
            self._objective.table,
            self._objective.constraints,
        )
        further = np.where(objective.usable, objective.per_literal * table.lengths, np.inf)
        own = np.array(list(map(objective.length_cost, self.templates)), np.float32)
        costs = own[:, None] + further.astype(np.float32)
        room = np.minimum(most_literals, limits.length)
        rooms = room - np.array(list(map(table.length, self.templates)))
        longest = table.lengths.max()
        for template, row, room in zip(self.templates, costs, rooms, strict=True):
            if room < longest:
                row[table.lengths > room] = np.inf
            if template == HOLE:
                rare = table.supports < table.common_support
                row[rare] = np.maximum(row, objective.rare_penalty * table.lengths)[rare]
                row[table.supports < objective.least_support] = np.inf
            elif (fitting := table.forms.fitting_candidates(template, limits.form)) is not None:
                row[~fitting] = np.inf
        if limits.coverage:
            costs[~limits.covers(self.sums(table.cases), table.data.n_cases)] = np.inf
        return costs

    def fill(self, template: int, candidate: int) -> Rule:
        return fill(self.templates[template], self._objective.table.candidate(int(candidate)))


def batches(count: int) -> list[slice]:
    """Of about equal size."""
    n_batches = -(-count // _BATCH)
    ends = [count * number // n_batches for number in range(1, n_batches + 1)]
    return list(map(slice, [0, *ends], ends))

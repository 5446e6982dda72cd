"""The search for rules of which only the first that holds counts.

It has the candidates, histograms and complexity of the search for added rules. But each row lies in
one branch, so the loss of every trial, with all rates fitted anew, follows exactly from counts.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..points.calibration import class_weights
from ..solver import NOT_POSITIVE
from .branch_losses import PRIOR_CASES, BranchLoss, from_end
from .objective import TOLERANCE, Objective
from .rules import HOLE, Gate, Rule, all_of, fill, replacements, shortenings

Rules = tuple[Rule, ...]

_BEAM_WIDTH, _LEADS, _BEAM_DEPTH, _EDIT_EVERY, _SWEEPS = 6, 2, 4, 4, 2


class _Trial(NamedTuple):
    value: float
    rule: Rule
    position: int


class _Found(NamedTuple):
    """Rules to insert, and others that are only worth making longer."""

    trials: list[_Trial]
    leads: list[_Trial]


def branch_counts(truth: Sequence[np.ndarray] | np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each class's weight in each branch and in the `else`, `(1 + rules, classes)`, from its weight
    in each row, `(classes, rows)`."""
    branch = _branch_of_row(truth, targets.shape[1])
    return np.array([np.bincount(branch, own, len(truth) + 1) for own in targets]).T


def label_weights(data: Dataset) -> np.ndarray:
    """Each class's weight in each row, by its label or by its soft target. Of two classes, the
    positive one is the second."""
    return class_weights(data) if len(data.classes) == 2 else data.weights * data.targets


def branch_rates(counts: np.ndarray) -> np.ndarray:
    shares = (counts.sum(axis=0) + 1e-9) / counts.sum()
    return (counts + PRIOR_CASES * shares) / (counts.sum(axis=1, keepdims=True) + PRIOR_CASES)


def _branch_of_row(truth: Sequence[np.ndarray] | np.ndarray, n_rows: int) -> np.ndarray:
    branch, passed = np.zeros(n_rows, np.uint16), np.ones(n_rows, bool)
    for holds in truth:
        passed &= ~holds
        branch += passed
    return branch.astype(np.intp)


def _leading(trials: list[_Trial], count: int) -> dict[Rule, None]:
    rules = dict.fromkeys(each.rule for each in sorted(trials, key=lambda each: each.value))
    return dict.fromkeys(list(rules)[:count])


def _surprises(whole: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The chi-square of each candidate's rows against their branches' rates, for each class of
    which they have too many. A rule may be of no use as it is, and yet a good start."""
    rows, held = whole.sum(axis=1) + 1e-9, inside.sum(axis=1)
    rates = whole[..., 0] / rows
    spare = inside.sum(axis=0) - rates.T @ held
    variances = (rates * (1 - rates)).T @ (held * (1 - held / rows))
    return spare.clip(0) ** 2 / (abs(variances) + 1)


@dataclass(frozen=True)
class OrderedSearch:
    """Inserts, edits and drops ANDs.

    Attributes:
        targets: Each class's weight in each row, `(classes, rows)`.
    """

    objective: Objective
    targets: np.ndarray
    loss: BranchLoss

    def __call__(self, rules: Rules) -> float:
        """The loss plus the complexity, or infinity for rules that are not allowed."""
        objective, data = self.objective, self._data
        truth = list(map(objective.table.truth, rules))
        counts, n_kept = branch_counts(truth, self.targets), objective.constraints.n_kept
        if not all(map(self._allows, rules[n_kept:])):
            return math.inf
        if objective.constraints.coverage and len(rules) > n_kept:
            cases = np.bincount(_branch_of_row(truth, data.n_rows), data.cases, len(counts))
            if cases[n_kept:].min() < objective.constraints.coverage * data.n_cases:
                return math.inf
        return self.loss(counts[..., None]) + sum(map(objective.length_cost, rules))

    def run(self, rules: Rules) -> Rules:
        """From these rules, of which the kept ones come first."""
        shares = self.targets / self.targets.sum(axis=0)
        if np.ptp(shares, axis=1).max() < 1e-6:  # no rule can tell any rows apart
            return rules[: self.objective.constraints.n_kept]
        if not self.objective.table.conditions.bins:
            return rules
        rules = self._trim(rules)
        for _ in range(_SWEEPS):
            before, added = self(rules), 0
            while not (self.objective.constraints.late and rules):
                if self(grown := self._trim(self._grow(rules))) > self(rules) - TOLERANCE:
                    break
                added += 1
                rules = grown if added % _EDIT_EVERY else self._edit(grown)
            rules = self._edit(rules)
            if self(rules) > before - TOLERANCE:
                break
        return rules

    @property
    def _data(self) -> Dataset:
        return self.objective.table.data

    def _allows(self, rule: Rule) -> bool:
        """A rare rule gains little on soft targets, unless the evidence for it is strong."""
        table = self.objective.table
        is_plain = table.forms.of(rule) <= self.objective.constraints.form
        return is_plain and table.support(rule) >= table.least_support

    def _grow(self, rules: Rules) -> Rules:
        """With the best new rule that a beam search finds, even past the budget."""
        limits = self.objective.constraints
        stems, found = [HOLE], list[_Trial]()
        for _ in range(int(min(_BEAM_DEPTH, limits.length, limits.literals))):
            trials, leads = self._insertions(rules, stems, _BEAM_WIDTH)
            found += trials
            best = _leading(trials, _BEAM_WIDTH - _LEADS) | _leading(leads, _LEADS)
            stems = [all_of(rule, HOLE) for rule in best]  # type: ignore[misc]
        return self._best_of(rules, found)

    def _edit(self, rules: Rules) -> Rules:
        """Each rule in turn may move, and gain, lose or replace a literal."""
        for rule in rules[self.objective.constraints.n_kept :]:
            if rule not in rules or self.objective.constraints.late:
                continue
            rest = tuple(other for other in rules if other != rule)
            stems = [template for _, template in replacements(rule)] + [all_of(rule, HOLE)]
            edited = self._trim(self._best_of(rest, self._insertions(rest, stems, 1).trials))
            rules = min(rules, edited, key=self)
        return rules

    def _best_of(self, rules: Rules, found: list[_Trial]) -> Rules:
        # A threshold on float32 sums may be a hair off, so the exact value has the last word.
        best = sorted(found, key=lambda each: each.value)[:_BEAM_WIDTH]
        trials = ((*rules[: t.position], t.rule, *rules[t.position :]) for t in best)
        return min(trials, key=self, default=rules)

    def _trim(self, rules: Rules) -> Rules:
        """Drop rules and literals that do not pay, and then the weakest until the budget is met."""
        objective, limits = self.objective, self.objective.constraints
        while len(rules) > limits.n_kept:
            value, size, over = self(rules), objective.table.size(rules), len(rules) > limits.rules
            trials = [(self(other), other) for other in self._smaller(rules)]
            lowest, best = min(trials, key=lambda trial: trial[0])
            if lowest < value:
                rules = best
            elif value == math.inf:
                rules = rules[:-1]
            elif objective.within_budget(rules):
                break
            else:
                trials = [trial for trial in trials if not over or len(trial[1]) < len(rules)]
                freed = (max(1, size - objective.table.size(other)) for _, other in trials)
                costs = [
                    (v - value) / (1 if over else n)
                    for (v, _), n in zip(trials, freed, strict=True)
                ]
                rules = trials[int(np.argmin(costs))][1]
        return rules

    def _smaller(self, rules: Rules) -> Iterator[Rules]:
        for at in range(self.objective.constraints.n_kept, len(rules)):
            yield rules[:at] + rules[at + 1 :]
            ands = (r for r in shortenings(rules[at]) if not isinstance(r, Gate) or r.is_and)
            yield from ((*rules[:at], rule, *rules[at + 1 :]) for rule in dict.fromkeys(ands))

    def _insertions(self, rules: Rules, stems: Sequence[Rule], count: int) -> _Found:
        """For each template, the best conditions of `count` columns, each at its best position."""
        objective, table, data = self.objective, self.objective.table, self._data
        conditions, limits = table.conditions, objective.constraints
        truth, n_classes = list(map(table.truth, rules)), len(self.targets)
        groups = n_classes * _branch_of_row(truth, data.n_rows) + np.arange(n_classes)[:, None]
        whole = branch_counts(truth, self.targets).astype(np.float32)[..., None]
        found = _Found([], [])
        for stem in stems:
            rows = np.flatnonzero(table.truth(stem, True))
            members = (
                np.tile(rows, n_classes),
                groups[:, rows].ravel(),
                self.targets[:, rows].ravel(),
            )
            inside = conditions.counts(*members, whole.size).reshape(*whole.shape[:2], -1)
            inside = np.ascontiguousarray(inside).clip(0, whole)
            caught = from_end(inside)
            costs = objective.length_cost(stem) + objective.per_literal * table.lengths
            too_long = table.length(stem) + table.lengths > limits.length
            barred = np.where(
                too_long | ~objective.usable | (table.signs & NOT_POSITIVE > 0), np.inf, 0
            )
            if (fitting := table.forms.fitting_candidates(stem, limits.form)) is not None:
                barred[~fitting] = np.inf
            values = self.loss.inserted(whole, caught, whole - inside)
            values += costs + barred
            values[: limits.n_kept] = np.inf
            if limits.coverage:
                values[caught.sum(axis=1) < limits.coverage * whole.sum()] = np.inf
            found.trials.extend(self._best_by_column(stem, values, count))
            if count > 1:
                surprises = _surprises(whole, inside)[self.loss.sought].max(axis=0)
                found.leads.extend(self._best_by_column(stem, (barred - surprises)[None], _LEADS))
        return found

    def _best_by_column(self, stem: Rule, values: np.ndarray, count: int) -> Iterator[_Trial]:
        """`values` are `(positions, candidates)`."""
        table = self.objective.table
        lowest, starts = values.min(axis=0), table.conditions.first_candidates
        for column in np.argsort(np.minimum.reduceat(lowest, starts[:-1]))[:count].tolist():
            best = starts[column] + lowest[starts[column] : starts[column + 1]].argmin()
            if lowest[best] < np.inf:
                rule = fill(stem, table.candidate(int(best)))
                yield _Trial(float(lowest[best]), rule, int(values[:, best].argmin()))

"""The stepwise engine: adding, dropping and exchanging rules, on a quadratic model of the loss."""

import math
from collections.abc import Iterable

import numpy as np

from ..solver import NOT_NEGATIVE, NOT_POSITIVE, design_of, hessians, ridge_share, shrinkage
from .objective import TOLERANCE, Objective, State
from .redundancy import redundancy
from .rules import Rule

# The positions in the design of the rules that a step takes in or out.
Step = tuple[int, ...]

_ATTEMPTS = 5
# Taking each class alone understates the curvature, by up to 2.
_SOFTMAX_CURVATURE = 1.5


def exchange(objective: Objective, state: State, candidates: Iterable[Rule]) -> State:
    """A better state, or this one. A plan that fails on the true loss is cut in half."""
    fresh = [r for r in dict.fromkeys(candidates) if r not in state.rules and objective.allows(r)]
    plan, most, failed = Plan(objective, state, fresh), math.inf, set[Step]()
    for _ in range(_ATTEMPTS):
        steps: list[Step] = []
        while len(steps) < most and (step := plan.best_step(failed)):
            plan.take(step)
            steps.append(step)
        if not steps:
            break
        trial = plan.fit()
        if objective(trial) < objective(state) - TOLERANCE and objective.may_grow(
            state, trial.rules
        ):
            return trial
        plan.reset()
        most = max(1, len(steps) // 2)
        if len(steps) == 1:
            failed.add(steps[0])
    return state


def drop_weakest(objective: Objective, state: State, count: int) -> State:
    """Without the `count` rules that gain least for their complexity."""
    plan = Plan(objective, state, [])
    for _ in range(count):
        plan.take((int(plan.worths().argmin()),))
    return plan.fit()


class Plan:
    """Stepwise regression on a state's rules and some candidates, with each score taken alone.

    The table holds the normal equations, swept on the active rules. It shows what a step would
    change with all weights fitted anew, and no step looks at a row.
    """

    def __init__(self, objective: Objective, state: State, candidates: list[Rule]) -> None:
        table, at, n_own = objective.table, state.solution.at, len(state.rules)
        self._objective, self._rules = objective, [*state.rules, *candidates]
        design = design_of(list(map(table.truth, self._rules)), table.data.n_rows)
        self._weights = weights = np.pad(state.weights, ((0, len(candidates)), (0, 0)))
        ridges, shares = objective.ridges(self._rules), ridge_share(weights)
        curvature = _SOFTMAX_CURVATURE if len(at.scores) > 1 else 1
        grams = hessians(design, curvature * at.hessian, ridges * shares)
        gradient = design @ at.gradient.T + ridges * shares * weights
        right_sides = grams @ weights.T[..., None] - gradient.T[..., None]
        equations, own = np.concatenate([grams, right_sides], axis=2), np.arange(1 + n_own)
        self._first = _sweep(equations, own), np.arange(len(design)) <= n_own
        self.reset()

        self._free = np.arange(len(design)) > objective.constraints.n_kept
        self._lengths = np.array([0, *table.marginal_lengths(state.rules, candidates)])
        self._room = objective.constraints.literals - table.size(state.rules)
        self._room += self._lengths[own].sum()
        self._signs = np.array([0, *map(table.forbidden, self._rules)])
        # A candidate's entry in the table has the sign of the weight that it would get.
        clashes = redundancy(design[1:], self._table[:, 1:, -1].T, table.cases, n_own)
        shared = self._lengths[1:] - list(map(table.length, self._rules))
        costs = objective.costs(self._rules, design, at) + objective.per_literal * (
            clashes + shared
        )
        # Dropping a rule also saves the part of its shrinkage that the parabola does not hold.
        rest = (ridges * (shrinkage(weights) - shares * weights**2 / 2)).sum(axis=1)
        self._costs = np.r_[1, costs.clip(0)] + rest
        # Where rows are all but certain the loss is flat, and the parabola thinks their rule idle.
        self._steepness, rows = np.ones(len(design)), own[1:]
        true = np.vecdot(state.design[1:], objective.loss.changes(at, -state.weights[1:]))
        modelled = (grams[:, rows, rows] * state.weights[1:].T ** 2).sum(axis=0) / 2
        self._steepness[rows] = np.maximum(true / (modelled + 1e-9), 1)

    def reset(self) -> None:
        self._table, self._active = self._first[0], self._first[1].copy()
        # A rule that has gone out stays out, or a plan could go round in circles.
        self._waiting = ~self._active

    def take(self, step: Step) -> None:
        self._table = _sweep(self._table, np.array(step))
        self._active[list(step)] ^= True
        self._waiting[list(step)] = False

    def fit(self) -> State:
        rules = [self._rules[at] for at in np.flatnonzero(self._active[1:])]
        starts = self._table[:, self._active, -1].T, self._weights[self._active]
        return self._objective.fit(rules, *starts)

    def worths(self) -> np.ndarray:
        """What each rule gains for its cost. It is infinite for those that cannot be dropped."""
        worths = self._steepness * _amounts(self._table) / (self._costs + 1e-9)
        return np.where(self._active & self._free, worths, np.inf)

    def best_step(self, failed: set[Step]) -> Step | None:
        """The best addition or removal, or else the best exchange."""
        active, limits = self._active, self._objective.constraints
        room, full = self._room - self._lengths[active].sum(), active.sum() > limits.rules
        changes = (self._steepness * _amounts(self._table) - self._costs) * np.where(active, 1, -1)
        fits = self._waiting & (self._lengths <= room) & ~self._breaks(self._table[0, :, -1])
        barred = ~(fits | active & self._free)
        barred[[step[0] for step in failed if len(step) == 1]] = True
        changes[barred] = np.inf
        possible = np.where(active, changes, np.inf) if full else changes
        if possible.min() < -TOLERANCE:
            return (int(possible.argmin()),)
        # Where the rules are used up, a free place is worth the best addition.
        return self._best_exchange(room, -changes[~active].min(initial=0), failed)

    def _best_exchange(self, room: float, place: float, failed: set[Step]) -> Step | None:
        """One rule in, and one out."""
        table, costs = self._table, self._costs + place
        old, new = np.flatnonzero(self._active & self._free), np.flatnonzero(self._waiting)
        if not (old.size and new.size):
            return None
        pivots, pulls = table[:, None, new, new], table[:, None, new, -1]
        shares = table[:, old[:, None], new]
        # Those of each old rule once each new one is in, `(scores, old, new)`.
        weights = table[:, old, -1:] - shares * pulls / pivots
        variances = table[:, old, old][..., None] + shares**2 / pivots
        adding = costs[new] - _amounts(table)[new]
        dropping = (weights**2 / variances).sum(axis=0) / 2 - costs[old, None]

        swaps = adding + dropping
        freed = table[0, old, -1] / table[0, old, old]
        wrong = self._breaks(pulls[0] + shares[0] * freed[:, None], new)
        swaps[wrong | (self._lengths[new] - self._lengths[old, None] > room)] = np.inf
        for at in np.flatnonzero(swaps < -TOLERANCE)[np.argsort(swaps[swaps < -TOLERANCE])]:
            if (step := (int(new[at % len(new)]), int(old[at // len(new)]))) not in failed:
                return step
        return None

    def _breaks(
        self, weights: np.ndarray, rules: np.ndarray | int | slice = slice(None)
    ) -> np.ndarray:
        return self._signs[rules] & np.where(weights > 0, NOT_POSITIVE, NOT_NEGATIVE) > 0


def _amounts(table: np.ndarray) -> np.ndarray:
    """How much lower the loss is with each rule than without it."""
    return (table[..., -1] ** 2 / table.diagonal(0, 1, 2)).sum(axis=0) / 2


def _sweep(table: np.ndarray, rules: np.ndarray) -> np.ndarray:
    """Goodnight's sweep operator, which undoes itself, on a block of rules."""
    rows, columns = table[:, rules], table[:, :, rules]
    inverse = np.linalg.inv(rows[:, :, rules]) if len(rules) > 1 else 1 / rows[:, :, rules]
    rows = inverse @ rows
    swept = table - (columns @ rows if len(rules) > 1 else columns * rows)
    swept[:, rules], swept[:, :, rules] = rows, -columns @ inverse
    swept[:, rules[:, None], rules] = inverse
    return swept

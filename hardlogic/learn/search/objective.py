"""What the search lowers, in nats: the loss, a penalty on complexity, and shrinkage."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..constraints import NEITHER, Constraints, Form
from ..losses import Evaluation, Loss
from ..solver import Solution, design_of, first_weights, ridge_terms, scores_of, solve
from .literals import LiteralTable
from .redundancy import redundancy
from .rules import Rule

# Gains of fewer nats than this are not pursued.
TOLERANCE = 0.02
# A graded rule's share of the ridge. It stands for a staircase of many small steps, which would be
# shrunk far less than their sum.
RAMP_RIDGE = 0.05


class State(NamedTuple):
    """Rules, of which the kept ones come first, with their design and their fitted weights.

    Attributes:
        clashes: The pairs of rules that offset or repeat each other.
        inflation: Each rule's `variance_inflation`.
    """

    rules: tuple[Rule, ...]
    design: np.ndarray
    solution: Solution
    clashes: int
    inflation: np.ndarray

    @property
    def weights(self) -> np.ndarray:
        return self.solution.weights


class Effects(NamedTuple):
    """How each row's loss depends on some rules' truth `t`, both `(rules, rows)`: it is
    `slopes · t − curvatures · t (1 − t)`, but for a constant. Crisp rules need no `curvatures`."""

    slopes: np.ndarray
    curvatures: np.ndarray | None

    def of(self, rule: int, truth: np.ndarray) -> float:
        """The loss if the rule at this place had this truth."""
        if self.curvatures is None:
            return float(truth @ self.slopes[rule])
        return float(truth @ self.slopes[rule] - (truth * (1.0 - truth)) @ self.curvatures[rule])


@dataclass(frozen=True, kw_only=True)
class Objective:
    """The objective at one point of the path.

    Attributes:
        penalty: λ, the nats that a rule of one literal must gain.
        per_literal: What each further literal must gain, and each nested gate and redundant pair.
        rare_penalty: The least that each literal of a rare rule must gain.
        ridge: The strength of the weights' shrinkage.
        significant: Rules that the real rows have shown beyond doubt. They may have any form, and
            on a teacher's targets only they may be rare.
        is_distilled: Whether the targets are a teacher's.
        is_shrunk: Whether that teacher is our own, which shrinks every effect.
    """

    table: LiteralTable
    loss: Loss
    constraints: Constraints
    penalty: float
    per_literal: float
    ridge: float
    rare_penalty: float = 0.0
    significant: frozenset[Rule] = frozenset()
    is_distilled: bool = False
    is_shrunk: bool = False

    def __call__(self, state: State) -> float:
        rules, table = state.rules, self.table
        shared = table.size(rules) - sum(map(table.length, rules))
        complexity = float(state.inflation @ list(map(self.complexity, rules)))
        return state.solution.value + complexity + self.per_literal * (state.clashes + shared)

    def length_cost(self, rule: Rule) -> float:
        """The penalty for a rule or a template that is not rare."""
        further = self.table.length(rule) - 1 + self.table.forms.nesting(rule)
        return self.penalty + self.per_literal * further

    def complexity(self, rule: Rule) -> float:
        if self.table.is_rare(rule):
            return max(self.length_cost(rule), self.rare_penalty * self.table.length(rule))
        return self.length_cost(rule)

    def costs(self, rules: Sequence[Rule], design: np.ndarray, at: Evaluation) -> np.ndarray:
        """What each rule must gain, given how noisy its rows are."""
        return self._inflation(design, at) * list(map(self.complexity, rules))

    def ridges(self, rules: Sequence[Rule]) -> np.ndarray:
        """On each weight, the base's too."""
        ridges = ridge_terms((1 + len(rules), self.loss.n_scores), self.ridge)
        if self.table.graded:
            ridges[[False, *map(self.table.is_graded, rules)]] *= RAMP_RIDGE
        return ridges

    def allows(self, rule: Rule) -> bool:
        """Whether the rule may stand in a model, given the room and points of the right sign."""
        table, limits = self.table, self.constraints
        if table.length(rule) > limits.length or table.forbidden(rule) == NEITHER:
            return False
        if rule in self.significant:
            return True
        if table.forms.of(rule) > limits.form or not table.forms.is_readable(rule):
            return False
        if limits.form == Form.SINGLE and not table.is_one_condition(rule):
            return False
        return table.support(rule) >= self.least_support

    @cached_property
    def usable(self) -> np.ndarray:
        """Whether a new rule may have each candidate. Singling out one value of a number is more
        often chance than sense, so in plain rules it takes strong evidence."""
        table, conditions = self.table, self.table.conditions
        if self.constraints.form > Form.PLAIN:
            return table.supports > 0
        barred = conditions.negated if self.is_significant else True
        return (table.supports > 0) & ~(conditions.is_value & barred)

    @property
    def is_significant(self) -> bool:
        """Whether a rule that pays for itself is beyond chance."""
        return not self.is_distilled and self.penalty >= self.rare_penalty

    @property
    def least_support(self) -> float:
        """The independent cases that must meet a new rule, and fail it."""
        table, data = self.table, self.table.data
        least = max(table.least_support, self.constraints.coverage * data.evidence * data.n_cases)
        return max(least, table.common_support) if self.is_distilled else least

    def within_budget(self, rules: Sequence[Rule]) -> bool:
        limits = self.constraints
        return len(rules) <= limits.rules and self.table.size(rules) <= limits.literals

    def may_grow(self, state: State, rules: Sequence[Rule]) -> bool:
        """Whether these rules are within the budget of literals, or no further over it."""
        size = self.table.size
        return size(rules) <= max(self.constraints.literals, size(state.rules))

    def is_full(self, rules: Sequence[Rule]) -> bool:
        limits = self.constraints
        return len(rules) >= limits.rules or self.table.size(rules) >= limits.literals

    def effects(self, state: State, positions: Sequence[int]) -> Effects:
        """Of the rules at these positions, with every weight held."""
        rows, changes, at = 1 + np.array(positions, int), self.loss.changes, state.solution.at
        weights, truth = state.weights[rows], state.design[rows]
        more, less = changes(at, weights), changes(at, -weights)
        both = more + less
        return Effects(more - truth * both, both / 2 if self.table.graded else None)

    def kept_rules(self) -> list[Rule]:
        keep = self.constraints.keep
        return [] if keep is None else self.table.closed(keep)

    def fit(self, rules: Sequence[Rule], *starts: np.ndarray) -> State:
        """Fit the weights, from the best of these starts or from the baseline. A rule whose weight
        would break a monotonic constraint is dropped, or gets none if it must be kept."""
        table, loss = self.table, self.loss
        design = design_of(list(map(table.truth, rules)), table.data.n_rows)
        start = starts[0] if starts else first_weights(loss, len(design))
        if len(starts) > 1:
            start = min(starts, key=lambda weights: loss.mean(scores_of(design, weights)))
        signs, ridges = [0, *map(table.forbidden, rules)], self.ridges(rules)[1:]
        solution = solve(loss, design, start, ridges, signs=signs, tolerance=TOLERANCE)
        stays = np.count_nonzero(solution.weights, axis=1) > 0
        stays[: 1 + self.constraints.n_kept] = True
        if not stays.all():
            rules, design = list(compress(rules, stays[1:])), design[stays]
            solution = solution._replace(weights=solution.weights[stays])
        clashes = redundancy(design[1:], solution.weights[1:], table.cases, len(rules))
        inflation = self._inflation(design, solution.at)
        return State(tuple(rules), design, solution, int(clashes.sum()) // 2, inflation)

    def _inflation(self, design: np.ndarray, at: Evaluation) -> np.ndarray:
        # A teacher's targets have no noise for unequal weights to amplify.
        per_case = None if self.is_distilled else self.table.data.weight_per_case
        return variance_inflation(self.loss, design[1:], at, per_case)


def variance_inflation(
    loss: Loss, truth: np.ndarray, at: Evaluation, per_case: np.ndarray | None
) -> np.ndarray:
    """How much more each rule's weight varies than the loss's one dispersion says, at least 1.

    This is White's sandwich estimate. Where a regression's noise is skewed or uneven, or cases
    have unequal weights `per_case`, a rule around a few large errors or heavy cases gains much by
    chance, and must gain so many times more.
    """
    if not loss.has_dispersion and per_case is None:
        return np.ones(len(truth))
    gradient, hessian = at.gradient[0].astype(float), at.hessian.sum(axis=0, dtype=float)
    if loss.has_dispersion:
        squares = np.array([gradient**2, gradient * hessian, hessian**2]) / loss.weight
    else:
        squares = np.pad(hessian[None], ((0, 2), (0, 0)))
    if per_case is not None:
        squares *= per_case
    moments = np.array([gradient, hessian, *squares])
    # In units that keep them inside float32's range, however exact the fit.
    totals, units = moments.sum(axis=1), abs(moments).max(axis=1) + 1e-300
    inside = truth @ (moments.T / units).astype(np.float32) * units
    variances, curvatures = np.zeros((2, len(truth)))
    for side, other in ((inside, totals - inside), (totals - inside, inside)):
        slope, curvature, squared_gradient, product, squared_hessian = side.T
        step, leverage = slope / (abs(curvature) + 1e-12), (other[:, 1] / totals[1]) ** 2
        # What is left of the errors once each side has its own weight.
        variances += leverage * (squared_gradient - 2 * step * product + step**2 * squared_hessian)
        curvatures += leverage * abs(curvature)
    return np.maximum(variances / (curvatures + 1e-12), 1)

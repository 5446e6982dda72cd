"""The literals of one search, and what rules made of them mean: their truth, length and signs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, reduce
from operator import and_, or_, xor

import numpy as np

from ...model import gates
from ...model.circuit import Builder, Circuit
from ...table.columns import Column
from ...table.conditions import OPPOSITE, Compare, Condition, Missing, OneOf, Ramp, holds
from ..constraints import NEITHER, Trends, forbidden_signs, mirror
from ..data.bins import BinnedColumn
from ..data.dataset import FEWEST_CASES, Dataset
from ..data.thresholds import shorten_thresholds
from .conditions import Conditions
from .forms import Forms
from .rules import HOLE, PARITY, Gate, Rule, any_of, gate, has_hole, leaves, negate, replace_leaves

_CACHE_BYTES = 2**26
# A network's deeper gates stay closed, since shared ones could unfold without end.
_OPENED_DEPTH = 2
# A rule is rare if fewer cases than this meet it or fail it, and less than this share of them.
_COMMON_CASES, COMMON_SHARE = 30, 0.05


class LiteralTable:
    """Translates between rules, candidates and circuits, on one set of rows.

    Attributes:
        lengths: What each candidate takes of a budget of literals.
        signs: Each candidate's forbidden signs.
        supports: Its `support`.
        least_support: That of any rule.
        common_support: That of a rule which is not rare.
        graded: Whether the table has met a rule that may hold in part.
    """

    def __init__(
        self,
        data: Dataset,
        bins: list[BinnedColumn],
        trends: Trends,
        earlier: "LiteralTable | None" = None,
    ) -> None:
        """The rules of an `earlier` table, for other rows or bins, mean the same in this one."""
        self.data, self.conditions = data, Conditions(bins, data.n_rows)
        self.cases, self.graded = data.cases.astype(np.float32), False
        self._builder: Builder = earlier._builder if earlier else Builder(data.columns)
        self._trends, self.forms = trends, Forms(self._builder, self.conditions)
        self._constant = {False: np.zeros(data.n_rows, bool), True: np.ones(data.n_rows, bool)}
        self.truth = lru_cache(max(64, _CACHE_BYTES // data.n_rows))(self._truth)
        self.candidate, self.opposite = cache(self._candidate), cache(self._opposite)
        self.length, self.support = cache(self._length), cache(self._support)
        self.forbidden, self._is_complete = cache(self._forbidden), cache(self._has_no_gaps)
        self.ranks = cache(self._ranks)

        self.least_support = _least_support(data)
        self.common_support = min(_COMMON_CASES, COMMON_SHARE * data.evidence * data.n_cases)
        met = self.conditions.sums(self.cases[None])[0].round()
        self.supports = data.evidence * np.minimum(met, data.n_cases - met)
        self.lengths = self.conditions.lengths
        self.signs = np.zeros(len(self.conditions), int)
        for at, each in enumerate(bins):
            if each.column.name in trends or each.column.input_name in trends:
                own = self.conditions.of_column(at)
                literals = map(self.candidate, range(own.start, own.stop))
                self.signs[own] = list(map(self.forbidden, literals))

    def for_rows(self, data: Dataset, bins: list[BinnedColumn]) -> "LiteralTable":
        return LiteralTable(data, bins, self._trends, self)

    def size(self, rules: Sequence[Rule]) -> int:
        """What these rules take of a budget of literals."""
        return sum(map(self.length, rules))

    def marginal_lengths(self, rules: Sequence[Rule], candidates: Sequence[Rule]) -> list[int]:
        """By how much the `size` would fall without each rule, and rise with each candidate."""
        return list(map(self.length, [*rules, *candidates]))

    def column(self, name: str) -> Column:
        return self._builder.columns[name]

    def is_one_condition(self, rule: Rule) -> bool:
        """Not so `x <= 3 or x is missing`, which is how a negated threshold is printed."""
        return not (
            isinstance(rule, int) and rule < 0 and isinstance(self.condition(rule), Compare)
        )

    def is_rare(self, rule: Rule) -> bool:
        return self.support(rule) < self.common_support

    def _support(self, rule: Rule) -> float:
        """The independent cases that meet it or, if fewer, those that fail it."""
        truth = self.truth(rule)
        met = float(self.cases @ (truth if truth.dtype == bool else truth >= 0.5))
        return self.data.evidence * min(met, self.data.n_cases - met)

    def _truth(self, rule: Rule, hole: bool = False) -> np.ndarray:
        """Booleans or, for a graded rule, numbers from 0 to 1."""
        if isinstance(rule, int):
            return self._evaluate(rule) if rule else self._constant[hole]
        needed, truth = rule.needed, self.truth
        inputs = [truth(x, True) if hole and has_hole(x) else truth(x) for x in rule.inputs]
        if self.graded and any(part.dtype != bool for part in inputs):
            total = np.asarray(np.sum(inputs, axis=0, dtype=np.float32))
            return total % 2 if needed == PARITY else np.clip(total - (needed - 1), 0, 1)
        if needed in (1, len(inputs), PARITY):
            return reduce({1: or_, PARITY: xor}.get(needed, and_), inputs)
        return np.asarray(np.sum(inputs, axis=0, dtype=np.uint16) >= needed)

    def condition(self, literal: int) -> Condition | None:
        return self.forms.condition(literal)

    def literal(self, condition: Condition, negated: bool = False) -> int:
        literal = self._builder.condition(condition)
        return self.opposite(literal) if negated else literal

    def is_graded(self, rule: Rule) -> bool:
        return any(map(self._builder.is_graded, leaves(rule)))

    def negate(self, rule: Rule) -> Rule:
        return negate(rule, self.opposite)

    def mirrored(self, literal: int) -> int:
        """The negation but for a number's gaps, which fail a comparison from either side."""
        if literal > 0 and isinstance(test := self.condition(literal), Compare):
            return self.literal(replace(test, op=OPPOSITE[test.op]))
        return self.opposite(literal)

    def closed(self, circuit: Circuit) -> list[Rule]:
        """Each output as one leaf, which no move can edit."""
        return list(self._builder.adopt(circuit))

    def opened(self, circuit: Circuit) -> list[Rule]:
        """Each output as a tree with the same truth on these rows."""
        return [self._open(literal, _OPENED_DEPTH) for literal in self._builder.adopt(circuit)]

    def circuit(self, rules: Sequence[Rule], n_kept: int, data: Dataset) -> Circuit:
        """After the kept rules, thresholds become the shortest that split `data` alike."""
        used: dict[str, dict[int, Compare]] = {}
        for leaf in (abs(leaf) for rule in rules[n_kept:] for leaf in leaves(rule)):
            if isinstance(test := self.condition(leaf), Compare) and test.op in (">", "<="):
                used.setdefault(test.column, {})[leaf] = test
        short = {}
        for name, tests in used.items():
            values = [test.value for test in tests.values()]
            values = shorten_thresholds(data, self._builder.columns[name], values)
            for (leaf, test), value in zip(tests.items(), values, strict=True):
                short[leaf] = self.literal(replace(test, value=value))
                short[-leaf] = -short[leaf]
        own = (replace_leaves(rule, lambda x: short.get(x, x)) for rule in rules[n_kept:])
        kept = [leaves(rule)[0] for rule in rules[:n_kept]]
        return self._builder.finish([*kept, *map(self._build, own)])

    def _candidate(self, index: int) -> int:
        return self.literal(*self.conditions.condition(index))

    def _opposite(self, literal: int) -> int:
        """The negation on these rows, without a "not" if the column has no gaps."""
        test = self.condition(literal)
        if literal < 0 or test is None or not self._is_complete(test.column):
            return -literal
        if isinstance(test, Compare):
            return self.literal(replace(test, op=OPPOSITE[test.op]))
        if isinstance(test, Ramp):
            return self.literal(Ramp(test.column, test.high, test.low))
        choices = self._builder.columns[test.column].choices
        if isinstance(test, OneOf) and len(choices) == 2 and len(test.values) == 1:
            return self.literal(OneOf(test.column, (choices[choices[0] in test.values],)))
        return -literal

    def _has_no_gaps(self, name: str) -> bool:
        column = self._builder.columns[name]
        return not (column.codes or holds(Missing(name), column, self.data.values[name]).any())

    def _ranks(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A number's distinct values, and each row's position among them or after them."""
        values = self.data.in_order(self._builder.columns[name])
        distinct, ranks = np.unique(values, return_inverse=True)
        return distinct[~np.isnan(distinct)], ranks

    def _evaluate(self, literal: int) -> np.ndarray:
        test, data = self.condition(literal), self.data
        if test is None or isinstance(test, Ramp):
            self.graded |= self._builder.is_graded(literal)
            return self._builder.finish([literal]).truth(data.values, data.n_rows)[0]
        truth = holds(test, self._builder.columns[test.column], data.values[test.column])
        return truth if literal > 0 else ~truth

    def _length(self, rule: Rule) -> int:
        """Printed literals. A hole has none."""
        if isinstance(rule, Gate):
            return sum(map(self.length, rule.inputs))
        if rule == HOLE:
            return 0
        if isinstance(self.condition(rule), Compare):
            return 1 + (rule < 0)
        return self._builder.finish([rule]).n_literals

    def _forbidden(self, rule: Rule) -> int:
        """The signs that the rule's points may not have."""
        if not self._trends or rule == HOLE:
            return 0
        if isinstance(rule, Gate):
            flags = reduce(or_, map(self.forbidden, rule.inputs))
            return NEITHER if flags and rule.needed == PARITY else flags
        if rule < 0:
            return mirror(self.forbidden(-rule))
        node = self._builder.node(rule)
        if isinstance(node, Condition):
            return forbidden_signs(node, self._builder.columns[node.column], self._trends)
        kind = 1 if isinstance(node, gates.AtLeast) else PARITY
        return self.forbidden(Gate(kind, node.inputs)) if node.inputs else 0

    def _open(self, literal: int, depth: int) -> Rule:
        if literal < 0:
            return self.negate(self._open(-literal, depth))
        node = self._builder.node(literal)
        if isinstance(node, OneOf):
            return any_of(*(self.literal(OneOf(node.column, (value,))) for value in node.values))
        if isinstance(node, Condition | gates.Lookup) or not node.inputs or not depth:
            return literal
        inputs = [self._open(part, depth - 1) for part in node.inputs]
        if isinstance(node, gates.Parity):
            return gate(PARITY, inputs)
        plain = set(node.weights) == {1} and 0 < node.count <= len(inputs)
        return gate(node.count, inputs) if plain else literal

    def _build(self, rule: Rule) -> int:
        builder = self._builder
        if isinstance(rule, Gate):
            inputs = list(map(self._build, rule.inputs))
            if rule.needed == PARITY:
                return builder.parity(inputs)
            return builder.at_least(rule.needed, inputs, [1] * len(inputs))
        test = self.condition(rule)
        if rule < 0 and isinstance(test, Compare) and not builder.columns[test.column].codes:
            # A reader would overlook that "not x > 3" takes in the missing values.
            opposite = replace(test, op=OPPOSITE[test.op])
            return builder.any_of([self.literal(opposite), self.literal(Missing(test.column))])
        return rule


def _least_support(data: Dataset) -> float:
    """A tiny table may have smaller rules, and so may a class of three or four cases."""
    least = min(FEWEST_CASES, data.evidence * data.n_cases / 4)
    if not data.classes:
        return least
    class_cases = data.evidence * np.bincount(data.labels, data.cases)
    return float(class_cases[class_cases >= 3].min(initial=least))

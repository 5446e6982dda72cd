"""How hard a rule is to read, whatever rows it holds for."""

from functools import cache

import numpy as np

from ...model.circuit import Builder
from ...table.conditions import Compare, Condition, OneOf, Ramp
from ..constraints import PLAIN_COLUMNS, Form
from .conditions import Conditions
from .rules import HOLE, PARITY, Gate, Rule, conjuncts, has_hole, leaves


class Forms:
    """For the rules whose literals a builder has made."""

    def __init__(self, builder: Builder, conditions: Conditions) -> None:
        self._builder, self._conditions = builder, conditions
        self.of, self.columns = cache(self._form), cache(self._columns)
        self.nesting, self.is_readable = cache(self._nesting), cache(self._is_readable)
        self._candidates_on = cache(self._find_candidates_on)

    def condition(self, literal: int) -> Condition | None:
        node = self._builder.node(literal) if literal else None
        return node if isinstance(node, Condition) else None

    def is_set(self, rule: Rule) -> bool:
        """Whether it picks out some categories of one column."""
        return self.lists_values(rule) and self._is_on_category(rule)

    def lists_values(self, rule: Rule) -> bool:
        """Whether it picks out some categories, or some single values of one number."""
        if not isinstance(rule, Gate):
            return rule > 0 and isinstance(self.condition(rule), OneOf)
        if not rule.is_or or len(self.columns(rule)) > 1:
            return False
        return self._is_on_category(rule) or all(map(self.lists_values, rule.inputs))

    def fitting_candidates(self, template: Rule, form: Form) -> np.ndarray | None:
        """Which of them leave an AND's template in this form. None is all."""
        if form == Form.ANY:
            return None
        (part,) = filter(has_hole, conjuncts(template))
        if part != HOLE:
            conditions = self._conditions
            is_listed = conditions.is_category | (conditions.is_value & ~conditions.negated)
            return self._candidates_on(self.columns(part)) & is_listed
        columns = self.columns(template)
        is_full = form == Form.PLAIN and len(columns) >= PLAIN_COLUMNS
        return self._candidates_on(columns) if is_full else None

    def _form(self, rule: Rule) -> Form:
        """The strictest that it has."""
        if None in self.columns(rule):
            return Form.ANY
        if isinstance(rule, Gate) and self.lists_values(rule) and not self.is_set(rule):
            return Form.PLAIN
        parts = conjuncts(rule)
        if not all(isinstance(part, int) or self.is_set(part) for part in parts):
            return Form.ANY
        if any(map(self._excludes_value, leaves(rule))):
            return Form.AND
        if len(parts) == 1:
            return Form.SINGLE
        is_plain = len(self.columns(rule)) <= PLAIN_COLUMNS and self._has_only_ranges(rule)
        return Form.PLAIN if is_plain else Form.AND

    def _is_on_category(self, rule: Rule) -> bool:
        (name,) = self.columns(rule)
        return name is not None and self._builder.columns[name].kind == "category"

    def _excludes_value(self, literal: int) -> bool:
        """As `age != 30` does, which is no range."""
        test = self.condition(literal)
        if literal > 0 or not isinstance(test, OneOf):
            return False
        column = self._builder.columns[test.column]
        return column.kind == "number" and not set(test.values) <= set(column.codes)

    def _has_only_ranges(self, rule: Rule) -> bool:
        """Whether each number that is tested twice is tested by thresholds or ramps."""
        tests = [test for test in map(self.condition, leaves(rule)) if test]
        names = [test.column for test in tests]
        return all(
            isinstance(test, Compare | Ramp)
            for test in tests
            if names.count(test.column) > 1 and self._builder.columns[test.column].kind == "number"
        )

    def _is_readable(self, rule: Rule) -> bool:
        """Not if at-least-k or parity has two inputs on one column, or parity a graded one."""
        if isinstance(rule, int):
            return True
        if rule.is_and or rule.is_or:
            return all(map(self.is_readable, rule.inputs))
        if rule.needed == PARITY and any(map(self._builder.is_graded, leaves(rule))):
            return False
        names = [name for part in rule.inputs for name in self.columns(part) - {None}]
        return len(set(names)) == len(names)

    def _nesting(self, rule: Rule) -> int:
        """Gates but for a plain AND or OR at the top, and for sets of one column's values."""
        if isinstance(rule, int):
            return 0
        inner = (part for part in rule.inputs if isinstance(part, Gate))
        nested = (part for part in inner if len(self.columns(part)) > 1)
        return (not (rule.is_and or rule.is_or)) + sum(1 + self.nesting(part) for part in nested)

    def _columns(self, rule: Rule) -> frozenset[str | None]:
        """None stands for a closed gate."""
        tests = (self.condition(leaf) for leaf in leaves(rule) if leaf != HOLE)
        return frozenset(test.column if test else None for test in tests)

    def _find_candidates_on(self, names: frozenset[str | None]) -> np.ndarray:
        chosen = np.array([each.column.name in names for each in self._conditions.bins])
        return chosen[self._conditions.columns]

"""Parsing a rule: conditions joined by and, or, not, at_least, parity and ramp."""

from collections.abc import Mapping

from .._errors import excerpt, suggestion
from ..table.conditions import COMPARISONS, Compare, Missing, OneOf, Ramp
from .circuit import Builder
from .tokens import Cursor

DEEPEST = 50
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def parse_expression(cursor: Cursor, builder: Builder, names: Mapping[str, int]) -> int:
    """The literal of the expression at the cursor. `names` are the gates defined by `let`."""
    return _Parser(cursor, builder, names).disjunction()


class _Parser:
    def __init__(self, cursor: Cursor, builder: Builder, names: Mapping[str, int]) -> None:
        self._cursor, self._builder, self._names = cursor, builder, names
        self._depth = 0

    def disjunction(self) -> int:
        self._depth += 1
        if self._depth > DEEPEST:
            raise self._cursor.error(
                f"brackets nest more than {DEEPEST} deep; name a part with let"
            )
        literal = self._builder.any_of(self._cursor.separated(self._conjunction, "or"))
        self._depth -= 1
        return literal

    def _conjunction(self) -> int:
        factors = self._cursor.separated(self._factor, "and")
        return self._builder.all_of([literal for factor in factors for literal in factor])

    def _factor(self) -> list[int]:
        """One literal, or the two of a range."""
        negated = False
        while self._cursor.accept("not"):
            negated = not negated
        with self._cursor.located():
            ranged = self._cursor.peek().kind in ("number", "date")
            literals = self._range() if ranged else [self._atom()]
        return [-self._builder.all_of(literals)] if negated else literals

    def _range(self) -> list[int]:
        cursor = self._cursor
        value, op, name = cursor.number(), cursor.expect(*COMPARISONS), cursor.name()
        bounds = [Compare(name, _MIRRORED[op], value)]
        if second := cursor.accept(*COMPARISONS):
            bounds.append(Compare(name, second, cursor.number()))
        return [self._builder.condition(bound) for bound in bounds]

    def _atom(self) -> int:
        cursor, builder = self._cursor, self._builder
        if constant := cursor.accept("true", "false"):
            return builder.true if constant == "true" else -builder.true
        function = cursor.accept("at_least", "parity", "ramp")
        if not function and cursor.peek().text != "(":
            return self._named(cursor.name())
        cursor.expect("(")
        if function == "at_least":
            count = cursor.integer()
            cursor.expect(";")
            weights, inputs = zip(*cursor.separated(self._weighted), strict=True)
            literal = builder.at_least(count, inputs, weights)
        elif function == "parity":
            literal = builder.parity(cursor.separated(self.disjunction))
        elif function == "ramp":
            name, _, low = cursor.name(), cursor.expect(","), cursor.number()
            cursor.expect(",")
            literal = builder.condition(Ramp(name, low, cursor.number()))
        else:
            literal = self.disjunction()
        cursor.expect(")")
        return literal

    def _weighted(self) -> tuple[int, int]:
        weight = 1
        if self._cursor.peek(1).text == "*":
            weight = self._cursor.integer()
            self._cursor.expect("*")
        return weight, self.disjunction()

    def _named(self, name: str) -> int:
        cursor, add = self._cursor, self._builder.condition
        if op := cursor.accept(*COMPARISONS):
            return add(Compare(name, op, cursor.number()))
        if op := cursor.accept("=", "!="):
            return add(OneOf(name, (cursor.value(),))) * (1 if op == "=" else -1)
        if cursor.accept("is"):
            sign = -1 if cursor.accept("not") else 1
            cursor.expect("missing")
            return sign * add(Missing(name))
        if word := cursor.accept("in", "not"):
            if word == "not":
                cursor.expect("in")
            return add(OneOf(name, cursor.value_set())) * (1 if word == "in" else -1)
        if name in self._names:
            return self._names[name]
        if name in self._builder.columns:
            raise cursor.unexpected(f"a test on the column {excerpt(name)}")
        hint = suggestion(name, [*self._names, *self._builder.columns])
        raise ValueError(f"{excerpt(name)} is neither a column nor defined by let above; {hint}")

"""Parsing a rule: conditions joined by and, or, not, at_least, parity, lookup and ramp."""

from collections.abc import Callable, Mapping
from typing import Any

from .._errors import excerpt, suggestion
from ..table.columns import Column
from ..table.conditions import COMPARISONS, Compare, Missing, OneOf, Ramp
from .circuit import Builder
from .column_text import Name, parse_name, part_of, typed_value
from .tokens import Cursor

DEEPEST = 50
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def parse_expression(
    cursor: Cursor,
    builder: Builder,
    names: Mapping[str, int],
    *,
    add_parts: bool = False,
    previous: Callable[[int], int] | None = None,
) -> int:
    """The literal of the expression at the cursor.

    Args:
        names: The gates defined by `let`.
        add_parts: A part of a date joins the builder's columns when it is first mentioned.
        previous: What `previous(...)` makes of a literal, where that may be written.
    """
    return _Parser(cursor, builder, names, add_parts, previous).disjunction()


class _Parser:
    def __init__(
        self,
        cursor: Cursor,
        builder: Builder,
        names: Mapping[str, int],
        add_parts: bool,
        previous: Callable[[int], int] | None,
    ) -> None:
        self._cursor, self._builder, self._names = cursor, builder, names
        self._add_parts, self._previous, self._depth = add_parts, previous, 0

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
            ranged = self._cursor.peek().kind in ("number", "date", "time", "string")
            literals = self._range() if ranged else [self._atom()]
        return [-self._builder.all_of(literals)] if negated else literals

    def _range(self) -> list[int]:
        cursor = self._cursor
        value, op = cursor.bound(), cursor.expect(*COMPARISONS)
        column = self._column(parse_name(cursor))
        bounds = [Compare(column.name, _MIRRORED[op], typed_value(column, value))]
        if second := cursor.accept(*COMPARISONS):
            bounds.append(Compare(column.name, second, self._bound(column)))
        return [self._builder.condition(bound) for bound in bounds]

    def _atom(self) -> int:
        cursor, builder = self._cursor, self._builder
        if constant := cursor.accept("true", "false"):
            return builder.true if constant == "true" else -builder.true
        # These are no reserved words, but no name stands before a bracket.
        later = ["lookup", "previous"] if self._previous else ["lookup"]
        unreserved = later if cursor.peek(1).text == "(" else []
        function = cursor.accept("at_least", "parity", "ramp", *unreserved)
        if not function and cursor.peek().text != "(":
            return self._named(parse_name(cursor))
        cursor.expect("(")
        if function == "at_least":
            count = cursor.integer()
            cursor.expect(";")
            weights, inputs = zip(*cursor.separated(self._weighted), strict=True)
            literal = builder.at_least(count, inputs, weights)
        elif function == "parity":
            literal = builder.parity(cursor.separated(self.disjunction))
        elif function == "lookup":
            if cursor.peek().kind != "string":
                raise cursor.unexpected('a table in double quotes, such as "0110"')
            table, _ = str(cursor.value()), cursor.expect(";")
            literal = builder.lookup(table, cursor.separated(self.disjunction))
        elif function == "ramp":
            column = self._column(parse_name(cursor))
            _, low, _ = cursor.expect(","), self._bound(column), cursor.expect(",")
            literal = builder.condition(Ramp(column.name, low, self._bound(column)))
        elif function and self._previous:
            literal = self._previous(self.disjunction())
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

    def _named(self, name: Name) -> int:
        cursor, text = self._cursor, str(name)
        is_gate = text in self._names and text not in self._builder.columns
        if is_gate and (word := cursor.accept("=", "!=")):
            holds = (word == "=") == (cursor.expect("true", "false") == "true")
            return self._names[text] if holds else -self._names[text]
        if word := cursor.accept(*COMPARISONS, "=", "!=", "is", "in", "not"):
            return self._test(self._column(name), word)
        if text in self._names:
            return self._names[text]
        if name.part or text in self._builder.columns:
            raise cursor.unexpected(f"a test on the column {excerpt(text)}")
        hint = suggestion(text, [*self._names, *self._builder.columns])
        raise ValueError(f"{excerpt(text)} is neither a column nor defined by let above; {hint}")

    def _test(self, column: Column, word: str) -> int:
        """`word` is what followed the column's name."""
        cursor, add = self._cursor, self._builder.condition
        if word in COMPARISONS:
            return add(Compare(column.name, word, self._bound(column)))
        if word == "is":
            sign = -1 if cursor.accept("not") else 1
            cursor.expect("missing")
            return sign * add(Missing(column.name))
        if word == "not":
            cursor.expect("in")
        values = (cursor.value(),) if word in ("=", "!=") else cursor.value_set()
        test = OneOf(column.name, tuple(typed_value(column, value) for value in values))
        return add(test) * (1 if word in ("=", "in") else -1)

    def _bound(self, column: Column) -> Any:
        if column.is_unlisted:
            raise ValueError(
                f"the model lists no levels of {excerpt(column.name)}, so it has no order; declare "
                'them in its line, as in: ordered {"low", "high"}'
            )
        plain = column.kind == "number" and not (column.levels or column.is_time)
        return self._cursor.number() if plain else typed_value(column, self._cursor.bound())

    def _column(self, name: Name) -> Column:
        columns = self._builder.columns
        if name.part and self._add_parts and str(name) not in columns:
            columns[str(name)] = part_of(name, columns)
        column = self._builder.column(str(name))
        if name.part and not column.part:
            raise ValueError(f"{excerpt(column.name)} is a table's column, so it goes in backticks")
        return column

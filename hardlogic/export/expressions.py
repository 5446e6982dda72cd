"""A circuit as expressions, for any language with infix operators."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from ..model.circuit import Circuit
from ..model.gates import AtLeast, Lookup, Parity, inputs_of
from ..model.plain import PlainModel
from ..table.columns import Column
from ..table.conditions import GRID, Compare, Condition, Missing, OneOf, Ramp
from .float32 import decimals
from .spellings import is_worded, texts_by_word
from .text import comment, variable_names

# Longer chains are bracketed in groups, since compilers limit the depth of an expression.
_CHAIN = 50


class Language:
    """A subclass gives the spellings. Numbers and Booleans are variables that hold a float, which
    fails every comparison if it is missing. Graded values are integers from 0 to GRID."""

    AND: ClassVar[str]
    OR: ClassVar[str]
    NOT: str
    TRUE: str
    FALSE: str
    IF: ClassVar[str]
    EQUALS: ClassVar[str] = "=="
    COMPARISON: ClassVar[str] = "({})"
    EXP: ClassVar[str] = "exp({})"
    AT_LEAST: ClassVar[str] = "({value} < {floor} ? {floor} : {value})"
    REMARK: ClassVar[str] = ""
    NO_NUMBER: ClassVar[str]
    NO_TEXT: ClassVar[str]

    def __init__(self, model: PlainModel) -> None:
        self.model = model
        self.circuit: Circuit = model.circuit
        self.variables = variable_names(self.circuit.tested)
        self.texts = {n: texts_by_word(c) for n, c in self.circuit.tested.items() if is_worded(c)}
        self.decimals = decimals(self.circuit)
        self.named = self.circuit.named
        self.graded: set[int] = set()
        for number, node in enumerate(self.circuit.nodes, 1):
            if isinstance(node, Ramp) or not self.graded.isdisjoint(map(abs, inputs_of(node))):
                self.graded.add(number)
        # The largest size that any sum can reach.
        sums = [abs(gate.count) + sum(gate.weights) + 1 for gate in self.circuit.nodes
                if isinstance(gate, AtLeast)]  # fmt: skip
        sums += [len(gate.table) for gate in self.circuit.nodes if isinstance(gate, Lookup)]
        scores = zip(model.base, model.offsets, *model.rule_points, strict=True)
        self.largest = self.circuit.unit * max(sums + [sum(map(abs, score)) for score in scores])

    def integer(self, value: int) -> str:
        return str(value)

    def number(self, value: float) -> str:
        return repr(float(value))

    def bound(self, column: Column, value: float) -> str:
        """A number, with the date, the time or the level that it stands for."""
        remark = self.REMARK.format(comment(column.text(value))) if column.whole_range else ""
        return self.number(value) + remark

    def variable(self, name: str) -> str:
        return self.variables[name]

    def reference(self, number: int) -> str:
        """How the value of a named gate is read."""
        return self.named[number]

    def among(self, variable: str, words: Sequence[str]) -> str:
        raise NotImplementedError

    def no_word(self, variable: str, column: Column) -> str:
        gaps = self.among(variable, column.gap_words)
        return chain(self.OR, [self.NO_TEXT.format(variable), gaps])

    def ramp(self, variable: str, low: float, high: float) -> str:
        return self.call("ramp", variable, self.number(low), self.number(high))

    def clip(self, level: str) -> str:
        return self.call("clip", level)

    def call(self, function: str, *arguments: str) -> str:
        return f"{function}({', '.join(arguments)})"

    def odd(self, gate: Parity) -> str:
        total = chain("+", [self.times(1, part, 1) for part in gate.inputs])
        return f"({total} % 2 {self.EQUALS} 1)"

    def entry(self, table: str, index: str) -> str:
        """Whether a truth table holds at a position."""
        return f"(\"{table}\"[{index}] == '1')"

    def definitions(self) -> Iterator[tuple[int, str]]:
        """Each named gate's number and expression, in an order that can run."""
        return ((number, self._body(number)) for number in self.named)

    def value(self, literal: int) -> str:
        """A test or, for a graded node, a level."""
        if abs(literal) not in self.named:
            return self._body(literal)
        return self._signed(literal, self.reference(abs(literal)))

    def times(self, amount: int, literal: int, unit: int) -> str:
        """`amount` times a literal's truth, where `unit` stands for true."""
        if abs(literal) in self.graded:
            return f"{self.integer(amount)} * {self.value(literal)}"
        return self.IF.format(test=self.value(literal), then=self.integer(amount * unit))

    def terms(self, index: int) -> list[str]:
        """What adds up to the points of one score, times the circuit's unit."""
        unit, rules = (
            self.circuit.unit,
            zip(self.circuit.outputs, self.model.rule_points, strict=True),
        )
        terms = [self.times(points[index], rule, unit) for rule, points in rules if points[index]]
        return [self.integer(self.model.base[index] * unit), *terms]

    def regression(self, score: str) -> str:
        """The prediction, from a score as a float."""
        model, points = self.model, score + f" / {GRID}" * self.circuit.graded
        points = f"({points} - {self.number(model.origin)})" if model.origin else points
        value = f"{points} / {self.number(model.scale)}"
        if model.link == "log":
            return self.EXP.format(value)
        if model.floor is None:
            return value
        return self.AT_LEAST.format(value=value, floor=self.number(model.floor))

    def condition(self, node: Condition) -> str:
        column, x = self.circuit.tested[node.column], self.variable(node.column)
        if column.kind == "category" and isinstance(node, OneOf):
            texts = self.texts[node.column]
            return self.among(x, [text for word in node.values for text in texts[word]])
        if column.kind == "category":
            return self.no_word(x, column)
        if isinstance(node, Missing):
            return self.NO_NUMBER.format(x)
        if isinstance(node, OneOf):
            return self._any_equal(x, column, node.values)
        codes = column.codes
        no_code = [self.NOT.format(self._any_equal(x, column, codes))] if codes else []
        if isinstance(node, Compare):
            test = self.COMPARISON.format(f"{x} {node.op} {self.bound(column, node.value)}")
            return chain(self.AND, [test, *no_code])
        assert isinstance(node, Ramp)
        level = self.ramp(x, node.low, node.high)
        return self.IF.format(test=no_code[0], then=level) if no_code else level

    def _any_equal(self, variable: str, column: Column, values: Iterable[Any]) -> str:
        tests = (f"{variable} {self.EQUALS} {self.bound(column, value)}" for value in values)
        return chain(self.OR, list(map(self.COMPARISON.format, tests)))

    def _signed(self, literal: int, text: str) -> str:
        if literal > 0:
            return text
        return f"({GRID} - {text})" if -literal in self.graded else self.NOT.format(text)

    def _body(self, literal: int) -> str:
        node = self.circuit.nodes[abs(literal) - 1]
        if isinstance(node, Condition):
            return self._signed(literal, self.condition(node))
        if isinstance(node, Parity):
            return self._signed(literal, self.odd(node))
        if isinstance(node, Lookup):
            places = [self.times(2**place, part, 1) for place, part in enumerate(node.inputs)]
            return self._signed(literal, self.entry(node.table, chain("+", places)))
        if not node.inputs:
            return self.TRUE if literal > 0 else self.FALSE
        unit = GRID if abs(literal) in self.graded else 1
        if node.is_and and unit == 1:
            word, sign = (self.AND, 1) if literal > 0 else (self.OR, -1)
            return chain(word, [self.value(sign * part) for part in node.inputs])
        terms = [
            self.times(w, part, unit) for w, part in zip(node.weights, node.inputs, strict=True)
        ]
        if unit == 1:
            return (
                f"({chain('+', terms)} {'>=' if literal > 0 else '<'} {self.integer(node.count)})"
            )
        total = chain("+", [*terms, self.integer(GRID * (1 - node.count))])
        return self._signed(literal, self.clip(total))


def chain(operator: str, parts: list[str], wrap: str = "({})", before: str = " ") -> str:
    if len(parts) > _CHAIN:
        groups = [parts[start : start + _CHAIN] for start in range(0, len(parts), _CHAIN)]
        chains = [chain(operator, group, wrap, before) for group in groups]
        return chain(operator, chains, wrap, before)
    return parts[0] if len(parts) == 1 else wrap.format(f"{before}{operator} ".join(parts))

"""Writing rules as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from .._literals import literal as value_text
from ..table.columns import Column
from ..table.conditions import Compare, Condition, Missing, Ramp
from .column_text import column_name
from .gates import AtLeast, Lookup, Node, Parity
from .truth_tables import complement

_MIRRORED = {">": "<", ">=": "<="}


class Printable(Protocol):
    """What printing reads of a `Circuit`, which imports this module to print itself."""

    @property
    def nodes(self) -> Sequence[Node]: ...
    @property
    def outputs(self) -> Sequence[int]: ...
    @property
    def named(self) -> Mapping[int, str]: ...
    @property
    def tested(self) -> Mapping[str, Column]: ...


def format_circuit(circuit: Printable) -> str:
    """The shared gates, then one line for each output."""
    printer = Printer(circuit)
    return "\n".join([*printer.definitions(), *map(printer.expression, circuit.outputs)])


class Printer:
    """With `bits`, a Boolean column's only test is that it is true, which prints as its name."""

    def __init__(self, circuit: Printable, *, bits: bool = False) -> None:
        self._nodes, self._named, self._columns = circuit.nodes, circuit.named, circuit.tested
        self._bits = bits

    def definitions(self) -> Iterator[str]:
        for node, name in self._named.items():
            yield f"let {name} = {self._body(self._defined(node))[0]}"

    def names(self) -> dict[str, int]:
        """The literal that each name stands for."""
        return {name: self._defined(node) for node, name in self._named.items()}

    def expression(self, literal: int) -> str:
        return self._text(literal)[0]

    def _defined(self, node: int) -> int:
        """The literal that a name stands for: the OR, if the AND would be mostly negations."""
        gate = self._nodes[node - 1]
        is_or = isinstance(gate, AtLeast) and gate.is_and and self._reads_as_or(gate)
        return -node if is_or else node

    def _reads_as_or(self, gate: AtLeast) -> bool:
        signs = [
            literal for literal in gate.inputs if isinstance(self._nodes[abs(literal) - 1], Compare)
        ] or gate.inputs
        return 2 * sum(literal < 0 for literal in signs) > len(signs)

    def _text(self, literal: int) -> tuple[str, bool]:
        """The text, and whether it needs brackets inside an `and` or an `or`."""
        if abs(literal) not in self._named:
            return self._body(literal)
        name = self._named[abs(literal)]
        return name if literal == self._defined(abs(literal)) else f"not {name}", False

    def _operand(self, literal: int) -> str:
        text, compound = self._text(literal)
        return f"({text})" if compound else text

    def _body(self, literal: int) -> tuple[str, bool]:
        node = self._nodes[abs(literal) - 1]
        negation = "not " if literal < 0 else ""
        if isinstance(node, Condition):
            column = self._columns[node.column]
            if self._bits and column.kind == "boolean":
                return negation + column_name(column), False
            return _condition(node, column, literal < 0), False
        if isinstance(node, Parity):
            return f"{negation}parity({', '.join(map(self.expression, node.inputs))})", False
        if isinstance(node, Lookup):
            table = node.table if literal > 0 else complement(node.table)
            return f'lookup("{table}"; {", ".join(map(self.expression, node.inputs))})', False
        if not node.inputs:
            return value_text(literal > 0), False
        if not node.is_and:
            terms = (
                self.expression(part) if weight == 1 else f"{weight} * ({self.expression(part)})"
                for part, weight in zip(node.inputs, node.weights, strict=True)
            )
            return f"{negation}at_least({node.count}; {', '.join(terms)})", False
        # Choose the spelling that spares the reader a "not" before each comparison.
        bounds = any(isinstance(self._nodes[abs(part) - 1], Compare) for part in node.inputs)
        as_or = self._reads_as_or(node) if bounds else literal < 0
        if as_or:
            text = " or ".join(self._operand(-part) for part in node.inputs)
        else:
            text = " and ".join(self._conjuncts(node.inputs))
        return (text, True) if as_or == (literal < 0) else (f"not ({text})", False)

    def _conjuncts(self, inputs: Sequence[int]) -> Iterator[str]:
        pending = list(reversed(inputs))
        while pending:
            literal = pending.pop()
            low, high = self._bound(literal, ">"), pending and self._bound(pending[-1], "<")
            if low and high and low.column == high.column:
                pending.pop()
                column = self._columns[low.column]
                rest = _condition(high, column, False)
                yield f"{column.text(low.value)} {_MIRRORED[low.op]} {rest}"
            else:
                yield self._operand(literal)

    def _bound(self, literal: int, side: str) -> Compare | None:
        node = self._nodes[abs(literal) - 1]
        return node if literal > 0 and isinstance(node, Compare) and node.op[0] == side else None


def _condition(condition: Condition, column: Column, negated: bool) -> str:
    name = column_name(column)
    if isinstance(condition, Missing):
        return f"{name} is {'not ' * negated}missing"
    if isinstance(condition, Ramp):
        ends = f"{column.text(condition.low)}, {column.text(condition.high)}"
        return f"{'not ' * negated}ramp({name}, {ends})"
    if isinstance(condition, Compare):
        text = f"{name} {condition.op} {column.text(condition.value)}"
        return f"not ({text})" if negated else text
    values = [column.text(value) for value in condition.values]
    if len(values) == 1:
        return f"{name} {'!' * negated}= {values[0]}"
    return f"{name} {'not ' * negated}in {{{', '.join(values)}}}"

"""The circuit: a graph of conditions and gates.

Nodes are numbered from 1. A *literal* is a node's number, or minus that number for its negation.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._errors import InputError, excerpt, suggestion
from ..table.columns import Column
from ..table.conditions import Condition, checked, count_literals, holds
from ..table.frames import as_table

# Sums of this many weights or points stay far inside an int64.
LARGEST_INTEGER = 2**31 - 1
# Gates nested deeper than this are printed under a name.
_DEEPEST_INLINE = 4
_BITS_PER_CHUNK = 2**26

Values = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class AtLeast:
    """`clip(Σ weights · inputs − count + 1, 0, 1)`. On bits: the weighted sum reaches `count`."""

    count: int
    inputs: tuple[int, ...]
    weights: tuple[int, ...]

    @cached_property
    def is_and(self) -> bool:
        return self.count == len(self.inputs) and set(self.weights) <= {1}


@dataclass(frozen=True)
class Parity:
    """An odd number of the inputs hold."""

    inputs: tuple[int, ...]


Gate = AtLeast | Parity
Node = Condition | Gate


@dataclass(frozen=True, repr=False)
class Circuit:
    """Logic over the columns of a table. `str()` prints it, and `hardlogic.lower` makes one.

    Every node comes after its inputs, occurs once, and reaches an output.
    """

    columns: tuple[Column, ...]
    nodes: tuple[Node, ...]
    outputs: tuple[int, ...]

    def __str__(self) -> str:
        from .printing import format_circuit

        return format_circuit(self)

    def __repr__(self) -> str:
        return f"<Circuit: {len(self.outputs)} outputs, {self.n_literals} literals>"

    def evaluate(self, table: Any) -> np.ndarray:
        """Each output's truth on each row, `(rows, outputs)`. See `Model.predict` for `table`."""
        return self.truth(*self.read(table)).T

    def read(self, table: Any) -> tuple[Values, int]:
        """The typed values of the columns that are tested, and the number of rows."""
        table = as_table(table, [column.name for column in self.columns])
        tested = {node.column for node in self.nodes if isinstance(node, Condition)}
        columns = [column for column in self.columns if column.name in tested]
        return {column.name: column.read(table) for column in columns}, table.n_rows

    def truth(self, values: Values, n_rows: int) -> np.ndarray:
        """`(outputs, rows)`, from typed values."""
        columns = {column.name: column for column in self.columns}
        result = np.empty((len(self.outputs), n_rows), bool)
        chunk = max(256, _BITS_PER_CHUNK // max(1, len(self.nodes)))
        for start in range(0, n_rows, chunk):
            rows = slice(start, min(start + chunk, n_rows))
            bits = np.empty((len(self.nodes), rows.stop - start), bool)
            for index, node in enumerate(self.nodes):
                if isinstance(node, Condition):
                    bits[index] = holds(node, columns[node.column], values[node.column][rows])
                else:
                    bits[index] = _fire(node, _gather(bits, node.inputs))
            result[:, rows] = _gather(bits, self.outputs)
        return result

    @cached_property
    def uses(self) -> Counter[int]:
        """How many gates and outputs read each node."""
        inputs = (literal for node in self.nodes for literal in inputs_of(node))
        return Counter(map(abs, (*inputs, *self.outputs)))

    @cached_property
    def named(self) -> dict[int, str]:
        """The gates that the text form defines once with `let`: the shared and the deep ones."""
        names: dict[int, str] = {}
        depth = [0] * (len(self.nodes) + 1)
        for number, node in enumerate(self.nodes, 1):
            if not is_phrase(node, self.nodes):
                depth[number] = 1 + max(depth[abs(literal)] for literal in inputs_of(node))
                if self.uses[number] > 1 or depth[number] > _DEEPEST_INLINE:
                    names[number], depth[number] = f"g{len(names) + 1}", 0
        return names

    @cached_property
    def n_literals(self) -> int:
        """The bounds, categories and tests for missing values that are printed."""
        printed, total = [0] * (len(self.nodes) + 1), 0
        for number, node in enumerate(self.nodes, 1):
            own = count_literals(node) if isinstance(node, Condition) else 0
            count = own + sum(printed[abs(literal)] for literal in inputs_of(node))
            if number in self.named:
                total += count
            else:
                printed[number] = count
        return total + sum(printed[abs(literal)] for literal in self.outputs)


def inputs_of(node: Node) -> tuple[int, ...]:
    return node.inputs if isinstance(node, Gate) else ()


def is_phrase(node: Node, nodes: Sequence[Node]) -> bool:
    """Whether a node is too small to be worth a name: a constant, or two tests on one column."""
    if len(inputs_of(node)) > 2:
        return False
    columns = {getattr(nodes[abs(literal) - 1], "column", None) for literal in inputs_of(node)}
    return len(columns) <= 1 and None not in columns


def signed(literal: int, renamed: Mapping[int, int] | Sequence[int]) -> int:
    """The literal after its node has been replaced by another literal."""
    return renamed[literal] if literal > 0 else -renamed[-literal]


def whole(value: object, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or abs(value) > LARGEST_INTEGER:
        raise InputError(f"{what} must be a whole number within ±{LARGEST_INTEGER:,}")
    return value


def _gather(bits: np.ndarray, literals: Sequence[int]) -> np.ndarray:
    numbers = np.array(literals, np.intp)
    return bits[abs(numbers) - 1] ^ (numbers < 0)[:, None]


def _fire(gate: Gate, inputs: np.ndarray) -> np.ndarray:
    if isinstance(gate, Parity):
        return np.logical_xor.reduce(inputs, axis=0)
    if gate.is_and:
        return np.logical_and.reduce(inputs, axis=0)
    return np.array(gate.weights, np.int64) @ inputs >= gate.count


class Builder:
    """Makes a circuit node by node. Each method returns a literal, and equal nodes are shared.

    An OR is stored as the negation of an AND, so that both spellings of a function meet.
    """

    def __init__(self, columns: Iterable[Column]) -> None:
        self.columns: dict[str, Column] = {}
        for column in columns:
            if column.name in self.columns:
                raise InputError(f"column {excerpt(column.name)} is declared twice")
            self.columns[column.name] = column
        self.nodes: list[Node] = []
        self._numbers: dict[Node, int] = {}
        self.true = self._intern(AtLeast(0, (), ()))

    def node(self, literal: int) -> Node:
        return self.nodes[abs(literal) - 1]

    def condition(self, condition: Condition) -> int:
        if not isinstance(condition.column, str):
            raise InputError("a column's name must be text")
        if condition.column not in self.columns:
            hint = suggestion(condition.column, self.columns)
            raise InputError(f"there is no column {excerpt(condition.column)}; {hint}")
        return self._intern(checked(condition, self.columns[condition.column]))

    def all_of(self, inputs: Sequence[int]) -> int:
        if len(inputs) == 1:
            return inputs[0]
        return self._intern(AtLeast(len(inputs), tuple(inputs), (1,) * len(inputs)))

    def any_of(self, inputs: Sequence[int]) -> int:
        return -self.all_of([-literal for literal in inputs])

    def at_least(self, count: int, inputs: Sequence[int], weights: Sequence[int]) -> int:
        whole(count, "a gate's count")
        if len(weights) != len(inputs) or any(whole(w, "a weight") < 1 for w in weights):
            raise InputError("a gate needs one positive weight for each input")
        if not inputs:
            return self.true if count <= 0 else -self.true
        if count == 1 and set(weights) == {1}:
            return self.any_of(inputs)
        return self._intern(AtLeast(count, tuple(inputs), tuple(weights)))

    def parity(self, inputs: Sequence[int]) -> int:
        if len(inputs) < 2:
            return inputs[0] if inputs else -self.true
        return self._intern(Parity(tuple(inputs)))

    def add(self, node: Node, renamed: Mapping[int, int] | Sequence[int]) -> int:
        """Add a node of another circuit, whose earlier nodes became the literals `renamed`."""
        if isinstance(node, Condition):
            return self.condition(node)
        inputs = [signed(literal, renamed) for literal in node.inputs]
        if isinstance(node, Parity):
            return self.parity(inputs)
        return self.at_least(node.count, inputs, node.weights)

    def finish(self, outputs: Sequence[int]) -> Circuit:
        """The nodes that reach these outputs, numbered in the order in which they are read."""
        return trimmed(tuple(self.columns.values()), self.nodes, outputs)

    def _intern(self, node: Node) -> int:
        if node not in self._numbers:
            self.nodes.append(node)
            self._numbers[node] = len(self.nodes)
        return self._numbers[node]


def trimmed(columns: tuple[Column, ...], nodes: Sequence[Node], outputs: Sequence[int]) -> Circuit:
    numbers: dict[int, int] = {}
    kept: list[Node] = []
    # A stack of our own, since a circuit may be deeper than Python's.
    pending = [abs(literal) for literal in reversed(outputs)]
    while pending:
        number = pending.pop()
        if number in numbers:
            continue
        node = nodes[number - 1]
        if waiting := [abs(literal) for literal in inputs_of(node) if abs(literal) not in numbers]:
            pending += [number, *reversed(waiting)]
            continue
        if isinstance(node, Gate):
            node = replace(node, inputs=tuple(signed(literal, numbers) for literal in node.inputs))
        kept.append(node)
        numbers[number] = len(kept)
    return Circuit(columns, tuple(kept), tuple(signed(literal, numbers) for literal in outputs))

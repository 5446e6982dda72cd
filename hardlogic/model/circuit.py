"""The circuit: a graph of conditions and gates. `gates` says how they are numbered."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._errors import InputError, excerpt, suggestion
from .._plain import plain
from ..table.cells import Table, respelled
from ..table.columns import Column
from ..table.columns.doubts import note_doubts
from ..table.conditions import GRID, Condition, OneOf, Ramp, checked, count_literals
from ..table.frames import as_table
from ..table.layout import Expected
from .evaluation import Evaluator, Values
from .gates import AtLeast, Gate, Lookup, Node, Parity, inputs_of, signed
from .printing import format_circuit
from .truth_tables import complement, table_text

# Sums of this many weights or points stay far inside an int64.
LARGEST_INTEGER = 2**31 - 1
# Gates nested deeper than this are printed under a name.
_DEEPEST_INLINE = 4


@dataclass(frozen=True, repr=False)
class Circuit:
    """Logic over the columns of a table. `str()` prints it, and `hardlogic.lower` makes one.

    Nodes are numbered from 1. Where a gate or an output reads a node, it gives the node's number,
    or minus that number for its negation.

    Attributes:
        columns: A tuple of the columns, each with its `name` and `kind`.
        nodes: A tuple of the conditions and gates. Each comes after its inputs, occurs once, and
            reaches an output.
        outputs: A tuple of signed node numbers. In a model there is one for each rule.
    """

    columns: tuple[Column, ...]
    nodes: tuple[Node, ...]
    outputs: tuple[int, ...]

    def __str__(self) -> str:
        return format_circuit(self)

    def __repr__(self) -> str:
        return f"<Circuit: {len(self.outputs)} outputs, {self.n_literals} literals>"

    def __getstate__(self) -> dict[str, Any]:
        # What is cached may change between releases, so it stays out of pickles.
        return {"columns": self.columns, "nodes": self.nodes, "outputs": self.outputs}

    def evaluate(self, table: Any) -> np.ndarray:
        """Compute each output on each row.

        Args:
            table: As for `Model.predict`.

        Returns:
            Booleans or, if it is graded, float32 from 0 to 1, `(rows, outputs)`.
        """
        return self.truth(*self.read(table)).T

    def read(self, table: Any) -> tuple[Values, int]:
        """Read the columns that are tested, as `truth` takes them.

        Args:
            table: As for `Model.predict`.

        Returns:
            A mapping from each one's name to its values as numbers, `(rows,)`, and the number of
            rows.
        """
        table = self.table(table)
        values = {name: column.read(table) for name, column in self.tested.items()}
        note_doubts(table, self.tested, values)
        return values, table.n_rows

    def table(self, data: Any, target: str | None = None) -> Table:
        """Open a table, with this circuit's columns to name an array's or to find a file's header.

        Args:
            data: A table, as for `Model.predict`.
            target: The name of one more column to expect, or None.

        Returns:
            A `Table`, as from `hardlogic.read_table`.
        """
        names = self.input_names
        expect = Expected.of(self.columns, target)
        return respelled(as_table(data, names, expect), expect.all)

    def truth(self, values: Values, n_rows: int) -> np.ndarray:
        """Compute each output from columns that are already read.

        Args:
            values: The mapping that `read` gives.
            n_rows: The number of rows.

        Returns:
            The transpose of what `evaluate` gives, `(outputs, rows)`.
        """
        return self._evaluator.truth(values, n_rows)

    def only(self, outputs: Sequence[int]) -> "Circuit":
        """Take the part behind some nodes.

        Args:
            outputs: Signed node numbers, such as some of this circuit's `outputs`.

        Returns:
            A circuit with those outputs and the same columns. Its nodes are numbered anew.
        """
        return trimmed(self.columns, self.nodes, outputs)

    def conditions(self) -> "Circuit":
        """Take the tests on single columns, which are the inputs of a hardware export.

        Returns:
            A circuit with one output for each condition, in the order of `nodes`.
        """
        tests = tuple(node for node in self.nodes if isinstance(node, Condition))
        return Circuit(self.columns, tests, tuple(range(1, len(tests) + 1)))

    @property
    def input_names(self) -> list[str]:
        """The names of a table's columns, in an array's order. Parts of dates are not listed."""
        return [column.name for column in self.columns if not column.part]

    @cached_property
    def tested(self) -> dict[str, Column]:
        """The columns that some condition reads, by name."""
        names = {node.column for node in self.nodes if isinstance(node, Condition)}
        return {column.name: column for column in self.columns if column.name in names}

    @cached_property
    def graded(self) -> bool:
        """Whether it has a ramp, so that truth values may lie between 0 and 1."""
        return any(isinstance(node, Ramp) for node in self.nodes)

    @cached_property
    def has_lookups(self) -> bool:
        """Whether some gate is a lookup table."""
        return any(isinstance(node, Lookup) for node in self.nodes)

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.nodes, self.outputs, self.tested, self.graded)

    @property
    def unit(self) -> int:
        """The integer that stands for "true" in exact arithmetic, 256 if graded and otherwise 1."""
        return GRID if self.graded else 1

    @cached_property
    def uses(self) -> Counter[int]:
        """For each node's number, how many gates and outputs read it."""
        inputs = (literal for node in self.nodes for literal in inputs_of(node))
        return Counter(map(abs, (*inputs, *self.outputs)))

    @cached_property
    def named(self) -> dict[int, str]:
        """The names, by node number, of the shared and deep gates that print with `let`."""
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
        """The number of bounds, categories and tests for missing values that are printed."""
        printed, total = [0] * (len(self.nodes) + 1), 0
        for number, node in enumerate(self.nodes, 1):
            own = count_literals(node) if isinstance(node, Condition) else 0
            count = own + sum(printed[abs(literal)] for literal in inputs_of(node))
            if number in self.named:
                total += count
            else:
                printed[number] = count
        return total + sum(printed[abs(literal)] for literal in self.outputs)


def is_phrase(node: Node, nodes: Sequence[Node]) -> bool:
    """Whether a node is too small to be worth a name: a constant, or two tests on one column."""
    if len(inputs_of(node)) > 2:
        return False
    columns = {getattr(nodes[abs(literal) - 1], "column", None) for literal in inputs_of(node)}
    return len(columns) <= 1 and None not in columns


def whole(value: object, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or abs(value) > LARGEST_INTEGER:
        raise InputError(f"{what} must be a whole number within ±{LARGEST_INTEGER:,}")
    return value


class Builder:
    """Makes a circuit node by node. Each method returns a literal, and equal nodes are shared.

    An OR is stored as the negation of an AND, so that both spellings of a function meet.
    Likewise a lookup's stored table starts with 0.
    """

    def __init__(self, columns: Iterable[Column]) -> None:
        self.columns: dict[str, Column] = {}
        for column in columns:
            if column.name in self.columns:
                raise InputError(f"column {excerpt(column.name)} is declared twice")
            self.columns[column.name] = column
        self._unlisted = {name for name, column in self.columns.items() if column.is_unlisted}
        self.nodes: list[Node] = []
        self._numbers: dict[Node, int] = {}
        self._graded: set[int] = set()
        self.true = self._intern(AtLeast(0, (), ()))

    def node(self, literal: int) -> Node:
        return self.nodes[abs(literal) - 1]

    def is_graded(self, literal: int) -> bool:
        return abs(literal) in self._graded

    def column(self, name: str) -> Column:
        if not isinstance(name, str):
            raise InputError("a column's name must be text")
        if name not in self.columns:
            hint = suggestion(name, self.columns)
            raise InputError(f"there is no column {excerpt(name)}; {hint}")
        return self.columns[name]

    def condition(self, condition: Condition) -> int:
        """A column that listed no categories takes in those that its conditions name."""
        column = self.column(condition.column)
        if column.name in self._unlisted and isinstance(condition, OneOf):
            named = {value for value in plain(condition.values) if isinstance(value, str)}
            column = replace(column, categories=tuple(sorted(named.union(column.categories))))
            self.columns[column.name] = column
        return self._intern(checked(condition, column))

    def all_of(self, inputs: Sequence[int]) -> int:
        if len(inputs) == 1:
            return inputs[0]
        return self._intern(AtLeast(len(inputs), tuple(inputs), (1,) * len(inputs)))

    def any_of(self, inputs: Sequence[int]) -> int:
        return -self.all_of([-literal for literal in inputs])

    def at_least(self, count: int, inputs: Sequence[int], weights: Sequence[int]) -> int:
        count, weights = plain(count), plain(weights)
        whole(count, "a gate's count")
        if len(weights) != len(inputs) or any(whole(w, "a weight") < 1 for w in weights):
            raise InputError("a gate needs one positive weight for each input")
        if not weights:
            return self.true if count <= 0 else -self.true
        if count == 1 and set(weights) == {1}:
            return self.any_of(inputs)
        return self._intern(AtLeast(count, tuple(inputs), tuple(weights)))

    def parity(self, inputs: Sequence[int]) -> int:
        if len(inputs) < 2:
            return inputs[0] if inputs else -self.true
        self._refuse_graded(inputs, "parity")
        return self._intern(Parity(tuple(inputs)))

    def lookup(self, table: str | Sequence[int] | np.ndarray, inputs: Sequence[int]) -> int:
        """`table` has `2 ** len(inputs)` bits. The first input is the lowest bit of its index."""
        text = table_text(plain(table), len(inputs))
        self._refuse_graded(inputs, "lookup")
        sign, text = (1, text) if text[0] == "0" else (-1, complement(text))
        return sign * (self._intern(Lookup(text, tuple(inputs))) if "1" in text else -self.true)

    def add(self, node: Node, renamed: Mapping[int, int] | Sequence[int]) -> int:
        """Add a node of another circuit, whose earlier nodes became the literals `renamed`."""
        if isinstance(node, Condition):
            return self.condition(node)
        inputs = [signed(literal, renamed) for literal in node.inputs]
        if isinstance(node, Parity):
            return self.parity(inputs)
        if isinstance(node, Lookup):
            return self.lookup(node.table, inputs)
        return self.at_least(node.count, inputs, node.weights)

    def adopt(self, circuit: Circuit) -> list[int]:
        """Add all of a circuit, and return the literals of its outputs."""
        renamed = [0]
        for node in circuit.nodes:
            renamed.append(self.add(node, renamed))
        return [signed(output, renamed) for output in circuit.outputs]

    def finish(self, outputs: Sequence[int]) -> Circuit:
        """The nodes that reach these outputs, numbered in the order in which they are read."""
        return trimmed(tuple(self.columns.values()), self.nodes, outputs)

    def _refuse_graded(self, inputs: Sequence[int], gate: str) -> None:
        if any(map(self.is_graded, inputs)):
            raise InputError(f"{gate} needs inputs that are true or false, and a ramp is graded")

    def _intern(self, node: Node) -> int:
        if node not in self._numbers:
            self.nodes.append(node)
            self._numbers[node] = len(self.nodes)
            if isinstance(node, Ramp) or (
                self._graded and any(map(self.is_graded, inputs_of(node)))
            ):
                self._graded.add(len(self.nodes))
        return self._numbers[node]


def joined(*circuits: Circuit) -> Circuit:
    """The outputs of all, over the first one's columns."""
    builder = Builder(circuits[0].columns)
    return builder.finish([output for circuit in circuits for output in builder.adopt(circuit)])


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

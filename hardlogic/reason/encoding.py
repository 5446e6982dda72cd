"""Rows, circuits and decisions as constraints."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..model.circuit import Circuit
from ..model.gates import Gate, Lookup, Parity
from ..model.plain import PlainModel
from ..model.truth_tables import cubes
from ..table.columns import Column
from ..table.conditions import GRID, Condition
from .cases import Cases, ColumnCases, Test
from .solver import ONE, Solution, Solver, Sum, combine, minus, negated
from .timestamps import TimestampCases

Row = dict[str, Any]
# A truth value as a sum, and the integer that means true: 1 for a bit, else GRID.
Value = tuple[Sum, int]


class Cell:
    """An unknown value of a column. Bit i says that its case is i or later, so a bound on a number
    is one bit, thresholds are ordered, and exactly one case holds."""

    def __init__(self, solver: Solver, cases: Cases) -> None:
        self.cases, self._solver = cases, solver
        self._from = [{ONE: 1}, *(solver.bit() for _ in range(len(cases) - 1)), {}]
        for earlier, later in pairwise(self._from[1:-1]):
            solver.require_any([earlier, negated(later)])
        self.position = combine((1, bit) for bit in self._from[1:])
        self.ordinary = self._from[cases.n_odd]

    def function(self, values: np.ndarray) -> Sum:
        """The sum that takes these values, one for each case."""
        steps = np.diff(values, prepend=0)
        return combine((int(steps[index]), self._from[index]) for index in np.flatnonzero(steps))

    def is_at(self, position: int) -> Sum:
        return self._solver.all_of([self._from[position], negated(self._from[position + 1])])

    def value(self, solution: Solution, near: Any = None) -> Any:
        return self.cases.cell(solution(self.position), near)


class Encoding:
    """An unknown row, `cells`, and what circuits make of it. Equal parts are encoded once.

    The cells are those of a table, so a date and its parts share one.

    Args:
        circuits: All that will be encoded.
        known: Values whose cases must be found later.
    """

    def __init__(
        self, solver: Solver, circuits: Sequence[Circuit], known: Row | None = None
    ) -> None:
        self.solver = solver
        self.unit = max((circuit.unit for circuit in circuits), default=1)
        columns: dict[str, dict[Column, None]] = defaultdict(dict)
        tests: dict[str, list[Test]] = defaultdict(list)
        for circuit in circuits:
            for column in circuit.tested.values():
                columns[column.input_name][column] = None
            for node in circuit.nodes:
                if isinstance(node, Condition):
                    column = circuit.tested[node.column]
                    tests[column.input_name].append((column, node))
        self.columns = {name: list(versions) for name, versions in columns.items()}
        self.cells: dict[str, Cell] = {}
        for name, versions in self.columns.items():
            kind = TimestampCases if any(column.part for column in versions) else ColumnCases
            self.cells[name] = Cell(solver, kind(versions, tests[name], (known or {}).get(name)))
        self._known: dict[object, Value] = {}

    def outputs(
        self, circuit: Circuit, cells: Mapping[str, Cell], bits: Mapping[str, Sum] | None = None
    ) -> list[Value]:
        """`bits` gives the truth of the only test on some columns, which then need no cell."""
        nodes: list[Value] = []

        def read(literal: int) -> Value:
            total, top = nodes[abs(literal) - 1]
            return total if literal > 0 else minus({}, total, top), top

        for node in circuit.nodes:
            if isinstance(node, Condition) and bits and node.column in bits:
                nodes.append((bits[node.column], 1))
            elif isinstance(node, Condition):
                column = circuit.tested[node.column]
                nodes.append(self.test(cells[column.input_name], column, node))
            else:
                nodes.append(self._gate(node, list(map(read, node.inputs))))
        return list(map(read, circuit.outputs))

    def points(self, model: PlainModel, cells: Mapping[str, Cell]) -> list[Sum]:
        """The points of each score, times `unit`."""
        rules = list(zip(model.rule_points, self.outputs(model.circuit, cells), strict=True))
        return [
            combine(
                ((points[score] * (self.unit // top), truth) for points, (truth, top) in rules),
                base * self.unit,
            )
            for score, base in enumerate(model.base)
        ]

    def predicts(self, model: PlainModel, points: Sum, is_high: Callable[[float], bool]) -> Sum:
        """Whether a regression's prediction passes a test that all higher ones pass too. The fewest
        such points are found by the very arithmetic that `predict` does."""
        reach = self.unit * sum(abs(each[0]) for each in (model.base, *model.rule_points)) + 1

        def passes(total: int) -> bool:
            return is_high(float(model._decide(np.array([total / self.unit]))[0]))

        at = bisect_left(range(-reach, reach + 1), True, key=passes)
        return self.solver.reaches_zero(minus(points, {}, reach - at))

    def wins(self, model: PlainModel, points: Sequence[Sum], position: int) -> Sum:
        """The bit for "the model predicts this class"."""
        scores = [
            minus(total, {}, offset * self.unit)
            for total, offset in zip(points, model.offsets, strict=True)
        ]
        if len(model.classes) == 2:
            scores = [scores[0] if label == model.positive else {} for label in model.classes]
        # A tie goes to the earlier class.
        leads = [
            self._reaches_zero(minus(scores[position], score, -(rival < position)))
            for rival, score in enumerate(scores)
            if rival != position
        ]
        return leads[0] if len(leads) == 1 else self.solver.all_of(leads)

    def _reaches_zero(self, total: Sum) -> Sum:
        key, opposite = _key(total), _key(minus({}, total, -1))
        if opposite in self._known:
            return negated(self._known[opposite][0])
        if key not in self._known:
            self._known[key] = self.solver.reaches_zero(total), 1
        return self._known[key][0]

    def test(self, cell: Cell, column: Column, condition: Condition) -> Value:
        levels = cell.cases.levels[column, condition]
        top = GRID if np.any(levels % GRID) else 1
        total = cell.function(levels * top // GRID)
        if len(total.keys() - {ONE}) <= 1:
            return total, top
        if (key := ("test", _key(total))) not in self._known:
            self._known[key] = self.solver.named(total, 0, top), top
        return self._known[key]

    def _gate(self, gate: Gate, inputs: list[Value]) -> Value:
        bits, top = [total for total, _ in inputs], max((top for _, top in inputs), default=1)
        if isinstance(gate, Parity):
            if (key := ("parity", *sorted(map(_key, bits)))) not in self._known:
                self._known[key] = self.solver.parity(bits), 1
            return self._known[key]
        if isinstance(gate, Lookup):
            if (key := (gate.table, *map(_key, bits))) not in self._known:
                self._known[key] = self._lookup(gate.table, bits), 1
            return self._known[key]
        terms = zip(gate.weights, inputs, strict=True)
        total = combine(((w * top // own, x) for w, (x, own) in terms), -gate.count * top)
        if top == 1 and not gate.is_and:
            return self._reaches_zero(total), 1
        if (key := ("gate", _key(total), top)) not in self._known:
            graded = minus(total, {}, top)
            result = self.solver.all_of(bits) if top == 1 else self.solver.clipped(graded, top)
            self._known[key] = result, top
        return self._known[key]

    def _lookup(self, table: str, bits: list[Sum]) -> Sum:
        result = self.solver.bit()
        differs = [(bit, negated(bit)) for bit in bits]
        for fixed, value in cubes(table):
            escapes = [differs[place][setting] for place, setting in fixed.items()]
            self.solver.require_any([*escapes, result if value else negated(result)])
        return result


def _key(total: Sum) -> Any:
    return tuple(sorted(total.items()))

"""Finding a shortest run that raises a monitor's alarm, or showing that there is none.

A small machine is run from every state that it can reach. A larger one goes to the solver, for
bounded model checking and the k-induction of Sheeran, Singh and Stålmarck (2000).
"""

from itertools import combinations, count
from math import prod
from typing import NamedTuple

import numpy as np

from ...model.ports import is_bit
from ..encoding import Cell, Encoding, Row
from ..solver import Solver, Sum, negated
from ..witnesses import witness
from .monitor import Monitor

# Where visiting states would take more, the solver takes over. Each is about a second's work.
_MOST_CASES, _MOST_ROWS, _MOST_DEPTH = 2**16, 2**20, 2**11


class Finding(NamedTuple):
    """A run that raises the alarm, or else how it was shown that none does."""

    run: tuple[Row, ...] = ()
    how: str = ""
    for_ever: bool = True


class Search:
    """`safe` is the number of steps for which the alarm is known to stay off."""

    def __init__(self, monitor: Monitor, steps: int | None, time_limit: float | None) -> None:
        self._solver, self._machine, self._steps = Solver(time_limit), monitor.machine, steps
        # Only its cases are wanted, since each step has cells of its own.
        self.inputs, self.safe = Encoding(Solver(None), monitor.readers), 0
        self._encoding = Encoding(self._solver, [])
        self._tests = {x: test for x, test in monitor.tests.items() if x in self._machine.tested}
        self._read = list(dict.fromkeys(column.input_name for column, _ in self._tests.values()))
        # For each column, the cases that can occur. A bit is never missing.
        self._cases = {
            name: range(cell.cases.n_odd if self._is_bit(name) else 0, len(cell.cases))
            for name, cell in self.inputs.cells.items()
        }

    def finding(self) -> Finding:
        return self._by_visiting() or self._by_induction()

    def _is_bit(self, name: str) -> bool:
        return is_bit(self.inputs.columns[name][0])

    def _row(self, positions: dict[str, int]) -> Row:
        """With an ordinary value for each column that does not matter."""
        row = {}
        for name, cell in self.inputs.cells.items():
            ordinary = min(cell.cases.n_odd, len(cell.cases) - 1)
            row[name] = cell.cases.cell(positions.get(name, ordinary))
        return row

    def _by_visiting(self) -> Finding | None:
        """Breadth first. The states that it reaches are an invariant, which proves the claim."""
        machine, cells = self._machine, self.inputs.cells
        if (n_cases := prod(len(self._cases[name]) for name in self._read)) > _MOST_CASES:
            return None
        if not machine.initial and not all(map(self._is_bit, self._read)):
            return None  # the solver finds the most ordinary row, and needs only one step
        positions, rest = {}, np.arange(n_cases)
        for name in self._read:
            rest, own = np.divmod(rest, len(self._cases[name]))
            # The ordinary cases come first, so that a run prefers them.
            order = sorted(self._cases[name], key=lambda at: at < cells[name].cases.n_odd)
            positions[name] = np.array(order)[own]
        given = {
            name: cells[test[0].input_name].cases.levels[test][positions[test[0].input_name]] > 0
            for name, test in self._tests.items()
        }
        frontier = np.array([machine.initial], bool)
        seen, causes = set(_keys(frontier)), list[np.ndarray]()
        while len(frontier) and self.safe != self._steps:
            if len(seen) * n_cases > _MOST_ROWS or len(causes) > _MOST_DEPTH:
                return None
            self._solver.check_time()
            # Row r has the state r // n_cases of the frontier, and the case r % n_cases.
            values = {name: np.tile(bits, len(frontier)) for name, bits in given.items()}
            values |= zip(machine.state_names, frontier.repeat(n_cases, axis=0).T, strict=True)
            truth = machine.truth(values, len(frontier) * n_cases)
            if truth[0].any():
                rows = [int(truth[0].argmax())]
                for cause in reversed(causes):
                    rows.append(cause[rows[-1] // n_cases])
                run = ({x: own[r % n_cases] for x, own in positions.items()} for r in rows[::-1])
                return Finding(tuple(map(self._row, run)))
            new: dict[bytes, int] = {}
            for row, key in enumerate(_keys(truth[1:].T)):
                if key not in seen:
                    new.setdefault(key, row)
            seen.update(new)
            causes.append(np.array(list(new.values()), int))
            frontier = truth[1:].T[causes[-1]]
            self.safe += 1
        if len(frontier):
            return Finding(for_ever=False)
        return Finding(how="by induction over the states that can be reached")

    def _by_induction(self) -> Finding:
        """One chain of steps serves both the base, from the initial state, and the step, from any.

        A shortest run to the alarm has it off until its end, and repeats no state.
        """
        solver, machine = self._solver, self._machine
        states = [[solver.bit() for _ in machine.initial]]
        starts = zip(states[0], machine.initial, strict=True)
        start, rows = [bit if value else negated(bit) for bit, value in starts], []
        for depth in count():
            rows.append({name: self._cell(name) for name in self._read})
            alarm, *following = self._step(rows[-1], states[-1])
            if depth >= self.safe:
                if run := witness(solver, [*start, alarm], *rows):
                    return Finding(tuple(self._row({}) | row for row in run))
                self.safe = depth + 1
            if not start or self._is_inductive(states, alarm):
                return Finding(
                    how=f"by induction over {depth} step(s)" if depth else "by induction"
                )
            if depth + 1 == self._steps:
                break
            solver.require_any([negated(alarm)])
            states.append(following)
        return Finding(for_ever=False)

    def _cell(self, name: str) -> Cell:
        cell = Cell(self._solver, self.inputs.cells[name].cases)
        if self._is_bit(name):
            self._solver.require_any([cell.ordinary])
        return cell

    def _step(self, cells: dict[str, Cell], state: list[Sum]) -> list[Sum]:
        bits = dict(zip(self._machine.state_names, state, strict=True))
        for name, (column, test) in self._tests.items():
            bits[name] = self._encoding.test(cells[column.input_name], column, test)[0]
        return [bit for bit, _ in self._encoding.outputs(self._machine, {}, bits)]

    def _is_inductive(self, states: list[list[Sum]], alarm: Sum) -> bool:
        """Whether no chain of distinct states ends in the alarm. Two are only required to differ
        once a solution has them equal."""
        solver = self._solver
        while solution := solver.solve([alarm]):
            found = [list(map(solution, state)) for state in states]
            equal = [(i, j) for i, j in combinations(range(len(states)), 2) if found[i] == found[j]]
            if not equal:
                return False
            for i, j in equal:
                solver.require_any(map(solver.parity, zip(states[i], states[j], strict=True)))
        return True


def _keys(states: np.ndarray) -> list[bytes]:
    packed = np.packbits(np.column_stack([states, np.ones(len(states), bool)]), axis=1)
    return np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel().tolist()

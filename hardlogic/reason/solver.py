"""The little that we ask of CP-SAT: integer sums, constraints on them, and a deadline."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from numbers import Real
from typing import Any

from .._errors import InputError
from .._optional import optional

# Variable numbers with their coefficients. Variable 0 is the constant 1.
Sum = dict[int, int]
Solution = Callable[[Sum], int]
ONE = 0


class OutOfTime(Exception):
    """The solver reached the deadline without an answer."""


def combine(terms: Iterable[tuple[int, Sum]], constant: int = 0) -> Sum:
    """`constant + Σ factor · sum`. What two sums share cancels here, before any search."""
    total: Sum = defaultdict(int, {ONE: constant})
    for factor, term in terms:
        for variable, coefficient in term.items():
            total[variable] += factor * coefficient
    return {variable: coefficient for variable, coefficient in total.items() if coefficient}


def minus(first: Sum, second: Sum, constant: int = 0) -> Sum:
    return combine([(1, first), (-1, second)], constant)


def negated(bit: Sum) -> Sum:
    return combine([(-1, bit)], 1)


class Solver:
    """A *bit* is a sum that is 0 or 1, with at most one variable."""

    def __init__(self, time_limit: float | None) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
            raise InputError(
                f"the time limit must be a number of seconds above 0, not {time_limit!r}"
            )
        self._api = optional("ortools.sat.python.cp_model", "reasoning about a model")
        self._deadline = time.monotonic() + (time_limit or float("inf"))
        self._model = self._api.CpModel()
        self._variables = [self._model.new_int_var(1, 1, "")]

    def integer(self, low: int, high: int) -> Sum:
        self._variables.append(self._model.new_int_var(low, high, ""))
        return {len(self._variables) - 1: 1}

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def bit(self) -> Sum:
        self.check_time()
        return self.integer(0, 1)

    def require(self, total: Sum, when: Sum | None = None) -> None:
        """`total >= 0`: always, or where the bit `when` is 1."""
        constraint = self._model.add(self._expression(total) >= 0)
        if when is not None:
            constraint.only_enforce_if(self._literal(when))

    def require_any(self, bits: Iterable[Sum]) -> None:
        self._model.add_bool_or([self._literal(bit) for bit in bits])

    def named(self, total: Sum, low: int, high: int) -> Sum:
        """One variable for a sum within these bounds."""
        variable = self.integer(low, high)
        self._model.add(self._expression(minus(total, variable)) == 0)
        return variable

    def reaches_zero(self, total: Sum) -> Sum:
        """The bit for `total >= 0`."""
        bit = self.bit()
        self.require(total, bit)
        self.require(minus({}, total, -1), negated(bit))
        return bit

    def all_of(self, bits: Sequence[Sum]) -> Sum:
        bit = self.bit()
        self._model.add_bool_and(list(map(self._literal, bits))).only_enforce_if(self._literal(bit))
        self.require_any([bit, *map(negated, bits)])
        return bit

    def parity(self, bits: Sequence[Sum]) -> Sum:
        bit = self.bit()
        self._model.add_bool_xor(list(map(self._literal, [*bits, negated(bit)])))
        return bit

    def clipped(self, total: Sum, top: int) -> Sum:
        result, rest = self.integer(0, top), minus(total, {}, -top)
        full, positive = self.reaches_zero(rest), self.reaches_zero(total)
        self.require(minus(result, {}, -top), full)
        self.require(minus({}, result), negated(positive))
        self.require(minus(result, total), negated(full))
        self.require(minus(total, result), positive)
        return result

    def solve(self, given: Iterable[Sum] = (), least: Sum | None = None) -> Solution | None:
        """A solution in which the bits `given` are 1, with the lowest `least`, if any."""
        model, solver = self._model.clone(), self._api.CpSolver()
        model.add_bool_and([self._literal(bit) for bit in given])
        if least is not None:
            model.minimize(self._expression(least))
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise OutOfTime
        solver.parameters.max_time_in_seconds = seconds
        # One worker gives the same answer on every run. Its own Ctrl-C handler would undo Python's.
        solver.parameters.num_workers = 1
        solver.parameters.catch_sigint_signal = False
        with ThreadPoolExecutor(1) as pool:
            try:
                search = pool.submit(solver.solve, model)
                # On Windows, Ctrl-C cannot interrupt a wait. It is seen between two short ones.
                while not wait([search], timeout=0.1).done:
                    pass
                status = search.result()
            finally:
                solver.stop_search()
        if status == self._api.MODEL_INVALID:
            raise InputError("the model's points or weights are too large for the solver")
        if status == self._api.INFEASIBLE:
            return None
        if status != self._api.OPTIMAL:
            raise OutOfTime
        values = list(solver.response_proto.solution)
        return lambda total: sum(values[variable] * factor for variable, factor in total.items())

    def _expression(self, total: Sum) -> Any:
        total = total or {ONE: 0}
        variables = [self._variables[variable] for variable in total]
        return self._api.LinearExpr.weighted_sum(variables, list(total.values()))

    def _literal(self, bit: Sum) -> Any:
        number = max(bit, default=ONE)
        return self._variables[number] if bit.get(number, 0) > 0 else ~self._variables[number]

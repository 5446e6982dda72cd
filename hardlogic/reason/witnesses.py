"""Rows from the solver that show something, within the time allowed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..table.columns.quiet import quietly
from .encoding import Cell, Row
from .solver import OutOfTime, Solver, Sum, combine, negated
from .verdict import Verdict


def replayed(agrees: Any) -> None:
    if not agrees:
        raise RuntimeError("a row from the solver did not do the same in predict")


def in_time(time_limit: float | None, decide: Callable[[Solver], Verdict]) -> Verdict:
    try:
        with quietly():
            return decide(Solver(time_limit))
    except OutOfTime:
        return Verdict("undecided", f"Undecided in {time_limit:g} s. Allow more time.")


def witness(
    solver: Solver, given: Sequence[Sum], *rows: Mapping[str, Cell]
) -> tuple[Row, ...] | None:
    """Rows in which the bits `given` are 1, with as few missing or unseen values as can be."""
    if (solution := solver.solve(given)) is None:
        return None
    oddness = combine((1, negated(cell.ordinary)) for row in rows for cell in row.values())
    if solution(oddness):
        with suppress(OutOfTime):
            solution = solver.solve(given, least=oddness) or solution
    return tuple({name: cell.value(solution) for name, cell in row.items()} for row in rows)

"""Deciding a claim about a model over all possible rows."""

import numpy as np

from .._errors import excerpt
from .._literals import cell_text
from ..model.plain import PlainModel
from ..table.columns import Column
from ..table.conditions import COMPARISONS
from .claims import Bound, Implication, Trend, parse_claim
from .encoding import Cell, Encoding, Row
from .solver import Solver, Sum, combine, minus, negated
from .timestamps import TimestampCases
from .verdict import Verdict
from .witnesses import in_time, replayed, witness


def prove(model: PlainModel, text: str, time_limit: float | None) -> Verdict:
    claim = parse_claim(text, model)
    if isinstance(claim, Implication):
        return in_time(time_limit, lambda solver: _implication(solver, model, claim))
    if isinstance(claim, Bound):
        return in_time(time_limit, lambda solver: _bound(solver, model, claim))
    return in_time(time_limit, lambda solver: _trend(solver, model, claim))


def _implication(solver: Solver, model: PlainModel, claim: Implication) -> Verdict:
    encoding = Encoding(solver, [model.circuit, claim.premise])
    premise = encoding.outputs(claim.premise, encoding.cells)[0][0]
    wins = encoding.wins(model, encoding.points(model, encoding.cells), claim.position)
    label = model.classes[claim.position]
    rows = witness(solver, [premise, wins if claim.denied else negated(wins)], encoding.cells)
    if rows is None:
        return _implied(solver, premise, "no row" if claim.denied else "every row", excerpt(label))
    predicted = model.predict(rows).tolist()[0]
    replayed(claim.premise.evaluate(rows).all() and (predicted == label) == claim.denied)
    summary = f"Refuted: this row meets the condition and gets {excerpt(predicted)}."
    return Verdict("refuted", summary, rows)


def _implied(solver: Solver, premise: Sum, subject: str, result: str) -> Verdict:
    if solver.solve([premise]) is None:
        return Verdict("proved", "Proved, but only because no row can meet the condition.")
    return Verdict("proved", f"Proved: {subject} that meets the condition gets {result}.")


def _bound(solver: Solver, model: PlainModel, claim: Bound) -> Verdict:
    encoding = Encoding(solver, [model.circuit, claim.premise])
    premise = encoding.outputs(claim.premise, encoding.cells)[0][0]
    meets, rising = COMPARISONS[claim.op], claim.op[0] == ">"
    points = encoding.points(model, encoding.cells)[0]
    upper = encoding.predicts(model, points, lambda value: meets(value, claim.value) == rising)
    rows = witness(solver, [premise, negated(upper) if rising else upper], encoding.cells)
    if rows is None:
        return _implied(
            solver, premise, "every row", f"a prediction {claim.op} {cell_text(claim.value)}"
        )
    predicted = model.predict(rows).tolist()[0]
    replayed(claim.premise.evaluate(rows).all() and not meets(predicted, claim.value))
    summary = f"Refuted: this row meets the condition and gets {cell_text(predicted)}."
    return Verdict("refuted", summary, rows)


def _trend(solver: Solver, model: PlainModel, claim: Trend) -> Verdict:
    column, name = claim.column, excerpt(claim.column.name)
    if not any(column.name in (c.name, c.input_name) for c in model.circuit.tested.values()):
        return Verdict("proved", f"Proved: no rule tests {name}.")
    encoding = Encoding(solver, [model.circuit])
    before = encoding.cells[column.input_name]
    after, rising = Cell(solver, before.cases), claim.kind != "ignores"
    pair = [encoding.cells, encoding.cells | {column.input_name: after}]
    _require_change(solver, column, before, after, rising)

    # For "ignores" a fall is enough, since the two rows may swap.
    sign = -1 if claim.kind == "decreasing" else 1
    earlier, later = (encoding.points(model, cells) for cells in pair)
    if len(model.classes) == 2:
        towards = 1 if model.classes[claim.position or 0] == model.positive else -1
        sign *= towards
    every = len(model.classes) == 2 or claim.position is None
    scores = [score for score in range(len(earlier)) if every or score == claim.position]
    falls = [combine([(sign, earlier[score]), (-sign, later[score])], -1) for score in scores]
    solver.require_any([solver.reaches_zero(fall) for fall in falls])

    if (rows := witness(solver, [], *pair)) is None:
        whose = "any class" if claim.position is None else excerpt(model.classes[claim.position])
        whose = excerpt(model.target) if model.is_regression else whose
        change = {"increasing": "lower", "decreasing": "raise", "ignores": "move"}[claim.kind]
        cause = "no change in" if claim.kind == "ignores" else "no rise in"
        return Verdict("proved", f"Proved: {cause} {name} can {change} the points of {whose}.")
    rows = _close_together(rows, column, before, rising)
    points = model.points(rows).reshape(2, -1)[:, scores]
    worst = int(np.argmax(sign * (points[0] - points[1])))
    replayed(sign * (points[0, worst] - points[1, worst]) > 0)
    low, high = column.read(model.circuit.table(rows))
    # On one day, the later time is the later date.
    same_day = column.is_date and low == high and rows[0][column.name] < rows[1][column.name]
    replayed(not rising or low < high or same_day)
    old, new = map(cell_text, points[:, worst].tolist())
    labels = (model.target,) if model.is_regression else model.classes
    whose = excerpt(labels[scores[worst]] if model.positive is None else model.positive)
    how = "differ, to the rules, only in" if column.part else "differ only in"
    summary = f"Refuted: these two rows {how} {name}, and the points of {whose} go"
    return Verdict("refuted", f"{summary} from {old} to {new}.", rows)


def _require_change(
    solver: Solver, column: Column, before: Cell, after: Cell, rising: bool
) -> None:
    """A date takes its parts along. A part changes while the tests on the others stand still."""
    cases = before.cases
    first = last = np.arange(len(cases))
    ordinary = [before.ordinary, after.ordinary]
    if isinstance(cases, TimestampCases) and column.part:
        for runs in cases.other_runs(column.part):
            gap = minus(before.function(runs), after.function(runs))
            solver.require(gap)
            solver.require(minus({}, gap))
        first = last = cases.runs(column.part)
        # The part must not be missing. Its date may be a special code.
        ordinary = [solver.reaches_zero(minus(before.function(first), {}, -1))]
    elif isinstance(cases, TimestampCases):
        first, last = cases.spans()
    if rising:
        solver.require(minus(after.function(last), before.function(first), -1))
        for bit in ordinary:
            solver.require_any([bit])


def _close_together(
    rows: tuple[Row, ...], column: Column, cell: Cell, rising: bool
) -> tuple[Row, ...]:
    if not isinstance(cell.cases, TimestampCases):
        return rows
    name = column.input_name
    cells = cell.cases.pair(rows[0][name], rows[1][name], rising and not column.part)
    return tuple(row | {name: value} for row, value in zip(rows, cells, strict=True))

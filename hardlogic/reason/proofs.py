"""Deciding a claim about one model, or the equivalence of two, over all possible rows."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from .._errors import InputError, excerpt
from .._literals import cell_text
from ..model.model import Model
from ..table.conditions import COMPARISONS
from ..table.doubts import quietly
from ..table.labels import find_class
from .claims import Bound, Implication, Trend, parse_claim
from .encoding import Cell, Encoding, Row
from .solver import OutOfTime, Solver, Sum, combine, minus, negated
from .verdict import Verdict


def prove(model: Model, text: str, time_limit: float | None) -> Verdict:
    claim = parse_claim(text, model)
    if isinstance(claim, Implication):
        return _in_time(time_limit, lambda solver: _implication(solver, model, claim))
    if isinstance(claim, Bound):
        return _in_time(time_limit, lambda solver: _bound(solver, model, claim))
    return _in_time(time_limit, lambda solver: _trend(solver, model, claim))


def diff(first: Model, second: Model, points: bool, time_limit: float | None) -> Verdict:
    if not isinstance(second, Model):
        raise InputError("a model can be compared only with a model; open a file with load()")
    return _in_time(time_limit, lambda solver: _difference(solver, first, second, points))


def replayed(agrees: Any) -> None:
    if not agrees:
        raise RuntimeError("a row from the solver did not do the same in predict")


def _in_time(time_limit: float | None, decide: Callable[[Solver], Verdict]) -> Verdict:
    try:
        with quietly():
            return decide(Solver(time_limit))
    except OutOfTime:
        return Verdict("undecided", f"Undecided in {time_limit:g} s. Allow more time.")


def _witness(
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


def _implication(solver: Solver, model: Model, claim: Implication) -> Verdict:
    encoding = Encoding(solver, [model.circuit, claim.premise])
    premise = encoding.outputs(claim.premise, encoding.cells)[0][0]
    wins = encoding.wins(model, encoding.points(model, encoding.cells), claim.position)
    label = model.classes[claim.position]
    rows = _witness(solver, [premise, wins if claim.denied else negated(wins)], encoding.cells)
    if rows is None:
        return _implied(solver, premise, "no row" if claim.denied else "every row", excerpt(label))
    predicted = model.predict(rows)[0].item()
    replayed(claim.premise.evaluate(rows).all() and (predicted == label) == claim.denied)
    summary = f"Refuted: this row meets the condition and gets {excerpt(predicted)}."
    return Verdict("refuted", summary, rows)


def _implied(solver: Solver, premise: Sum, subject: str, result: str) -> Verdict:
    if solver.solve([premise]) is None:
        return Verdict("proved", "Proved, but only because no row can meet the condition.")
    return Verdict("proved", f"Proved: {subject} that meets the condition gets {result}.")


def _bound(solver: Solver, model: Model, claim: Bound) -> Verdict:
    encoding = Encoding(solver, [model.circuit, claim.premise])
    premise = encoding.outputs(claim.premise, encoding.cells)[0][0]
    meets, rising = COMPARISONS[claim.op], claim.op[0] == ">"
    # The fewest points on the upper side of the bound, by the very division that `predict` does.
    reach = encoding.unit * sum(abs(points[0]) for points in (model.base, *model.rule_points)) + 1
    totals = range(-reach, reach + 1)
    at = bisect_left(
        totals, True, key=lambda t: meets(t / encoding.unit / model.scale, claim.value) == rising
    )
    upper = solver.reaches_zero(minus(encoding.points(model, encoding.cells)[0], {}, reach - at))
    rows = _witness(solver, [premise, negated(upper) if rising else upper], encoding.cells)
    if rows is None:
        return _implied(
            solver, premise, "every row", f"a prediction {claim.op} {cell_text(claim.value)}"
        )
    predicted = model.predict(rows)[0].item()
    replayed(claim.premise.evaluate(rows).all() and not meets(predicted, claim.value))
    summary = f"Refuted: this row meets the condition and gets {cell_text(predicted)}."
    return Verdict("refuted", summary, rows)


def _trend(solver: Solver, model: Model, claim: Trend) -> Verdict:
    name = excerpt(claim.column)
    if claim.column not in model.circuit.tested:
        return Verdict("proved", f"Proved: no rule tests {name}.")
    encoding = Encoding(solver, [model.circuit])
    before = encoding.cells[claim.column]
    after = Cell(solver, before.cases)
    pair = [encoding.cells, encoding.cells | {claim.column: after}]
    if claim.kind != "ignores":
        solver.require_any([before.ordinary])
        solver.require(minus(after.position, before.position, -1))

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

    if (rows := _witness(solver, [], *pair)) is None:
        whose = "any class" if claim.position is None else excerpt(model.classes[claim.position])
        whose = whose if model.classes else excerpt(model.target)
        change = {"increasing": "lower", "decreasing": "raise", "ignores": "move"}[claim.kind]
        cause = "no change in" if claim.kind == "ignores" else "no rise in"
        return Verdict("proved", f"Proved: {cause} {name} can {change} the points of {whose}.")
    points = model.points(rows).reshape(2, -1)[:, scores]
    worst = int(np.argmax(sign * (points[0] - points[1])))
    replayed(sign * (points[0, worst] - points[1, worst]) > 0)
    replayed(claim.kind == "ignores" or rows[0][claim.column] < rows[1][claim.column])
    old, new = map(cell_text, points[:, worst].tolist())
    labels = model.classes or (model.target,)
    whose = excerpt(labels[scores[worst]] if model.positive is None else model.positive)
    summary = f"Refuted: these two rows differ only in {name}, and the points of {whose} go"
    return Verdict("refuted", f"{summary} from {old} to {new}.", rows)


def _difference(solver: Solver, first: Model, second: Model, by_points: bool) -> Verdict:
    encoding = Encoding(solver, [first.circuit, second.circuit])
    ours, theirs = (encoding.points(model, encoding.cells) for model in (first, second))
    if not (first.classes and second.classes):
        return _numeric_difference(encoding, first, second, ours[0], theirs[0])
    twins = [find_class(label, second.classes) for label in first.classes]
    disagreements = []
    for position, twin in enumerate(twins):
        other = {} if twin is None else encoding.wins(second, theirs, twin)
        disagreements.append(solver.all_of([encoding.wins(first, ours, position), negated(other)]))
    differs = negated(solver.all_of(list(map(negated, disagreements))))
    if rows := _witness(solver, [differs], encoding.cells):
        labels = [model.predict(rows)[0].item() for model in (first, second)]
        replayed(twins[first.classes.index(labels[0])] != second.classes.index(labels[1]))
        return _different(excerpt(labels[0]), excerpt(labels[1]), rows)
    if not by_points:
        return Verdict("proved", "Equivalent: the models predict the same class for every row.")

    if twins != list(range(len(second.classes))) or _positive(first) != _positive(second):
        raise InputError("points compare only if the classes and the positive class are the same")
    gaps = [minus(*pair) for pair in zip(ours, theirs, strict=True)]
    solver.require_any(
        [solver.reaches_zero(combine([(sign, gap)], -1)) for gap in gaps for sign in (1, -1)]
    )
    if rows := _witness(solver, [], encoding.cells):
        points = [model.points(rows)[0].tolist() for model in (first, second)]
        replayed(points[0] != points[1])
        return _different(f"{points[0]} points", f"{points[1]} points", rows)
    return Verdict("proved", "Equivalent: the models give every row the same class and points.")


def _numeric_difference(
    encoding: Encoding, first: Model, second: Model, ours: Sum, theirs: Sum
) -> Verdict:
    ratio, solver = Fraction(repr(first.scale)) / Fraction(repr(second.scale)), encoding.solver
    if first.classes or second.classes:
        raise InputError("a regression can be compared only with a regression")
    if max(ratio.numerator, ratio.denominator) > 10**6:
        raise InputError("the models' scales are too far from a simple ratio to compare them")
    gap = combine([(ratio.denominator, ours), (-ratio.numerator, theirs)])
    solver.require_any([solver.reaches_zero(combine([(sign, gap)], -1)) for sign in (1, -1)])
    if rows := _witness(solver, [], encoding.cells):
        values = [model.predict(rows)[0].item() for model in (first, second)]
        replayed(values[0] != values[1])
        return _different(cell_text(values[0]), cell_text(values[1]), rows)
    return Verdict("proved", "Equivalent: the models predict the same value for every row.")


def _positive(model: Model) -> int | None:
    return None if model.positive is None else model.classes.index(model.positive)


def _different(first: str, second: str, rows: tuple[Row, ...]) -> Verdict:
    summary = f"Different: this row gets {first} from the first model and {second} from the second."
    return Verdict("refuted", summary, rows)

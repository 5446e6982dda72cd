"""Deciding whether two models agree on all possible rows."""

import math
from dataclasses import replace
from fractions import Fraction

from .._errors import InputError, excerpt, listing
from .._literals import cell_text
from ..model.plain import PlainModel
from ..table.conditions import Missing
from ..table.labels import Label
from .encoding import Encoding, Row
from .readings import accept_the_same, spell_the_same, widen_the_same
from .solver import Solver, Sum, combine, minus, negated
from .verdict import Verdict
from .witnesses import in_time, replayed, witness


def diff(first: PlainModel, second: PlainModel, points: bool, time_limit: float | None) -> Verdict:
    if not isinstance(second, PlainModel):
        raise InputError("a model can be compared only with a model; open a file with load()")
    return in_time(time_limit, lambda solver: _difference(solver, first, second, points))


def _difference(solver: Solver, first: PlainModel, second: PlainModel, by_points: bool) -> Verdict:
    encoding = Encoding(solver, [first.circuit, second.circuit])
    ours, theirs = (encoding.points(model, encoding.cells) for model in (first, second))
    if not (first.is_regression or second.is_regression):
        verdict = _class_difference(encoding, first, second, ours, theirs, by_points)
    else:
        verdict = _numeric_difference(encoding, first, second, ours[0], theirs[0])
    return with_caveats(verdict, encoding) if verdict else verdict


def with_caveats(proved: Verdict, encoding: Encoding) -> Verdict:
    """The proof covers the cells that both models accept and take for the same value."""
    misread = [
        name
        for name, cell in encoding.cells.items()
        if cell.cases.misread and not all(isinstance(x, Missing) for _, x in cell.cases.levels)
    ]
    if misread:
        return Verdict(
            "undecided",
            f"Undecided: the models agree on equal values, but they read {listing(misread)} "
            'differently (see "written" and "zone"), so one cell may give them different values.',
        )
    caveats = {
        "one of them may refuse a cell that the other reads": accept_the_same,
        "they list different spellings of one value, which a cell may match": spell_the_same,
        "only one of them reads a widened float as its decimal": widen_the_same,
    }
    summary = proved.summary
    for caveat, agree in caveats.items():
        if names := [name for name, own in encoding.columns.items() if not agree(own)]:
            summary += f" But in {listing(names)}, {caveat}."
    return replace(proved, summary=summary)


def _class_difference(
    encoding: Encoding,
    first: PlainModel,
    second: PlainModel,
    ours: list[Sum],
    theirs: list[Sum],
    by_points: bool,
) -> Verdict:
    solver, twins = encoding.solver, [_twin(label, second) for label in first.classes]
    disagreements = []
    for position, twin in enumerate(twins):
        other = {} if twin is None else encoding.wins(second, theirs, twin)
        disagreements.append(solver.all_of([encoding.wins(first, ours, position), negated(other)]))
    differs = negated(solver.all_of(list(map(negated, disagreements))))
    if rows := witness(solver, [differs], encoding.cells):
        labels = [model.predict(rows).tolist()[0] for model in (first, second)]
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
    if rows := witness(solver, [], encoding.cells):
        points = [model.points(rows)[0].tolist() for model in (first, second)]
        replayed(points[0] != points[1])
        return _different(f"{points[0]} points", f"{points[1]} points", rows)
    return Verdict("proved", "Equivalent: the models give every row the same class and points.")


def _numeric_difference(
    encoding: Encoding, first: PlainModel, second: PlainModel, ours: Sum, theirs: Sum
) -> Verdict:
    ratio, solver = Fraction(repr(first.scale)) / Fraction(repr(second.scale)), encoding.solver
    if not (first.is_regression and second.is_regression):
        raise InputError("a regression can be compared only with a regression")
    if first.link != second.link:
        raise InputError(f"the links differ, {first.link} and {second.link}; compare them on rows")
    if first.floor != second.floor:
        return _floor_difference(encoding, first, second, ours, theirs)
    if first.floor is not None:
        # Points that differ below the floor make no difference.
        pairs = (first, ours), (second, theirs)
        solver.require_any([_above(encoding, model, own, first.floor) for model, own in pairs])
    if max(ratio.numerator, ratio.denominator) > 10**6:
        raise InputError("the models' scales are too far from a simple ratio to compare them")
    origins = [Fraction(repr(model.origin)) * encoding.unit for model in (first, second)]
    shift = ratio.numerator * origins[1] - ratio.denominator * origins[0]
    # No points can make up for a shift that is not whole, or so large. Then every row differs.
    if shift.denominator == 1 and abs(shift) < 2**61:
        gap = combine([(ratio.denominator, ours), (-ratio.numerator, theirs)], int(shift))
        solver.require_any([solver.reaches_zero(combine([(sign, gap)], -1)) for sign in (1, -1)])
    if rows := witness(solver, [], encoding.cells):
        values = [model.predict(rows).tolist()[0] for model in (first, second)]
        if values[0] == values[1] and any(origins):
            return Verdict("undecided", "Undecided: the origins differ by no more than rounding.")
        replayed(values[0] != values[1])
        return _different(cell_text(values[0]), cell_text(values[1]), rows)
    if first.baseline != second.baseline:
        return Verdict("undecided", "Undecided: the hazard ratios agree, but the baselines differ.")
    return Verdict("proved", "Equivalent: the models predict the same value for every row.")


def _floor_difference(
    encoding: Encoding, first: PlainModel, second: PlainModel, ours: Sum, theirs: Sum
) -> Verdict:
    """They differ if the one with the lower floor can go below the other's. If not, both may as
    well have the higher."""
    floor = max(model.floor for model in (first, second) if model.floor is not None)
    lower, own = (second, theirs) if first.floor == floor else (first, ours)
    below = negated(_above(encoding, lower, own, math.nextafter(floor, -math.inf)))
    if rows := witness(encoding.solver, [below], encoding.cells):
        values = [model.predict(rows).tolist()[0] for model in (first, second)]
        replayed(values[0] != values[1])
        return _different(cell_text(values[0]), cell_text(values[1]), rows)
    first, second = (replace(model, floor=floor) for model in (first, second))
    return _numeric_difference(encoding, first, second, ours, theirs)


def _above(encoding: Encoding, model: PlainModel, points: Sum, value: float) -> Sum:
    return encoding.predicts(model, points, lambda prediction: prediction > value)


def _twin(label: Label, model: PlainModel) -> int | None:
    """The class that equals this one or is written like it. "1.10" is not "1.1", nor 1.1."""
    twins = (at for at, own in enumerate(model.classes) if own == label or str(own) == str(label))
    return next(twins, None)


def _positive(model: PlainModel) -> int | None:
    return None if model.positive is None else model.classes.index(model.positive)


def _different(first: str, second: str, rows: tuple[Row, ...]) -> Verdict:
    summary = f"Different: this row gets {first} from the first model and {second} from the second."
    return Verdict("refuted", summary, rows)

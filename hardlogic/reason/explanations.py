"""Why one row gets its prediction, and what would change it."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from .._errors import InputError, excerpt, suggestion
from .._literals import cell_text
from ..model.plain import PlainModel
from ..model.points_text import points_text
from ..model.printing import Printer
from ..model.tokens import name_text
from ..table.cells import Table, as_words
from ..table.columns import MISSING, Column
from ..table.columns.quiet import quietly
from ..table.labels import Label
from .claims import class_position
from .encoding import Encoding, Row
from .samples import cell_of
from .solver import OutOfTime, Solver, Sum, combine, minus, negated
from .timestamps import NO_TIME
from .verdict import fact
from .witnesses import replayed


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """One row's prediction, explained. `str()` gives it in words.

    `row`, `facts` and `change` are dicts from a column's name to a value. A regression has no class
    to force or to change, so its `facts` are the whole row and its `change` is None.

    Attributes:
        row: The values of the columns that the rules test. None is a missing value. A date
            stands for its parts too, and has its time of day if a rule tests that.
        prediction: The class, or a regression's value.
        points: The row's total or, with three or more classes, a list of one for each.
        rules: The text and the points of each rule that holds. With the base they give `points`.
        facts: Values of the row that force the prediction, whatever the other columns hold.
        change: New values for the fewest columns that change the prediction. None if none do.
        changed_prediction: The class after that change.
        complete: False if time ran out. `facts` then force the prediction but may be more than
            are needed, and a `change` of None means nothing.
    """

    row: Row
    prediction: Label
    points: Any
    rules: tuple[tuple[str, Any], ...]
    facts: Row
    change: Row | None
    changed_prediction: Label | None
    complete: bool
    _account: tuple[str, ...]
    _decides: bool

    def __str__(self) -> str:
        label = excerpt(self.prediction)
        lines = [f"Prediction: {label}", "", "Rules that hold:", *self._account, ""]
        if not self._decides:
            return "\n".join(lines[:-1])
        if self.facts:
            lines.append(f"These facts force {label}, whatever the other columns hold:")
            lines += [f"  {fact(name, value)}" for name, value in self.facts.items()]
        else:
            lines.append(f"Every possible row gets {label}.")
        if self.change is not None and self.changed_prediction is not None:
            lines += ["", f"The smallest change that gives {excerpt(self.changed_prediction)}:"]
            for name, value in self.change.items():
                old = "missing" if self.row[name] is None else cell_text(self.row[name])
                lines.append(f"  {name_text(name)}: {old} -> {cell_text(value)}")
        elif self.complete:
            lines += ["", "No change of the allowed columns gives that other prediction."]
        if not self.complete:
            lines += ["", "Time ran out: fewer facts may suffice, and a change may exist."]
        return "\n".join(lines)


def explain(
    model: PlainModel,
    table: Any,
    number: int | None,
    changeable: Collection[str] | None,
    to: Label | None,
    time_limit: float | None,
) -> Explanation:
    if model.is_regression and (changeable is not None or to is not None):
        raise InputError("a regression has no class to change; prove a bound on it instead")
    one = _one_row(model, table, number)
    prediction = model.predict(one).tolist()[0]
    with quietly():
        return _explained(model, one, prediction, changeable, to, time_limit)


def _explained(
    model: PlainModel,
    one: Table,
    prediction: Label,
    changeable: Collection[str] | None,
    to: Label | None,
    time_limit: float | None,
) -> Explanation:
    row = _row(model, one)
    aim = None if to is None else class_position(to, model)
    if aim is not None and model.classes[aim] == prediction:
        raise InputError(f"the row gets {excerpt(prediction)} already")
    allowed = _allowed(model, changeable)

    facts, change, complete = dict(row), None, model.is_regression
    if not model.is_regression:
        with suppress(OutOfTime):
            search = _Search(model, row, model.classes.index(prediction), time_limit)
            for name in search.likeliest_needless_first():
                if search.forces(facts.keys() - {name}):
                    del facts[name]
            change, complete = search.smallest_change(allowed, aim), True
    changed = None if change is None else model.predict([row | change]).tolist()[0]
    replayed(changed != prediction and (aim is None or changed in (None, model.classes[aim])))

    truth, printer = model.circuit.evaluate(one)[0].tolist(), Printer(model.circuit)
    rules = [
        (printer.expression(output), [value * amount for amount in points])
        for output, points, value in zip(
            model.circuit.outputs, model.rule_points, truth, strict=True
        )
        if value
    ]
    points = model.points(one).reshape(-1).tolist()
    account = [("base", list(model.base)), *rules, ("total", points)]
    width = min(70, max(len(text) for text, _ in account))
    lines = [f"  {text:<{width}}  {points_text(model, amounts):>5}" for text, amounts in account]
    single = len(model.base) == 1
    return Explanation(
        row=row,
        prediction=prediction,
        points=points[0] if single else points,
        rules=tuple((text, amounts[0] if single else amounts) for text, amounts in rules),
        facts=facts,
        change=change,
        changed_prediction=changed,
        complete=complete,
        _account=tuple(lines),
        _decides=not model.is_regression,
    )


class _Search:
    def __init__(
        self, model: PlainModel, row: Row, predicted: int, time_limit: float | None
    ) -> None:
        self._model, self._row, self._solver = model, row, Solver(time_limit)
        self._encoding = encoding = Encoding(self._solver, [model.circuit], row)
        self._points = encoding.points(model, encoding.cells)
        self._flips = negated(encoding.wins(model, self._points, predicted))
        self._at = {name: cell.cases.position(row[name]) for name, cell in encoding.cells.items()}
        self._same = {name: cell.is_at(self._at[name]) for name, cell in encoding.cells.items()}

    def likeliest_needless_first(self) -> list[str]:
        """The columns by how far each alone can move the points, which tends to leave few facts."""

        def reach(name: str) -> float:
            cases = self._encoding.cells[name].cases
            rows = [self._row | {name: cases.cell(position)} for position in range(len(cases))]
            return float(np.ptp(self._model.points(rows), axis=0).max())

        return sorted(self._row, key=reach) if len(self._row) <= 100 else list(self._row)

    def forces(self, names: Collection[str]) -> bool:
        kept = [same for name, same in self._same.items() if name in names]
        return self._solver.solve([self._flips, *kept]) is None

    def smallest_change(self, allowed: Collection[str], aim: int | None) -> Row | None:
        """The fewest columns and, of such changes, the one that crosses the fewest thresholds."""
        solver, cells = self._solver, self._encoding.cells
        crossed: list[tuple[int, Sum]] = []
        for name, cell in cells.items():
            solver.require_any([self._same[name], cell.ordinary if name in allowed else {}])
            crossed.append((1, cell.function(cell.cases.distances(self._at[name]))))
        goal = self._flips if aim is None else self._encoding.wins(self._model, self._points, aim)
        changed = combine((1, negated(same)) for same in self._same.values())
        if (solution := solver.solve([goal], least=changed)) is None:
            return None
        solver.require(minus({}, changed, solution(changed)))
        solution = solver.solve([goal], least=combine(crossed)) or solution
        return {
            name: cell.value(solution, self._row[name])
            for name, cell in cells.items()
            if not solution(self._same[name])
        }


def _one_row(model: PlainModel, data: Any, number: int | None) -> Table:
    if hasattr(data, "to_dict") and getattr(data, "ndim", 2) == 1:
        data = data.to_dict()
    if isinstance(data, Mapping) and all(np.ndim(value) == 0 for value in data.values()):
        data = [data]
    table = model.circuit.table(data, model.target)
    if number is None and table.n_rows != 1:
        raise InputError(f"{table.source} has {table.n_rows:,} rows; say which one with row=")
    if number is not None and not (isinstance(number, Integral) and 0 <= number < table.n_rows):
        raise InputError(f"{table.source} has {table.n_rows:,} rows, from 0, and no row {number!r}")
    return table.take(np.array([number or 0]))


def _row(model: PlainModel, one: Table) -> Row:
    columns = {column.name: column for column in model.circuit.columns}
    tested = model.circuit.tested.values()
    row = {column.input_name: _cell(columns[column.input_name], one) for column in tested}
    for column in tested:
        if column.part == "time" and row[column.source] is not None:
            row[column.source] += f" {_cell(column, one) or NO_TIME}"
    return row


def _cell(column: Column, one: Table) -> Any:
    value = column.read(one)[0].item()
    if column.kind == "number":
        return None if np.isnan(value) else cell_of(column, value)
    if value >= 0 or value == MISSING:
        return None if value == MISSING else column.choices[value]
    text = as_words(one.cells(column.name))
    return text.words[text.codes[0]]


def _allowed(model: PlainModel, changeable: Collection[str] | None) -> Collection[str]:
    names = model.circuit.input_names
    allowed = (
        names if changeable is None else [changeable] if isinstance(changeable, str) else changeable
    )
    for name in allowed:
        if name not in names:
            raise InputError(f"the model has no column {excerpt(name)}; {suggestion(name, names)}")
    return allowed

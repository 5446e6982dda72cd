"""Reading a claim."""

from dataclasses import dataclass

from .._errors import InputError, excerpt, suggestion
from ..model.circuit import Builder, Circuit
from ..model.column_text import parse_name, part_of
from ..model.expressions import parse_expression
from ..model.plain import PlainModel
from ..model.printing import Printer
from ..model.tokens import KEYWORDS, Cursor, name_text, only_statement
from ..table.columns import Column, finite
from ..table.conditions import COMPARISONS
from ..table.labels import find_class

_TRENDS = ("increasing", "decreasing", "ignores")


@dataclass(frozen=True)
class Implication:
    """Every row that meets `premise` gets the class at `position` or, if `denied`, another."""

    premise: Circuit
    position: int
    denied: bool


@dataclass(frozen=True)
class Bound:
    """Every row that meets `premise` gets from a regression a prediction that is `op value`."""

    premise: Circuit
    op: str
    value: float


@dataclass(frozen=True)
class Trend:
    """How the points of the class at `position` follow a column. None stands for every class."""

    kind: str
    column: Column
    position: int | None


def parse_claim(text: str, model: PlainModel) -> Implication | Bound | Trend:
    cursor = only_statement(text, "the claim")
    after = cursor.peek(1)
    names_column = after.kind in ("word", "name") and after.text not in KEYWORDS
    is_column = any(column.name == cursor.peek().text for column in model.circuit.columns)
    trend = cursor.peek().text in _TRENDS and (names_column or not is_column)
    claim = _trend(cursor, model) if trend else _implication(cursor, model)
    cursor.end()
    return claim


def _implication(cursor: Cursor, model: PlainModel) -> Implication | Bound:
    builder, gates = Builder(model.circuit.columns), Printer(model.circuit).names()
    literals = builder.adopt(model.circuit.only(list(gates.values())))
    names = dict(zip(gates, literals, strict=True))
    start, premise = cursor.peek(), parse_expression(cursor, builder, names, add_parts=True)
    if builder.is_graded(premise):
        raise cursor.error("a claim's condition must be true or false, and a ramp is graded", start)
    cursor.expect("implies")
    if model.is_regression:
        if cursor.peek().kind not in ("word", "name") or cursor.name() not in (
            model.target,
            "prediction",
        ):
            raise cursor.error(f"expected a bound, as in: implies {name_text(model.target)} <= 10")
        with cursor.located():
            return Bound(
                builder.finish([premise]), cursor.expect(*COMPARISONS), finite(cursor.number())
            )
    denied = cursor.accept("not") is not None
    return Implication(builder.finish([premise]), _class(cursor, model), denied)


def _trend(cursor: Cursor, model: PlainModel) -> Trend:
    kind, columns = cursor.expect(*_TRENDS), {c.name: c for c in model.circuit.columns}
    with cursor.located():
        mentioned = parse_name(cursor)
        if mentioned.part and str(mentioned) not in columns:
            columns[str(mentioned)] = part_of(mentioned, columns)
        if (name := str(mentioned)) not in columns:
            raise InputError(f"there is no column {excerpt(name)}; {suggestion(name, columns)}")
        if kind != "ignores" and columns[name].categories:
            raise InputError(f"column {excerpt(name)} is a category, which has no order")
    if model.is_regression:
        return Trend(kind, columns[name], None)
    if cursor.accept("for"):
        return Trend(kind, columns[name], _class(cursor, model))
    if len(model.classes) == 2:
        return Trend(kind, columns[name], model.classes.index(model.positive))
    if kind != "ignores":
        raise cursor.unexpected(f"a class, as in: for {excerpt(model.classes[0])}")
    return Trend(kind, columns[name], None)


def _class(cursor: Cursor, model: PlainModel) -> int:
    with cursor.located():
        bare = cursor.peek().kind == "word" and cursor.peek().text not in KEYWORDS
        return class_position(cursor.name() if bare else cursor.value(), model)


def class_position(label: str | float, model: PlainModel) -> int:
    if (position := find_class(label, model.classes)) is None:
        hint = suggestion(str(label), map(str, model.classes))
        raise InputError(f"there is no class {excerpt(label)}; {hint}")
    return position

"""Each row's top reasons by column: the points that each column has cost it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..model.circuit import Circuit, Values
from ..model.column_text import column_name
from ..model.losses import (
    IS_MISSING,
    Wording,
    class_position,
    code_and_text,
    least_harm,
    read_wording,
    rules_on_one_column,
    tested_inputs,
)
from ..model.plain import PlainModel, branch_points, outcome, printed_rules
from ..table.columns import MISSING, Column
from ..table.labels import Label
from .attribution import chunks, output_shares
from .reasons import check_top


class ColumnReason(NamedTuple):
    """A column that has cost a row points.

    Attributes:
        column: Its name in the table.
        points: How many, against the best that this column's rules could have given.
        text: The user's wording or else the row's fact, such as `age = 23` or `age is missing`.
        code: The user's code for it, or "".
    """

    column: str
    points: float
    text: str
    code: str


def column_reasons(
    model: PlainModel, table: Any, top: int, to: Label | None, wording: Wording | None
) -> list[list[ColumnReason]]:
    check_top(top)
    words, names = read_wording(model, wording or {}), tested_inputs(model.circuit)
    wanted, result = None if to is None else class_position(model, to), []
    for values, n_rows in chunks(model.circuit, *model.circuit.read(table)):
        lost = np.zeros((n_rows, len(names)))
        for rows, direction in _directions(model, values, n_rows, wanted):
            own = {name: column[rows] for name, column in values.items()}
            losses = _branch_losses if model.shape == "list" else _losses
            for name, amounts in losses(model, own, len(rows), direction):
                lost[rows, names.index(name)] += amounts
        for row, order in enumerate(np.argsort(-lost, axis=1, kind="stable")[:, :top].tolist()):
            found = [(names[at], float(lost[row, at])) for at in order if lost[row, at] > 0]
            result.append([_reason(model.circuit, values, row, *each, words) for each in found])
    return result


def _directions(
    model: PlainModel, values: Values, n_rows: int, wanted: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sets of rows, each with the signs of the scores by which its points count as lost."""
    predicted, points, _ = outcome(model, values, n_rows)
    if model.is_regression:
        yield np.arange(n_rows), np.array([-1])
    elif model.positive is not None:
        aims = 1 - predicted if wanted is None else np.full(n_rows, wanted)
        towards = aims == model.classes.index(model.positive)
        yield from ((np.flatnonzero(towards == side), np.array([1 - 2 * side])) for side in (0, 1))
    else:
        ranking = np.argsort(-(points + np.array(model.offsets)), axis=1, kind="stable")
        aims = ranking[:, 1] if wanted is None else np.full(n_rows, wanted)
        rivals = np.where(ranking[:, 0] == aims, ranking[:, 1], ranking[:, 0])
        unit = np.eye(len(model.classes), dtype=int)
        for aim, rival in np.unique(np.column_stack([aims, rivals]), axis=0).tolist():
            yield np.flatnonzero((aims == aim) & (rivals == rival)), unit[rival] - unit[aim]


def _losses(
    model: PlainModel, values: Values, n_rows: int, direction: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Rules on one column count together, against its best value. Any other counts alone."""
    circuit, alone = model.circuit, rules_on_one_column(model.circuit)
    harms = np.array(model.rule_points).reshape(-1, len(direction)) @ direction
    truth, grouped = circuit.truth(values, n_rows).astype(float), set().union(*alone.values())
    for at, shares in enumerate(output_shares(circuit, values, n_rows)):
        if at not in grouped:
            lost = harms[at] * truth[at] - min(0, harms[at])
            yield from ((name, lost * share) for name, share in shares.items())
    for name, rules in alone.items():
        lost = harms[rules] @ truth[rules] - least_harm(circuit, rules, harms)
        yield circuit.tested[name].input_name, np.maximum(0, lost)


def _branch_losses(
    model: PlainModel, values: Values, n_rows: int, direction: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Against the best branch. The condition that caught a row is the cause or, if none did, that
    of the best branch."""
    harms = branch_points(model) @ direction
    taken = np.vstack([model.circuit.truth(values, n_rows), np.ones(n_rows, bool)]).argmax(axis=0)
    cause = np.where(taken < model.n_rules, taken, harms.argmin())
    for at, shares in enumerate(output_shares(printed_rules(model), values, n_rows)):
        lost = (harms[taken] - harms.min()) * (cause == at)
        yield from ((name, lost * share) for name, share in shares.items())


def _reason(
    circuit: Circuit,
    values: Values,
    row: int,
    name: str,
    points: float,
    words: Mapping[str, tuple[str, str]],
) -> ColumnReason:
    columns = [column for column in circuit.tested.values() if column.input_name == name]
    fact = " and ".join(_fact(column, values[column.name][row]) for column in columns)
    code, text = code_and_text(words, name, fact.endswith(IS_MISSING))
    return ColumnReason(name, points, text or fact, code)


def _fact(column: Column, value: Any) -> str:
    name = column_name(column)
    if np.isnan(value) if column.kind == "number" else value == MISSING:
        return name + IS_MISSING
    if column.kind != "number":
        return (
            f"{name} is unseen" if value < 0 else f"{name} = {column.text(column.choices[value])}"
        )
    return f"{name} = {column.text(float(value))}" + " (a special code)" * (value in column.codes)

"""A user's knowledge, checked against the table: codes, cuts, trends and rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..._errors import InputError, excerpt, listing, suggestion
from ..._knowledge import Knowledge
from ...model.circuit import Builder, Circuit
from ...model.expressions import parse_expression
from ...model.plain import PlainModel
from ...model.tokens import only_statement
from ...table.cells.arrays import widened
from .dataset import Dataset


def with_codes_and_cuts(data: Dataset, knowledge: Knowledge) -> Dataset:
    codes, cuts = (_numbers(data, getattr(knowledge, name), name) for name in ("codes", "cuts"))
    columns = tuple(replace(c, codes=codes[c.name]) if c.name in codes else c for c in data.columns)
    return replace(data, columns=columns, cuts=cuts)


def monotonic_constraints(data: Dataset, knowledge: Knowledge) -> dict[str, int]:
    """+1 for each increasing column, and −1 for each decreasing one."""
    trends = dict.fromkeys(knowledge.increasing, 1) | dict.fromkeys(knowledge.decreasing, -1)
    for name, trend in trends.items():
        _check_kind(data, name, "increasing" if trend > 0 else "decreasing", "number", "boolean")
    if both := [name for name in knowledge.increasing if trends[name] < 0]:
        raise InputError(f"{listing(both)} cannot be both increasing and decreasing")
    if trends and len(data.classes) > 2:
        raise InputError(
            "increasing and decreasing concern the positive class, so need two classes"
        )
    return trends


def parse_rules(data: Dataset, rules: Sequence[str | PlainModel], what: str) -> Circuit:
    builder, outputs = Builder(data.columns), []
    for rule in rules:
        if isinstance(rule, PlainModel):
            outputs += builder.adopt(rule.circuit)
        else:
            cursor = only_statement(rule, f"{what} {excerpt(rule)}")
            outputs.append(parse_expression(cursor, builder, {}))
            cursor.end()
    if any(map(builder.is_graded, outputs)):
        raise InputError(f"{what} must be true or false, and a ramp is graded")
    return builder.finish(list(dict.fromkeys(outputs)))


def _numbers(
    data: Dataset, given: Mapping[str, Iterable[float]], what: str
) -> dict[str, tuple[float, ...]]:
    if not isinstance(given, Mapping):
        raise InputError(f"{what} must map column names to lists of numbers")
    result = {}
    for name, values in given.items():
        _check_kind(data, name, what, "number")
        array = np.asarray(values)
        is_empty = not array.size and what == "cuts"
        if array.dtype.kind not in "iuf" or is_empty or not np.isfinite(array).all():
            raise InputError(f"the {what} of {excerpt(name)} must be finite numbers")
        result[name] = tuple(np.unique(widened(array)).astype(float).tolist())
    return result


def _check_kind(data: Dataset, name: str, what: str, *allowed: str) -> None:
    kinds = {column.name: column.kind for column in data.columns}
    if name not in kinds:
        hint = suggestion(str(name), kinds)
        raise InputError(f"{what}: there is no column {excerpt(name)}; {hint}")
    if kinds[name] not in allowed:
        hint = "; give its levels an order with --order (in Python, a list in column_types)"
        raise InputError(
            f"{what}: column {excerpt(name)} is {kinds[name]}, not a number"
            + hint * (kinds[name] == "category" and "boolean" in allowed)
        )

"""Columns of float32 or float16, whose numbers may reach an export cast to float64.

The float32 1.1 counts as 1.1, but a cast makes it 1.100000023841858. Only the float nearest to a
bound, or to a ramp's step, can fall on its other side. So an export lists those few, and puts
their decimals in their place as it reads them.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from .._errors import InputError, excerpt, suggestion
from ..model.circuit import Circuit
from ..model.plain import PlainModel
from ..model.profile import tests_of
from ..table.cells.arrays import widened
from ..table.columns import Column
from ..table.conditions import GRID, Compare, Condition, OneOf, Ramp, levels


def is_plain_number(column: Column) -> bool:
    return column.kind == "number" and not column.whole_range


def named(float32: str | Iterable[str]) -> set[str]:
    return {float32} if isinstance(float32, str) else set(float32)


def for_float32(model: PlainModel, float32: str | Iterable[str]) -> PlainModel:
    """The model as if training had found float32 in these columns too."""
    names, known = named(float32), [column.name for column in model.circuit.columns]
    if unknown := sorted(map(str, names.difference(known))):
        hint = suggestion(unknown[0], known)
        raise InputError(f"float32: the model has no column {excerpt(unknown[0])}; {hint}")
    if not names:
        return model
    columns = tuple(
        replace(c, narrow="float32") if c.name in names and c.may_be_narrow else c
        for c in model.circuit.columns
    )
    return replace(model, circuit=replace(model.circuit, columns=columns))


def nearest(values: Iterable[float], narrow: str) -> dict[float, float]:
    """The float nearest to each number, cast to float64, with the decimal that it counts as."""
    largest = float(np.finfo(narrow).max)
    floats = np.unique(np.clip(np.fromiter(values, float), -largest, largest).astype(narrow))
    return dict(zip(floats.astype(float).tolist(), widened(floats).tolist(), strict=True))


def bounds(column: Column, tests: Iterable[Condition]) -> list[float]:
    """The numbers at which some test's value changes."""
    found = list(column.codes)
    for test in tests:
        if isinstance(test, Compare | OneOf):
            found += [test.value] if isinstance(test, Compare) else test.values
        elif isinstance(test, Ramp):
            found += (test.low + (test.high - test.low) * (np.arange(GRID) + 0.5) / GRID).tolist()
    return found


def decimals(circuit: Circuit) -> dict[str, dict[float, float]]:
    """For the columns that have any, the cast floats that some test tells from their decimals."""
    found = {}
    for name, tests in tests_of(circuit).items():
        if (column := circuit.tested[name]).narrow and is_plain_number(column):
            pairs = nearest(bounds(column, tests), column.narrow)
            cast, short = np.array([*pairs]), np.array([*pairs.values()])
            apart = [levels(test, column, cast) != levels(test, column, short) for test in tests]
            found[name] = {value: pairs[value] for value in cast[np.any(apart, axis=0)].tolist()}
    return {name: pairs for name, pairs in found.items() if pairs}

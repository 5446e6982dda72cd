"""Columns whose numbers were float32, and may reach an export widened to float64.

The float32 1.1 counts as 1.1, but widens to 1.100000023841858, and then nothing shows what it was.
Only the float32 nearest to a bound can fall on its other side, so moving the bound mends that.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from .._errors import InputError, excerpt, suggestion
from ..model.circuit import Builder
from ..model.gates import signed
from ..model.plain import PlainModel
from ..table.columns import Column
from ..table.conditions import COMPARISONS, Compare, OneOf

_LARGEST = float(np.finfo(np.float32).max)


def is_plain_number(column: Column) -> bool:
    return column.kind == "number" and not column.whole_range


def named(float32: str | Iterable[str]) -> set[str]:
    return {float32} if isinstance(float32, str) else set(float32)


def nearest_float32(value: float) -> tuple[float, float]:
    """The float32 nearest to a number: widened, and as the shortest decimal that it counts as."""
    nearest = np.float32(min(max(value, -_LARGEST), _LARGEST))
    return float(nearest), float(np.format_float_scientific(nearest))


def for_float32(model: PlainModel, float32: str | Iterable[str]) -> PlainModel:
    """A model whose tests treat a float32 in these columns alike, whether or not it was widened."""
    columns = {column.name: column for column in model.circuit.columns}
    names = named(float32)
    if unknown := sorted(map(str, names - columns.keys())):
        hint = suggestion(unknown[0], columns)
        raise InputError(f"float32: the model has no column {excerpt(unknown[0])}; {hint}")
    if not (names := {name for name in names if is_plain_number(columns[name])}):
        return model
    columns |= {name: replace(columns[name], codes=_both(columns[name].codes)) for name in names}
    builder, renamed = Builder(columns.values()), [0]
    for node in model.circuit.nodes:
        if isinstance(node, Compare) and node.column in names:
            literal = builder.condition(_moved(node))
        elif isinstance(node, OneOf) and node.column in names:
            values = _both(node.values)
            literal = builder.condition(replace(node, values=values)) if values else -builder.true
        else:
            literal = builder.add(node, renamed)
        renamed.append(literal)
    outputs = [signed(output, renamed) for output in model.circuit.outputs]
    return replace(model, circuit=builder.finish(outputs), increasing=(), decreasing=())


def _both(values: Iterable[float]) -> tuple[float, ...]:
    """Both forms of each value that some float32 counts as."""
    pairs = {value: nearest_float32(value) for value in values}
    return tuple(form for value, pair in pairs.items() if pair[1] == value for form in pair)


def _moved(test: Compare) -> Compare:
    forms = nearest_float32(test.value)
    passes = COMPARISONS[test.op](forms[1], test.value)
    bound = min(forms) if passes == (test.op[0] == ">") else max(forms)
    return Compare(test.column, test.op[0] + "=" * passes, bound)

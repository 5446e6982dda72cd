"""Which column of a table each input of a net stands for, and its conditions on them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, excerpt, suggestion
from ..model.circuit import Builder, Circuit
from ..table.cells import default_names
from ..table.cells.values import word_of
from ..table.columns import Column
from ..table.conditions import Compare, Condition, OneOf, Ramp
from .lowered import Lowered
from .thresholds import Range, as_range, last_values_within


class Field(NamedTuple):
    """A column, and the bits that it gives the net. With none, it gives its own value."""

    column: Column
    bits: Sequence[Condition] = ()
    range: Range | None = None


def fields_of(columns: int | Iterable[str], **encodings: Any) -> list[Field]:
    """Each of `encodings` is None, a mapping by name, or one value for the other columns."""
    if isinstance(columns, str) or not isinstance(columns, int | np.integer | Iterable):
        raise InputError(f"columns must be a list of names, or their number, not {columns!r}")
    names = list(columns if isinstance(columns, Iterable) else default_names(int(columns)))
    own: dict[str, tuple[str, Any]] = {}
    usual = [(kind, value) for kind, value in encodings.items() if value is not None]
    for kind, by_name in (pair for pair in usual if isinstance(pair[1], Mapping)):
        for name, value in by_name.items():
            if name not in names:
                hint = suggestion(str(name), names)
                raise InputError(f"{kind}: there is no column {excerpt(name)}; {hint}")
            if name in own:
                raise InputError(f"column {excerpt(name)} has both {own[name][0]} and {kind}")
            own[name] = kind, value
    usual = [pair for pair in usual if not isinstance(pair[1], Mapping)]
    if len(usual) > 1:
        raise InputError(f"{usual[0][0]} and {usual[1][0]} cannot both be for every column")
    return [_field(name, *own.get(name, usual[0] if usual else ("", None))) for name in names]


def _field(name: str, kind: str, value: Any) -> Field:
    number = Column(str(name) if isinstance(name, str) else name, "number")
    if kind in ("", "ranges"):
        return Field(number, range=as_range(value) if kind else None)
    name, given = number.name, np.array(value, object, ndmin=1)
    values = [each.item() if isinstance(each, np.generic) else each for each in given.tolist()]
    if given.ndim != 1 or not values:
        raise InputError(f"the {kind} of column {excerpt(name)} must be a list of one or more")
    if kind == "thresholds":
        return Field(number, [Compare(name, ">", threshold) for threshold in values])
    if all(isinstance(each, bool) for each in values):
        return Field(Column(name, "boolean"), [OneOf(name, (each,)) for each in values])
    words = [str(word_of(each)) for each in values]
    return Field(Column(name, "category", tuple(words)), [OneOf(name, (word,)) for word in words])


def count_inputs(fields: Sequence[Field] | Circuit) -> int:
    if isinstance(fields, Circuit):
        return len(fields.outputs)
    return sum(len(field.bits) or 1 for field in fields)


def gate_inputs(
    fields: Sequence[Field] | Circuit, net: Lowered, dtype: np.dtype
) -> tuple[Builder, list[int]]:
    """A literal for each input of the gates, of a net that compares numbers as `dtype`."""
    if (count := count_inputs(fields)) != net.n_inputs:
        raise InputError(f"the net has {net.n_inputs:,} inputs, but the columns give {count:,}")
    inputs: list[int | Field] = []
    if isinstance(fields, Circuit):
        builder = Builder(fields.columns)
        inputs += builder.adopt(fields)
        if fields.graded and not net.graded:
            raise InputError("only a Łukasiewicz network can read graded conditions")
    else:
        fields = _with_bits(fields, net)
        builder = Builder(field.column for field in fields)
        for field in fields:
            inputs += map(builder.condition, field.bits) if field.bits else [field]

    tested = [inputs[test.position] for test in net.tests]
    ranges = [getattr(source, "range", None) or Range(0, 1) for source in tested]
    literals = [each for each in inputs[: net.n_bits] if isinstance(each, int)]
    cuts = last_values_within(net.tests, ranges, dtype).tolist()
    for source, (_, op, threshold), cut in zip(tested, net.tests, cuts, strict=True):
        if isinstance(source, Field):
            comparison = Compare(source.column.name, ">" if op == ">" else "<=", cut)
            literals.append(builder.condition(comparison))
        else:  # a bit, which the net reads as the number 0 or 1
            low, high = (bit > threshold if op == ">" else bit < threshold for bit in (0, 1))
            literals.append((builder.true if low == high else source) * (1 if high else -1))
    return builder, literals


def _with_bits(fields: Sequence[Field], net: Lowered) -> list[Field]:
    """Where the net reads a column as a truth value, it is a Boolean or, with a range, a ramp."""
    result, position = [], 0
    for field in fields:
        name = field.column.name
        if position < net.n_bits and not field.bits:
            if field.range is None:
                field = _field(name, "categories", [True])
            elif net.graded:
                field = field._replace(bits=[Ramp(name, field.range.low, field.range.high)])
            else:
                raise InputError(
                    f"the net reads column {excerpt(name)} as a bit, so give it thresholds, "
                    "not a range"
                )
        result.append(field)
        position += len(field.bits) or 1
    return result

"""What a circuit's exports share: the names of its ports, and its inputs as integers."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from ..._literals import literal
from ..._version import __version__
from ...model.plain import PlainModel
from ...model.ports import PlainCircuit, input_tests, is_bit
from ..integers import IntegerInput, Ranges, integer_inputs
from ..text import comment, identifiers

TITLE = f"A circuit, exported by hardlogic {__version__}."
_LONGEST_NAME = 200


def port_names(circuit: PlainCircuit, is_allowed: Callable[[str], object]) -> dict[str, str]:
    """The user's name for each input, bit of state and output, or else a plain one like it."""
    given = [*(column.name for column in circuit.columns), *circuit.output_names]
    names = {name: name for name in given if len(name) <= _LONGEST_NAME and is_allowed(name)}
    others, taken = [name for name in given if name not in names], set(names)
    for name, plain in zip(others, identifiers(others, "x", 40), strict=True):
        names[name] = unused(plain, taken)
        taken.add(names[name])
    return {name: names[name] for name in given}


def unused(name: str, taken: Iterable[str]) -> str:
    """A name of ours gives way to the user's."""
    taken = set(taken)
    while name in taken:
        name += "_"
    return name


def unused_prefix(prefix: str, taken: Collection[str]) -> str:
    """One with which no name starts, before a digit or an underscore."""
    while any(re.match(f"{prefix}[0-9_]", name) for name in taken):
        prefix += prefix[0]
    return prefix


def renaming_lines(names: dict[str, str]) -> list[str]:
    return [comment(f"{own} is {literal(name)}") for name, own in names.items() if own != name]


def input_ports(
    circuit: PlainCircuit, names: dict[str, str], ranges: Ranges | None
) -> dict[str, IntegerInput]:
    """In order, one for each bit, and for each other input that is tested."""
    tested, ports = integer_inputs(input_tests(circuit), ranges), {}
    for column in circuit.input_columns:
        if is_bit(column):
            ports[column.name] = IntegerInput(column, names[column.name], 0, 1, has_missing=False)
        elif column.name in tested:
            ports[column.name] = replace(tested[column.name], name=names[column.name])
    return ports


def as_rules(circuit: PlainCircuit) -> PlainModel:
    """One step as a model without points, which is what a `Language` spells."""
    return PlainModel(
        target="",
        classes=(),
        positive=None,
        circuit=circuit.logic,
        rule_points=((0,),) * len(circuit.outputs),
        base=(0,),
        offsets=(0,),
        scale=1,
    )

"""Which way rules move as a column rises, found without a solver."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..table.conditions import Condition, Ramp
from .circuit import AtLeast, Circuit
from .value_sets import probes

# Flags for what a truth value can do while the column rises and the others stand still.
RISES, FALLS = 1, 2


def movements(circuit: Circuit, trends: Mapping[str, int]) -> list[int]:
    """Each output's flags, when any of these columns moves in its direction, +1 or −1.

    A flag may be set needlessly, but is never left out.
    """
    flags = [0] * len(circuit.outputs)
    for name, trend in trends.items():
        own = _of_nodes(circuit, name, _truths(circuit, name))
        flags = [
            old | _flags(own, trend * x) for old, x in zip(flags, circuit.outputs, strict=True)
        ]
    return flags


def evidently_follows(circuit: Circuit, points: Sequence[int], name: str, trend: int) -> bool:
    """Whether the rules on this column alone follow the trend together, and each other rule does
    on its own. That is enough for the model to follow it, but not needed."""
    truths = _truths(circuit, name)
    flags, total = _of_nodes(circuit, name, truths), np.zeros(1, np.int64)
    for output, amount in zip(circuit.outputs, points, strict=True):
        if abs(output) in truths:
            total = total + truths[abs(output)] * (amount if output > 0 else -amount)
        elif amount and _flags(flags, output if amount * trend > 0 else -output) & FALLS:
            return False
    return bool(np.all(trend * np.diff(total) >= 0))


def turns_once(circuit: Circuit, points: Sequence[int], name: str) -> bool:
    """Whether the points of the rules on this column alone never rise once they have fallen."""
    truths, total = _truths(circuit, name), np.zeros(1, np.int64)
    for output, amount in zip(circuit.outputs, points, strict=True):
        if abs(output) in truths:
            total = total + truths[abs(output)] * (amount if output > 0 else -amount)
    steps = np.sign(np.diff(total))
    return bool(np.all(np.diff(steps[steps != 0]) <= 0))


def _truths(circuit: Circuit, name: str) -> dict[int, np.ndarray]:
    """For each node that is true or false by this column alone, its truth on rising values."""
    alone: dict[int, bool] = {}
    for number, node in enumerate(circuit.nodes, 1):
        if isinstance(node, Condition):
            alone[number] = node.column == name and not isinstance(node, Ramp)
        else:
            alone[number] = bool(node.inputs) and all(alone[abs(x)] for x in node.inputs)
    if not (numbers := [number for number, is_alone in alone.items() if is_alone]):
        return {}
    part, column = circuit.only(numbers), circuit.tested[name]
    values = probes(column, [node for node in part.nodes if isinstance(node, Condition)])
    ordinary = ~np.isnan(values) if column.kind == "number" else values >= 0
    values = values[ordinary & ~np.isin(values, column.codes)]
    truth = part.truth({name: values}, len(values)).astype(np.int64)
    return dict(zip(numbers, truth, strict=True))


def _of_nodes(circuit: Circuit, name: str, truths: Mapping[int, np.ndarray]) -> list[int]:
    flags = [0]
    for number, node in enumerate(circuit.nodes, 1):
        own = 0
        if number in truths:
            steps = np.diff(truths[number])
            own = RISES * bool(np.any(steps > 0)) | FALLS * bool(np.any(steps < 0))
        elif isinstance(node, Ramp) and node.column == name:
            own = RISES if node.low < node.high else FALLS
        elif isinstance(node, Condition):
            # As a date goes on, its weekday, month and time go round.
            own = (RISES | FALLS) * (circuit.tested[node.column].input_name == name)
        else:
            for literal in node.inputs:
                own |= _flags(flags, literal)
            own = RISES | FALLS if own and not isinstance(node, AtLeast) else own
        flags.append(own)
    return flags


def _flags(flags: Sequence[int], literal: int) -> int:
    own = flags[abs(literal)]
    return {RISES: FALLS, FALLS: RISES}.get(own, own) if literal < 0 else own

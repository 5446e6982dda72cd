"""An and-inverter graph in the AIGER format, ASCII or binary."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.plain import PlainModel
from .netlist import Netlist, synthesise
from .text import class_lines, condition_lines, title


class Latch(NamedTuple):
    name: str
    following: int
    initial: bool


def write(model: PlainModel, *, binary: bool = False) -> str | bytes:
    net, prediction, points = synthesise(model, xor=False)
    outputs = {f"prediction[{place}]": signal for place, signal in enumerate(prediction)}
    outputs |= {
        f"points[{place}]": signal
        for place, signal in enumerate(signal for score in points for signal in score)
    }
    notes = [
        title(model),
        f"Each score takes {len(points[0])} bits of points, in two's complement, lowest first.",
        *class_lines(model),
        *condition_lines(model),
    ]
    inputs = [f"conditions[{index}]" for index in range(net.n_inputs)]
    return aiger_file(net, inputs, [], list(outputs.items()), notes, binary)


def aiger_file(
    net: Netlist,
    inputs: Sequence[str],
    latches: Sequence[Latch],
    outputs: Sequence[tuple[str, int]],
    notes: Sequence[str],
    binary: bool,
) -> str | bytes:
    """The net's own inputs are `inputs` and then `latches`. An output is a name and a signal."""
    order = net.needed([*(signal for _, signal in outputs), *(x.following for x in latches)])
    numbers = {node: number for number, node in enumerate(order, net.n_inputs + 1)}

    def renumbered(signal: int) -> int:
        return 2 * numbers.get(signal // 2, signal // 2) + signal % 2

    gates = [
        (2 * numbers[node], *sorted(map(renumbered, net.gates[node][1:]), reverse=True))
        for node in order
    ]
    sizes = f"{net.n_inputs + len(gates)} {len(inputs)} {len(latches)} {len(outputs)} {len(gates)}"
    lines = [] if binary else [str(2 * node) for node in range(1, len(inputs) + 1)]
    for node, latch in enumerate(latches, len(inputs) + 1):
        own = "" if binary else f"{2 * node} "
        lines.append(f"{own}{renumbered(latch.following)}{' 1' if latch.initial else ''}")
    lines += [str(renumbered(signal)) for _, signal in outputs]
    start = "".join(f"{line}\n" for line in [f"{'aig' if binary else 'aag'} {sizes}", *lines])
    symbols = [
        *(f"i{index} {name}" for index, name in enumerate(inputs)),
        *(f"l{index} {latch.name}" for index, latch in enumerate(latches)),
        *(f"o{index} {name}" for index, (name, _) in enumerate(outputs)),
    ]
    ending = "\n".join([*symbols, "c", *notes]) + "\n"
    if binary:
        steps = b"".join(_varint(gate - high) + _varint(high - low) for gate, high, low in gates)
        return start.encode() + steps + ending.encode()
    return start + "".join(f"{a} {b} {c}\n" for a, b, c in gates) + ending


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + _varint(value // 128)

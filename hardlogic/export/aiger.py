"""An and-inverter graph in the AIGER format, ASCII or binary."""

from ..model.plain import PlainModel
from .netlist import synthesise
from .text import class_lines, condition_lines, title


def write(model: PlainModel, *, binary: bool = False) -> str | bytes:
    net, prediction, points = synthesise(model, xor=False)
    outputs = {f"prediction[{place}]": signal for place, signal in enumerate(prediction)}
    outputs |= {
        f"points[{place}]": signal
        for place, signal in enumerate(signal for score in points for signal in score)
    }
    order = net.needed(list(outputs.values()))
    numbers = {node: number for number, node in enumerate(order, net.n_inputs + 1)}

    def renumbered(signal: int) -> int:
        return 2 * numbers.get(signal // 2, signal // 2) + signal % 2

    gates = [
        (2 * numbers[node], *sorted(map(renumbered, net.gates[node][1:]), reverse=True))
        for node in order
    ]
    sizes = f"{net.n_inputs + len(gates)} {net.n_inputs} 0 {len(outputs)} {len(gates)}\n"
    results = "".join(f"{renumbered(signal)}\n" for signal in outputs.values())
    notes = [
        *(f"i{index} conditions[{index}]" for index in range(net.n_inputs)),
        *(f"o{index} {name}" for index, name in enumerate(outputs)),
        "c",
        title(model),
        f"Each score takes {len(points[0])} bits of points, in two's complement, lowest first.",
        *class_lines(model),
        *condition_lines(model),
    ]
    ending = "\n".join(notes) + "\n"
    if binary:
        steps = b"".join(_varint(gate - high) + _varint(high - low) for gate, high, low in gates)
        return f"aig {sizes}{results}".encode() + steps + ending.encode()
    inputs = "".join(f"{2 * node}\n" for node in range(1, net.n_inputs + 1))
    return f"aag {sizes}{inputs}{results}" + "".join(f"{a} {b} {c}\n" for a, b, c in gates) + ending


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + _varint(value // 128)

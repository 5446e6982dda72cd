"""A model as two-input AND and XOR gates, from condition bits to the points and the class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._errors import InputError
from ..model.bitwise import fire, signed_width, weighted_sum
from ..model.circuit import Circuit
from ..model.plain import PlainModel
from ..table.conditions import Condition


class Netlist:
    """Signals are numbered as in AIGER: twice a node's number, plus one for its negation. Node 0
    is false, the inputs follow, and then the gates."""

    def __init__(self, n_inputs: int, xor: bool) -> None:
        self.n_inputs, self.xor = n_inputs, xor
        self.gates: dict[int, tuple[str, int, int]] = {}
        self._nodes: dict[tuple[str, int, int], int] = {}

    def gate(self, operator: str, first: int, second: int) -> int:
        gate = (operator, first, second)
        if gate not in self._nodes:
            self._nodes[gate] = node = 1 + self.n_inputs + len(self.gates)
            self.gates[node] = gate
        return 2 * self._nodes[gate]

    def needed(self, outputs: Sequence[int]) -> list[int]:
        """The gates behind some signals, depth first, so that few values are alive at once."""
        order: dict[int, None] = {}
        pending = [signal // 2 for signal in outputs]
        while pending:
            node = pending.pop()
            if node in self.gates and node not in order:
                parts = [signal // 2 for signal in self.gates[node][1:]]
                if waiting := [part for part in parts if part in self.gates and part not in order]:
                    pending += [node, *waiting]
                else:
                    order[node] = None
        return list(order)


@dataclass(frozen=True, slots=True)
class Wire:
    net: Netlist
    signal: int

    def __invert__(self) -> "Wire":
        return Wire(self.net, self.signal ^ 1)

    def __and__(self, other: "Wire") -> "Wire":
        low, high = sorted((self.signal, other.signal))
        if low == 0 or low == high ^ 1:
            return Wire(self.net, 0)
        return Wire(self.net, high if low in (1, high) else self.net.gate("&", high, low))

    def __or__(self, other: "Wire") -> "Wire":
        return ~(~self & ~other)

    def __xor__(self, other: "Wire") -> "Wire":
        if not self.net.xor:
            return ~(self & other) & (self | other)
        low, high = sorted((self.signal & ~1, other.signal & ~1))
        plain = 0 if low == high else high if low == 0 else self.net.gate("^", high, low)
        return Wire(self.net, plain ^ ((self.signal ^ other.signal) & 1))


class Hardware(NamedTuple):
    """Numbers are lists of signals, lowest bit first. Points are in two's complement."""

    net: Netlist
    prediction: list[int]
    points: list[list[int]]


def refuse_graded(model: PlainModel) -> None:
    if model.circuit.graded:
        raise InputError(
            "this export takes one bit for each condition, and this model's ramps are graded; "
            "fit it without graded conditions, or export it to C with floats"
        )


def points_width(model: PlainModel) -> int:
    extremes = [
        base + sum(bound(0, amount) for amount in amounts)
        for base, *amounts in zip(model.base, *model.rule_points, strict=True)
        for bound in (min, max)
    ]
    return signed_width(*extremes)


def class_width(model: PlainModel) -> int:
    return (len(model.classes) - 1).bit_length()


def wires_of(circuit: Circuit, conditions: Iterable[Wire], one: Wire) -> list[Wire]:
    """A circuit's outputs, from a wire for each of its conditions in turn."""
    wires, given = [one], iter(conditions)

    def read(literals: Sequence[int]) -> list[Wire]:
        return [wires[literal] if literal > 0 else ~wires[-literal] for literal in literals]

    for node in circuit.nodes:
        wires.append(
            next(given) if isinstance(node, Condition) else fire(node, read(node.inputs), one)
        )
    return read(circuit.outputs)


def synthesise(model: PlainModel, *, xor: bool) -> Hardware:
    refuse_graded(model)
    net = Netlist(len(model.circuit.conditions().outputs), xor)
    one, inputs = Wire(net, 1), (Wire(net, 2 * node) for node in range(1, net.n_inputs + 1))
    rules, width = wires_of(model.circuit, inputs, one), points_width(model)
    points = [
        weighted_sum(zip(rules, amounts, strict=True), base, width, one)
        for base, *amounts in zip(model.base, *model.rule_points, strict=True)
    ]
    prediction = [] if model.is_regression else _first_largest(model, points, one)
    signals = [[wire.signal for wire in number] for number in (prediction, *points)]
    return Hardware(net, signals[0], signals[1:])


def _first_largest(model: PlainModel, points: list[list[Wire]], one: Wire) -> list[Wire]:
    top = 2 ** (len(points[0]) - 1)
    width = signed_width(min(model.offsets) - top, max(model.offsets) + top - 1)
    places = [2**place for place in range(len(points[0]) - 1)] + [-top]
    scores = [
        weighted_sum(zip(bits, places, strict=True), offset, width, one)
        if any(model.offsets)
        else bits
        for bits, offset in zip(points, model.offsets, strict=True)
    ]
    if len(model.classes) == 2:
        zero = [~one] * len(scores[0])
        scores = [scores[0] if label == model.positive else zero for label in model.classes]

    best, position = scores[0], [~one] * class_width(model)
    for index, score in enumerate(scores[1:], 1):
        # The highest bit in which they differ decides, and the sign bit counts the other way.
        larger = ~one
        for ours, theirs in [*zip(score[:-1], best[:-1], strict=True), (best[-1], score[-1])]:
            larger = _pick(ours ^ theirs, ours, larger)
        best = [_pick(larger, new, old) for new, old in zip(score, best, strict=True)]
        bits = (one if index >> place & 1 else ~one for place in range(len(position)))
        position = [_pick(larger, new, old) for new, old in zip(bits, position, strict=True)]
    return position


def _pick(test: Wire, then: Wire, otherwise: Wire) -> Wire:
    return (test & then) | (~test & otherwise)

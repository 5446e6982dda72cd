"""From the signals of a model's conditions to those of its points and its class."""

from collections.abc import Iterable, Sequence

from ...model.bitwise import signed_width
from ...model.circuit import Circuit
from ...model.gates import Gate, Lookup, Parity
from ...model.plain import PlainModel
from ...model.truth_tables import parity_table
from ...table.conditions import Condition
from ..netlist import points_width
from .comparators import first_largest
from .counters import Term, add, extremes, reaches_zero
from .luts import LUT_INPUTS, TRUE, Luts, Number
from .sharing import shared_sums


def signals_of(net: Luts, circuit: Circuit, conditions: Iterable[int]) -> list[int]:
    """A circuit's outputs, from a signal for each of its conditions in turn."""
    nodes, given = [0], iter(conditions)

    def read(literals: Sequence[int]) -> list[int]:
        return [nodes[literal] if literal > 0 else -nodes[-literal] for literal in literals]

    for node in circuit.nodes:
        if isinstance(node, Condition):
            nodes.append(next(given))
        else:
            nodes.append(_gate(net, node, read(node.inputs)))
    return read(circuit.outputs)


def synthesise(
    net: Luts, model: PlainModel, conditions: Iterable[int]
) -> tuple[Number, list[Number]]:
    """The class's position, and each score's points in two's complement."""
    rules = signals_of(net, model.circuit, conditions)
    weights = [[points[at] for points in model.rule_points] for at in range(len(model.base))]
    bounds = [extremes(zip(rules, row, strict=True)) for row in weights]

    # The rules' points are added up once, with the constant that suits the decision.
    shifts, width = _shifts(model, bounds)
    sums = shared_sums(net, rules, weights)
    totals = [add(net, [*x, (TRUE, shift)], width) for x, shift in zip(sums, shifts, strict=True)]
    points = [
        add(net, [*_places(total), (TRUE, base - shift)], points_width(model))
        for total, base, shift in zip(totals, model.base, shifts, strict=True)
    ]
    if len(model.classes) == 2:
        return [totals[0][-1] * (1 if model.positive == model.classes[1] else -1)], points
    return [] if model.is_regression else first_largest(net, totals), points


def _shifts(model: PlainModel, bounds: list[tuple[int, int]]) -> tuple[list[int], int]:
    """What to add to each sum of rules, and the bits of the results, which are never negative.

    With two classes the highest bit is set for the positive one. Otherwise the largest wins.
    """
    shifts = [base + offset for base, offset in zip(model.base, model.offsets, strict=True)]
    if len(model.classes) == 2:
        # A tie goes to the first class.
        shift = shifts[0] - (model.positive == model.classes[1])
        width = signed_width(*(bound + shift for bound in bounds[0]))
        return [shift + 2 ** (width - 1)], width
    ends = [end + shift for pair, shift in zip(bounds, shifts, strict=True) for end in pair]
    lowest = min(ends)
    return [shift - lowest for shift in shifts], (max(ends) - lowest).bit_length()


def _places(number: Number) -> list[Term]:
    return [(signal, 1 << place) for place, signal in enumerate(number)]


def _gate(net: Luts, gate: Gate, inputs: list[int]) -> int:
    if isinstance(gate, Lookup):
        return net.lut(gate.table, inputs)
    if isinstance(gate, Parity):
        return net.tree(parity_table, inputs)
    if gate.is_and:
        return net.tree(lambda size: "1".rjust(2**size, "0"), inputs)
    if len(inputs) > LUT_INPUTS:
        return reaches_zero(net, [*zip(inputs, gate.weights, strict=True), (TRUE, -gate.count)])
    sums = [0]
    for weight in gate.weights:
        sums += [total + weight for total in sums]
    return net.lut("".join(str(int(total >= gate.count)) for total in sums), inputs)

"""Shortening a circuit on its own, without changing its outputs in any run."""

from collections.abc import Sequence

from ..table.conditions import Condition
from .bitwise import fire
from .circuit import Builder, Circuit
from .gates import Lookup
from .ports import AnyCircuit, bits_of, substituted
from .simplify import simplify
from .truth_tables import MOST_INPUTS

# An output of up to this many tests is run on all their cases, to find those that matter.
_MOST_TESTS = 16
# So many entries of a table count as one literal.
_ENTRIES_PER_LITERAL = 4


def simplify_ports(circuit: AnyCircuit) -> AnyCircuit:
    while True:
        logic = _merged_state(circuit, _collapsed(simplify(circuit.logic)))
        shorter = _without_dead_state(circuit, logic)
        if len(shorter.initial) == len(circuit.initial):
            return shorter
        circuit = shorter


def _collapsed(circuit: Circuit) -> Circuit:
    """With a single table for each output that depends on few tests, if that is shorter."""
    builder = Builder(circuit.columns)
    outputs = builder.adopt(circuit)
    for place, output in enumerate(circuit.outputs):
        cone = circuit.only([output])
        if (single := _as_table(cone)) is not None and _size(single) < _size(cone):
            (outputs[place],) = builder.adopt(single)
    return min(circuit, simplify(builder.finish(outputs)), key=_size)


def _size(circuit: Circuit) -> float:
    entries = sum(len(node.table) for node in circuit.nodes if isinstance(node, Lookup))
    reads = sum(len(getattr(node, "inputs", ())) for node in circuit.nodes)
    return reads + entries / _ENTRIES_PER_LITERAL


def _as_table(cone: Circuit) -> Circuit | None:
    order = {column.name: place for place, column in enumerate(cone.columns)}
    tests = [node for node in cone.nodes if isinstance(node, Condition)]
    tests.sort(key=lambda test: order[test.column])
    if not 0 < len(tests) <= _MOST_TESTS:
        return None
    # A value is an integer with one bit for each case. Test i is bit i of the case's number.
    every = (1 << 2 ** len(tests)) - 1
    lows = [every // ((1 << 2**place) + 1) for place in range(len(tests))]
    given, values = dict(zip(tests, lows, strict=True)), [0]

    def read(literals: Sequence[int]) -> list[int]:
        return [values[x] if x > 0 else ~values[-x] for x in literals]

    for node in cone.nodes:
        values.append(
            ~given[node] if isinstance(node, Condition) else fire(node, read(node.inputs), -1)
        )
    (truth,) = read(cone.outputs)
    needed = [at for at, low in enumerate(lows) if (truth ^ truth >> 2**at) & low]
    if len(needed) > MOST_INPUTS:
        return None
    cases = [0]
    for place in needed:
        cases += [case + 2**place for case in cases]
    builder = Builder(cone.columns)
    inputs = [builder.condition(tests[place]) for place in needed]
    table = builder.lookup("".join(str(truth >> case & 1) for case in cases), inputs)
    return simplify(builder.finish([table]))


def _merged_state(circuit: AnyCircuit, logic: Circuit) -> Circuit:
    """The logic, without reading a bit of state that is constant or that copies another.

    This is van Eijk's induction: take all bits to stay as they start, and split each class of bits
    whose next values then differ, until none does. Class 0 is the constant one.
    """
    names, signs = circuit.state_names, [-1 if bit else 1 for bit in circuit.initial]
    classes = [0] * len(names)
    while names:
        builder = Builder(logic.columns)
        own = bits_of(builder)
        # Times its sign, each bit starts false.
        first = {0: -builder.true}
        for name, sign, number in zip(names, signs, classes, strict=True):
            first.setdefault(number, sign * own[name])
        bits = {x: sign * first[n] for x, sign, n in zip(names, signs, classes, strict=True)}
        merged = simplify(builder.finish([*substituted(builder, logic, bits), -builder.true]))
        *outputs, false = merged.outputs
        numbers = {(0, false): 0}
        split = [
            numbers.setdefault((number, sign * literal), len(numbers))
            for number, sign, literal in zip(classes, signs, outputs[-len(names) :], strict=True)
        ]
        if split == classes:
            return merged.only(outputs)
        classes = split
    return logic


def _without_dead_state(circuit: AnyCircuit, logic: Circuit) -> AnyCircuit:
    """Without the bits of state that reach no output, however many steps later."""
    width = len(circuit.output_names)
    following = dict(zip(circuit.state_names, logic.outputs[width:], strict=True))
    live: list[str] = []
    while True:
        part = logic.only([*logic.outputs[:width], *map(following.__getitem__, live)])
        if live == (read := [name for name in following if name in part.tested]):
            break
        live = read
    columns = tuple(c for c in logic.columns if c.name in live or c.name not in following)
    initial = [bit for name, bit in zip(following, circuit.initial, strict=True) if name in live]
    return circuit._of(Circuit(columns, part.nodes, part.outputs), circuit.output_names, initial)

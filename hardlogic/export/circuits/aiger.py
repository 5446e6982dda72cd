"""An and-inverter graph in the AIGER format, with a latch for each bit of state."""

from ..._literals import literal
from ...model.ports import PlainCircuit, bit_test, input_tests, is_bit
from ...model.printing import Printer
from ...table.conditions import Condition
from ..aiger import Latch, aiger_file
from ..netlist import Netlist, Wire, wires_of
from .ports import TITLE


def write(circuit: PlainCircuit, *, binary: bool = False) -> str | bytes:
    """A bit is an input. Any other column gives one for each test on it, named by its text."""
    reader, inputs = input_tests(circuit), dict[object, str]()
    printer, tests = Printer(reader), [x for x in reader.nodes if isinstance(x, Condition)]
    for column in circuit.input_columns:
        if is_bit(column):
            inputs[bit_test(column.name)] = _symbol(column.name)
            continue
        for number, test in enumerate(tests, 1):
            if test.column == column.name:
                inputs[test] = printer.expression(number)
    order = [*inputs, *map(bit_test, circuit.state_names)]
    net = Netlist(len(order), xor=False)
    wires = {test: Wire(net, 2 * node) for node, test in enumerate(order, 1)}
    conditions = (wires[node] for node in circuit.nodes if isinstance(node, Condition))
    signals = [wire.signal for wire in wires_of(circuit, conditions, Wire(net, 1))]
    outputs = list(zip(map(_symbol, circuit.output_names), signals, strict=False))
    state = map(_symbol, circuit.state_names)
    latches = list(map(Latch, state, signals[len(outputs) :], circuit.initial))
    return aiger_file(net, list(inputs.values()), latches, outputs, [TITLE], binary)


def _symbol(name: str) -> str:
    """A symbol is the rest of its line."""
    return name if name.isprintable() else literal(name)

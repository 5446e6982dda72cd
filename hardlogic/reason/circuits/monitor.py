"""Circuits side by side on the same inputs, as one machine whose only output is an alarm."""

from collections.abc import Callable, Sequence

from ...model.circuit import Builder, Circuit
from ...model.gates import signed
from ...model.port_simplify import simplify_ports
from ...model.ports import PlainCircuit, bit_test, input_tests
from ...table.columns import Column
from ...table.conditions import Condition
from ..cases import Test


class Monitor:
    """Simplifying it merges what the circuits have in common, with their equal bits of state.

    Args:
        alarm: Makes the alarm's literal from those of each circuit's outputs.

    Attributes:
        machine: Its inputs are a bit for each of `tests`, since two circuits may have different
            ideas of one column.
        tests: Each distinct test on an input, by the name of its bit.
        readers: For each circuit, one whose outputs are its tests on inputs.
    """

    def __init__(
        self, circuits: Sequence[PlainCircuit], alarm: Callable[[Builder, list[list[int]]], int]
    ) -> None:
        self.readers = [input_tests(circuit) for circuit in circuits]
        found = dict.fromkeys(test for reader in self.readers for test in tests_of(reader))
        self.tests = {f"test {at}": test for at, test in enumerate(found)}
        state = [f"state {at} {x}" for at, each in enumerate(circuits) for x in each.state_names]
        builder = Builder(Column(name, "boolean") for name in (*self.tests, *state))
        names, outputs, following = {test: x for x, test in self.tests.items()}, [], []
        for at, circuit in enumerate(circuits):
            renamed = [0]
            for node in circuit.nodes:
                if isinstance(node, Condition):
                    test = circuit.tested[node.column], node
                    is_input = node.column in self.readers[at].tested
                    node = bit_test(names[test] if is_input else f"state {at} {node.column}")
                renamed.append(builder.add(node, renamed))
            literals = [signed(literal, renamed) for literal in circuit.outputs]
            outputs.append(literals[: len(circuit.output_names)])
            following += literals[len(circuit.output_names) :]
        logic = builder.finish([alarm(builder, outputs), *following])
        initial = [bit for circuit in circuits for bit in circuit.initial]
        self.machine = simplify_ports(PlainCircuit._of(logic, ["alarm"], initial))


def tests_of(reader: Circuit) -> list[Test]:
    return [(reader.tested[x.column], x) for x in reader.nodes if isinstance(x, Condition)]

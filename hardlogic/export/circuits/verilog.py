"""A Verilog-2005 module of six-input LUTs, with a register for each bit of state."""

import re

from ..._errors import InputError
from ...model.ports import PlainCircuit, is_bit, numbered
from ...table.conditions import Condition
from ..hardware.design import Layout, Port
from ..hardware.synthesis import signals_of
from ..integers import Ranges
from ..text import check_prefix
from ..verilog import Body, about, module, port_lines, timing_lines
from .keywords import VERILOG
from .ports import TITLE, input_ports, port_names, renaming_lines, unused, unused_prefix


class CircuitDesign(Layout):
    """Its `inputs` end with the state, and its `outputs` with the next state.

    Attributes:
        given: The module's own inputs, by the user's names.
        results: The module's own outputs.
    """

    def __init__(self, circuit: PlainCircuit, ranges: Ranges | None, stages: int) -> None:
        super().__init__(stages)
        if stages and circuit.initial:
            raise InputError("a circuit with state takes one step on each edge, so no pipeline")
        self.names = port_names(circuit, lambda x: re.fullmatch(r"[A-Za-z_][\w.\[\]-]*", x, re.A))
        self.clock, self.reset = (unused(x, self.names.values()) for x in ("clock", "reset"))
        self.columns = input_ports(circuit, self.names, ranges)
        self.given = {
            name: Port(_spelled(x.name), self.net.inputs(x.width), x.is_signed, is_bit(x.column))
            for name, x in self.columns.items()
        }
        state = {name: self._bit(name, *self.net.inputs(1)) for name in circuit.state_names}
        ports = self.given | state
        conditions = (
            ports[test.column].signals[0]
            if ports[test.column].scalar
            else self._test(test, self.columns[test.column], ports[test.column].signals)
            for test in circuit.nodes
            if isinstance(test, Condition)
        )
        signals = signals_of(self.net, circuit, conditions)
        self.results = list(map(self._bit, circuit.output_names, signals))
        wires = numbered("next", len(state), self.names.values())
        following = zip(wires, signals[len(self.results) :], strict=True)
        self.inputs = list(ports.values())
        self.outputs = [*self.results, *(Port(name, [x], scalar=True) for name, x in following)]

    def _bit(self, name: str, signal: int) -> Port:
        return Port(_spelled(self.names[name]), [signal], scalar=True)


def _spelled(name: str) -> str:
    """An escaped name, which ends at a space, may be a keyword or hold brackets."""
    return name if name.isidentifier() and name not in VERILOG else f"\\{name} "


def write(
    circuit: PlainCircuit,
    *,
    name: str = "hardlogic",
    ranges: Ranges | None = None,
    pipeline: int = 0,
) -> str:
    check_prefix(name)
    design = CircuitDesign(circuit, ranges, pipeline)
    clock, reset = design.clock, design.reset
    body = list(Body(design, unused_prefix("n", design.names.values()), clock).lines())
    if circuit.initial:
        controls = [clock, reset]
        timing = [
            "The outputs follow from the inputs and the state at once. A rising edge of "
            f"{clock} takes a step.",
            f"While {reset} is high, it sets the initial state instead. Start with such an edge.",
        ]
        state = [port.name for port in design.inputs[len(design.given) :]]
        following = [port.name for port in design.outputs[len(design.results) :]]
        steps = zip(state, circuit.initial, following, strict=True)
        body = [
            *(f"reg {bit};" for bit in state),
            *(f"wire {wire};" for wire in following),
            *body,
            f"always @(posedge {clock}) begin",
            *(f"    {bit} <= {reset} ? 1'b{start:d} : {wire};" for bit, start, wire in steps),
            "end",
        ]
    else:
        controls, timing = [clock] if pipeline else [], timing_lines(design)
    integers = [about(own) for own in design.columns.values() if not is_bit(own.column)]
    notes = [TITLE, *timing, *renaming_lines(design.names), *integers]
    ports = port_lines(controls, list(design.given.values()), design.results, design.stages)
    return module(f"{name}_circuit", notes, ports, body)

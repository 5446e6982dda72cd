"""A Verilog-2005 module of six-input LUTs: combinational, or a pipeline."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from .._errors import note
from ..model.plain import PlainModel
from ..model.truth_tables import complement
from .hardware.design import STAGE_DEPTH, Design, Layout, Port
from .hardware.luts import TRUE
from .integers import IntegerInput, Ranges
from .netlist import points_width
from .text import check_prefix, class_lines, condition_lines, title


def write(
    model: PlainModel,
    *,
    name: str = "hardlogic",
    inputs: str = "conditions",
    ranges: Ranges | None = None,
    pipeline: int = 0,
) -> str:
    check_prefix(name)
    design = Design(model, inputs, ranges, pipeline)
    notes = [
        title(model),
        f"Each score takes {points_width(model)} bits of points, in two's complement, "
        "the first lowest.",
        *timing_lines(design),
        *class_lines(model),
    ]
    if design.columns is None:
        notes += condition_lines(model)
    else:
        notes += map(about, design.columns.values())
    clock = ["clock"] if pipeline else []
    ports = port_lines(clock, design.inputs, design.outputs, design.stages)
    return module(f"{name}_model", notes, ports, Body(design).lines())


def timing_lines(design: Layout) -> list[str]:
    depth = (
        f"The logic is {design.depth} LUTs deep. For at most {STAGE_DEPTH} in each stage, "
        f"a pipeline needs {design.stages_needed} stage(s)."
    )
    if 0 < design.stages < design.stages_needed:
        note(depth[0].lower() + depth[1:-1])
    delay = f"The outputs follow the inputs by {design.stages} rising edge(s) of the clock."
    return [depth, delay] if design.stages else [depth]


def port_lines(
    controls: Sequence[str], inputs: Sequence[Port], outputs: Sequence[Port], stages: int
) -> list[str]:
    return [
        *(f"input wire {name}" for name in controls),
        *(f"input wire {port.declaration}" for port in inputs),
        *(f"output {'reg' if stages else 'wire'} {port.declaration}" for port in outputs),
    ]


def module(name: str, notes: Iterable[str], ports: Iterable[str], body: Iterable[str]) -> str:
    return "\n".join(
        [
            *(f"// {line}" for line in notes),
            f"module {name} (",
            ",\n".join(f"    {port}" for port in ports),
            ");",
            *(f"    {line}" for line in body),
            "endmodule\n",
        ]
    )


def about(given: IntegerInput) -> str:
    codes = (f"{code} is {text}" for code, _, text in sorted(given.codes))
    return "; ".join([f"{given.name}: {given.meaning}", *codes])


@lru_cache(maxsize=2**12)
def _expression(table: str) -> str:
    """A truth table that is not constant, with a `{}` field for each input.

    Indexing a constant would be shorter, but takes yosys twice as long.
    """
    half = len(table) // 2
    low, high, last = table[:half], table[half:], f"{{{half.bit_length() - 1}}}"
    if low == high:
        return _expression(low)
    if len(set(low)) == len(set(high)) == 1:
        return "~" * (low[0] == "1") + last
    if low == complement(high):
        return f"({last} ^ {_expression(low)})"
    for fixed, rest, signs in ((low, high, ("", "~")), (high, low, ("~", ""))):
        if len(set(fixed)) == 1:
            return f"({signs[int(fixed[0])]}{last} {'&|'[int(fixed[0])]} {_expression(rest)})"
    return f"({last} ? {_expression(high)} : {_expression(low)})"


def _block(logic: list[str], n: str) -> Iterator[str]:
    """In one block a simulator runs each LUT once. Wires would pass on every glitch."""
    yield "// These run the block once at the start, even if no input ever changes."
    yield f"reg {n}_start, {n}_started;"
    yield from ["always @* begin", f"    {n}_started = {n}_start;", *logic, "end"]
    yield f"initial {n}_start = 1'b1;"


class Body:
    """With the prefix n, node 7 is `n7` in its own stage, and the register `n7_2` in stage 2."""

    def __init__(self, design: Layout, prefix: str = "n", clock: str = "clock") -> None:
        self._design, self._prefix, self._clock = design, prefix, clock
        self._last_read = defaultdict[int, int](int)

    def lines(self) -> Iterator[str]:
        design, n, logic = self._design, self._prefix, []
        gates = design.net.needed(x for port in design.outputs for x in port.signals)
        for node, gate in gates.items():
            inputs = [self._read(signal, design.stage(node)) for signal in gate.inputs]
            logic.append(f"    {n}{node} = {_expression(gate.table).format(*inputs)};")
        last = max(0, design.stages - 1)
        results = {port.name: self._bus(port, last) for port in design.outputs}
        registers = {
            self._name(node, stage + 1): self._name(node, stage)
            for node, until in sorted(self._last_read.items())
            for stage in range(design.stage(node), until)
        }
        yield from (f"reg {name};" for name in (*(f"{n}{node}" for node in gates), *registers))
        yield from (line for port in design.inputs for line in self._bits(port))
        yield from _block(logic, n) if logic else []
        if not design.stages:
            yield from (f"assign {name} = {value};" for name, value in results.items())
            return
        yield f"always @(posedge {self._clock}) begin"
        yield from (f"    {name} <= {value};" for name, value in (registers | results).items())
        yield "end"

    def _bits(self, port: Port) -> Iterator[str]:
        for place, node in enumerate(port.signals):
            if node in self._last_read:
                yield f"wire {self._prefix}{node} = {port.bit(place)};"

    def _bus(self, port: Port, stage: int) -> str:
        bits = ", ".join(self._read(signal, stage) for signal in reversed(port.signals))
        return bits if port.scalar else f"{{{bits}}}"

    def _read(self, signal: int, stage: int) -> str:
        if (node := abs(signal)) == TRUE:
            return f"1'b{int(signal == TRUE)}"
        self._last_read[node] = max(self._last_read[node], stage)
        return "~" * (signal < 0) + self._name(node, stage)

    def _name(self, node: int, stage: int) -> str:
        name = f"{self._prefix}{node}"
        return name if stage == self._design.stage(node) else f"{name}_{stage}"

"""A Verilog test bench that holds the module to the answers of `predict` on a table's rows."""

from collections.abc import Sequence
from string import Template
from typing import Any

import numpy as np

from .._errors import InputError, excerpt
from ..model.circuit import Values
from ..model.plain import PlainModel, outcome
from ..table.conditions import holds
from .hardware.design import Design, Port
from .integers import Ranges
from .netlist import class_width, points_width
from .text import check_prefix, title

# Simulators limit the length of a literal.
_LITERAL_BITS = 4096

_BENCH = Template("""\
// $title
// A test bench for ${name}_model. It ends with a line that starts with PASS or FAIL.
module ${name}_testbench;
    localparam ROWS = $rows, STAGES = $stages;
    reg [$last_input:0] inputs [0:ROWS - 1];
    reg [$last_output:0] expected [0:ROWS - 1];
    reg [$last_input:0] given;
    wire [$last_output:0] found;
    reg clock = 0;
    integer step, wrong = 0;

    ${name}_model model (
$ports
    );

    initial begin
$cases
        for (step = 0; step < ROWS + STAGES; step = step + 1) begin
            if (step < ROWS) given = inputs[step];
            #1;
            if (step >= STAGES && found !== expected[step - STAGES]) begin
                wrong = wrong + 1;
                $$display("row %0d: found %h, expected %h",
                    step - STAGES, found, expected[step - STAGES]);
            end
            clock = 1;
            #1 clock = 0;
        end
        if (wrong == 0) $$display("PASS: %0d rows", ROWS);
        else begin
            $$display("FAIL: %0d of %0d rows", wrong, ROWS);
            $$fatal(1);
        end
        $$finish;
    end
endmodule
""")


def write(
    model: PlainModel,
    *,
    rows: Any = None,
    name: str = "hardlogic",
    inputs: str = "conditions",
    ranges: Ranges | None = None,
    pipeline: int = 0,
) -> str:
    check_prefix(name)
    if rows is None:
        raise InputError("a test bench needs rows: a table of cases to try")
    design = Design(model, inputs, ranges, pipeline)
    values, n_rows = model.circuit.read(rows)
    if not n_rows:
        raise InputError("a test bench needs at least one row")
    given, expected = _inputs(design, values, n_rows), _outputs(model, values, n_rows)
    cases = (
        f"inputs[{row}] = {_literal(first)}; expected[{row}] = {_literal(second)};"
        for row, (first, second) in enumerate(zip(given, expected, strict=True))
    )
    ports = [".clock(clock)"] * bool(pipeline)
    ports += _slices(design.inputs, "given") + _slices(design.outputs, "found")
    return _BENCH.substitute(
        title=title(model),
        name=name,
        rows=n_rows,
        stages=design.stages,
        last_input=given.shape[1] - 1,
        last_output=expected.shape[1] - 1,
        ports=",\n".join(" " * 8 + port for port in ports),
        cases="\n".join(" " * 8 + case for case in cases),
    )


def _inputs(design: Design, values: Values, n_rows: int) -> np.ndarray:
    """`(rows, bits)` of all the ports in turn."""
    if not design.tests:
        return np.zeros((n_rows, 1), bool)
    if design.columns is None:
        return design.model.circuit.conditions().truth(values, n_rows).T
    integers = {name: own.encode(values[name]) for name, own in design.columns.items()}
    received = {name: own.decode(integers[name]) for name, own in design.columns.items()}
    for test in design.tests:
        name, column = test.column, design.columns[test.column].column
        differs = holds(test, column, received[name]) != holds(test, column, values[name])
        if differs.any():
            raise InputError(
                f"row {differs.argmax() + 1}: the integers of column {excerpt(name)} do not hold "
                "its value well enough for the model's tests; give it another range or step"
            )
    return np.hstack([_bits(integers[name], own.width) for name, own in design.columns.items()])


def _outputs(model: PlainModel, values: Values, n_rows: int) -> np.ndarray:
    decided, points, _ = outcome(model, values, n_rows)
    fields = [] if model.is_regression else [_bits(decided, class_width(model))]
    return np.hstack([*fields, _bits(points, points_width(model))])


def _bits(integers: np.ndarray, width: int) -> np.ndarray:
    """`(rows, bits)`, in two's complement."""
    return (integers[..., None] >> np.arange(width) & 1).reshape(len(integers), -1) == 1


def _literal(bits: np.ndarray) -> str:
    parts = [bits[start : start + _LITERAL_BITS] for start in range(0, len(bits), _LITERAL_BITS)]
    texts = [
        f"{len(part)}'h{int.from_bytes(np.packbits(part, bitorder='little'), 'little'):x}"
        for part in reversed(parts)
    ]
    return texts[0] if len(texts) == 1 else f"{{{', '.join(texts)}}}"


def _slices(ports: Sequence[Port], bus: str) -> list[str]:
    ends = np.cumsum([0, *(len(port.signals) for port in ports)])
    return [f".{port.name}({bus}[{ends[at + 1] - 1}:{ends[at]}])" for at, port in enumerate(ports)]

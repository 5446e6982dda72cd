"""A Verilog test bench that holds the module to the answers of `predict` on a table's rows."""

from collections.abc import Iterable, Mapping, Sequence
from string import Template
from typing import Any

import numpy as np

from .._errors import InputError, excerpt
from ..model.circuit import Values
from ..model.plain import PlainModel, outcome
from ..table.conditions import Condition, holds
from .hardware.design import Design, Port
from .integers import IntegerInput, Ranges
from .netlist import class_width, points_width
from .text import check_prefix, title

# Simulators limit the length of a literal.
_LITERAL_BITS = 4096

_BENCH = Template("""\
// $title
// A test bench for $module. It ends with a line that starts with PASS or FAIL.
module ${name}_testbench;
    localparam ROWS = $rows, STAGES = $stages;
    reg [$last_input:0] inputs [0:ROWS - 1];
    reg [$last_output:0] expected [0:ROWS - 1];
    reg [$last_input:0] given;
    wire [$last_output:0] found;
    reg clock = 0;
    integer step, wrong = 0;

    $module model (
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
    require_rows(rows)
    design = Design(model, inputs, ranges, pipeline)
    values, n_rows = model.circuit.read(rows)
    if not n_rows:
        raise InputError("a test bench needs at least one row")
    given, expected = _inputs(design, values, n_rows), _outputs(model, values, n_rows)
    ports = [".clock(clock)"] * bool(pipeline)
    ports += slices(design.inputs, "given") + slices(design.outputs, "found")
    return bench(title(model), name, f"{name}_model", ports, design.stages, given, expected)


def require_rows(rows: Any) -> None:
    if rows is None:
        raise InputError("a test bench needs rows: a table of cases to try")


def bench(
    heading: str,
    name: str,
    module: str,
    ports: Sequence[str],
    stages: int,
    given: np.ndarray,
    expected: np.ndarray,
    first: Sequence[str] = (),
) -> str:
    """`given` and `expected` are `(rows, bits)`. The statements `first` run before any row."""
    cases = (
        f"inputs[{row}] = {_literal(own)}; expected[{row}] = {_literal(result)};"
        for row, (own, result) in enumerate(zip(given, expected, strict=True))
    )
    return _BENCH.substitute(
        title=heading,
        name=name,
        module=module,
        rows=len(given),
        stages=stages,
        last_input=given.shape[1] - 1,
        last_output=expected.shape[1] - 1,
        ports=",\n".join(" " * 8 + port for port in ports),
        cases="\n".join(" " * 8 + case for case in (*cases, *first)),
    )


def _inputs(design: Design, values: Values, n_rows: int) -> np.ndarray:
    """`(rows, bits)` of all the ports in turn."""
    if not design.tests:
        return np.zeros((n_rows, 1), bool)
    if design.columns is None:
        return design.model.circuit.conditions().truth(values, n_rows).T
    return np.hstack(list(integer_bits(design.columns, design.tests, values).values()))


def integer_bits(
    columns: Mapping[str, IntegerInput], tests: Iterable[Condition], values: Values
) -> dict[str, np.ndarray]:
    """`(rows, bits)` for each column's port."""
    integers = {name: own.encode(values[name]) for name, own in columns.items()}
    received = {name: own.decode(integers[name]) for name, own in columns.items()}
    for test in tests:
        name, column = test.column, columns[test.column].column
        differs = holds(test, column, received[name]) != holds(test, column, values[name])
        if differs.any():
            raise InputError(
                f"row {differs.argmax() + 1}: the integers of column {excerpt(name)} do not hold "
                "its value well enough for the model's tests; give it another range or step"
            )
    return {name: _bits(integers[name], own.width) for name, own in columns.items()}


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


def slices(ports: Sequence[Port], bus: str) -> list[str]:
    ends = np.cumsum([0, *(len(port.signals) for port in ports)])
    return [f".{port.name}({bus}[{ends[at + 1] - 1}:{ends[at]}])" for at, port in enumerate(ports)]

"""A Verilog test bench that holds the module to the answers of `evaluate`."""

from typing import Any

import numpy as np

from ..._errors import InputError
from ...model.ports import PlainCircuit, input_tests, read_runs, run
from ...table.conditions import Condition
from ..hardware.design import Port
from ..integers import Ranges
from ..testbench import bench, integer_bits, require_rows, slices
from ..text import check_prefix
from .ports import TITLE
from .verilog import CircuitDesign

# The last row has the reset high.
_RESET = ["given = inputs[ROWS - 1];", "#1 clock = 1;", "#1 clock = 0;"]


def write(
    circuit: PlainCircuit,
    *,
    rows: Any = None,
    name: str = "hardlogic",
    ranges: Ranges | None = None,
    pipeline: int = 0,
) -> str:
    check_prefix(name)
    require_rows(rows)
    design, (values, shape) = CircuitDesign(circuit, ranges, pipeline), read_runs(circuit, rows)
    runs, steps = (1, *shape)[-2:]
    if not (n_rows := runs * steps):
        raise InputError("a test bench needs at least one row")
    expected = run(circuit, values, runs, steps)[0].reshape(n_rows, -1)
    tests = [test for test in input_tests(circuit).nodes if isinstance(test, Condition)]
    bits = integer_bits({x: design.columns[x] for x in values}, tests, values)
    # A bit that nothing reads stays low. The reset follows the inputs, and ends each run.
    given = [bits.get(column, np.zeros((n_rows, 1), bool)) for column in design.given]
    inputs = list(design.given.values())
    if circuit.initial or not given:
        given.append(np.arange(n_rows)[:, None] % steps == steps - 1)
    if circuit.initial:
        inputs.append(Port(design.reset, [0]))
    ports = [f".{design.clock}(clock)"] if circuit.initial or pipeline else []
    ports += slices(inputs, "given") + slices(design.results, "found")
    first, module = _RESET if circuit.initial else [], f"{name}_circuit"
    return bench(TITLE, name, module, ports, design.stages, np.hstack(given), expected, first)

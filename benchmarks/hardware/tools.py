"""Counting a model's LUTs with yosys, and running its Verilog with Icarus."""

import re
import subprocess
from pathlib import Path
from subprocess import PIPE, STDOUT
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from hardlogic import Model, NamedCircuit

SCRIPT = "synth -flatten -noabc; abc -lut 6 -script +strash;if,-K,6; opt_clean; stat"


class Size(NamedTuple):
    """`depth` is the most LUTs on a path between ports and flip-flops."""

    luts: int
    depth: int
    flip_flops: int


def count_luts(model: Model, *, points: bool = False, **options: Any) -> Size:
    """The six-input LUTs behind the prediction and, with `points`, behind those too.

    The options are those of the export to Verilog.
    """
    unused = "" if points else "delete -port hardlogic_model/points; "
    with TemporaryDirectory() as folder:
        model.export("verilog", Path(folder, "model.v"), **options)
        script = f"read_verilog model.v; {unused}{SCRIPT}; ltp -noff"
        report = run(folder, "yosys", "-p", script).rpartition("Printing statistics")[2]
    # Versions of yosys differ in the side on which the number stands.
    lines = re.findall(r"^ +(\d*) *(\$\w+) *(\d*)$", report, re.M)
    cells = {name: int(before or after) for before, name, after in lines}
    (depth,) = re.findall(r"length=(-?\d+)", report)
    flip_flops = sum(count for name, count in cells.items() if "DFF" in name)
    return Size(cells.get("$lut", 0), max(0, int(depth)), flip_flops)


def count_ands(model: Model) -> int:
    """The AND nodes of the export to AIGER, by the ABC that comes with yosys."""
    with TemporaryDirectory() as folder:
        model.export("aiger", Path(folder, "model.aig"))
        report = run(folder, "yosys-abc", "-c", "read_aiger model.aig; strash; print_stats")
    (count,) = re.findall(r"and = *(\d+)", report)
    return int(count)


def count_wrong(model: Model | NamedCircuit, rows: Any, **options: Any) -> int:
    """The rows on which the simulated Verilog's outputs are not the model's or the circuit's."""
    with TemporaryDirectory() as folder:
        model.export("verilog", Path(folder, "model.v"), **options)
        model.export("testbench", Path(folder, "bench.v"), rows=rows, **options)
        run(folder, "iverilog", "-g2005", "-o", "bench", "bench.v", "model.v")
        report = run(folder, "vvp", "-n", "bench", ending="^FAIL")
    (wrong,) = re.findall(r"^(?:PASS|FAIL: (\d+))", report, re.M)
    return int(wrong or 0)


def run(folder: str, *command: str, ending: str = "") -> str:
    """A tool's output and messages. It may fail only if those match `ending`."""
    done = subprocess.run(
        command, cwd=folder, stdout=PIPE, stderr=STDOUT, text=True, errors="replace"
    )
    if done.returncode and not (ending and re.search(ending, done.stdout, re.M)):
        raise RuntimeError(f"{command[0]} failed: {done.stdout[-2000:]}")
    return done.stdout

"""Each export is run by a real tool, against plain Python's run of the machine."""

import subprocess

import numpy as np
import pytest

from hardlogic import InputError, NamedCircuit

from ...notes import allow_notes
from ..export.engines import need, run
from ..random_models import ROWS_2
from .machines import Machine, counter, on_columns, random_runs

each_machine = pytest.mark.parametrize(
    "machine", [Machine(3, state=0), Machine(2), Machine(7, state=6)], ids=["none", "4", "6"]
)
NAMES = ["clock", "reset", "n2", "next1", "wire", "int", "a[0]", "x_a_0", "größe */ \n", "NULL"]
AWKWARD = NamedCircuit.from_text(
    f"input nn_start, {', '.join(f'`{name}`' for name in NAMES[:-2])}\n"
    "state `größe */ \\n`, initially true\n"
    "NULL = parity(clock, reset, n2, `größe */ \\n`)\n"
    "output reg = at_least(3; next1, wire, int, `a[0]`, x_a_0)\n"
    "low = false\n"
    "next `größe */ \\n` = reg"
)
LEVELS = NamedCircuit.from_text("""
    column level: number
    input on
    column job: category {"cook", "vet"}
    state was_high
    y = on and was_high and job != "vet"
    next was_high = level > 2.5
""")


def simulate(folder, circuit, rows, module=None, **options):
    need("iverilog")
    circuit.export("testbench", folder / "bench.v", rows=rows, **options)
    if module is None:
        circuit.export("verilog", folder / (module := "circuit.v"), **options)
    run(folder, "iverilog", "-g2005", "-o", "bench", "bench.v", module)
    return subprocess.run(["vvp", "-n", "bench"], cwd=folder, capture_output=True, text=True).stdout


def in_c(folder, circuit, main, **options):
    need("cc")
    circuit.export("c", folder / "m.h", name="m", **options)
    (folder / "main.c").write_text(f'#include <stdio.h>\n#include "m.h"\nint main(void) {{{main}}}')
    run(
        folder, "cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "main.c", "-o", "main"
    )
    return [[digit == "1" for digit in line] for line in run(folder, "./main").split()]


def in_python(circuit):
    exec(circuit.export("python"), module := {})
    return module


@each_machine
def test_verilog(machine, tmp_path):
    assert "PASS: 120 rows" in simulate(tmp_path, machine.circuit, random_runs())


def test_a_bench_finds_a_wrong_reset(tmp_path):
    wrong = str(counter(2)).replace("n1, initially false", "n1, initially true")
    NamedCircuit.from_text(wrong).export("verilog", tmp_path / "wrong.v")
    assert "FAIL: 4 of 8" in simulate(tmp_path, counter(2), np.ones((2, 4, 1), bool), "wrong.v")


def test_verilog_of_odd_circuits(tmp_path):
    bits = np.random.default_rng(0).random((3, 20, 9)) < 0.5
    assert "PASS" in simulate(tmp_path, AWKWARD, bits)
    source = AWKWARD.export("verilog")
    assert "input wire clock_,\n    input wire reset_,\n    input wire nn_start," in source
    blinker = NamedCircuit.from_text(
        "state s, t\ny = s and t\nnext s = not s\nnext t = parity(s, t)"
    )
    assert "PASS" in simulate(tmp_path, blinker, np.zeros((9, 0)))
    assert "PASS" in simulate(tmp_path, Machine(3, state=0).circuit, random_runs(), pipeline=2)
    rows = {"level": [2.5, 2.6, None, 9, 9, 1], "on": [1] * 6, "job": ["cook"] * 5 + ["vet"]}
    assert "PASS" in simulate(tmp_path, LEVELS, rows)


@each_machine
@pytest.mark.parametrize("name", ["circuit.aag", "circuit.aig"])
def test_aiger(machine, name, tmp_path):
    """Its latches start as they should, so the module that yosys makes of it needs no reset."""
    need("yosys", "iverilog")
    circuit = machine.circuit
    circuit.export("aiger", tmp_path / name)
    clock = "-clk_name clock" if machine.state else ""
    script = f"read_aiger -module_name m {clock} {name}; write_verilog -noattr m.v"
    run(tmp_path, "yosys", "-q", "-p", script)
    rows = random_runs()[0]
    steps = "".join(
        f'a = {a:d}; b = {b:d}; #1 $display("%b%b", p, q); clock = 1; #1 clock = 0;'
        for a, b in rows.tolist()
    )
    ports = ".a(a), .b(b), .p(p), .q(q)" + ", .clock(clock)" * bool(clock)
    bench = f"module t; reg a, b, clock = 0; wire p, q; m m({ports}); initial begin {steps} end"
    (tmp_path / "t.v").write_text(f"{bench} endmodule")
    run(tmp_path, "iverilog", "-o", "t", "t.v", "m.v")
    found = run(tmp_path, "vvp", "-n", "t").split()
    assert found == [f"{p:d}{q:d}" for p, q in machine.run(rows)]


def test_aiger_names_each_input_in_order():
    symbols = [line for line in LEVELS.export("aiger").splitlines() if line[0] in "ilo"]
    assert symbols == ["i0 level > 2.5", "i1 on", 'i2 job = "vet"', "l0 was_high", "o0 y"]


@each_machine
def test_c(machine, tmp_path):
    rows = random_runs()[0]
    call = "m_step(&state, " if machine.state else "m_evaluate("
    main = "m_inputs in; m_outputs out;" + "m_state state; m_reset(&state);" * bool(machine.state)
    for a, b in rows.tolist():
        main += f'in.a = {a:d}; in.b = {b:d}; {call}&in, &out); printf("%d%d ", out.p, out.q);'
    assert in_c(tmp_path, machine.circuit, main) == machine.run(rows)


def test_c_of_odd_circuits(tmp_path):
    start = "m_inputs in = {0}; m_outputs out; m_state state; m_reset(&state);"
    step = 'm_step(&state, &in, &out); printf("%d ", out.{});'.format
    main = f"{start} {step('x_null')} in.clock = in.reset = 1; {step('x_null')}"
    assert in_c(tmp_path, AWKWARD, main) == [[True], [False]]
    main = f"{start} in.on = 1; in.level = 26; {step('y')} in.level = 25; {step('y')} {step('y')}"
    main += f"in.level = 99; {step('y')} in.job = M_X_JOB_VET; {step('y')}"
    assert in_c(tmp_path, LEVELS, main) == [[False], [True], [False], [False], [False]]


@each_machine
def test_python(machine):
    rows = random_runs()[0].tolist()
    found = in_python(machine.circuit)["evaluate"]([{"a": a, "b": int(b)} for a, b in rows])
    assert found == [{"p": p, "q": q} for p, q in machine.run(rows)]


@allow_notes("that training did not see", "no values at all")
def test_python_of_odd_circuits():
    circuit, model = on_columns(1, format_2=True)
    found = [list(row.values()) for row in in_python(circuit)["evaluate"](ROWS_2)]
    assert found == model.circuit.evaluate(ROWS_2).tolist()
    step, row = in_python(AWKWARD)["step"], dict.fromkeys(NAMES, False)
    assert step(row) == ({"NULL": True, "reg": False, "low": False}, (False,))
    with pytest.raises(ValueError, match="must be 1 bits"):
        step(row, (0, 1))
    with pytest.raises(ValueError, match="cannot be missing"):
        step(row | {"wire": None})


@pytest.mark.parametrize(
    ("to", "options", "message"),
    [
        ("sql", {}, "a circuit exports to"),
        ("verilog", {"pipeline": 2}, "no pipeline"),
        ("verilog", {"inputs": "values"}, "no option"),
        ("testbench", {}, "needs rows"),
        ("c", {"name": "1"}, "must be a letter"),
    ],
)
def test_a_wrong_request_is_named(to, options, message):
    with pytest.raises(InputError, match=message):
        counter(2).export(to, **options)

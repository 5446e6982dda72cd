import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.hardware.tools import count_luts, count_wrong
from hardlogic import DataWarning, InputError, Model, lower
from hardlogic.cli import main
from hardlogic.export.hardware.design import Design

from ...notes import allow_notes
from ..random_models import ROWS_2, random_model, random_regression, text_model
from .engines import need, run
from .integer_cases import MODEL, RANGES, ROWS


@pytest.fixture(autouse=True)
def _simulator():
    need("iverilog")


def voting(points, base=0):
    """A rule for each input, with these points for each class."""
    n_rules, width = points.shape
    classes = range(max(2, width))
    return Model(target="y", classes=classes, positive=1 if width == 1 else None, scale=1,
                 circuit=lower([], n_rules), rule_points=points,
                 base=np.full(width, base), offsets=np.arange(width) % 3)  # fmt: skip


def bit_rows(n_inputs):
    """From none set to all, so that sums reach their ends."""
    return np.random.default_rng(0).random((40, n_inputs)) < np.linspace(0, 1, 40)[:, None]


@pytest.mark.parametrize(
    ("width", "low", "high"), [(1, -99, 99), (4, 0, 1), (11, -1, 1), (5, -7, 7)]
)
def test_sums_and_the_winner_are_exact(width, low, high):
    points = np.random.default_rng(width).integers(low, high + 1, (90, width))
    assert count_wrong(voting(points, -3), bit_rows(90)) == 0


def test_wide_gates_are_exact():
    weights = np.random.default_rng(0).choice([-3, -1, 1, 2], (4, 41))
    weights[:2] = 1
    gates = {"sources": [range(41)] * 4, "weights": weights, "bias": [-40, 0, 0, 9]}
    circuit = lower([gates | {"parity": [0, 1, 0, 0]}], 41)
    model = replace(voting(2 ** np.arange(4)[:, None]), circuit=circuit)
    assert count_wrong(model, bit_rows(41)) == 0


def test_a_vote_takes_one_lut_and_classes_share_theirs():
    def luts(points):
        design = Design(voting(points), "conditions", None, 0)
        return len(design.net.needed(design.outputs[0].signals))

    assert luts(np.eye(3, dtype=int).repeat(200, axis=0)) < 1.1 * 600
    dense = np.random.default_rng(0).integers(-1, 2, (600, 6))
    assert luts(dense) < 0.65 * np.count_nonzero(dense)


@pytest.mark.parametrize("stages", [1, 3, 40])
@allow_notes("that training did not see")
def test_a_pipeline_gives_the_same_answers_later(stages):
    assert count_wrong(random_model(7), ROWS, pipeline=stages) == 0


@pytest.mark.slow
def test_the_stages_that_it_asks_for_are_six_luts_deep_in_yosys():
    need("yosys")
    model = voting(np.random.default_rng(0).integers(-3, 4, (16, 4)))
    with pytest.warns(DataWarning, match=r"needs (\d+) stage") as notes:
        model.export("verilog", pipeline=1)
    needed = int(re.search(r"needs (\d+)", str(notes[0].message))[1])
    size = count_luts(model, points=True, pipeline=needed)
    assert needed > 1
    assert 3 < size.depth <= 6
    assert size.flip_flops > 0


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 13])
@allow_notes("that training did not see")
def test_comparators_on_values(seed):
    assert count_wrong(random_model(seed), ROWS, inputs="values", ranges=RANGES) == 0


@allow_notes("have no values at all", "that training did not see")
def test_comparators_on_levels_times_and_dates_in_a_pipelined_regression():
    model = random_regression(0, format_2=True)
    assert count_wrong(model, ROWS_2[::11], inputs="values", pipeline=2) == 0


def test_the_ports_for_values_are_as_the_manual_says(tmp_path):
    source = MODEL.export("verilog", tmp_path / "m.v", inputs="values", ranges={"debt": (0, 255)})
    ports = ["signed [15:0] x_age", "[7:0] x_debt", "signed [3:0] x_job", "signed [1:0] x_smoker"]
    assert re.findall("input wire (.*),", source) == ports
    cases = {
        "405, 101, 2, 1": 8,
        "406, 100, 4, 0": 29,
        "-32768, 255, -1, -1": 16,
        "-3, 0, 1, 1": -2,
    }
    steps = "".join(
        "".join(f"{name} = {x}; " for name, x in zip("abcd", case.split(", "), strict=True))
        + '#1 $display("%0d", points);'
        for case in cases
    )
    (tmp_path / "b.v").write_text(
        f"""module bench; reg [15:0] a; reg [7:0] b; reg [3:0] c; reg [1:0] d;
        wire signed [6:0] points; hardlogic_model model(a, b, c, d, , points);
        initial begin {steps} end endmodule"""
    )
    run(tmp_path, "iverilog", "-o", "bench", "b.v", "m.v")
    assert list(map(int, run(tmp_path, "vvp", "-n", "bench").split())) == list(cases.values())


@pytest.mark.parametrize("standard", ["2005", "2012"])
@pytest.mark.parametrize("stages", [0, 1, 2])
def test_an_input_that_never_changes_gets_its_answer(standard, stages, tmp_path):
    voting(np.array([[2], [3], [-1]])).export("verilog", tmp_path / "m.v", pipeline=stages)
    (tmp_path / "b.v").write_text(
        f"""module bench; reg [2:0] c = 3'b011; reg clock = 0; wire p; wire [3:0] points;
        hardlogic_model model({"clock, " if stages else ""}c, p, points);
        initial begin repeat (4) #1 clock = !clock; #1 $display(p,, points); end endmodule"""
    )
    run(tmp_path, "iverilog", f"-g{standard}", "-o", "bench", "b.v", "m.v")
    assert run(tmp_path, "vvp", "-n", "bench").split() == ["1", "5"]


def test_the_commands_bench_passes_its_own_module_and_fails_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("age\n1\n2.25\n7\n")
    flags = ["--inputs", "values", "--range=-8:7:0.25", "--pipeline", "2", "--name", "chip"]

    def simulate(rule, *more):
        text_model(rule).save("m.json")
        for target in (["verilog", "-o", "m.v"], *more):
            assert main(["export", "m.json", *flags, "--to", *target]) == 0
        run(tmp_path, "iverilog", "-g2005", "-o", "bench", "b.v", "m.v")
        done = subprocess.run(["vvp", "-n", "bench"], capture_output=True, text=True)
        return done.returncode, re.search("^(PASS|FAIL).*", done.stdout, re.M)[0]

    bench = ["testbench", "--rows", "t.csv", "-o", "b.v"]
    assert simulate("age > 2 +3", bench) == (0, "PASS: 3 rows")
    assert simulate("age > 2.25 +3") == (1, "FAIL: 1 of 3 rows")


@pytest.mark.parametrize(
    ("to", "options", "message"),
    [
        ("verilog", {"inputs": "value"}, '"conditions" or "values"'),
        ("verilog", {"ranges": {}}, 'need the inputs "values"'),
        ("verilog", {"pipeline": -1}, "from 0 to"),
        ("verilog", {"pipeline": 1.5}, "from 0 to"),
        ("testbench", {}, "needs rows"),
        ("testbench", {"rows": {"age": []}}, "at least one row"),
        ("testbench", {"rows": {"age": [3, 1.5]}, "inputs": "values"}, 'row 2: .* column "age"'),
    ],
)
def test_bad_options_are_named(to, options, message):
    with pytest.raises(InputError, match=message):
        text_model("age >= 2 +1").export(to, **options)

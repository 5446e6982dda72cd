import json
import sys
from pathlib import Path

import pytest

from hardlogic import load

from ..random_models import text_model
from ..tables import loans
from .test_commands import FIT, python

TABLE = "id,age,job\n=1+1,50,a\n2,,b\n"


def test_prove_exits_with_the_verdict(run):
    assert run("prove", "m.json", "increasing age")[0] == 0
    status, out, _ = run("prove", "m.json", 'age > 18 implies "no"')
    assert (status, out.splitlines()[1:]) == (1, ["  age = 41", '  job = "a"'])
    status, out, _ = run("prove", "m.json", "ignores job", "--json")
    assert (status, len(set(load("m.json").points(json.loads(out)["rows"])))) == (1, 2)
    assert run("prove", "m.json", "ignores job", "--time-limit", "1e-9")[0] == 3
    assert run("prove", "m.json", "ignores jobs")[0] == 2


def test_diff_compares_a_file_with_an_edited_text(run):
    text = run("show", "m.json")[1]
    Path("more.txt").write_text(text.replace("+20", "+21"))
    Path("later.txt").write_text(text.replace("40", "45"))
    assert run("diff", "m.json", "more.txt")[0] == 0
    assert run("diff", "m.json", "more.txt", "--points")[0] == 1
    status, out, _ = run("diff", "m.json", "later.txt")
    assert (status, out.splitlines()[1]) == (1, "  age = 41")


def test_explain_one_row_or_all(run):
    status, out, _ = run("explain", "m.json", "t.csv", "--row", "0", "--change", "age", table=TABLE)
    assert status == 0
    assert "on line 2" in out
    assert "age: 50 -> 40" in out
    found = json.loads(run("explain", "m.json", "t.csv", "--row", "1", "--json")[1])
    assert found["change"] == {"age": 41, "job": "a"}
    assert run("explain", "m.json", "t.csv", "--keep", "id")[1].splitlines() == [
        "id,prediction,reason_1,points_1,reason_2,points_2",
        '\'=1+1,yes,"age > 40 and job = ""a""",20,not (age is missing),10',
        '2,no,"not (age > 40 and job = ""a"")",20,age is missing,10',
    ]
    assert run("explain", "m.json", "t.csv", "--row", "2")[0] == 2
    assert "goes with --row" in run("explain", "m.json", "t.csv", "--to", "yes")[2]


def test_export_to_a_file_or_the_terminal(run):
    status, out, _ = run("export", "m.json", "--to", "sql", "--dialect", "duckdb", "--keep", "id")
    assert (status, out) == (0, load("m.json").export("sql", dialect="duckdb", keep=["id"]))
    assert run("export", "m.json", "--to", "aiger", "-o", "m.aig")[0] == 0
    assert Path("m.aig").read_bytes().startswith(b"aig ")
    assert run("export", "m.json", "--to", "c", "--dialect", "duckdb")[0] == 2
    assert run("export", "m.json", "--to", "c", "-o", "m.json")[0] == 2


@pytest.mark.parametrize(
    "command", [("prove", "m.json", "ignores age"), ("export", "m.json", "--to", "sql")]
)
def test_an_absent_library_is_named(run, monkeypatch, command):
    for module in ("ortools.sat.python.cp_model", "sqlglot"):
        monkeypatch.setitem(sys.modules, module, None)
    status, _, err = run(*command)
    assert status == 2
    assert 'extra "all"' in err


def test_only_fit_imports_jax(run):
    Path("t.csv").write_text("age,job,y\n50,a,yes\n3,b,no\n,a,no\n")
    commands = [["prove", "m.json", "ignores age"], ["explain", "m.json", "t.csv", "--row", "0"]]
    commands += [["export", "m.json", "--to", to, "-o", "out"] for to in ("sql", "c", "onnx")]
    commands += [["refit", "m.json", "t.csv", "-o", "new.json"]]
    script = f"import sys; from hardlogic.cli import main; codes = [main(c) for c in {commands}]"
    out = python("-c", script + "; print(codes, 'jax' in sys.modules)")
    assert out.splitlines()[-1] == "[1, 0, 0, 0, 0, 0] False"
    assert load("new.json").circuit == load("m.json").circuit


def test_fit_takes_knowledge(run):
    frame, risk = loans()
    text_model("age > 20 +1").save("old.json")
    options = ["--keep-rule", "owner = true", "--start-from", "old.json", "--cuts", "age=22"]
    options += ["--cuts", "age=25", "--codes", "income=-1,-2", "--decreasing", "age"]
    assert run(*FIT, *options, table=frame.assign(y=risk).to_csv(index=False))[0] == 0
    model = load("m.json")
    assert "owner = true" in str(model.circuit).splitlines()
    assert "codes {-2, -1}" in str(model)
    assert model.prove("decreasing age")
    assert (model.predict(frame) == risk).all()

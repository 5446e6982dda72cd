import csv
import io
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

from hardlogic import RuleClassifier, load

from ..tables import loans

ROOT = Path(__file__).parents[3]
FIT = ["fit", "t.csv", "--target", "y", "-o", "m.json"]


def python(*arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    done = subprocess.run([sys.executable, *arguments], capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.mark.parametrize("effort", ["quick", pytest.param("normal", marks=pytest.mark.slow)])
def test_fit_gives_the_estimators_model_in_any_process(run, effort):
    frame, risk = loans(noise=0.1)
    table = frame.assign(y=risk, note="x").to_csv(index=False) + "1,2,cook,True,,x\n"
    options = ["--seed", "3", "--ignore", "note", "--positive", "good", "--max-rules", "5"]
    options += ["--effort", effort]
    status, out, err = run(*FIT, *options, table=table)
    assert status == 0
    assert "held-out rows: accuracy" in out
    assert 'left out 1 row(s) with no "y"' in err
    assert '"owner": boolean' in err
    first = Path("m.json").read_bytes()

    threads = {"PJRT_NPROC": "2", "OPENBLAS_NUM_THREADS": "2"}
    python("-m", "hardlogic", *FIT, *options, PYTHONHASHSEED="7", **threads)
    assert Path("m.json").read_bytes() == first
    twin = RuleClassifier(effort=effort, random_state=3, positive="good", max_rules=5)
    twin = twin.fit(frame, risk).model_
    assert load("m.json").points(frame).tolist() == twin.points(frame).tolist()


def test_what_is_shown_is_a_model(run):
    status, out, _ = run("show", "m.json")
    Path("m.txt").write_text(out)
    assert status == 0
    assert load("m.txt") == load("m.json")


def test_predict_writes_one_row_per_record(run):
    table = 'id,job,age\n007,a,41\n\n"x\ry",new,99\n'
    status, out, _ = run("predict", "m.json", "t.csv", "--keep", "id", table=table)
    header, *rows = csv.reader(io.StringIO(out, newline=""))
    assert status == 0
    assert header == ["id", "prediction", "points", "p_no", "p_yes"]
    assert [row[:3] for row in rows] == [
        ["007", "yes", "20"],
        ["", "no", "-10"],
        ["x\ry", "no", "0"],
    ]
    assert float(rows[0][4]) == pytest.approx(1 / (1 + math.exp(-2)))
    assert run("predict", "m.json", "t.csv", "--keep", "id", "-o", "out.csv")[1] == ""
    assert Path("out.csv").read_bytes().decode() == out


def test_predict_with_several_classes_or_no_rows(run):
    model = str(ROOT / "tests/hardlogic/model/released/v1.txt")
    out = run("predict", model, "t.csv", table="age,debt,job,smoker\n")[1]
    assert out == "prediction,points_low,points_mid,points_high,p_low,p_mid,p_high\n"
    out = run("predict", model, "t.csv", table="age,debt,job,smoker\n41,,,\n")[1]
    assert out.splitlines()[1].startswith("high,3,0,9,")


def test_text_does_not_become_a_formula(run):
    table = "=id,job,age\n=1+1,a,1\n@SUM(A1),a,1\n-5,a,1\n-,a,1\nx;=2,a,1\n"
    _, out, err = run("predict", "m.json", "t.csv", "--keep", "=id", table=table)
    cells = [line.split(",")[0] for line in out.splitlines()]
    assert cells == ["'=id", "'=1+1", "'@SUM(A1)", "-5", "-", '"x;=2"']
    assert "3 cell(s)" in err


def test_score_matches_figures_worked_by_hand(run):
    table = "age,job,y\n50,a,yes\n50,a,no\n20,a,yes\n,a,no\n20,b,no\n20,b,\n"
    status, out, err = run("score", "m.json", "t.csv", "--json", table=table)
    assert status == 0
    assert "left out 1 row" in err
    wanted = {
        "rule_accuracy": 0.75,
        "rule_coverage": 0.3,
        "rule_diversity": 1,
        "rule_length": 1.5,
        "log_connections": math.log(4),
        "rows": 5,
        "accuracy": 0.6,
        "macro_f1": 7 / 12,
        "auc": 4 / 6,
        "n_rules": 2,
        "n_literals": 3,
    }
    assert {key: json.loads(out)[key] for key in wanted} == pytest.approx(wanted)
    _, out, err = run(
        "score", "m.json", "t.csv", "--target", "z", table="age,job,z\n1,a,no\n1,a,x\n"
    )
    assert "accuracy         0.5000\n" in out
    assert "auc              undefined\n" in out
    assert "1 row(s) count as wrong" in err


@pytest.mark.parametrize(
    ("arguments", "table", "message"),
    [
        (FIT, "age,Y\n1,a\n2,b\n", 't.csv has no column "y"; did you mean "Y"?'),
        (FIT, "age,y\n1,a\n2,a\n", 'only one class, "a"'),
        (FIT, "", "t.csv is empty"),
        (FIT, "age,y\n", "no rows"),
        (FIT, "y\na\nb\n", "no usable column"),
        (FIT, "x,y\n" + "".join(f"1,{i}.5\n" for i in range(50)), "looks continuous"),
        (FIT, None, "cannot read t.csv"),
        ([*FIT, "--ignore", "agee"], "age,y\n1,a\n2,b\n", 'no column "agee"'),
        ([*FIT, "--max-rules", "0"], "age,y\n1,a\n2,b\n", "max_rules must be"),
        ([*FIT, "-o", "nowhere/m.json"], "age,y\n1,a\n2,b\n", "nowhere does not exist"),
        ([*FIT, "-o", "t.csv"], "age,y\n1,a\n2,b\n", "also an input"),
        (["predict", "m.json", "t.csv"], "age\n1\n", 't.csv has no column "job"'),
        (["predict", "m.json", "t.csv"], "age,job\n1,a\nold,a\n", 'line 3, column "age"'),
        (["predict", "m.json", "t.csv", "--keep", "points"], "age,job,points\n", "cannot keep"),
        (["score", "m.json", "t.csv"], "age,job\n1,a\n", 'no column "y"'),
        (["score", "m.json", "t.csv"], "age,job,y\n1,a,maybe\n", "no label"),
        (["show", "t.csv"], "age,job\n1,a\n", "t.csv is not a model"),
        (["show", "t.csv"], '{"format": "hardlogic", "ver', "t.csv is damaged"),
        (["show", "t.csv"], '{"format": "hardlogic", "version": 99}', "version 99, which is newer"),
    ],
)
def test_bad_input_exits_2_names_the_cause_and_keeps_the_model(run, arguments, table, message):
    before = Path("m.json").read_bytes()
    status, out, err = run(*arguments, table=table)
    assert (status, out) == (2, "")
    assert message in err
    assert "Traceback" not in err
    assert Path("m.json").read_bytes() == before


@pytest.mark.parametrize(("failure", "status"), [(RuntimeError, 4), (KeyboardInterrupt, 130)])
def test_a_fit_that_breaks_off_keeps_the_model(run, monkeypatch, failure, status):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr("hardlogic.learn.shapes.added_rules.significant_rules", fail)
    before = Path("m.json").read_bytes()
    assert run(*FIT, table="age,y\n1,a\n2,b\n")[0] == status
    assert Path("m.json").read_bytes() == before


def test_only_fit_imports_jax(run):
    Path("t.csv").write_text("age,job,y\n1,a,no\n")
    script = """if True:
        import sys
        from hardlogic.cli import main
        assert main(["show", "m.json"]) == main(["predict", "m.json", "t.csv"]) == 0
        assert not {"sklearn", "scipy", "pandas"} & set(sys.modules)
        assert main(["score", "m.json", "t.csv"]) == 0
        assert "jax" not in sys.modules
    """
    assert "accuracy" in python("-c", script)


@pytest.mark.slow
def test_a_users_own_train_py_hides_nothing(run):
    Path("train.py").write_text(
        "import numpy, hardlogic.train\n"
        "from hardlogic import RNSClassifier\n"
        "step = lambda key, state, batch, hyper: (state + 1, {})\n"
        "counter = hardlogic.train.Algorithm(lambda *_: 0, step)\n"
        "print(hardlogic.train.run(counter, numpy.ones(1), epochs=3, checkpoint='c').state)\n"
    )
    assert python("train.py") == "3\n"

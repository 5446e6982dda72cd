"""hardlogic fit: odd tables, large files and checkpoints."""

import io
import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hardlogic import load
from hardlogic.learn.data import reservoir
from hardlogic.table import files

from ..tables import loans

NORMAL = ("fit", "t.csv", "--target", "y", "-o", "new.json")
FIT = (*NORMAL, "--effort", "quick")
LOANS = loans(noise=0.05)[0].assign(y=loans(noise=0.05)[1])


def rows(header, make, count=60):
    return header + "\n" + "".join(f"{make(i)}\n" for i in range(count))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("x,y\n1,a\n", "only one class"),
        ("y\na\nb\n", "no usable column"),
        ("x,y\n,a\nNA,b\n", "no usable column"),
        ("x,y\n1,\n2,\n", "no values in the target"),
        ("x,x,y\n1,2,a\n", "more than one column"),
        ("x,y\n1,a\n2,b,3\n", "line 3: 3 cell"),
        (rows("x,y", lambda i: f"{i % 7},{i}", 500), "--task regress"),
    ],
    ids=lambda text: text[:20],
)
def test_tables_that_are_refused(run, table, message):
    status, _, error = run(*FIT, table=table)
    assert (status, message in error) == (2, True), error


@pytest.mark.parametrize(
    "table",
    [
        rows("x,y", lambda i: f"{['-inf', 1, 2, 'inf'][i % 4]},{i % 4 == 3}"),
        rows("x,y", lambda i: f"{i % 2},{'rare' if i == 0 else i % 2}"),
        rows("x,y", lambda i: f"{i % 2},{'' if i == 0 else i % 2}"),
        rows("x,y", lambda i: f"2020-{i % 12 + 1:02}-01,{i % 12 > 5}"),
        pytest.param(
            rows("x,z,y", lambda i: f"k{i % 5000},{i % 7},{i % 7 > 2}", 15000),
            marks=pytest.mark.slow,
        ),
    ],
    ids=["infinities", "a class of one", "a missing label", "dates", "5,000 categories"],
)
def test_tables_that_work(run, table):
    assert run(*FIT, table=table)[0] == 0
    assert json.loads(run("score", "new.json", "t.csv", "--json")[1])["accuracy"] > 0.98


def test_a_spreadsheets_export_gives_its_clean_twins_model(run, monkeypatch):
    run(*FIT, table=LOANS.to_csv(index=False))
    clean, predicted = load("new.json"), run("predict", "new.json", "t.csv")[1]
    messy = "Kredite, März;;;;\r\n;;;;\r\n" + LOANS.to_csv(
        index=False, sep=";", decimal=",", na_rep="#N/A"
    )
    for command in (("predict", "new.json", "-"), ("fit", "-", *FIT[2:])):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(messy.encode("cp1252"))))
        _, output, error = run(*command)
        assert output == predicted or command[0] == "fit"
    assert '"income": number, written like 1234,5' in error
    assert str(load("new.json")).replace(', written "1234,5"', "") == str(clean)


def test_types_weights_costs_and_regression(run):
    table = rows("x,w,y", lambda i: f"{i % 3},{i % 2},{(i % 3 == 1) * (i % 2) * 2.5}", 120)
    options = ("--type", "x=category", "--weights", "w")
    assert "RMSE" in run(*FIT, *options, "--task", "regress", table=table)[1]
    assert load("new.json").predict({"x": ["1", "2"]}).tolist() == [2.5, 0]
    assert run("predict", "new.json", "t.csv")[1].startswith("prediction,points\n0.0,0\n2.5,")
    run(*FIT, "--cost", "2.5=20")
    assert load("new.json").offsets == (round(np.log(20) * load("new.json").scale),)


def test_a_large_file_is_sampled_and_its_points_come_from_all_rows(run, monkeypatch):
    monkeypatch.setattr(files.read_chunks, "__defaults__", (None, None, 4000))
    monkeypatch.setattr(reservoir, "_MOST_ROWS", 400)
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=20_000)
    frame = pd.DataFrame({"x": x, "y": rng.random(len(x)) < 0.2 + 0.5 * x})
    assert "all 20,000 rows" in run(*FIT, table=frame.to_csv(index=False))[2]
    model = load("new.json")
    assert (model.metadata["rows"], model.metadata["rows_for_points"]) == (400, 20_000)
    np.testing.assert_allclose(model.predict_proba({"x": [0, 1]})[:, 1], [0.2, 0.7], atol=0.025)
    assert run("predict", "new.json", "t.csv")[1].count("\n") == 20_001


@pytest.mark.slow
@pytest.mark.parametrize(
    "family", ["rns", *(pytest.param(f, marks=pytest.mark.slow) for f in ("dbnet", "lnn"))]
)
def test_a_checkpoint_resumes_its_own_fit_and_no_other(run, family):
    command = (*NORMAL, "--family", family, "--checkpoint", "saved")
    assert "resumed" not in run(*command, table=LOANS.to_csv(index=False))[2]
    first = Path("new.json").read_bytes()
    assert "resumed from step " in run(*command)[2]
    assert Path("new.json").read_bytes() == first
    assert "seed (was 0, is 1)" in run(*command, "--seed", "1")[2]
    assert "min_coverage (was None, is 0.1)" in run(*command, "--min-coverage", "0.1")[2]
    assert "keep (was [], is ['age > 30'])" in run(*command, "--keep-rule", "age > 30")[2]
    status, _, error = run(*command, table=LOANS[1:].to_csv(index=False))
    assert (status, "differs in: data" in error) == (2, True)


@pytest.mark.slow
def test_a_killed_fit_resumes_and_ends_with_the_same_file(run):
    # The widest network, whose training lasts long enough to be cut short.
    arguments = (*NORMAL, "--family", "rns", "--max-rules", "none")
    run(*arguments, table=LOANS.to_csv(index=False))
    unbroken = Path("new.json").read_bytes()
    Path("new.json").unlink()
    arguments += ("--checkpoint", "saved")
    command = [sys.executable, "-m", "hardlogic", *arguments]

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(Path("saved").glob("*/[0-9]*")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not Path("new.json").exists()

    def resumed_step():
        status, _, notes = run(*arguments)
        assert status == 0
        return int(re.search(r"resumed from step (\d+)", notes)[1])

    part_way = resumed_step()
    assert Path("new.json").read_bytes() == unbroken
    assert 0 < part_way < resumed_step()
    assert Path("new.json").read_bytes() == unbroken


def test_counts_give_the_file_of_the_repeated_rows(run):
    cells = pd.DataFrame({"a": list("pppqqqrr"), "b": [1, 1, 2, 1, 2, 2, 1, 1], "y": [0, 1] * 4})
    counts = [9000, 2000, 7000, 4000, 1000, 8000, 5000, 4000]
    run(*FIT, table=cells.loc[cells.index.repeat(counts)].to_csv(index=False))
    repeated = Path("new.json").read_bytes()
    notes = run(*FIT, "--counts", "n", table=cells.assign(n=counts).to_csv(index=False))[2]
    assert "8 rows that stand for 40,000 cases" in notes
    assert Path("new.json").read_bytes().replace(b'{"counts": "n"}', b"{}") == repeated
    assert load("new.json").n_rules > 1


def test_min_coverage(run):
    run(*FIT, "--min-coverage", "0.2", table=LOANS.to_csv(index=False))
    assert min(load("new.json").metadata["rule_rows"]) >= 80


def test_report(run):
    assert run("report", "m.json", "t.csv", "-o", "r.html", table="age,job\n50,a\n")[0] == 0
    assert "age &gt; 40 and job" in Path("r.html").read_text("utf-8")


def test_a_missing_extra_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    status, _, error = run("report", "m.json", "t.csv", "-o", "r.html", table="age,job\n50,a\n")
    assert (status, 'extra "all"' in error) == (2, True)

"""What no rule tests is in no file, and an interrupted command leaves no rows."""

import io
import os
import pickle
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hardlogic
from hardlogic import InputError, Knowledge, Model, RuleClassifier, RuleRegressor, RuleSurvival
from hardlogic.export import TARGETS

pytestmark = pytest.mark.filterwarnings("ignore::hardlogic.DataWarning")

MARKS = (b"SECRET", b"7654321", np.float64(7654321.25).tobytes())
LEVELS = [f"SECRET-level-{n}" for n in range(3)]


def people(rows=240, seed=0):
    """Only `x` and `job` decide `y`. Every other column has marked values."""
    rng = np.random.default_rng(seed)

    def words(name, count):
        return [f"SECRET-{name}-{n}" for n in rng.integers(count, size=rows)]

    lab = rng.normal(size=rows).round(2).astype(str).astype(object)
    lab[5] = "SECRET-slip"
    table = {
        "diagnosis": words("diagnosis", 6),
        "email": words("mail@", 90),
        "ssn": [f"SECRET-{seed}-{n}" for n in range(rows)],
        "remark": [f"SECRET said {seed} {n}" for n in range(rows)],
        "religion": words("religion", 3),
        "stage": pd.Categorical(rng.choice(LEVELS, rows), LEVELS, ordered=True),
        "salary": 7654321.25 + rng.integers(3, size=rows) / 4,
        "lab": lab,
        "balance": np.where(np.arange(rows) % 4, np.arange(rows) % 29, -7654321),
        "x": rng.integers(10, size=rows),
        "job": rng.choice(["cook", "nurse"], rows),
    }
    return pd.DataFrame(table).assign(y=lambda t: ((t.x > 6) | (t.job == "cook")) * 1)


TABLE, IGNORED = people(), {"religion": "ignored"}


def learner(kind=RuleClassifier, **options):
    return kind(effort="quick", column_types=IGNORED, **options)


def marks_in(content):
    content = content.encode() if isinstance(content, str) else content
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            content = b"".join(map(packed.read, packed.namelist()))
    return [mark for mark in MARKS if mark in content]


@pytest.fixture(scope="module")
def model():
    return learner().fit(TABLE, "y").model_


def test_the_marks_are_found_where_a_rule_tests_them():
    fitted = learner().fit(TABLE.drop(columns="y"), TABLE.diagnosis == "SECRET-diagnosis-1")
    assert marks_in(str(fitted.model_)) == marks_in(pickle.dumps(fitted)) == [b"SECRET"]


@pytest.mark.parametrize("shape", ["rules", "scorecard", "score", "any", "list", "regression"])
def test_no_model_export_or_pickle_holds_an_untested_value(shape, tmp_path):
    own = learner(RuleRegressor) if shape == "regression" else learner(shape=shape)
    fitted = own.set_params(path=True, max_rules=4).fit(TABLE, "y")
    assert_no_marks(fitted, TABLE, tmp_path)


def test_nor_does_a_tariff_or_a_survival_model(tmp_path):
    table = TABLE.assign(y=1 + 9 * TABLE.y, years=1, ended=True)
    tariff = learner(RuleRegressor, shape="scorecard").fit(table, "y", exposure="years")
    assert_no_marks(tariff, table, tmp_path)
    assert_no_marks(learner(RuleSurvival, max_rules=2).fit(table, ("y", "ended")), table, tmp_path)


def assert_no_marks(fitted, table, tmp_path):
    assert set(fitted.model_.circuit.tested) == {"x", "job"}
    fitted.model_.save(tmp_path / "model.json")
    fitted.model_.refit(table).save(tmp_path / "refitted.txt")
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    files["pickle"] = pickle.dumps(fitted)
    for target in TARGETS:
        try:
            files[target] = fitted.model_.export(target)
        except InputError:  # not every export suits every shape
            continue
    assert len(files) > 7
    assert not [name for name, content in files.items() if marks_in(content)]


def test_no_command_writes_an_untested_value(tmp_path, monkeypatch):
    from hardlogic.cli import main

    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE.to_csv(index=False) + "Source: SECRET\n")
    fit = "fit t.csv --target y --effort quick --ignore religion"
    for command in (
        f"{fit} --checkpoint folder -o a.json",
        f"{fit} --max-rules 1 -o b.json",
        "refit a.json t.csv --keep-points -o c.json",
        "predict a.json t.csv -o predictions.csv",
        "explain a.json t.csv --by column -o reasons.csv",
        "compare a.json b.json t.csv -o changed.csv",
        "export a.json --to testbench --rows t.csv -o bench.v",
        "report a.json t.csv --against b.json -o page.html",
    ):
        assert main(command.split()) == 0
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.name for path in written if marks_in(path.read_bytes())] == ["t.csv"]
    assert "left out a footer" in Path("page.html").read_text()


@pytest.mark.slow
def test_no_checkpoint_of_a_network_holds_an_untested_value(tmp_path):
    fitted = RuleClassifier(family="rns", checkpoint=tmp_path, column_types=IGNORED).fit(TABLE, "y")
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) > 3
    assert not any(map(marks_in, written))
    assert b"SECRET-religion" not in pickle.dumps(fitted)


def test_a_refit_takes_them_out_of_an_older_model(model):
    older = str(model).replace("diagnosis: category {}", 'diagnosis: category {"SECRET"}')
    assert marks_in(older)
    assert not marks_in(str(Model.from_text(older).refit(TABLE)))


def test_an_untested_column_can_still_be_named(model):
    rule = 'diagnosis = "SECRET-diagnosis-1"'
    assert model.prove(f"{rule} and x > 8 implies 1")
    refuted = model.prove(f'{rule} and diagnosis != "other" implies 1')
    assert list(pd.DataFrame(refuted.rows).diagnosis) == ["SECRET-diagnosis-1"]
    edited = Model.from_text(f"{model}\n{rule} +1000")
    gained = edited.points(TABLE) - model.points(TABLE)
    np.testing.assert_array_equal(gained, 1000 * (TABLE.diagnosis == "SECRET-diagnosis-1"))
    assert not hardlogic.drift(edited.refit(TABLE), TABLE, show="categories").size
    with pytest.raises(InputError, match='lists no levels of "stage"'):
        model.prove(f'stage > "{LEVELS[0]}" implies 1')


def test_a_trend_in_an_untested_column_stays_declared():
    model = learner(knowledge=Knowledge(increasing=["stage"])).fit(TABLE, "y").model_
    assert not marks_in(str(model))
    assert Model.from_text(str(model)).increasing == ("stage",)
    assert model.prove("increasing stage")


def test_partial_fit_keeps_no_ignored_value():
    fitted = learner()
    for seed in range(3):
        part = people(seed=seed)[["email", "ssn", "remark", "religion", "x", "job", "y"]]
        fitted = pickle.loads(pickle.dumps(fitted.partial_fit(part, "y", classes=[0, 1])))
        assert not marks_in(pickle.dumps(fitted))
        assert fitted.model_.metadata["groups"] <= 90
    assert fitted.score(TABLE, "y") == 1
    with pytest.raises(InputError, match='"religion" was left out of the earlier parts'):
        fitted.set_params(column_types={"religion": "category"}).partial_fit(part, "y")


def test_partial_fit_groups_an_identifier_that_repeats_only_across_parts():
    fitted, part = learner(), TABLE[["religion", "x", "y"]].assign(customer_id=TABLE.ssn)
    for month in range(2):
        fitted.partial_fit(part.assign(month=month), "y", classes=[0, 1])
    assert fitted.model_.metadata["groups"] == len(part)
    assert not marks_in(pickle.dumps(fitted))


_WRITER = """
import os, shutil, sys
from hardlogic import _disk

def end(*arguments, copy=shutil.copyfileobj):
    copy(*arguments)
    os.kill(os.getpid(), int(sys.argv[1]))

shutil.copyfileobj = end
_disk.write_atomically("out", b"rows")
"""


def test_a_signal_while_a_file_is_put_in_place_waits_for_that(tmp_path):
    command = [sys.executable, "-c", _WRITER, str(int(signal.SIGTERM))]
    environment = os.environ | {"PYTHONPATH": str(Path(hardlogic.__file__).parents[1])}
    assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == -signal.SIGTERM
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out": b"rows"}


def test_a_killed_command_leaves_no_rows(model, tmp_path):
    model.save(tmp_path / "m.json")
    command = [sys.executable, "-m", "hardlogic", "predict", tmp_path / "m.json", "-"]
    command += ["--keep", "name", "-o", tmp_path / "out.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        # Far more than a pipe holds, so that the command is at work once this is written.
        process.stdin.write(b"x,job,name\n" + (b"1,cook," + b"A" * 100 + b"\n") * 100_000)
        process.stdin.flush()
        time.sleep(0.2)
        process.kill()
    assert os.listdir(tmp_path) == ["m.json"]

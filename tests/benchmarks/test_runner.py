"""Runs resume, and a page never mixes versions of our code."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from benchmarks import plan, records, runner, versions
from benchmarks.__main__ import SUITES


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "FOLDER", tmp_path)


@pytest.fixture
def run(monkeypatch):
    """Runs four cases at a version of the source, and returns the names of those measured."""

    def at(source, **options):
        stamp = {"commit": f"commit-{source}", "source": source}
        monkeypatch.setattr(versions, "current", lambda: stamp)
        found = {"a": {}, "b": {}, "peer": {"library": "p 1.0"}, "release": {"commit": "abc"}}
        ran = []
        cases = [(name, lambda name=name: ran.append(name) or found[name]) for name in found]
        runner.run("s", cases, **options)
        return ran

    return at


def page():
    def section(records):
        return "cases: " + " ".join(sorted(record["case"] for record in records))

    return runner.report({"s": SimpleNamespace(NEEDS_DATA=False, section=section)})


def test_only_our_cases_run_again_when_the_source_changes(run, capsys):
    assert run("one") == ["a", "b", "peer", "release"]
    assert run("one") == []
    assert run("two") == ["a", "b"]
    assert "2 records are stale" in capsys.readouterr().err
    assert len(records.read("s")) == 4


def test_the_page_states_one_version_and_leaves_out_the_rest(run):
    run("one")
    run("two", only="^a")
    assert "cases: a peer release\n" in page()
    assert "hardlogic at commit-two, p 1.0, the release abc." in page()
    assert "other versions of our code: 1 records" in page()


def test_fresh_forgets_only_the_matching_cases(run):
    run("one")
    assert run("one", fresh=True, only="^peer") == ["peer"]
    assert run("one") == []


def test_a_record_with_no_version_is_the_releases(run):
    records.add("s", {"case": "a", "machine": "m"})
    assert f"hardlogic at {versions.RELEASE}" in page()
    assert "a" in run("new")


def test_describing_the_machine_imports_no_jax():
    code = "import sys, benchmarks.runner as r; r._machine(); assert 'jax' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=versions.ROOT, check=True)


def test_the_plan_runs_every_suite_to_its_end_but_the_gpus():
    whole = [name for name, only in plan.steps([*SUITES, "new"]) if not only]
    assert sorted(whole) == sorted({*SUITES, "new"} - {"gpu"})


@pytest.mark.slow
def test_the_plan_goes_on_after_a_suite_that_fails(monkeypatch, tmp_path):
    # Both fail, since the folder has no tables.
    monkeypatch.setattr(plan, "STEPS", [])
    modules = {name: SUITES[name] for name in ("shapes", "fit-speed")}
    assert plan.measure_all(tmp_path, modules) == ["shapes", "fit-speed"]

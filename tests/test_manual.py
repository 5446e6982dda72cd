"""The examples of the README and the manual, the notebooks, and the installed package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hardlogic.cli.arguments import parser

from . import pages
from .hardlogic.export.engines import need
from .notes import allow_notes
from .release.archives import contents, unpack
from .release.cases import RELEASES

ROOT = Path(__file__).parent.parent
PAGES = pages.manual(ROOT)
# What these pages set out to show.
NOTES = {"files": ["left out"], "tables": ["holds dates"], "validation": ["chance alone"]}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=allow_notes(*NOTES.get(page.stem, ())))
        for page in filter(pages.blocks, PAGES)
    ],
)
def test_examples(page, folder):
    follow(page)


def changed_since_a_release():
    """The pages of each release whose examples `test_examples` does not run as they were."""
    today = [pages.only_blocks(page).encode() for page in PAGES]
    for release in RELEASES:
        archive = release / "manual.tar.xz"
        for name, text in contents(archive).items() if archive.exists() else ():
            if text not in today:
                yield pytest.param(archive, name, id=f"{release.name}-{Path(name).name}")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::hardlogic.DataWarning")  # a new note breaks no program
@pytest.mark.parametrize(("archive", "name"), list(changed_since_a_release()))
def test_the_examples_of_a_release(archive, name, folder, tmp_path_factory):
    follow(unpack(archive, tmp_path_factory.mktemp("manual")) / name)


def follow(page):
    if page.stem == "layer":
        need("iverilog", "yosys")
    if page.parent.name == "guides":
        shutil.rmtree("examples")  # a guide's reader has no checkout
    pages.run(page)


@pytest.mark.slow
def test_the_site_builds_without_a_warning(tmp_path):
    sphinx = [sys.executable, "-m", "sphinx", "--fail-on-warning", "--quiet"]
    subprocess.run([*sphinx, ROOT / "docs", tmp_path], check=True)
    assert "RuleRegressor.predict" in (tmp_path / "reference" / "hardlogic.html").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_no_page_has_a_name_that_sphinx_keeps_for_itself():
    assert not {page.stem for page in PAGES} & {"search", "genindex", "modindex"}


def test_every_flag_is_in_the_manual():
    commands = parser()._subparsers._group_actions[0].choices.values()
    flags = {flag for each in commands for flag in re.findall("--[a-z-]+", each.format_help())}
    assert flags == set(re.findall("--[a-z][a-z-]*", (ROOT / "docs/cli.md").read_text("utf-8")))


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_notebooks(path, folder):
    import nbclient
    import nbformat

    if path.stem in ("images_to_circuit", "learn_a_machine"):
        need("iverilog", "yosys")
    (place := folder / "notebooks").mkdir()
    notebook = nbformat.read(path, 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": place}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)


@pytest.mark.slow
def test_the_wheel_runs_the_main_job_from_a_script_named_train(folder):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "site"]
    subprocess.run([*install, ROOT], check=True)
    Path("train.py").write_text(
        "import hardlogic, hardlogic.report\n"
        "model = hardlogic.RNSClassifier().fit('examples/heart.csv', 'class').model_\n"
        "assert '<table>' in hardlogic.report.to_html(model, 'examples/heart.csv')\n"
        "print(hardlogic.__file__)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    place = subprocess.check_output([sys.executable, "train.py"], env=environment, text=True)
    assert Path(place.strip()).is_relative_to(folder)

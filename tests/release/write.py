"""Pins a release: writes the files that every later version must still read.

With a checkout of the release on PYTHONPATH, and from a folder that holds no other version:

    PYTHONPATH=$RELEASE:$REPOSITORY/tests python -m release.write NAME

The files go to tests/release/NAME, where the tests find them. Never write a pinned release again.
"""

import json
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hardlogic

from . import api, cases, coarse
from .archives import pack

SOURCE = Path(hardlogic.__file__).parent.parent


def write_api(out, work):
    names = {package: api.documented(package, SOURCE) for package in api.PACKAGES}
    _save(out / "api.json", names)
    _save(out / "commands.json", api.commands())


def write_models(out, work):
    expected = {}
    for name, (target, *options) in cases.MODELS.items():
        assert cases.command(*cases.fit_arguments(work, target, 300, *options))[0] == 0
        shutil.copy(work / "model.json", out / f"{name}.model.json")
        model = hardlogic.load(work / "model.json")
        model.save(out / f"{name}.model.txt")
        expected[name] = cases.outputs(model)
    _save(out / "models.json", expected)


def write_estimators(out, work):
    expected = {}
    for name, fitted in cases.fitted_estimators():
        (work / f"{name}.pickle").write_bytes(content := coarse.pickled(fitted))
        estimator = pickle.loads(content)
        parameters = {k: api.text_of(v) for k, v in estimator.get_params(deep=False).items()}
        expected[name] = {"parameters": parameters, "text": str(estimator.model_)}
        expected[name] |= {"outputs": cases.outputs(estimator)}
        expected[name] |= {"path": list(map(str, getattr(estimator, "path_", ())))}
        expected[name] |= {"estimate": getattr(estimator, "estimate_", None)}
        expected[name] |= {"networks": cases.networks(estimator)}
    pack(work, out / "estimators.tar.xz")
    _save(out / "estimators.json", expected)


def write_objects(out, work):
    """A model and a circuit that no estimator holds."""
    model = hardlogic.load(out / "trends.model.json")
    for name, value in ("Model", model), ("Circuit", model.circuit):
        (work / f"{name}.pickle").write_bytes(pickle.dumps(value, protocol=4))
    pack(work, out / "objects.tar.xz")


def write_manual(out, work):
    """Of each page, only the blocks that run."""
    import pages  # found only as the command above runs this

    for page in pages.manual(SOURCE):
        if text := pages.only_blocks(page):
            (copy := work / page.relative_to(SOURCE)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text, "utf-8")
    pack(work, out / "manual.tar.xz")


def write_training(out, work):
    cases.run_training(3, checkpoint=work)
    pack(work, out / "train.tar.xz")


def write_fits(out, work):
    steps = {}
    for name, (n_rows, *options) in cases.FITS.items():
        saved = work / name
        options += ["--checkpoint", str(saved)]
        arguments = cases.fit_arguments(work, cases.target_of(name), n_rows, *options)
        command = [sys.executable, "-m", coarse.__name__, *arguments]
        if name in ("finished", "taught"):
            subprocess.run(command, check=True, capture_output=True)
        else:
            _stop_at_first_checkpoint(command, saved)
        _keep_newest(saved)
        pack(saved, out / f"fit-{name}.tar.xz")
        status, errors = cases.command(*arguments)
        assert status == 0, errors
        steps[name] = {"resumed": list(map(int, re.findall(r"resumed from step (\d+)", errors)))}
    _save(out / "fits.json", steps)


def _stop_at_first_checkpoint(command, saved):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not any(path.name.isdigit() for path in saved.glob("*/*")):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()


def _keep_newest(saved):
    """Only to save space: a fit resumes from the newest whole checkpoint of each network."""
    for network in filter(Path.is_dir, saved.iterdir()):
        folders = list(filter(Path.is_dir, network.iterdir()))
        newest = max(int(folder.name) for folder in folders if folder.name.isdigit())
        for folder in folders:
            if folder.name != str(newest):
                shutil.rmtree(folder)


def _save(path, groups):
    """One line for each entry of each group."""

    def lines(group):
        return ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in group.items())

    blocks = (f" {json.dumps(name)}: {{\n{lines(group)}\n }}" for name, group in groups.items())
    path.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


if __name__ == "__main__":
    print(f"Pinning {hardlogic.__file__}")
    (folder := Path(__file__).parent / sys.argv[1]).mkdir()
    writers = (write_api, write_manual, write_training, write_fits, write_models)
    for write in (*writers, write_objects, write_estimators):
        with tempfile.TemporaryDirectory() as scratch:
            write(folder, Path(scratch))

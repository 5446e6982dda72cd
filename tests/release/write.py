"""Pins a release: writes the files that every later version must still read.

With the release installed or on PYTHONPATH, and from a folder that holds no other version:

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

from . import api, cases
from .archives import pack


def write_api(out, work):
    _save(out / "api.json", {package: api.exported(package) for package in api.PACKAGES})
    _save(out / "commands.json", api.commands())


def write_models(out, work):
    expected = {}
    for name, (target, *options) in cases.MODELS.items():
        assert cases.command(*cases.fit_arguments(work, target, 300, *options))[0] == 0
        shutil.copy(work / "model.json", out / f"{name}.model.json")
        expected[name] = cases.outputs(hardlogic.load(work / "model.json"))
    _save(out / "models.json", expected)


def write_estimators(out, work):
    expected = {}
    for name, estimator in cases.fitted_estimators():
        (work / f"{name}.pickle").write_bytes(pickle.dumps(estimator, protocol=4))
        parameters = {k: api.text_of(v) for k, v in estimator.get_params(deep=False).items()}
        expected[name] = {"parameters": parameters, "text": str(estimator.model_)}
        expected[name] |= {"outputs": cases.outputs(estimator)}
        expected[name] |= {"path": list(map(str, getattr(estimator, "path_", ())))}
    pack(work, out / "estimators.tar.xz")
    _save(out / "estimators.json", expected)


def write_training(out, work):
    cases.run_training(3, checkpoint=work)
    pack(work, out / "train.tar.xz")


def write_fits(out, work):
    steps = {}
    for name, (n_rows, *options) in cases.FITS.items():
        saved = work / name
        arguments = cases.fit_arguments(work, "risk", n_rows, *options, "--checkpoint", str(saved))
        if name == "finished":
            assert cases.command(*arguments)[0] == 0
        else:
            _stop_at_first_checkpoint(arguments, saved)
        _keep_newest(saved)
        pack(saved, out / f"fit-{name}.tar.xz")
        status, errors = cases.command(*arguments)
        assert status == 0, errors
        steps[name] = {"resumed": list(map(int, re.findall(r"resumed from step (\d+)", errors)))}
    _save(out / "fits.json", steps)


def _stop_at_first_checkpoint(arguments, saved):
    command = [sys.executable, "-m", "hardlogic", *arguments]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not any(path.name.isdigit() for path in saved.glob("*/*")):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()


def _keep_newest(saved):
    """Only to save space: a fit resumes from the newest whole checkpoint of each network."""
    for network in filter(Path.is_dir, saved.iterdir()):
        folders = list(network.iterdir())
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
    for write in (write_api, write_training, write_fits, write_models, write_estimators):
        with tempfile.TemporaryDirectory() as scratch:
            write(folder, Path(scratch))

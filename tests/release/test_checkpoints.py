"""Checkpoints that a release wrote."""

import json
import re
from datetime import datetime, timedelta

import chex
import numpy as np
import pytest

import hardlogic
import train

from . import cases
from .archives import unpack
from .stored import each_case, recorded


def test_a_training_run_ends_as_an_unbroken_one(release, tmp_path):
    saved = unpack(release / "train.tar.xz", tmp_path)
    with pytest.raises(train.CheckpointError, match="seed"):
        cases.run_training(6, checkpoint=saved, seed=[0, 2])
    resumed, unbroken = cases.run_training(6, checkpoint=saved), cases.run_training(6)
    assert resumed.resumed_from == 3
    # Not to the last bit, since another processor may have rounded the first epochs.
    for field in ("state", "best_state", "best_epoch", "history"):
        chex.assert_trees_all_close(getattr(resumed, field), getattr(unbroken, field), atol=1e-5)


def fit(release, name, folder, *more, start=0):
    n_rows, *options = cases.FITS[name]
    saved = unpack(release / f"fit-{name}.tar.xz", folder / "saved")
    arguments = cases.fit_arguments(folder, cases.target_of(name), n_rows, *options, start=start)
    return cases.command(*arguments, "--checkpoint", saved, *more)


@pytest.mark.slow
@each_case("fits")
def test_a_fit_resumes(release, name, tmp_path):
    status, errors = fit(release, name, tmp_path)
    assert status == 0, errors
    # The first step is the network's. A later one is of a teacher, or of the network behind the
    # estimate, which a fit may train again or do without.
    steps = list(map(int, re.findall(r"resumed from step (\d+)", errors)))
    assert recorded(release, "fits")[name]["resumed"][0] in steps
    model, rows = hardlogic.load(tmp_path / "model.json"), cases.table(500, 60_000)
    predicted, actual = model.predict(rows), np.array(rows[model.target])
    if model.classes:
        # The commoner class has under two thirds of the rows, and the given cuts allow about 0.85.
        assert np.mean(predicted == actual) > 0.75
    else:
        assert np.mean((predicted - actual) ** 2) < 0.1 * actual.var()


@each_case("fits")
def test_another_fit_is_refused(release, name, tmp_path):
    status, errors = fit(release, name, tmp_path, "--seed", 1)
    assert (status, "seed" in errors) == (2, True), errors
    status, errors = fit(release, name, tmp_path, start=1)
    assert (status, "differs in: data" in errors) == (2, True), errors
    assert not (tmp_path / "model.json").exists()


def test_a_fit_from_before_dates_had_parts_is_known_again(tmp_path):
    stamps = (datetime(2024, 1, 1) + timedelta(hours=7 * at) for at in range(300))
    lines = (f"{stamp},{'ab'[at > 120]}\n" for at, stamp in enumerate(stamps))
    (tmp_path / "t.csv").write_text("d,y\n" + "".join(lines))
    # As 3bdd0fa wrote it for this table.
    digest = "7ac924b7ba86c0d84ba5aad2ebcd8948e361b426e58301e8608f4ff32441faaa"
    identity = {"format": 1, "family": "rns", "target": "y", "positive": "a", "data": digest}
    identity |= {"seed": 0, "max_rules": "auto", "graded": False, "compact": True, "config": "None"}
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved" / "fit.json").write_text(json.dumps(identity))
    fit = [
        "fit",
        tmp_path / "t.csv",
        "--target",
        "y",
        "-o",
        tmp_path / "m.json",
        "--effort",
        "quick",
    ]
    status, errors = cases.command(*fit, "--checkpoint", tmp_path / "saved")
    assert status == 0, errors

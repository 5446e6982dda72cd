import contextlib
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from hardlogic import InputError, load

from ...notes import allow_notes
from ..random_models import random_model

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("seed", range(10))
def test_json_round_trip(tmp_path, seed):
    model = replace(random_model(seed), metadata={"anything": [1, None]})
    model.save(tmp_path / "m.json")
    loaded = load(tmp_path / "m.json")
    assert loaded == model == random_model(seed)
    assert loaded.metadata == model.metadata
    assert list(map(type, loaded.classes)) == list(map(type, model.classes))


@pytest.mark.parametrize("name", ["v1.json", "v1.txt"])
@allow_notes("that training did not see")
def test_files_of_released_versions_keep_their_meaning(name):
    rows = [
        {"age": 30, "debt": -7, "job": "cook", "smoker": True},
        {"age": "refused", "debt": 2, "job": "pilot", "smoker": False},
        {"age": 41, "debt": None, "job": None, "smoker": None},
    ]
    model = load(RELEASED / name)
    assert model.points(rows).tolist() == [[3, 11, 4], [3, 0, -2], [3, 0, 9]]
    assert model.predict(rows).tolist() == ["mid", "low", "high"]


def test_a_file_of_format_1_is_written_again_in_the_latest(tmp_path):
    model = load(RELEASED / "v1.json")
    model.save(tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_bytes())["version"] == model.format_version == 3
    assert str(model).startswith("hardlogic 3\n")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        random_model(0).save(tmp_path / "m.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)
    random_model(0).save(link)
    assert link.is_symlink()
    assert load(real) == random_model(0)
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4, "novelty": 1}, "version 4, which is newer"),
        ({"novelty": 1}, 'damaged: it has the unknown key "novelty"'),
        ({"base": [1.5]}, "whole number"),
        ({"scale": 0}, "scale must be positive"),
        ({"rules": [{"node": 999, "points": [1]}]}, "rule 1: it refers to a node"),
        ({"nodes": [{"kind": "parity", "inputs": [1, 1]}]}, "node 1: it refers to a node"),
        ({"format": "other"}, "not a model"),
    ],
)
def test_damage_is_named(tmp_path, change, message):
    path = tmp_path / "m.json"
    random_model(0).save(path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(InputError, match=message):
        load(path)


def mutations(value):
    yield from (None, True, -1, 0.5, 10**400, float("nan"), "x", [], [[]], {})
    if isinstance(value, dict):
        for key, item in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from (value | {key: changed} for changed in mutations(item))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from (
                [*value[:index], changed, *value[index + 1 :]] for changed in mutations(item)
            )


@pytest.mark.slow
@allow_notes("that training did not see")
def test_any_wrong_value_is_refused_cleanly_or_gives_a_working_model(tmp_path):
    document = json.loads((RELEASED / "v1.json").read_bytes())
    table = {"age": [1], "debt": [1], "job": ["a"], "smoker": [True]}
    opened = 0
    for changed in mutations(document | {"metadata": {"rows": 9, "rule_rows": [1] * 5}}):
        (tmp_path / "m.json").write_text(json.dumps(changed))
        with contextlib.suppress(InputError):
            model = load(tmp_path / "m.json")
            assert type(model).from_text(str(model)) == model
            assert model.predict_proba(table).sum() == pytest.approx(1)
            opened += 1
    assert opened

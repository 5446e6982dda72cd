"""Model files and pickled models that a release wrote."""

import pickle

import pytest

from hardlogic import Circuit, Model, load

from . import cases
from .archives import contents
from .stored import assert_outputs, each_case, recorded


@each_case("models")
def test_a_model_file_gives_the_same_points(release, name, tmp_path):
    model = load(release / f"{name}.model.json")
    model.save(tmp_path / "again.json")
    forms = list(map(load, release.glob(f"{name}.model.*")))
    for each in (*forms, load(tmp_path / "again.json"), Model.from_text(str(model))):
        assert each == model
        assert_outputs(each, recorded(release, "models")[name])


@pytest.mark.parametrize(
    "release",
    [release for release in cases.RELEASES if (release / "objects.tar.xz").exists()],
    ids=lambda folder: folder.name,
)
def test_a_pickled_model_and_circuit_are_those_of_the_file(release):
    stored, expected = contents(release / "objects.tar.xz"), load(release / "trends.model.json")
    model, circuit = (pickle.loads(stored[f"{name}.pickle"]) for name in ("Model", "Circuit"))
    assert (type(model), type(circuit)) == (Model, Circuit)
    assert (model, model.metadata, circuit) == (expected, expected.metadata, expected.circuit)

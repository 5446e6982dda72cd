"""Model files that a release wrote."""

import pytest

from hardlogic import Model, load

from . import cases
from .stored import assert_outputs, recorded


@pytest.mark.parametrize("name", cases.MODELS)
def test_a_model_file_gives_the_same_points(release, name, tmp_path):
    model = load(release / f"{name}.model.json")
    model.save(tmp_path / "again.json")
    for each in (model, load(tmp_path / "again.json"), Model.from_text(str(model))):
        assert_outputs(each, recorded(release, "models")[name])

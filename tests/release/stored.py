"""What a release recorded."""

import json

import numpy as np
import pytest

from . import cases


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))


def each_case(group):
    """Runs a test for each release, and each `name` that it recorded in this group."""
    found = [
        pytest.param(release, name, id=f"{release.name}-{name}")
        for release in cases.RELEASES
        for name in recorded(release, group)
    ]
    return pytest.mark.parametrize(("release", "name"), found)


def assert_outputs(predictor, expected):
    for name, values in cases.outputs(predictor).items():
        if name == "predict_proba":
            np.testing.assert_allclose(values, expected[name], rtol=1e-12)
        else:
            assert values == expected[name]

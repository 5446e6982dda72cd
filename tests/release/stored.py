"""What a release recorded."""

import json

import numpy as np

from . import cases


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))


def assert_outputs(predictor, expected):
    for name, values in cases.outputs(predictor).items():
        if name == "predict_proba":
            np.testing.assert_allclose(values, expected[name], rtol=1e-12)
        else:
            assert values == expected[name]

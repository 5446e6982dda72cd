"""Each export of a regression applies the link and the floor, or says that it gives points."""

import math
import re

import numpy as np
import pytest

from ...notes import allow_notes
from ..random_models import points_by_hand
from . import engines
from .deployed import FLOORED, HAZARD, LINKED, SOME_ROWS, TARIFF
from .engines import SOFTWARE, each

pytestmark = allow_notes("have no values at all", "that training did not see")
ROWS = SOME_ROWS[::3]


@each(*SOFTWARE)
@pytest.mark.parametrize("name", LINKED)
def test_the_prediction(engine, name, tmp_path):
    model, formula = LINKED[name]
    right = [points_by_hand(model, row)[0] for row in ROWS]
    assert min(right) <= 0 < max(right)
    predictions, points = engine(model, ROWS, tmp_path)
    assert np.ravel(points).tolist() == right
    assert list(predictions) == pytest.approx(list(map(formula, right)), rel=1e-14, abs=0)


@each(engines.verilog, engines.aiger)
def test_hardware_gives_the_points_even_below_the_floor(engine, tmp_path):
    for model in (TARIFF, FLOORED):
        assert engine(model, ROWS, tmp_path)[1] == [points_by_hand(model, row) for row in ROWS]


@pytest.mark.parametrize(
    ("to", "options", "only_points"),
    [
        *((to, {}, False) for to in ("python", "sql", "c", "onnx", "pmml")),
        *((to, {}, True) for to in ("verilog", "aiger")),
        ("c", {"inputs": "integers"}, True),
    ],
)
def test_the_file_says_what_it_gives(to, options, only_points):
    sentences = [
        (TARIFF, "The rate is e to the power of the points, less 2, divided by 10."),
        (HAZARD, "The hazard ratio is e to the power of the points divided by 4."),
        (FLOORED, "The prediction is the points divided by 7, but at least 0."),
    ]
    for model, sentence in sentences:
        text = str(model.export(to, **options))
        assert sentence in text
        assert ("This gives only the points." in text) == only_points


def test_python_gives_survival_within_the_follow_up():
    exec(HAZARD.export("python"), module := {})
    row = {"x": 1, "job": "it's", "and": True}
    right = [math.exp(-math.exp(2 / 4) * hazard) for hazard in (0, 0.1, 0.1, 0.25)]
    assert [module["survival"](row, time) for time in (0.5, 1, 4.9, 5)] == pytest.approx(right)
    with pytest.raises(ValueError, match=re.escape("from 0 to 5")):
        module["survival"](row, 5.1)


def test_a_tariff_s_sheet_has_factors_that_multiply_to_the_rate():
    header, *lines = (line.split(",") for line in TARIFF.export("csv").splitlines())
    factors = [float(line[header.index("factor") - len(header)]) for line in lines]
    rate = TARIFF.predict([{"x": 0, "job": "a=True"}])[0]
    assert factors[0] * factors[1] == pytest.approx(rate, rel=1e-5)

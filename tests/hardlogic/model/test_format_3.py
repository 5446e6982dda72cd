"""Links, floors, exposure, baselines and turning trends, in stored files."""

import math

import pytest

from hardlogic import InputError, Model, load

from .test_files import RELEASED

ROWS = {"age": [20, 50, 80]}
PREDICTIONS = {
    "rate": [math.exp(points / 100) for points in (-150, -230, -190)],
    "floor": [0, 2.5, 2.5],
    "survival": [1, 1, math.exp(1.5)],
}
FILES = [f"v3_{name}.{suffix}" for name in PREDICTIONS for suffix in ("json", "txt")]


@pytest.mark.parametrize("name", FILES)
def test_stored_files_keep_their_meaning_and_their_bytes(tmp_path, name):
    model = load(RELEASED / name)
    assert model.predict(ROWS).tolist() == pytest.approx(PREDICTIONS[name[3:].split(".")[0]])
    model.save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == (RELEASED / name).read_bytes()


def test_a_baseline_holds_from_each_time_until_the_next():
    survival = load(RELEASED / "v3_survival.json").predict_survival(ROWS, [0.5, 1, 4.9, 5, 10])
    for row, ratio in zip(survival, PREDICTIONS["survival"], strict=True):
        assert row == pytest.approx([math.exp(-ratio * h) for h in (0, 0.1, 0.1, 0.25, 0.3)])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("rate", "loss tweedie 1.5", "loss tweedie 2.5", "from 1 to 2"),
        ("rate", "loss tweedie 1.5", "", "loss"),
        ("rate", "exp(points / scale)", "points / scale", "exp"),
        ("rate", "valley", "peak", "declared to have one peak"),
        ("survival", "5: 0.25", "5: 0.05", "baseline"),
        ("survival", "5: 0.25", "0.5: 0.25", "baseline"),
        ("survival", "baseline {", "# {", "baseline"),
    ],
)
def test_a_text_that_contradicts_itself_is_refused(name, old, new, message):
    text = (RELEASED / f"v3_{name}.txt").read_text("utf-8")
    assert old in text
    with pytest.raises(InputError, match=message):
        Model.from_text(text.replace(old, new))

import contextlib
import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from hardlogic import InputError, Model, load

from ..random_models import ROWS_2, points_by_hand, random_model, random_regression, text_model
from .test_files import RELEASED, mutations

NAMES = ["picked up", "grade", "time", "origin", "increasing"]
# A Saturday in March, a Monday in January, and no day.
CELLS = [
    ["02/03/2024 23:30:15", "A", "08:59", 4, False],
    ["08/01/2024 19:00", "B", "00:00", 3, True],
    ["never", "unheard of", "01:00", None, None],
]
ROWS = [dict(zip(NAMES, row, strict=True)) for row in CELLS]


@pytest.mark.parametrize("name", ["v2.json", "v2.txt"])
@pytest.mark.filterwarnings("ignore::hardlogic.DataWarning")
def test_files_of_format_2_keep_their_meaning(name):
    model, points = load(RELEASED / name), [570 + 25 - 11 + 16 + 2, 570 + 7 + 16, 570]
    assert model.points(ROWS).tolist() == model.points(CELLS).tolist() == points
    assert model.predict(ROWS).tolist() == ["yes", "yes", "no"]
    chances = [1 / (1 + math.exp((600.5 - total) / 20)) for total in points]
    assert model.predict_proba(ROWS)[:, 1] == pytest.approx(chances)
    assert (model.increasing, model.decreasing) == (("origin",), ("grade",))


@pytest.mark.parametrize("name", ["v2.json", "v2.txt"])
def test_a_model_is_written_as_it_was_released_but_for_the_version(tmp_path, name):
    load(RELEASED / name).save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == (RELEASED / name).read_bytes().replace(b"2", b"3", 1)


@pytest.mark.parametrize("seed", [0, 1, 2, 10])
@pytest.mark.filterwarnings("ignore::hardlogic.DataWarning")
def test_both_forms_and_simplify_keep_the_points(tmp_path, seed):
    model = random_model(seed, seed % 3 == 0, True) if seed < 10 else random_regression(seed, True)
    model.save(tmp_path / "m.json")
    assert load(tmp_path / "m.json") == Model.from_text(str(model)) == model
    points = model.points(ROWS_2).reshape(len(ROWS_2), -1)
    assert points[::17].tolist() == [points_by_hand(model, row) for row in ROWS_2[::17]]
    assert np.array_equal(model.simplify().points(ROWS_2), model.points(ROWS_2))


@pytest.mark.parametrize("word", ["time", "weekday", "month", "origin", "increasing", "ordered"])
def test_the_new_words_are_not_reserved(word):
    column = text_model(f"{word} > 3 +2", f"1 < {word} +4", f"column {word}: number")
    assert column.points({word: [2, 5]}).tolist() == [4, 6]
    assert "`" not in str(column)
    gate = text_model(f"let {word} = age > 1", f"{word} -5", f"{word} and (age > 2) +1")
    assert gate.points({"age": [0, 2, 3]}).tolist() == [0, -5, -4]


def test_a_part_of_a_date_needs_no_line_of_its_own():
    model = text_model('weekday(d) >= "Sat" +1', "column d: date")
    assert model.points({"d": ["2024-03-01", "2024-03-02"]}).tolist() == [0, 1]
    assert "column weekday(d): ordered {" in str(model)


def test_a_table_column_may_be_named_like_a_part():
    model = text_model("`time(d)` > 1 +1", "column `time(d)`: number", "column d: date")
    assert Model.from_text(str(model)) == model
    with pytest.raises(InputError, match="backticks"):
        Model.from_text(f"{model}\ntime(d) > 1 +1")


def test_a_regression_counts_from_its_origin():
    text = "hardlogic 2\npredict y: (points - origin) / scale\nscale 10, origin -17e12\nbase 3\n"
    model = Model.from_text(text + "x > 0 +4\ncolumn x: number")
    assert model.predict({"x": [0, 1]}).tolist() == [1700000000000.3, 1700000000000.7]
    with pytest.raises(InputError, match=r"predicts \(points - origin\) / scale"):
        Model.from_text(text.replace("(points - origin)", "points"))


def test_a_pickle_without_the_new_fields_is_a_model_of_format_1():
    model = random_model(0)
    for name in ("origin", "increasing", "decreasing"):
        del model.__dict__[name]
    assert str(pickle.loads(pickle.dumps(model))) == str(random_model(0))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("t > 13 +1; column t: time", "times of day, such as 13:30"),
        ("t > 24:00 +1; column t: time", "from 00:00 to 23:59:59"),
        ("t > 12:60 +1; column t: time", "from 00:00 to 23:59:59"),
        ("age = 13:30 +1", "holds no times of day"),
        ("column t: time, codes {5}", "times of day, such as 13:30"),
        ('g > 1 +1; column g: ordered {"1", "2"}', "holds levels"),
        ('g > "c" +1; column g: ordered {"a", "b"}', 'no level "c"'),
        ("column g: ordered {}", "needs its levels"),
        ('job > "a" +1', "has no order"),
        ("time(age) > 10:00 +1", "holds no dates"),
        ("column month(when): ordered", 'no column "when"'),
        ("column d: date; column month(d): time", "is of the kind ordered"),
        ('column d: date; column weekday(d): ordered {"Sun", "Mon"}', 'levels "Mon", "Tue"'),
        ("column x: number, increasing, decreasing", "trend is given twice"),
        ('column c: category {"a"}, increasing', "can have no trend"),
    ],
)
def test_mistakes_are_named(lines, message):
    with pytest.raises(InputError, match=message):
        text_model(*lines.split("; "))


def test_three_classes_have_no_origin_or_trend():
    for change in ({"origin": 1}, {"increasing": ("id",)}, {"decreasing": ("x",)}):
        with pytest.raises(InputError, match=r"two classes or a regression|no order"):
            replace(random_model(2), **change)


@pytest.mark.filterwarnings("ignore::hardlogic.DataWarning")
@pytest.mark.slow
def test_any_wrong_value_in_the_new_keys_is_refused_cleanly(tmp_path):
    document, path = json.loads((RELEASED / "v2.json").read_bytes()), tmp_path / "m.json"
    columns = document["columns"]
    changes = [{"columns": [*columns[:at], wrong, *columns[at + 1 :]]}
               for at in (0, 3, 4) for wrong in mutations(columns[at])]  # fmt: skip
    changes += [{key: wrong} for key in ("origin", "increasing") for wrong in mutations(["time"])]
    for change in changes:
        path.write_text(json.dumps(document | {"decreasing": []} | change))
        with contextlib.suppress(InputError):
            model = load(path)
            assert Model.from_text(str(model)) == model


@pytest.mark.parametrize("label", [2**63 + 1, 2**63, 10**30])
def test_a_long_integer_class_stays_itself(label):
    model = replace(text_model("age > 1 +2"), classes=(-1, label), positive=label)
    assert list(map(repr, model.predict({"age": [2, 0]}).tolist())) == [str(label), "-1"]

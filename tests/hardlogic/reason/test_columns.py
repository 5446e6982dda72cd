"""Points and reasons by column, and a scorecard's sheets."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hardlogic import InputError, Model
from hardlogic.cli import main

from ...notes import allow_notes
from ..random_models import ROWS as ALL_ROWS
from ..random_models import ROWS_2, random_model

HEAD = 'hardlogic 2\npredict y: "good" if points > 0, else "bad"\nscale 1\nbase +0\n'
COLUMNS = 'column age: number\ncolumn debt: number, codes {-7}\ncolumn job: category {"a", "b"}\n'
MODEL = Model.from_text(f"""{HEAD}
age > 30  +4
age > 50  +3
age is missing  -2
debt > 5 and job = "a"  -6
debt <= 1 and job = "b"  +1
{COLUMNS}""")
ROWS = pd.DataFrame({"age": [20, None, 60], "debt": [9, -7, 0], "job": ["a", "b", "b"]}, [7, 8, 9])


def test_contributions_by_hand():
    expected = {"age": [0.0, -2, 7], "debt": [-3, 0, 0.5], "job": [-3, 0, 0.5]}
    pd.testing.assert_frame_equal(MODEL.contributions(ROWS), pd.DataFrame(expected, ROWS.index))


@pytest.mark.parametrize("seed", range(12))
@allow_notes("have no values at all", "that training did not see")
def test_contributions_add_up_to_the_points_less_a_constant(seed):
    model = random_model(seed, graded=seed % 3 == 1, format_2=seed % 3 == 2)
    rows = (ROWS_2 if seed % 3 == 2 else ALL_ROWS)[::37]
    parts = model.contributions(rows).to_numpy().reshape(len(rows), len(model.base), -1)
    assert not np.ptp(model.points(rows).reshape(len(rows), -1) - parts.sum(axis=2), axis=0).any()
    for row in model.column_reasons(rows, 9):
        assert len({x.column for x in row}) == len(row)
        assert [x.points for x in row] == sorted((x.points for x in row), reverse=True)


def test_columns_are_ranked_by_points_lost():
    first, second, third = MODEL.column_reasons(ROWS, to="good")
    assert [(x.column, x.points) for x in first] == [("age", 7), ("debt", 3.5), ("job", 3.5)]
    assert [(x.text, x.points) for x in second] == [
        ("age is missing", 9),
        ("debt = -7 (a special code)", 1),
    ]
    assert third == []
    assert MODEL.column_reasons(ROWS, 1)[2][0][:2] == ("age", 7)


def test_a_list_blames_the_condition_that_caught_the_row():
    lines = (
        'shape list\nif debt > 5 then "bad" -3\nelse if age > 30 then "good" +4\nelse "bad" -1\n'
    )
    model = Model.from_text(HEAD.replace("base +0\n", lines) + COLUMNS)
    found = [[x[:2] for x in row] for row in model.column_reasons(ROWS, to="good")]
    assert found == [[("debt", 7)], [("age", 5)], []]


def test_wording_must_name_columns():
    with pytest.raises(InputError, match='did you mean "age"'):
        MODEL.column_reasons(ROWS, wording={"agee": "Young"})


def test_the_command_writes_codes_and_wording_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    MODEL.save("m.json")
    ROWS.to_csv("t.csv", index=False)
    words = "column,code,wording\nage,007,=Too young\nage is missing,008,No age given\n"
    (tmp_path / "w.csv").write_text(words)
    by_column = ["--by", "column", "--top", "1", "--wording", "w.csv"]
    assert main(["explain", "m.json", "t.csv", *by_column]) == 0
    assert capsys.readouterr().out.splitlines()[:3] == [
        "prediction,column_1,reason_1,points_1,code_1",
        "bad,age,'=Too young,7.0,007",
        "bad,age,No age given,9.0,008",
    ]
    assert main(["explain", "m.json", "t.csv", "--rule", "3", "--keep", "job"]) == 0
    assert capsys.readouterr().out == "job,row\na,0\n"
    assert main(["explain", "m.json", "t.csv", "--rule", "5"]) == 2


def test_a_card_is_saved_with_its_names_as_text():
    bins = "shape scorecard\n`=1+1` <= 3  -2\n`=1+1` > 3  +5\ncolumn `=1+1`: number"
    model = Model.from_text(HEAD + bins)
    rows = list(csv.reader(io.StringIO(model.export("csv"))))
    assert rows[1][:5] == ["", "base", "", "", "0"]
    assert rows[2][:5] == ["'=1+1", "`=1+1` <= 3", "", "", "-2"]
    sheet = openpyxl.load_workbook(io.BytesIO(model.export("xlsx"))).active
    assert (sheet["A4"].value, sheet["A4"].data_type, sheet["E4"].value) == ("=1+1", "s", 5)
    with pytest.raises(InputError, match="only a scorecard"):
        MODEL.export("csv")

"""Workbooks, Parquet, ARFF, JSON, SAS, Stata and SPSS, against what other libraries wrote."""

import datetime as dt
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from hardlogic import DataWarning, InputError, Model, read_table
from hardlogic.cli import main
from hardlogic.table.cells import joined
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.files import read_chunks
from hardlogic.table.formats import sources

from ...notes import allow_notes
from ..random_models import text_model

READS = "hardlogic 2\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0\n"


def columns(table):
    return {name: list(table.texts(name)) for name in table.names}


def days(table, name):
    return infer_column(table, name, "date").read(table).astype("datetime64[D]").tolist()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t"


def save_sheet(path, rows, merges=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for merge in merges:
        book.active.merge_cells(merge)
    book.save(path)
    return path


@allow_notes("left out")
def test_merged_cells_take_their_value_but_headings_do_not(path):
    rows = [["Report"], ["area", "Sizes", None, "y"], [None, "a", "b"]]
    rows += [["East", 1, 2, "u"], [None, 3, None, "v"], ["West", 5, 6, "u"]]
    save_sheet(path, rows, ["A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "B5:C5"])
    with pytest.warns(DataWarning, match="merged range"):
        table = read_table(path)
    assert columns(table) == {
        "area": ["East", "East", "West"], "a": [*"135"], "b": [*"236"], "y": [*"uvu"]
    }  # fmt: skip


def test_formulas_with_no_saved_value(path):
    save_sheet(path, [["a", "b"], [1, 2], [2, "=A3*2"], [3, "=A4*2"]])
    with pytest.warns(DataWarning, match="2 formula.* no saved value"):
        assert read_table(path).texts("b") == ["2", "", ""]
    with pytest.raises(InputError, match='"b" cannot be read'):
        Model.from_text(f"{READS}b > 3 +1\ncolumn b: number").predict(path)
    other = Model.from_text(f"{READS}a > 2 +1\ncolumn a: number\ncolumn b: ignored")
    with pytest.warns(DataWarning, match="no saved value"):
        assert other.predict(path).tolist() == [0, 0, 1]


def test_formulas_on_another_sheet_do_not_matter(path):
    book = openpyxl.Workbook()
    for row in [["a", "b"], [1, 2], [3, 4]]:
        book.active.append(row)
    book.create_sheet("sums", 0).append(["=1+1", "=2+2"])
    book.save(path)
    assert read_table(path, sheet="Sheet").texts("b") == ["2", "4"]


def test_dates_and_times_in_a_workbook(path):
    dates = [dt.date(1900, 2, 28), dt.datetime(2024, 1, 31, 23, 59, 59), dt.date(9999, 12, 31)]
    times = [dt.time(0, 0), dt.time(13, 8), dt.time(9, 5)]
    table = read_table(save_sheet(path, [["d", "t"], *zip(dates, times, strict=True)]))
    assert days(table, "d") == [dates[0], dt.date(2024, 1, 31), dates[2]]
    model = Model.from_text(
        'hardlogic 2\npredict y: "b" if points > 0, else "a"\nscale 1\nbase 0\n'
        "t > 09:04:59 +1\nt > 13:07:59 +2\ncolumn t: time"
    )
    assert model.points(path).tolist() == [0, 3, 1]


def test_int96_timestamps_do_not_wrap(path):
    stamps = [dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1), dt.datetime(2024, 1, 31, 12)]
    table = pa.table({"d": stamps})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert days(read_table(path), "d") == [stamp.date() for stamp in stamps]


ARFF = r"""% about
@relation	'a b' % note
@attribute	n	integer % it is not
@ATTRIBUTE 'the day' DATE "dd/MM/yyyy HH:mm"
@attribute iso date
@attribute c{x, 'y, 5%', "it's"}
@attribute s string
@data
2.7,"01/02/2024 13:08",2024-02-01T13:08:00,x,'a\'b\tc' % why
3	"29/02/2024 00:00"	?	'y, 5%'	b, {5}

?, ?, ?, "it's", '?'	{0.5}
{0 4, 4 z}, {2}
"""


def test_arff_as_weka_writes_it(path):
    path.write_text(ARFF)
    table = read_table(path)
    assert columns(table) == {
        "n": ["2.7", "3", "", "4"],
        "the day": ["2024-02-01 13:08:00", "2024-02-29 00:00:00", "", "1970-01-01"],
        "iso": ["2024-02-01T13:08:00", "", "", "1970-01-01"],
        "c": ["x", "y, 5%", "it's", "x"],
        "s": ["a'b\tc", "b", "?", "z"],
        "weight": ["1", "5", "0.5", "2"],
    }
    assert list(table.lines) == [9, 10, 12, 13]
    assert table.weights == "weight"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,?,?,z,s", '"z" is no value of the attribute "c"'),
        ("1,'31/02/2024 00:00',?,x,s", 'no value of the attribute "the day"'),
        ("1,?,?,x", "4 value"),
        ("1,?,?,x,'s", "not closed"),
        ("{9 1}", "sparse row"),
    ],
)
def test_a_bad_arff_row_is_named(path, row, message):
    path.write_text(ARFF + row)
    with pytest.raises(InputError, match=f"line 14: .*{message}"):
        read_table(path)


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_a_json_array_is_read_in_pieces(path, monkeypatch, indent):
    monkeypatch.setattr(sources, "FIRST_BLOCK", 8)
    monkeypatch.setattr(sources, "BLOCK", 4)
    rows = [{"a": at, "b": f"],\n{at}"} for at in range(20)]
    path.write_text(text := json.dumps(rows, indent=indent))
    table = read_table(path)
    assert table.texts("b") == [row["b"] for row in rows]
    assert all("{" in text.split("\n")[line - 1] for line in table.lines)
    for damaged in (text[:-1], text[:-9], text + "1", text.replace("},", "}", 1)):
        path.write_text(damaged)
        with pytest.raises(InputError, match="not valid JSON"):
            read_table(path)


def test_json_with_a_comment_and_a_fence(path):
    path.write_text('```json\n// two rows\n{"a": "//"}\n{"a": "b"}\n```\n')
    assert columns(read_table(path)) == {"a": ["//", "b"]}


SURVEY = pd.DataFrame(
    {
        "age": [20.0 + at for at in range(9)] + [np.nan],
        "sex": [1.0, 2.0] * 4 + [9.0, 1.0],
        "town": ["Bonn", "", "Ulm", "Bonn", "Ulm"] * 2,
        "day": [dt.date(1955, 2, 3) + dt.timedelta(400 * at) for at in range(10)],
        "at": pd.date_range("2024-01-31 23:30:15", periods=10, freq="h"),
    }
)
LABELS = {"sex": {1: "man", 2: "woman", 9: "refused"}, "age": {20: "20 or less"}}


@pytest.mark.parametrize(
    ("kind", "options"),
    [("sav", {}), ("sav", {"compress": True}), ("dta", {}), ("dta", {"version": 11}),
     ("xport", {}), ("xport", {"file_format_version": 5}), ("por", {})],
)  # fmt: skip
def test_statistical_files_whole_and_in_chunks(path, kind, options):
    frame = SURVEY.rename(columns=str.upper).rename(columns={"AT": "SEEN"})
    getattr(pyreadstat, f"write_{kind}")(frame, path, **options)
    chunks = list(read_chunks(path, "t", cells=20))
    assert [chunk.n_rows for chunk in chunks] == [4, 4, 2]
    for table in (read_table(path), joined(chunks)):
        np.testing.assert_array_equal(table.cells("AGE"), SURVEY.age)
        assert table.texts("TOWN") == SURVEY.town.tolist()
        assert days(table, "DAY") == SURVEY.day.tolist()
        assert table.texts("SEEN") == list(map(str, SURVEY["at"]))
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="not valid as a S"):
        read_table(path)


@allow_notes("value labels")
def test_stata_as_pandas_writes_it(path):
    months = pd.to_datetime(["1959-12-01", "2011-12-01"])
    frame = pd.DataFrame({"x": np.float32([1.1, 2]), "m": months, "c": pd.Categorical(["u", "v"])})
    frame.to_stata(path, write_index=False, convert_dates={"m": "tm"})
    assert columns(read_table(path)) == {
        "x": ["1.1", "2"], "m": ["1959-12-01", "2011-12-01"], "c": ["u", "v"]
    }  # fmt: skip


def test_value_labels_and_declared_missing_values(path):
    pyreadstat.write_sav(
        SURVEY.drop(columns="at"), path, variable_value_labels=LABELS, missing_ranges={"sex": [9]}
    )
    with pytest.warns(DataWarning, match="labels"):
        table = read_table(path)
    assert table.texts("sex") == ["man", "woman"] * 4 + ["", "man"]
    assert table.texts("age")[0] == "20"
    by_label = text_model('sex = "woman" +1', 'column sex: category {"man", "woman"}')
    by_code = text_model("sex > 1 +1", "column sex: number")
    assert by_label.points(path).tolist() == by_code.points(path).tolist() == [0, 1] * 4 + [0, 0]


def test_tagged_missing_values_in_stata(path):
    frame = pd.DataFrame({"x": [1.5, "a", 3.0]})
    pyreadstat.write_dta(frame, path, missing_user_values={"x": ["a"]})
    assert read_table(path).texts("x") == ["1.5", "", "3"]


@pytest.mark.slow
def test_a_type_overrules_value_labels(path, capsys):
    pyreadstat.write_dta(SURVEY[["age", "sex", "town"]], path, variable_value_labels=LABELS)
    command = ["fit", str(path), "--target", "town", "--effort", "quick", "-o", f"{path}.json"]
    assert main(command) == 0
    assert '"sex": 3 categories' in capsys.readouterr().err
    assert main([*command, "--type", "sex=number"]) == 0
    assert '"sex": number' in capsys.readouterr().err

import bz2
import gzip
import io
import json
import lzma
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from hardlogic import DataWarning, InputError
from hardlogic.table.columns import MISSING, UNSEEN, Column
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.frames import as_table
from hardlogic.table.labels import classes_of_cells, match_labels

from ...notes import allow_notes

CSV = 'age,job,smoker\n41,"größe, x",true\n,cook,FALSE\n-2.5,,\n'
CELLS = {
    "age": [41.0, None, -2.5],
    "job": ["größe, x", "cook", None],
    "smoker": [True, False, None],
}


def read_csv(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return as_table(tmp_path / "t.csv")


def assert_read_as_expected(table):
    columns = [infer_column(table, name) for name in table.names]
    assert [(column.kind, column.categories) for column in columns] == [
        ("number", ()),
        ("category", ("cook", "größe, x")),
        ("boolean", ()),
    ]
    values = [column.read(table) for column in columns]
    np.testing.assert_array_equal(values, [[41, np.nan, -2.5], [1, 0, MISSING], [1, 0, MISSING]])


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.encode("utf-16-be"),
        CSV.encode("cp1252"),
        bz2.compress(CSV.encode(), 5),
        lzma.compress(CSV.encode()),
        "Patients, May\n\n" + CSV,
        "# exported\nsep\n" + CSV,
        "sep=|\nage|job|smoker\n41|größe, x|true\n#N/A|cook|false\n\u22122.5||-",
        CSV.replace("\n", ",,\n"),
        "," + CSV.replace("\n", "\n,")[:-1],
        CSV.replace("\n-", "\nage,job,smoker\n-"),
        CSV.replace('",', '" ,'),
        "age;job;smoker\n41,0;größe, x;true\n;cook;false\n(2,5);;",
        "".join(json.dumps(row) + "\n" for row in pl.DataFrame(CELLS).to_dicts()),
        json.dumps(pl.DataFrame(CELLS).to_dicts(), indent=2),
        "% a note\n@RELATION r\n@attribute age numeric\n@attribute job {cook, 'größe, x'}\n"
        "@attribute smoker string\n@data\n41,'größe, x',true\n?,cook,false\n-2.5,?,?\n",
        gzip.compress(CSV.encode(), mtime=0),
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        "age;job;smoker\n41;größe, x;true\nNA;cook;false\n-2.5;?;null",
        "age\tjob\tsmoker\n41\tgröße, x\ttrue\n\tcook\tfalse\n-25e-1\t\t",
        '\nage , job, smoker\n 41 , "größe, x", True\n , cook , False\n-2.5, , ',
    ],
    ids=lambda content: "",
)
@allow_notes("is not UTF", "left out")
def test_files(tmp_path, content):
    table = read_csv(tmp_path, content)
    assert table.names == ("age", "job", "smoker")
    assert_read_as_expected(table)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.zip"])
@allow_notes("left out")
def test_files_that_pandas_writes(tmp_path, name):
    frame = pd.DataFrame(CELLS, index=[7, 9, 3])
    writers = {"t.xlsx": partial(frame.to_excel, engine="openpyxl"), "t.csv.zip": frame.to_csv}
    writers[name](tmp_path / name, index=False) if name in writers else frame.to_parquet(
        tmp_path / name
    )
    assert_read_as_expected(as_table(tmp_path / name))


@pytest.mark.parametrize(
    "data",
    [
        CELLS,
        pd.DataFrame(CELLS),
        pd.DataFrame(CELLS).convert_dtypes(),
        pd.DataFrame(CELLS).convert_dtypes(dtype_backend="pyarrow"),
        pd.DataFrame(CELLS, index=[7, 7, 3]).astype({"job": "category"}),
        pd.DataFrame(CELLS).convert_dtypes().to_numpy(),
        pd.read_csv(io.StringIO(CSV)),
        pl.DataFrame(CELLS),
        pa.table(CELLS),
        list(zip(*CELLS.values(), strict=True)),
        pl.DataFrame(CELLS).to_dicts(),
    ],
)
def test_frames(data):
    assert_read_as_expected(as_table(data))


def test_only_empty_rows_at_the_end_are_dropped(tmp_path):
    with pytest.warns(DataWarning, match="2 empty row"):
        table = read_csv(tmp_path, "a,b\n1,2\n\n,\n3,4\n,\n\n")
    np.testing.assert_array_equal(Column("a", "number").read(table), [1, np.nan, np.nan, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("a,a\n1,2\n", 'more than one column named "a"'),
        ('a,b\n"1\n2",2\n3\n', "line 4: 1 cell"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3: not valid CSV"),
        (b"a\nx\n\x81\x8d", "line 3: this is not UTF-8"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "damaged gzip"),
        (b"PK\x03\x04\x14", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted workbook"),
        (b"PAR1\x15 and no more", "not valid Parquet"),
        ("<html><table>", "is HTML or XML"),
        ('{"a": 1}\n{"a": }', "line 2: not valid JSON"),
        ("@relation r\n@attribute a numeric\n@data\nx\n", "not valid ARFF"),
        ("a,b\n1,\0\n", "line 2: a NUL byte"),
    ],
)
def test_bad_files_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_csv(tmp_path, content)


def test_a_word_in_a_number_column_names_its_line(tmp_path):
    table = read_csv(tmp_path, "a,b\n1,x\n1_000,y\n")
    with pytest.raises(InputError, match='line 3, column "a": "1_000" is not a number'):
        Column("a", "number").read(table)


def inferred(cells):
    return infer_column(as_table({"a": cells}), "a")


def test_a_stray_word_among_numbers_is_read_as_missing_with_a_note():
    with pytest.warns(DataWarning, match='"refused" will be read as missing'):
        column = inferred([*range(30), "refused"])
    values = column.read(as_table({"a": ["refused", 2]}))
    np.testing.assert_array_equal(values, [np.nan, 2])
    assert column.read(as_table({"a": np.float32([0.1])})) == 0.1


@pytest.mark.parametrize("cells", [[*range(30), "12kg"], [f"{i},500" for i in range(1, 30)]])
def test_misspelt_numbers_are_refused(cells):
    with pytest.raises(InputError, match='column "a"'):
        inferred(cells)


@pytest.mark.parametrize("cells", [[None, "NA"], np.full(3, np.nan), [f"id{i}" for i in range(30)]])
def test_empty_and_identifier_columns_are_left_out_with_a_note(cells):
    with pytest.warns(DataWarning, match='left out column "a"'):
        assert inferred(cells).kind == "ignored"


@allow_notes("is not read as numbers")
def test_words_that_only_look_missing_or_numeric_stay_categories():
    assert inferred(["DE", "NA", "US"]).categories == ("DE", "NA", "US")
    assert inferred(["None", "some", "NA"]).categories == ("None", "some")
    assert inferred([1, 2, "3b"]).categories == ("1", "2", "3b")
    assert inferred(pd.Categorical([1, 2, None])).categories == ("1", "2")


def test_numbers_find_their_categories():
    column = Column("a", "category", ("007", "2", "3+"))
    values = column.read(as_table({"a": np.array([7, 2, 3, np.nan])}))
    assert values.tolist() == [0, 1, UNSEEN, MISSING]


@pytest.mark.parametrize(
    ("words", "classes"),
    [
        (["10", "9", ""], (9, 10)),
        (["True", "False", "?"], (False, True)),
        (["1", "01", "NA"], ("01", "1")),
        (["yes", "no", ""], ("no", "yes")),
    ],
)
def test_labels_print_as_they_were_written(words, classes):
    cells = as_table({"y": words}).cells("y")
    found, labels = classes_of_cells(cells)
    assert repr(found) == repr(classes)
    assert labels.tolist() == match_labels(cells, classes).tolist() == [1, 0, MISSING]


def test_labels_match_by_value_when_spelled_otherwise():
    cells = as_table({"y": ["1.0", "FALSE", "2"]}).cells("y")
    assert match_labels(cells, (0, 1)).tolist() == [1, 0, UNSEEN]


def test_look_alikes_stay_apart_with_a_note():
    with pytest.warns(DataWarning, match='look alike but stay apart: "Cook", "cook"'):
        assert inferred(["cook", "Cook", "nurse"]).categories == ("Cook", "cook", "nurse")

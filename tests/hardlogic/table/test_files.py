"""A file's layout, its limits, and any table at all."""

import csv
import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardlogic import DataWarning, InputError, read_table
from hardlogic.table.cells import joined
from hardlogic.table.columns import Column
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.files import read_chunks, read_file
from hardlogic.table.layout import Expected

from ...notes import allow_notes
from ..random_models import text_model

REUSING = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\x1a"), max_size=6).map(str.strip)


@pytest.fixture
def write(tmp_path):
    def write(content):
        (tmp_path / "t").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "t"

    return write


def columns(table):
    return {name: list(table.texts(name)) for name in table.names}


@REUSING
@given(
    rows=st.lists(st.tuples(TEXT, TEXT, st.integers().map(str)), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_reads_back(write, rows, separator, encoding, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("aa", "bb", "yy"), *rows])
    table = read_file(write(text.getvalue().encode(encoding)), expect=Expected(target="yy"))
    assert list(zip(*columns(table).values(), strict=True)) == rows


@REUSING
@given(st.one_of(st.binary(max_size=60), st.text('a1.,;"\t\n\r {}[]:@%', max_size=40)))
@allow_notes("")  # any note may be right for some file
def test_any_file_is_read_or_refused(write, content):
    try:
        table = read_table(write(content))
        kinds = [infer_column(table, name) for name in table.names]
        lengths = {len(column.read(table)) for column in kinds if column.kind != "ignored"}
    except InputError:
        return
    assert lengths <= {table.n_rows}


@allow_notes("no header")
def test_a_file_with_no_header(write):
    with pytest.warns(DataWarning, match="no header"):
        table = read_table(write("1,x,0\n2,y,1\n"))
    assert columns(table) == {"c1": ["1", "2"], "c2": ["x", "y"], "c3": ["0", "1"]}
    assert read_file(write("x,u\ny,v\n"), expect=Expected(target="c2")).n_rows == 2
    assert read_table(write("x,u\ny,v\n"), header=0).n_rows == 2


@allow_notes("no header")
def test_without_a_header_only_the_target_may_be_absent(write):
    expect = Expected(["c2", "c3"], "c1")
    assert columns(read_file(write("5,6\n"), expect=expect)) == {"c2": ["5"], "c3": ["6"]}
    assert columns(read_file(write("0,5,6\n"), expect=expect))["c3"] == ["6"]
    with pytest.raises(InputError, match="no header and 4 columns"):
        read_file(write("9,0,5,6\n"), expect=expect)


@allow_notes("left out")
def test_expected_names_find_a_header_under_a_wide_title(write):
    path = write("Report,2024,draft\ny\n2023,2024,y\n1,2,a\n")
    assert read_file(path, expect=Expected(target="y")).names == ("2023", "2024", "y")
    assert read_table(path, header=3).names == ("2023", "2024", "y")


def test_one_column_keeps_its_spaces(write):
    table = read_file(write("job title\nhead cook\nnight nurse\n"), expect=Expected(["job title"]))
    assert columns(table) == {"job title": ["head cook", "night nurse"]}


@allow_notes("left out")
def test_a_workbook_with_notes_a_title_and_a_margin(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in [["Loans"], [], [None, "age", "y"], [None, 41, "a"], [None, 2.5]]:
        sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    with pytest.warns(DataWarning, match='read the sheet "data"'):
        table = read_file(path, expect=Expected(target="y"))
    assert columns(table) == {"age": ["41", "2.5"], "y": ["a", ""]}
    with pytest.raises(InputError, match='did you mean "data"'):
        read_table(path, sheet="dato")


@pytest.mark.parametrize("kind", ["csv", "parquet", "json"])
def test_chunks_add_up_to_the_whole(tmp_path, kind):
    frame = pd.DataFrame({"x": np.arange(100) / 4, "w": list("abcd") * 25})
    options = {"orient": "records", "lines": True} if kind == "json" else {"index": False}
    getattr(frame, f"to_{kind}")(path := tmp_path / "t", **options)
    chunks = list(read_chunks(path, "t", cells=60))
    assert len(chunks) > 2
    whole = joined(chunks)
    assert infer_column(whole, "x").read(whole).tolist() == frame.x.tolist()
    assert whole.texts("w") == frame.w.tolist()


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "a\n" + "x" * 200_000, "a cell is over 131,072"),
        (lambda: "a," * 100_001, "100,000 columns"),
        (lambda: b"x" * 2**25, "over 16,777,216 bytes"),
        (lambda: gzip.compress((b" " * 2**16 + b"\n") * 16) * 100, "500 times its size"),
        (lambda: zipped(b"0" * 2**26), "500 times its size"),
    ],
)
def test_limits_are_refused_in_bounded_memory(write, make, message):
    path = write(make())
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read_table(path)
        assert tracemalloc.get_traced_memory()[1] < 2**27
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("customer_id", range(30), "ignored"),
        ("paid", range(30), "number"),
        ("group id", [1, 2] * 15, "number"),
        ("fee", [5] * 30, "ignored"),
        ("fee", [5, ""] * 15, "number"),
    ],
)
@allow_notes("same value in every row", "are an identifier")
def test_identifiers_and_constants_are_left_out(write, name, cells, kind):
    table = read_table(write(f"{name},y\n" + "".join(f"{cell},a\n" for cell in cells)))
    assert infer_column(table, name).kind == kind


@allow_notes("that training did not see")
def test_a_file_may_respell_names_and_categories(write):
    model = text_model('town in {"Köln", "007"} +1', 'column town: category {"007", "Köln"}')
    with pytest.warns(DataWarning, match='"TOWN" as "town"'):
        assert model.points(write("TOWN\nKo\u0308ln\n7\nBonn\n")).tolist() == [1, 1, 0]
    assert model.points(write("town\n7\n8\n")).tolist() == [1, 0]
    assert model.points({"town": ["7", "07"]}).tolist() == [1, 0]
    with pytest.raises(InputError, match='no column "town"'):
        model.points(write("TOWN,Town\na,b\n"))


def test_a_number_for_missing_matches_under_a_decimal_comma(tmp_path):
    (path := tmp_path / "t.csv").write_text("a;b\n2,6;-200\n-200,0;1,5\n-200,5;3,25\n")
    table = read_table(path, missing=["-200"])
    values = [Column(name, "number").read(table).tolist() for name in "ab"]
    assert str(values) == "[[2.6, nan, -200.5], [nan, 1.5, 3.25]]"

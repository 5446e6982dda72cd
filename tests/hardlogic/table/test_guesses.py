"""A guess is right or is refused, and a cell's value does not depend on other rows."""

import csv
import datetime as dt
import io
import json
import sqlite3
import unicodedata
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat
import pytest

from hardlogic import InputError, read_table
from hardlogic.table.cells import joined
from hardlogic.table.cells.dates import date_text
from hardlogic.table.columns import UNSEEN, Column
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.files import read_chunks
from hardlogic.table.frames import as_table
from hardlogic.table.labels import classes_of_cells, find_class

from ...notes import allow_notes
from ..random_models import text_model


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "t").write_text(text, "utf-8")
        return tmp_path / "t"

    return write


def read(column, cells):
    return column.read(as_table({column.input_name: cells})).tolist()


def inferred(cells, name="a"):
    return infer_column(as_table({name: cells}), name)


DATES = ["03/01/2024", "03/25/2024", "25/03/2024", "03/03/2024", "2024-03-01", "1 Mar 2024"]
NUMBERS = ["1.234", "1,234", "2,5", "2.5", "1.234,5", "1,234.5", "7"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("column", "cells"),
    [
        *((Column("a", "number", written=w), DATES) for w in ("YYYY-MM-DD", "DD/MM/YYYY")),
        *((Column("a", "number", written=w), NUMBERS) for w in ("", "1,234.5", "1.234,5")),
        (Column("a", "category", ("007", "250.10", "V10")), ["7", "250.1", "V10", "v10", "7.0"]),
    ],
)
def test_other_rows_never_change_a_value(write, column, cells, separator):
    values = {cell: set() for cell in cells}
    for rows in [*combinations(cells, 1), *combinations(cells, 2)]:
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(
            [("a", "b"), *((cell, "x") for cell in rows)]
        )
        try:
            found = column.read(read_table(write(text.getvalue()), header=1))
        except InputError:
            continue
        for cell, value in zip(rows, found, strict=True):
            values[cell].add(value)
    assert max(map(len, values.values())) == 1, values


def test_a_date_in_the_other_order_is_named_and_the_option_overrules(write):
    column = Column("a", "number", written="DD/MM/YYYY")
    path = write("a,b\n03/01/2024,x\n03/25/2024,x\n")
    with pytest.raises(InputError, match=r'line 3, column "a": "03/25/2024".*--dates'):
        column.read(read_table(path))
    days = column.read(read_table(path, dates="mdy"))
    assert list(map(date_text, days)) == ["2024-03-01", "2024-03-25"]


def test_dates_that_show_no_order_record_none():
    column = inferred(["01/01/2020", "01/01/2021", "02/02/2022"])
    with pytest.raises(InputError, match="--dates"):
        read(column, ["01/02/2024"])


def test_a_plain_model_reads_decimal_commas_among_semicolons(write):
    table = read_table(write("a;b\n1,234;x\n2,5;y\n"))
    assert Column("a", "number").read(table).tolist() == [1.234, 2.5]
    with pytest.raises(InputError, match=r'"1\.234".*--decimal'):
        Column("a", "number").read(read_table(write("a;b\n1.234;x\n2,5;y\n")))


@pytest.mark.parametrize("spelling", ["%d-%b-%y", "%Y-%m-%d", "%d/%m/%Y"])
@pytest.mark.parametrize(
    ("name", "first", "last", "year"),
    [("date_of_birth", 1970, 2005, 1955), ("born", 1990, 2010, 1955), ("dob", 1922, 2004, 1925),
     ("hired", 1970, 2005, 1955), ("opened", 1950, 2020, 1955), ("due", 2020, 2040, 2055)],
)  # fmt: skip
@allow_notes("two-digit years")
def test_two_digit_years_lie_near_those_of_training(name, first, last, year, spelling):
    days = [dt.date(each, 2, 13) for each in range(first, last + 1)]
    column = inferred(cells := [day.strftime(spelling) for day in days], name)
    found = read(column, [*cells, f"03-Feb-{year % 100}"])
    assert list(map(date_text, found)) == [*map(str, days), f"{year}-02-03"]


@pytest.mark.parametrize(
    ("zone", "trained", "other"),
    [("-05:00", "01-10T09:00-05:00", "07-10T09:00-04:00"),
     ("+02:00", "07-10T09:00+02:00", "01-10T09:00+01:00"),
     ("UTC", "01-10T09:00+00:00", "07-10T09:00+01:00")],
)  # fmt: skip
def test_an_offset_of_the_other_season_asks_for_the_zone(zone, trained, other):
    column = Column("a", "number", written="YYYY-MM-DD", zone=zone).part_column("time")
    assert read(column, [f"2024-{trained}"]) == [9 * 3600]
    with pytest.raises(InputError, match=r'row 1 .*--type "a=date in '):
        read(column, [f"2024-{trained}", f"2024-{other}"])


@pytest.mark.parametrize(
    ("name", "cells"),
    [("CD40", np.arange(39) / 4), ("CD4", range(200, 239)), ("zip", np.arange(39) / 4),
     ("MCC", np.arange(39) / 40), ("blood_Cd", np.arange(39) / 4), ("ID", range(-20, 19))],
)  # fmt: skip
def test_values_that_are_amounts_overrule_a_name(name, cells):
    cells = list(cells) * 20
    assert read(inferred(cells, name), cells) == cells


@allow_notes("will be read as missing", "is not read as numbers")
def test_words_among_numbers_are_not_merged():
    numbers = [str(at / 2) for at in range(100)]
    for words in (["undetectable", "overrange"], ["undetectable", ""], ["trace", "unknown"]):
        with pytest.raises(InputError, match=f'"{words[0]}".*--missing'):
            inferred(numbers + words * 5)
    assert inferred(numbers + ["unknown", "refused", "***", ""] * 5).kind == "number"
    assert inferred([1, 2, 3] * 50 + ["low", "high"] * 2).kind == "category"


TOWNS = 'column town: category {"Zürich", "new york", "Bern", "BERN"}'


@allow_notes("that training did not see")
def test_a_category_in_another_case_is_the_one_it_can_mean_in_exports_too():
    model = text_model('town = "Zürich" +1', 'town = "new york" +2', 'town = "Bern" +4', TOWNS)
    cells = ["ZÜRICH", unicodedata.normalize("NFD", "zürich"), "New York", "Bern", "BERN", "bern"]
    expected, module = [1, 1, 2, 4, 0, 0], {}
    assert model.points({"town": cells}).tolist() == expected
    exec(model.export("python"), module)
    assert [module["points"]({"town": cell}) for cell in cells] == expected
    database = sqlite3.connect(":memory:")
    pd.DataFrame({"town": cells}).to_sql("data", database)
    assert pd.read_sql(model.export("sql"), database).points.tolist() == expected
    database.close()
    with pytest.raises(InputError, match='"nEW yORK" differs from "new york"'):
        model.points({"town": ["nEW yORK"]})
    assert read(Column("a", "category", ("Zürich",)), ["Zurich"]) == [UNSEEN]
    assert (find_class("YES", ("no", "yes")), find_class("ab", ("AB", "Ab"))) == (1, None)


def test_training_takes_an_accent_in_either_form():
    cells = ["Zürich", unicodedata.normalize("NFD", "Zürich"), "Bern"]
    assert read(inferred(cells), cells) == [1, 1, 0]
    classes, labels = classes_of_cells(as_table({"y": cells}).cells("y"))
    assert (classes, labels.tolist()) == (("Bern", "Zürich"), [1, 1, 0])


PEOPLE = "name,city,age,income\n" + "".join(
    f"{name},Rome,{20 + 3 * at},{1000 + 77 * at}\n" for at, name in enumerate("ABCDEFGHIJ")
)


@pytest.mark.parametrize(
    "last", ["Max,,30,9000", "Min,,1,5", "Count,,99,99000", "Mean,,30,9000", "Page,Rome,,"]
)
def test_a_last_customer_is_no_total(write, last):
    assert read_table(write(PEOPLE + last)).n_rows == 11


@allow_notes("left out 1 row")
def test_a_customer_above_a_total_stays(write):
    table = read_table(write(PEOPLE + "Max,,30,9000\nTotal,,365,22465\n"))
    assert table.texts("name")[-1] == "Max"


@pytest.mark.parametrize("name", ["Total", "Suma"])
def test_a_last_total_that_does_not_add_up_is_refused(write, name):
    path = write(f"{PEOPLE}{name},,30,9000\n")
    with pytest.raises(InputError, match=r"line 12: .*--all-rows"):
        read_table(path)
    assert read_table(path, all_rows=True).n_rows == 11


def test_a_late_json_key_is_a_column_of_every_part(write):
    rows = [{"x": at} for at in range(99)] + [{"x": 99, "flag": 1}]
    parts = list(read_chunks(write("\n".join(map(json.dumps, rows))), "t", cells=500))
    assert len(parts) == 10
    assert joined(parts).texts("x") == list(map(str, range(100)))
    assert joined(parts).texts("flag") == [""] * 99 + ["1"]


@pytest.mark.parametrize("top", ["", "mpg   n  name\n", "Cars\n\nmpg n name\n"])
@allow_notes("no header", "as a title")
def test_columns_aligned_with_spaces_and_a_tab(write, top):
    rows = "".join(f'{at}.5   {at % 3}\t"old  car {at}"\n' for at in range(20))
    table = read_table(write(top + rows))
    assert [table.texts(name)[-1] for name in table.names] == ["19.5", "1", "old  car 19"]
    assert table.n_rows == 20


def test_cells_with_spaces_stay_whole_between_tabs(write):
    assert read_table(write("first name\tage\nAnn Lee\t3\n")).names == ("first name", "age")


@allow_notes("value labels")
def test_a_point_of_a_scale_needs_no_label(tmp_path):
    labels = {"q": {1: "never", 2: "seldom", 4: "often", 5: "always"}}
    frame = pd.DataFrame({"q": [5.0, 3, 1, 2, 4]})
    options = {"variable_value_labels": labels, "variable_measure": {"q": "ordinal"}}
    pyreadstat.write_sav(frame, tmp_path / "t", **options)
    column = infer_column(table := read_table(tmp_path / "t"), "q")
    assert column.levels == ("never", "seldom", "3", "often", "always")
    assert column.read(table).tolist() == [4, 2, 0, 1, 3]


def since_1960(*moment):
    return (dt.datetime(*moment) - dt.datetime(1960, 1, 1)).total_seconds()


@pytest.mark.parametrize(
    ("kind", "display", "number", "text"),
    [
        *(("xport", f, 22000, "2020-03-26") for f in ("YEAR4.", "MONTH.", "date9.", "DATE9.")),
        ("xport", "datetime20.", since_1960(2020, 3, 26, 1), "2020-03-26 01:00:00"),
        ("xport", "DTDATE9.", since_1960(2020, 3, 26, 1), "2020-03-26"),
        ("xport", "TIME8.", 90_000, "25:00:00"),
        ("xport", "BEST12.", 22000, "22000"),
        ("dta", "%tc", 1000 * since_1960(2020, 3, 26), "2020-03-26 00:00:00"),
        ("dta", "%tC", 1000 * (since_1960(2020, 3, 26) + 27), "2020-03-26 00:00:00"),
        ("dta", "%tC", 1000 * (since_1960(2000, 1, 1) + 22), "2000-01-01 00:00:00"),
        ("dta", "%tC", 1000 * since_1960(1970, 1, 1), "1970-01-01 00:00:00"),
        ("dta", "%tdDD/NN/CCYY", 22000, "2020-03-26"),
        ("dta", "%tcHH:MM", 3_600_000, "01:00:00"),
        ("dta", "%tq", 5, "1961-04-01"),
        ("sav", "MOYR8", 86_400 * 18, "1582-11-01"),
        ("sav", "TIME8", 3600, "01:00:00"),
    ],
)
def test_dates_of_statistical_packages(tmp_path, kind, display, number, text):
    frame = pd.DataFrame({"d": [float(number), np.nan], "x": [1.0, 2.0]})
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "t", variable_format={"d": display})
    assert read_table(tmp_path / "t").texts("d") == [text, ""]


def test_run_end_encoded_float32():
    cells = pc.run_end_encode(pa.array(np.float32([1.1, 1.1, 0.3])))
    assert read(Column("a", "number"), cells) == [1.1, 1.1, 0.3]

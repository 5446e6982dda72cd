"""Numbers and dates, however they are written."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardlogic import InputError, Model, read_table
from hardlogic.table.cells.dates import date_text, read_date
from hardlogic.table.cells.numbers import read_number
from hardlogic.table.columns import Column
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.frames import as_table

from ...notes import allow_notes
from ..random_models import DATED, DATED_ROWS


def read(cells):
    table = as_table({"a": cells})
    return infer_column(table, "a").read(table).tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-0.25", "7"],
        ["1,234.5", "-0.25", "7"],
        ["1234,5", "-0,25", "7"],
        ["1.234,5", "-0,25", "7"],
        ["1\u202f234,5", "0,25-", "7"],
        ["1'234.50", "-.25", "+7"],
        ["$1,234.50", "($0.25)", "$7"],
        ["1.234,50 €", "-0,25 €", "7,00 €"],
        ["123450%", "-25%", "700 %"],
        ["1,2345E+03", "-2,5E-01", "7"],
    ],
)
def test_numbers(cells):
    assert read(cells) == [1234.5, -0.25, 7]


@given(st.decimals(-(10**9), 10**9, places=2))
def test_any_amount_in_any_style(amount):
    plain = f"{amount:,}"
    assert read_number(plain, "1,234.5") == float(amount)
    assert read_number(plain.translate(str.maketrans(",.", ".,")), "1.234,5") == float(amount)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "12,500"], "--decimal"),
        (["01/02/2024", "03/04/2024"], "--dates"),
        (["1.5", "2,5", "3.5"], '"2,5" is not a number'),
        (["13/01/2024", "01/13/2024", "14/01/2024"], '"01/13/2024" is not a date'),
        ([f"${n}" for n in range(30)] + ["€5"], "mixes"),
    ],
)
def test_doubtful_columns_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a;b\n1.234;0,5\n2.000;1,5", {}, [1234, 2000]),
        ("a;b\n1.234;0.5\n2.000;1.5", {}, [1.234, 2]),
        ("a,b\n1.234,x\n2.000,y", {}, [1.234, 2]),
        ("a;b\n1.234;x\n2.000;y", {"decimal": ","}, [1234, 2000]),
        ("a,b\n01/02/1970,x\n03/01/1970,y", {"dates": "dmy"}, [31, 2]),
        ("a,b\n01/02/1970,x\n03/01/1970,y", {"dates": "mdy"}, [1, 59]),
        ("a,b\n-999.0,x\n3,y\n4,y", {"missing": ["-999"]}, [np.nan, 3, 4]),
    ],
)
def test_other_columns_or_an_option_settle_a_doubt(tmp_path, text, options, expected):
    (tmp_path / "t.csv").write_text(text)
    table = read_table(tmp_path / "t.csv", **options)
    np.testing.assert_array_equal(infer_column(table, "a").read(table), expected)


def test_a_point_among_semicolons_is_doubtful(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n1.234;x\n2.000;y")
    with pytest.raises(InputError, match="--decimal"):
        infer_column(read_table(tmp_path / "t.csv"), "a")


def test_at_prediction_a_column_is_read_as_in_training():
    german, plain = Column("a", "number", written="1.234,5"), Column("a", "number")
    assert german.read(as_table({"a": ["1.234"]})).tolist() == [1234]
    assert german.read(as_table({"a": ["12.34", "2.5"]})).tolist() == [12.34, 2.5]
    assert plain.read(as_table({"a": ["2,5"]})).tolist() == [2.5]
    with pytest.raises(InputError, match="--decimal"):
        plain.read(as_table({"a": ["1,234"]}))
    assert Column("a", "number", written="MM/DD/YYYY").read(as_table({"a": ["01/02/1970"]})) == 1


DAYS = [datetime.date(2024, 2, 29), datetime.date(1999, 12, 1)]


@pytest.mark.parametrize(
    "cells",
    [
        DAYS,
        pd.Series(pd.to_datetime(DAYS)) + pd.Timedelta(hours=23),
        pd.Series(pd.to_datetime(DAYS)).dt.tz_localize("America/New_York"),
        pl.Series(DAYS),
        np.array(DAYS, "datetime64[ns]"),
        ["2024-02-29T23:59:59Z", "1999/12/1"],
        ["29.02.2024", "1.12.1999"],
        ["2/29/24 11:30 PM", "12/1/99"],
        ["29/02/2024", "01/12/1999"],
        ["29-Feb-24", "December 1st, 1999"],
    ],
)
def test_dates(cells):
    assert read(cells) == np.array(DAYS, "datetime64[D]").astype(int).tolist()


@given(st.dates())
def test_any_date_reads_back(day):
    assert date_text(read_date(day.isoformat(), "YYYY-MM-DD")) == day.isoformat()


@allow_notes("have no values at all")
def test_a_model_with_dates():
    assert "1969-12-30 < joined <= 2024-02-29" in str(DATED)
    assert Model.from_text(str(DATED)) == DATED
    assert DATED.points(DATED_ROWS).tolist() == [0, 5, 5, 0, -3]
    assert DATED.prove('joined > 2024-02-28 and joined < 2024-03-01 implies "yes"')
    assert DATED.prove('joined > 2024-02-28 implies "yes"').rows == ({"joined": "2024-03-01"},)
    assert DATED.explain(DATED_ROWS[3]).change == {"joined": "2024-02-29"}
    with pytest.raises(InputError, match='"45000" is not a date'):
        DATED.predict({"joined": [45000]})
    with pytest.raises(InputError, match="holds dates"):
        DATED.prove('joined > 0.5 implies "yes"')

"""What training makes of a column, what it says of its guesses, and how to overrule them."""

import random
import warnings
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from hardlogic import DataWarning, InputError, Knowledge, Model, RuleClassifier, load, read_table
from hardlogic.cli import main
from hardlogic.learn.networks.inputs import ramps_over
from hardlogic.table.cells.dates import date_text
from hardlogic.table.columns import Column
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.conditions import checked
from hardlogic.table.frames import as_table

from ...notes import allow_notes


def typed(cells, name="a", kind=None):
    """The column, its values, and the notes."""
    table = as_table({name: cells})
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", DataWarning)
        column = infer_column(table, name, kind)
    values = None if column.kind == "ignored" else column.read(table)
    return column, values, " ".join(str(note.message) for note in notes)


def quick(X, y, **options):
    return RuleClassifier(effort="quick", **options).fit(X, y)


def command(tmp_path, capsys, frame, *options):
    """The exit status of `fit`, what it said, and the model."""
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    model = tmp_path / "m.json"
    status = main(
        ["fit", str(table), "--target", "y", "-o", str(model), "--effort=quick", *options]
    )
    return status, capsys.readouterr().err, None if status else load(model)


@pytest.mark.parametrize(
    "levels",
    [
        "640-644|735-739|1000-1004",
        "< 1 year|1 year|2 years|10+ years",
        "[0-10)|[10-20)|[90-100)|[100-110)",
        "(-inf, -2.5]|(-2.5, 0.0]|(0.0, 1e+03]|(1e+03, inf]",
        "(0,100]|(100,200]|(200,1000]",
        "Under $9,000|$9,000 to $24,999|$25,000 \u2013 $99,999|$100,000 or more",
        "under $11k|$11-$25k|$500k-1M|>$1M",
        "None|1|2|3+",
        "<0|0<=X<200|≥200",
        "3 weeks|6 months|1-2 years|3 years and over",
        "Age 5-9|Age 10-14|Age 85 and over",
        "1st|2nd|10th",
        "20s|30s|100s",
        "2009-10|2010-11|2011-12|2012-13",
        "<5%|5-10%|more than 10%",
    ],
)
def test_bands_are_ordered(levels):
    levels = tuple(levels.split("|"))
    cells = random.Random(0).sample(levels * 3, 3 * len(levels))
    column, values, notes = typed([*cells, "Unknown", None])
    assert (column.levels, column.missing) == (levels, ("Unknown",))
    np.testing.assert_array_equal(values, [*map(levels.index, cells), np.nan, np.nan])
    assert '--type "a=category"' in notes


@pytest.mark.parametrize(
    "words",
    [
        "1-0|2-1|0-3",
        "1-5|3-8|9-12",
        "A1-2|B3-4|C5-6",
        "3 Series|5 Series|7 Series",
        "1-5 kg|6-9 lb|10+ kg",
        "<0|0-200|no account",
        "36 months|60 months",
        "Mon|Tue|Wed",
    ],
)
def test_other_words_are_not(words):
    assert typed(words.split("|") * 5)[0].categories == tuple(sorted(words.split("|")))


def test_amounts_in_brackets_are_no_bands():
    assert typed(["(1,200.5)", "(1,200)", "500", "700"])[1].tolist() == [-1200.5, -1200, 500, 700]


@pytest.mark.parametrize(
    "levels",
    [
        ("Mon", "tues", "Sunday"),
        ("Feb", "June", "Dec"),
        ("Low", "Medium", "Very high"),
        ("A", "B2"),
    ],
)
@allow_notes("is read as ordered")
def test_named_scales_are_ordered_on_request(levels):
    cells = [*reversed(levels)] * 10
    assert typed(cells, kind="ordered")[0].levels == levels
    fitted = quick(
        {"a": cells}, [c == levels[-1] for c in cells], knowledge=Knowledge(increasing="a")
    )
    assert fitted.model_.circuit.columns[0].levels == levels


GRADES = ["C", "B", "A"]


@pytest.mark.parametrize(
    ("wrap", "types"),
    [
        (lambda cells: pd.Categorical(cells, GRADES, ordered=True), None),
        (lambda cells: pl.Series(cells, dtype=pl.Enum(GRADES)), None),
        (list, {"g": GRADES}),
    ],
)
@allow_notes("away by itself")
def test_a_declared_order_is_open_to_a_trend(wrap, types):
    cells = ["A", "B", "C", "C"] * 15
    trend = Knowledge(increasing="g")
    y = [cell == "A" for cell in cells]
    model = quick({"g": wrap(cells)}, y, column_types=types, knowledge=trend).model_
    assert model.circuit.columns[0].levels == tuple(GRADES)
    assert model.predict({"g": GRADES}).tolist() == [False, False, True]


def test_an_order_must_be_evident_or_given_whole():
    with pytest.raises(InputError, match=r"no evident order.*--order"):
        typed(["cook", "nurse"], kind="ordered")
    with pytest.raises(InputError, match='"D" is not among the levels'):
        typed(["A", "D"], kind=GRADES)
    with pytest.raises(InputError, match="--order"):
        quick({"a": ["cook", "nurse"] * 5}, [0, 1] * 5, knowledge=Knowledge(increasing="a"))


def test_the_command_takes_an_order(tmp_path, capsys):
    frame = pd.DataFrame({"a": ["<=few", "some, or so", "lots"] * 10, "y": [0, 0, 1] * 10})
    *_, model = command(tmp_path, capsys, frame, "--order", 'a=<=few,"some, or so",lots')
    assert model.circuit.columns[0].levels == ("<=few", "some, or so", "lots")


@pytest.mark.parametrize(
    "cells",
    [
        ["Oct-2011", "Jan-2012"],
        ["2011-10", "2012-01"],
        ["October 2011", "1/2012"],
        ["Oct-11", "Jan-12"],
        ["2011Q4", "Q1 2012"],
        pd.Series(pd.PeriodIndex(["2011-10", "2012-01"], freq="M")),
    ],
    ids=str,
)
def test_months_are_dates(cells):
    _, values, notes = typed(cells)
    assert list(map(date_text, values)) == ["2011-10-01", "2012-01-01"]
    assert "first days" in notes


@pytest.mark.parametrize(
    "cells",
    [
        ["13:08 EST", "0:00"],
        ["13.08.00", "00.00.00"],
        ["1:08 pm", "12 AM"],
        ["13:08:00.9Z", "00:00"],
    ],
)
def test_times_of_day(cells):
    column, values, notes = typed(cells)
    assert column.is_time
    assert values.tolist() == [13 * 3600 + 8 * 60, 0]
    assert "--type" in notes


def test_durations_are_seconds():
    spans = pd.Series(pd.to_timedelta([90_000.5, -30, 0], unit="s"))
    column, values, _ = typed(spans)
    assert values.tolist() == spans.dt.total_seconds().tolist()
    for cells in (spans.astype(str), [str(timedelta(seconds=s)) for s in values], values):
        assert column.read(as_table({"a": cells})).tolist() == values.tolist()


def parts_offered(stamps, name="d", **options):
    model = quick({name: stamps}, np.arange(len(stamps)) % 2, max_rules=1, **options).model_
    return [column.part for column in model.circuit.columns if column.part]


@pytest.mark.parametrize(
    ("frequency", "parts"),
    [("h", ["time"]), ("D", ["weekday"]), ("13D", ["weekday", "month"]), ("14D", ["month"]),
     ("MS", ["month"]), ("ME", ["month"]), ("YS", []), ("301h", ["time", "weekday", "month"])],
)  # fmt: skip
@allow_notes("holds dates")
def test_only_parts_that_vary_and_recur_are_offered(frequency, parts):
    assert parts_offered(pd.date_range("2020-01-01", periods=40, freq=frequency)) == parts


def test_a_given_type_or_trend_leaves_a_date_whole():
    stamps = pd.date_range("2020-01-01", periods=40, freq="301h")
    assert not parts_offered(stamps, column_types={"d": "date"})
    assert not parts_offered(stamps, knowledge=Knowledge(increasing="d"))
    assert not parts_offered(stamps, "date of birth")


@allow_notes("have no values at all", "in every training row")
def test_rules_on_the_hour_and_the_weekday_hold_for_later_dates():
    def rows(start):
        stamps = pd.date_range(start, periods=600, freq="157min", tz="America/New_York")
        return pd.DataFrame({"d": stamps}), (stamps.hour >= 12) & (stamps.day_of_week < 5)

    with pytest.warns(DataWarning, match=r'"time.d.", "weekday.d."; --type "d=date"'):
        fitted = quick(*rows("2024-01-01"))
    assert fitted.score(*rows("2025-06-01")) > 0.99
    assert fitted.feature_names_in_.tolist() == ["d"]
    with pytest.warns(DataWarning, match="00:00 in every row"):
        fitted.predict({"d": ["2025-06-01", None]})


@pytest.mark.parametrize(
    ("name", "cells", "years"),
    [("DOB", ["03-Feb-55", "04-Mar-60"], ["1955", "1960"]),
     ("opened", ["13/02/62", "04/03/99", "01/01/05"], ["1962", "1999", "2005"]),
     ("due", ["03-Feb-67", "04-Mar-24"], ["2067", "2024"])],
)  # fmt: skip
@allow_notes("two-digit years", "holds dates")
def test_two_digit_years(name, cells, years):
    column, values, notes = typed(cells, name)
    assert [date_text(value)[:4] for value in values] == years
    assert "two-digit years" in notes
    model = quick({name: cells * 10}, [cell == cells[0] for cell in cells] * 10).model_
    assert Model.from_text(str(model)).circuit.columns[0] == column
    assert typed(cells, name, "date")[0] == column


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("a", ["02116", "10001", "94110"]),
        ("a", ["02116", "10001", "94110-1234"]),
        ("ZipCode", [10001, 60601, 94110]),
        ("product_code", [1.0, 2.0, 3.0]),
        ("store id", [1, 2, 3]),
        ("a", ["12345678901234567890", "12345678901234567891"]),
        ("a", np.array([2**60 + 1, 2**60 + 2])),
    ],
    ids=str,
)
def test_codes_are_categories(name, cells):
    column, values, _ = typed(np.tile(cells, 10), name)
    assert column.categories == tuple(str(cell).removesuffix(".0") for cell in cells)
    assert values.tolist() == [*range(len(cells))] * 10


@allow_notes("is read as categories")
def test_codes_in_a_file(tmp_path):
    (tmp_path / "t.csv").write_text(
        "a,item code\n" + "02116,1.0\n10001,2.0\n94110,3.0\n00501,\n" * 9
    )
    table = read_table(tmp_path / "t.csv")
    with pytest.warns(DataWarning, match='leading zeros; --type "a=number"'):
        assert infer_column(table, "a").categories == ("00501", "02116", "10001", "94110")
    assert infer_column(table, "item code").categories == ("1", "2", "3")
    assert infer_column(table, "a", "number").read(table)[0] == 2116


@pytest.mark.parametrize("name", ["LoanNumber", "loan_num", "LOANID", "Loan #", "LoanNr_ChkDgt"])
def test_a_loan_number_is_left_out(name):
    column, _, notes = typed([*range(1000, 1040), *range(1000, 1040), None], name)
    assert column.kind == "ignored"
    assert f'--type "{name}=number"' in notes


@pytest.mark.parametrize(
    ("name", "cells"),
    [("number of loans", range(40)), ("floor number", [*range(10)] * 4), ("paid", range(40)),
     ("lines of code", range(40)), ("hour", ["0830", "1215", "2300"]), ("a", ["01", "02", "12"]),
     ("a", [1_700_000_000 * 10**9 + n * 10**9 for n in range(5)] * 8)],
)  # fmt: skip
def test_amounts_stay_numbers(name, cells):
    assert typed(list(cells), name)[1].tolist() == list(map(float, cells))


def test_integers_that_floats_round_get_a_note():
    column, _, notes = typed(np.arange(1, 40) * 10**17 + 1)
    assert column.kind == "number"
    assert "rounded" in notes


def test_a_spreadsheets_day_counts_get_a_note():
    assert "day counts" in typed([45000, 45100], "OrderDate")[2]
    assert typed([45000, 45100], "salary")[2] == typed([1, 31], "day")[2] == ""


def test_one_dirty_cell_among_few_numbers_gets_a_note():
    column, values, notes = typed([1, 2, 3, 4] * 5 + ["x"])
    assert column.missing == ("x",)
    assert np.isnan(values[-1])
    assert '"x" will be read as missing' in notes
    column, _, notes = typed([1, 2, 3, 4] * 5 + ["1O"])
    assert column.kind == "category"
    assert '--missing "1O"' in notes
    assert typed([1, 2, 3, "other"] * 5)[2] == ""


def test_stars_in_a_target_name_the_option(tmp_path, capsys):
    frame = pd.DataFrame({"x": range(30), "y": [0, 1] * 14 + [1, "***"]})
    status, said, _ = command(tmp_path, capsys, frame, "--task=regress")
    assert (status, '--missing "***"' in said) == (2, True)
    assert '--missing "***"' in command(tmp_path, capsys, frame)[1]
    assert command(tmp_path, capsys, frame, "--task=regress", "--missing=***")[0] == 0


@pytest.mark.slow
def test_a_number_that_seems_to_mean_missing_gets_a_note(tmp_path, capsys):
    amounts = np.arange(40.0)
    frame = pd.DataFrame(
        {"x": np.where(amounts % 5, amounts, -200), "z": amounts - 20, "y": amounts > 9}
    )
    assert 'column(s) "x", and' in (said := command(tmp_path, capsys, frame)[1])
    assert "--missing=-200" in said
    for option in ("--missing=-200", "--codes=x=-200"):
        assert "recurs" not in command(tmp_path, capsys, frame, option)[1]


def test_ramps_stay_within_levels_and_the_day():
    for column, values in (
        (Column("a", "number", levels=tuple(map(str, range(60)))), np.arange(60.0)),
        (Column("a", "number", written="HH:MM"), np.arange(7.0, 86_400, 599)),
    ):
        ramps = [checked(ramp, column) for ramp in ramps_over(column, values)]
        assert ramps[0].high == values[-1]

"""A cell has one value, whatever holds it."""

import datetime as dt
import subprocess
import sys
import warnings
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse

from hardlogic import DataWarning, InputError, Model, RuleClassifier, RuleRegressor
from hardlogic.table.cells import as_words, joined
from hardlogic.table.cells.arrays import widened
from hardlogic.table.cells.numbers import read_number
from hardlogic.table.cells.series import as_cells
from hardlogic.table.columns import MISSING, UNSEEN, Column
from hardlogic.table.frames import as_table
from hardlogic.table.labels import find_class

from ...notes import allow_notes

NUMBER, DATE = Column("a", "number"), Column("a", "number", written="YYYY-MM-DD")


def read(column, cells):
    return column.read(as_table({"a": cells}))


def from_file(tmp_path, *cells):
    (tmp_path / "t.csv").write_text("a,b\n" + "".join(f"{cell},x\n" for cell in cells))
    return as_table(tmp_path / "t.csv")


def test_a_float32_is_what_its_text_says():
    rng = np.random.default_rng(0)
    anything = rng.integers(0, 2**32, 20_000, np.uint32).view(np.float32)
    powers = np.float32([2.0**n for n in range(-149, 128)] + [10.0**n for n in range(-38, 38)])
    usual = rng.normal(size=50_000) * 10.0 ** rng.integers(-8, 12, 50_000)
    short = rng.integers(0, 10**5, 20_000) / 1000
    beside = [np.nextafter(powers, np.float32(side)) for side in (0, np.inf)]
    values = np.concatenate([anything, powers, *beside, np.float32(usual), np.float32(short)])
    # Arrow has its own implementation of the shortest decimal.
    expected = pa.array(values).cast(pa.string()).cast(pa.float64()).to_numpy()
    np.testing.assert_array_equal(widened(values), expected)
    assert widened(np.float16([1.1, 0.3, np.inf])).tolist() == [1.1, 0.3, np.inf]


NARROW = np.float32([1.1, np.nan, 16777.217])


@pytest.mark.parametrize(
    "cells",
    [
        NARROW,
        NARROW.astype(">f4"),
        list(NARROW),
        [NARROW[0], "NA", 16777.217],
        np.ma.masked_array(np.float32([1.1, 5, 16777.217]), [0, 1, 0]),
        pd.Series(NARROW),
        pd.Series(list(NARROW), dtype=object),
        pd.Series(NARROW).astype("Float32"),
        pd.Series(NARROW).astype("float32[pyarrow]"),
        pd.Series(NARROW).astype("category"),
        pd.Series(pd.arrays.SparseArray(NARROW)),
        pl.Series(NARROW).fill_nan(None),
        pa.array(NARROW, from_pandas=True),
        pa.array(NARROW, from_pandas=True).dictionary_encode(),
    ],
    ids=lambda cells: type(cells).__name__,
)
def test_float32_in_any_column(cells):
    np.testing.assert_array_equal(read(NUMBER, cells), [1.1, np.nan, 16777.217])
    assert read(Column("a", "category", ("1.1",)), cells).tolist() == [0, MISSING, UNSEEN]


@pytest.mark.parametrize("wrap", [np.asarray, list, scipy.sparse.csr_array])
def test_float32_in_any_array(wrap):
    assert as_table(wrap(np.float32([[1.1, 0]]))).cells("c1").tolist() == [1.1]


@allow_notes("away by itself")
def test_float32_trains_the_same_model():
    X = np.random.default_rng(0).integers(0, 50, (200, 2)) / 10
    y = np.where(X[:, 0] > 1.1, 0.3, 0.1)
    narrow = RuleRegressor(effort="quick").fit(np.float32(X), pd.Series(y, dtype="Float32"))
    wide = RuleRegressor(effort="quick").fit(X, y)
    assert Model.from_text(str(narrow.model_).replace(", float32", "")) == wide.model_


LONG = 1234567890123456789
CODES = Column("a", "category", ("007", "01", "1", str(LONG), "250.1", "02", "002", "True"))


@pytest.mark.parametrize("cell", ["250.10", LONG - 89, "0007", "7.00", "1e0"])
def test_text_matches_only_the_same_text(tmp_path, cell):
    for cells in ([str(cell)], [str(cell), "V10"]):
        assert read(CODES, cells)[0] == CODES.read(from_file(tmp_path, *cells))[0] == UNSEEN


@pytest.mark.parametrize(
    "wrap", [list, pa.array, pl.Series, lambda cells: pd.Series(cells, dtype="Int64")]
)
def test_a_typed_number_matches_the_one_category_that_spells_it(wrap):
    found = read(CODES, wrap([7, 1, LONG, LONG + 1, 2, None]))
    assert found.tolist() == [0, 2, 3, UNSEEN, UNSEEN, MISSING]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["7.0", "", "1.0"], [0, MISSING, 2]), (["true"], [7]), (["7", "250.1"], [0, 4])],
)
def test_a_file_matches_as_the_frame_that_pandas_makes_of_it(tmp_path, cells, expected):
    assert CODES.read(from_file(tmp_path, *cells)).tolist() == expected
    assert CODES.read(as_table(pd.read_csv(tmp_path / "t.csv"))).tolist() == expected


def test_a_typed_number_has_no_thousands_separator():
    german = Column("a", "number", written="1.234,5")
    assert read(german, [1.234, Decimal("2.345"), "3.456"]).tolist() == [1.234, 2.345, 3456]


def test_parts_of_different_types_keep_their_digits():
    parts = [as_table({"a": np.array(cells)}) for cells in ([LONG], [np.nan])]
    assert joined(parts).texts("a") == [str(LONG), ""]


def test_labels_are_matched_exactly():
    assert find_class("1.10", ("0", "1.1")) is None
    assert find_class(str(LONG + 1), (0, LONG)) is None
    assert find_class(1.1, ("0", "1.10")) == find_class("1.00", (0, 1)) == 1


def test_classes_keep_their_type():
    truths = RuleClassifier(effort="quick").fit({"x": [0, 1] * 10}, pa.array([True, False] * 10))
    assert truths.classes_.dtype == bool
    y = [2**63 + 1, -1] * 10
    assert RuleClassifier(effort="quick").fit({"x": [0, 1] * 10}, y).classes_.tolist() == y[1:3]


@pytest.mark.parametrize(
    "wrap",
    [
        pa.record_batch,
        lambda cells: pa.table(cells).to_reader(),
        lambda cells: pd.DataFrame(cells).to_records(index=False),
    ],
)
def test_named_columns_are_matched_by_name(wrap):
    cells = {"x": [0.0, 1.0] * 10, "z": [1.0, 1.0, 0.0, 0.0] * 5}
    fitted = RuleClassifier(effort="quick").fit(wrap(cells), cells["x"])
    assert fitted.predict(wrap({"z": cells["z"], "x": cells["x"]})).tolist() == cells["x"]


def test_matching_by_position_gets_scikit_learns_warning():
    frame = pd.DataFrame({"x": [0, 1] * 10})
    array, numbered = frame.to_numpy(), pd.DataFrame(frame.to_numpy())

    def predict(fitted_on, given):
        RuleClassifier(effort="quick").fit(fitted_on, frame.x.tolist()).predict(given)

    with pytest.warns(UserWarning, match="X does not have valid feature names, but RuleCl"):
        predict(frame, array)
    with pytest.warns(UserWarning, match="X has feature names, but RuleClassifier was fitted"):
        predict(array, frame)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*feature names")
        for pair in ((frame, frame), (array, array), (array, numbered), (numbered, array)):
            predict(*pair)


STAMP = dt.datetime(2024, 1, 31, 23, 30, 5, 120000)
TYPED = {
    "2011-12": pd.Series([pd.Period("2011-12"), None]),
    "2024-01-31": pd.Series([STAMP.date(), None]),
    "2024-01-30": pd.Series([dt.date(2024, 1, 30), None], dtype="category"),
    "2024-01-31 23:30:05.120000": pd.Series([STAMP, None], dtype="M8[ns]").astype("category"),
    "2024-01-31 23:30:05.120000-05:00": pd.Series([STAMP, None]).dt.tz_localize("America/New_York"),
    "1 days 02:30:00.500000": pd.Series([dt.timedelta(1, 9000.5), None]),
    "-1 days +23:00:00": pd.Series([dt.timedelta(hours=-1), None], dtype=object),
    "größe": pd.Series([" größe".encode(), None]),
    "1.5": pd.Series([Decimal("1.50"), None]),
    "12345678901234567890.25": pd.Series([Decimal("12345678901234567890.250"), None]),
    "100": pd.Series([Decimal("1E+2"), None]),
    "13:08:00": pd.Series([dt.time(13, 8), None]),
    "(0.5, 10.0]": pd.Series([pd.Interval(0.5, 10.0), None], dtype="interval"),
    "True": pd.Series([True, None], dtype="boolean"),
    str(2**63 + 1): pd.Series([2**63 + 1, None], dtype="UInt64"),
}


@pytest.mark.parametrize("word", TYPED)
def test_a_frame_and_its_parquet_file_hold_the_same_words(tmp_path, word):
    frame, path = pd.DataFrame({"a": TYPED[word]}), tmp_path / "t.parquet"
    frame.to_parquet(path)
    sources = [frame, {"a": [*frame.a.dropna(), None]}, path, pa.table(frame)]
    sources += [] if word in ("2011-12", "(0.5, 10.0]") else [pl.read_parquet(path)]
    for source in sources:
        assert as_table(source).texts("a") == [word, ""]


@pytest.mark.slow
def test_periods_are_known_before_pandas_is_imported(tmp_path):
    pd.DataFrame({"a": TYPED["2011-12"]}).to_parquet(path := tmp_path / "t.parquet")
    code = f"import hardlogic; print(hardlogic.read_table({str(path)!r}).texts('a'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['2011-12', '']\n"


def test_released_spellings_of_typed_cells_still_match():
    column = Column("a", "category", ("1.50", "1:00:00", "b'yes'"))
    assert read(column, [Decimal("1.5"), dt.timedelta(hours=1), b"yes"]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", ["America/New_York", "Australia/Lord_Howe", "+05:30", "UTC"])
def test_a_timestamp_is_read_on_the_clocks_of_its_column(name):
    zone = dt.timezone(dt.timedelta(hours=5.5)) if name[0] == "+" else ZoneInfo(name)
    seconds = np.random.default_rng(0).integers(-(10**9), 3 * 10**9, 200).tolist()
    seconds += range(1710039600, 1710064800, 1799)  # New York's clocks go forward
    stamps = [dt.datetime.fromtimestamp(second, zone) for second in seconds]
    date = Column(DATE.name, "number", written=DATE.written, zone=name)
    expected = {
        date: [(s.date() - dt.date(1970, 1, 1)).days for s in stamps],
        date.part_column("time"): [3600 * s.hour + 60 * s.minute + s.second for s in stamps],
        date.part_column("weekday"): [s.weekday() for s in stamps],
        date.part_column("month"): [s.month - 1 for s in stamps],
    }
    arrow = pa.array(seconds, pa.timestamp("s", name))
    sources = [stamps, arrow, arrow.to_pandas(), [s.isoformat() for s in stamps]]
    sources += [pa.array(seconds, pa.timestamp("s", "Asia/Tokyo"))]
    sources += [[s.astimezone(dt.UTC).strftime("%a, %d %b %Y %H:%M:%S GMT") for s in stamps]]
    sources += [[s.strftime("%d %b %Y, %I:%M:%S %p") for s in stamps]]
    sources += [] if name[0] == "+" else [pl.Series(arrow)]
    for cells in sources:
        for column, values in expected.items():
            assert read(column, cells).tolist() == values
    assert as_table({"a": arrow}).texts("a") == list(map(str, stamps))


def test_a_date_past_the_year_9999_is_refused():
    with pytest.raises(InputError, match="is not a date"):
        read(DATE, np.array(["12000-01-01"], "M8[D]"))


@pytest.mark.parametrize(
    "word", ["€(1,200.00)", "(€1,200.00)", "$ (1,200)", "(1,200) EUR", "-US$1,200", "(120000)%"]
)
def test_negative_amounts(word):
    assert read_number(word, "1,234.5") == -1200


def test_an_order_survives_every_container(tmp_path):
    order = ("low", "mid", "unused", "high")
    frame = pd.DataFrame({"a": pd.Categorical(["high", None, "low", "mid"], order, ordered=True)})
    pq.write_table(pa.table(frame), tmp_path / "t.parquet", row_group_size=1)
    enum = pl.DataFrame({"a": pl.Series(["high"], dtype=pl.Enum(order))})
    for source in (frame, pa.table(frame), tmp_path / "t.parquet", enum):
        table = as_table(source)
        assert as_words(joined([table.take(np.arange(1)), table]).cells("a")).order == order
    assert not as_cells(frame.a.cat.as_unordered()).order


@allow_notes("have no values at all")
def test_a_word_that_is_no_level_is_missing_with_a_note():
    model = Model.from_text(
        'hardlogic 2\npredict y: "a" if points > 0, else "b"\nscale 1\nbase 0\n'
        'g is missing +1\ncolumn g: ordered {"C", "B"}'
    )
    with pytest.warns(DataWarning, match='"A". They are read as missing'):
        assert model.points({"g": ["A", "B"]}).tolist() == [1, 0]

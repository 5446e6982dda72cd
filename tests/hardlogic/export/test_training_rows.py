"""On the training rows as they were given, each export agrees with `predict` or stops."""

import csv
import datetime
import re
import sqlite3
import warnings
from contextlib import closing
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hardlogic
from hardlogic import Model, RuleClassifier
from hardlogic.learn.data.typed_columns import type_columns
from hardlogic.model.circuit import Builder
from hardlogic.table.conditions import Compare, Missing, OneOf
from hardlogic.table.frames import as_table

from ...notes import allow_notes
from . import engines, stores
from .test_cells import bits, points

pytestmark = allow_notes(
    "cannot look up the zone",
    "overrules this",
    "name the zone",
    "look alike",
    "no values at all",
    "away by itself",
)
_TIMES = pd.to_datetime(["2024-01-31 23:30", "2024-02-01 00:00", "2024-07-04 12:00", None])
_SPANS = pd.to_timedelta(["1h", "1 days 02:30:00", "3 days", None])
_NARROW = np.float32([0.1, 0.3, 1.1, 188.92188, 16777218e3, np.nan])

# The cells of a column, and the type that the user gives it.
COLUMNS = {
    "float32": (_NARROW, None),
    "nullable float32": (pd.array(_NARROW, "Float32"), None),
    "float32 codes": (np.float32([250.1, 250.2, 7, np.nan]), "category"),
    "long decimals": ([0.1 + 0.2, 0.3, 2.0**-30, 1e22, 0.8444218515250481], None),
    "codes with gaps": ([1, 2, 0, -4, np.nan], "category"),
    "codes with zeros": (["007", "010", "1", None], "category"),
    "codes that share a number": (["250.10", "250.1", "3"], "category"),
    "long codes": (["12345678901234567890123", "12345678901234567890124", "5"], "category"),
    "booleans": ([True, False], None),
    "booleans with gaps": ([True, False, None], None),
    "yes and no": (["Yes", "No", None], None),
    "yes in two cases": (["Yes", "yes", "no"], "category"),
    "padded words": ([" a", "b ", "größe", "NA", None], None),
    "the word None": (["None", "Some", "All", None], None),
    "bytes": ([b"a", "größe".encode(), None], None),
    "levels": (pd.Categorical([1, 2, 10, None], [1, 2, 10], ordered=True), None),
    "timestamps": (_TIMES, None),
    "zoned timestamps": (_TIMES.tz_localize("America/New_York"), None),
    "dates as categories": (_TIMES.normalize(), "category"),
    "times": ([datetime.time(9, 5), datetime.time(13, 8), datetime.time(23, 59, 59)], None),
    "times as categories": (["13:08", "09:05", "23:00"], "category"),
    "durations": (_SPANS, None),
    "durations as categories": (_SPANS, "category"),
    "amounts": (["$1,200", "$5", "$80.50"], None),
    "grouped digits": (["1.234,5", "2.000", "7,5"], None),
    "days first": (["25/03/2024", "01/02/2024", "02/01/2024"], None),
}
# Only hardlogic's own reader takes these.
STYLED = ("amounts", "grouped digits", "days first")
# Where a loader loses what a cell was. Every other way must give the points.
STOPS = {
    "codes that share a number": ["sqlite_read_csv", "duckdb_read_csv"],
    "long codes": ["sqlite_read_csv"],
    "yes in two cases": ["duckdb_read_csv"],
    "zoned timestamps": ["sqlite_to_sql"],
    "times as categories": ["duckdb_read_csv"],
    "durations": ["sqlite_to_sql", "postgres_to_sql"],
    "durations as categories": ["sqlite_to_sql", "duckdb_register", "postgres_to_sql"],
}


def model_of(table, kind):
    """The columns as a fit types them, and a rule for each value that they hold."""
    types = {"c": kind} if kind else {}
    columns, values = type_columns(table.only(["c"]), np.ones(table.n_rows, int), types, ())
    builder, tests = Builder(columns), []
    for column in columns:
        tests += [Missing(column.name), *(OneOf(column.name, (x,)) for x in column.choices)]
        if column.kind == "number":
            seen = np.unique(values[column.name][~np.isnan(values[column.name])]).tolist()
            tests += [Compare(column.name, op, x) for x in seen for op in (">", ">=")]
    points = np.random.default_rng(0).integers(1, 10**6, (len(tests), 1)).tolist()
    return Model(
        target="y",
        classes=("no", "yes"),
        positive="yes",
        circuit=builder.finish(list(map(builder.condition, tests))),
        rule_points=tuple(map(tuple, points)),
        base=(0,),
        offsets=(0,),
        scale=1,
    )


def python_on(model, rows):
    exec(model.export("python"), module := {})
    return list(map(module["points"], rows))


def python_records(model, frame, folder):
    return python_on(model, frame.to_dict("records"))


def sqlite_to_sql(model, frame, folder):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("data", connection, index=False)
        return stores.query(connection, model, "sqlite")


def _text_rows(folder):
    with open(folder / "data.csv", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def python_text(model, frame, folder):
    return python_on(model, _text_rows(folder))


def sqlite_text(model, frame, folder):
    return sqlite_to_sql(model, pd.DataFrame(_text_rows(folder)), folder)


def sqlite_read_csv(model, frame, folder):
    """The default parser of an older pandas rounds long decimals."""
    with warnings.catch_warnings(action="ignore"):
        typed = pd.read_csv(
            folder / "data.csv", float_precision="round_trip", keep_default_na=False, na_values=""
        )
    return sqlite_to_sql(model, typed, folder)


FROM_FRAME = [python_records, stores.python_export, sqlite_to_sql, stores.duckdb_register]
FROM_FILE = [python_text, sqlite_text, sqlite_read_csv, stores.duckdb_read_csv]


def check(name, from_frame, from_file, folder):
    cells, kind = COLUMNS[name]
    frame = pd.DataFrame({"c": pd.concat([pd.Series(cells)] * 3, ignore_index=True)})
    frame = frame.rename_axis("row").reset_index()
    frame.to_csv(path := folder / "data.csv", index=False)
    for table, ways in ((as_table(frame), from_frame), (hardlogic.read_table(path), from_file)):
        model = model_of(table, kind)
        right = model.points(table).tolist()
        assert len(set(right)) >= 2
        for way in ways:
            label = getattr(way, "func", way).__name__
            try:
                found = np.ravel(way(model, frame, folder)).tolist()
            except Exception as error:
                if name not in STYLED and label not in STOPS.get(name, ()):
                    raise
                found = str(error)
            if isinstance(found, str):
                assert re.search('column "c" needs|is not a|could not convert|too large', found), (
                    label
                )
            else:
                assert found == right, (name, label)


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.slow] * (at % 3 > 0)) for at, n in enumerate(COLUMNS)],
)
def test_python_sqlite_and_duckdb(name, tmp_path):
    check(name, FROM_FRAME, FROM_FILE, tmp_path)


@pytest.mark.slow
def test_postgres(postgres_server, tmp_path):
    from_frame = [partial(stores.postgres_to_sql, address=postgres_server)]
    from_file = [partial(stores.postgres_copy, address=postgres_server)]
    for name in COLUMNS:
        # pandas makes a text column of bytes, in which PostgreSQL then stores their hex digits.
        check(name, [] if name == "bytes" else from_frame, from_file, tmp_path)


@engines.each(engines.c, engines.onnx)
def test_float32_cast_to_the_inputs_of_c_and_onnx(engine, tmp_path):
    model = model_of(as_table({"c": _NARROW}), None)
    found = engine(model, [{"c": float(x)} for x in _NARROW], tmp_path)[1]
    assert np.ravel(found).tolist() == model.points({"c": _NARROW}).tolist()


@engines.each(engines.c, engines.onnx)
def test_the_text_of_a_file_in_c_and_onnx(engine, tmp_path):
    (path := tmp_path / "data.csv").write_text("c,d\n" + "2.0,0\n1.0,0\n,0\n" * 3)
    model = model_of(hardlogic.read_table(path), "category")
    found = engine(model, _text_rows(tmp_path), tmp_path)[1]
    assert np.ravel(found).tolist() == model.points(path).tolist()
    assert len(set(model.points(path))) == 3


def _parquet(columns, folder):
    pd.DataFrame(columns).to_parquet(path := folder / "data.parquet")
    return path


HOLDERS = {
    "pandas": lambda columns, _: pd.DataFrame(columns),
    "polars": lambda columns, _: pl.DataFrame(columns),
    "arrow": lambda columns, _: pa.table(columns),
    "numpy": lambda columns, _: columns["x0"][:, None],
    "parquet": _parquet,
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_fit_records_float32_so_that_a_cast_changes_nothing(holder, tmp_path):
    x = np.random.default_rng(0).choice(np.float32([0.1, 0.2, 0.3, 0.4, 0.7]), 200)
    y = (x == np.float32(0.3)) * 1
    model = RuleClassifier(effort="quick").fit(HOLDERS[holder]({"x0": x}, tmp_path), y).model_
    model.save(tmp_path / "model.json")
    assert hardlogic.load(tmp_path / "model.json") == Model.from_text(str(model)) == model
    (name,) = model.circuit.input_names
    assert f"column {name}: number, float32" in str(model)
    assert model.predict({name: x.astype(float)}).tolist() == y.tolist()
    with closing(sqlite3.connect(":memory:")) as connection:
        pd.DataFrame({name: x}).to_sql("data", connection)
        assert pd.read_sql(model.export("sql"), connection)["prediction"].tolist() == y.tolist()


@engines.each(*engines.SOFTWARE)
def test_a_ramp_on_float32_is_on_the_same_step(engine, tmp_path):
    model = bits("number, float32", "ramp(c, 0, 2.56)")
    # Each decimal lies halfway between two steps.
    narrow = np.float32(np.arange(5, 2560, 10) / 1000)
    cast, right = narrow.astype(float).tolist(), model.points({"c": narrow}).tolist()
    assert bits("number", "ramp(c, 0, 2.56)").points({"c": cast}).tolist() != right
    assert points(engine, model, cast, tmp_path) == model.points({"c": cast}).tolist() == right

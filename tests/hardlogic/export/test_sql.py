"""A query on columns of every SQL type. The right points are written out."""

from dataclasses import replace

import numpy as np
import pytest

from hardlogic import InputError, Model

from ...notes import allow_notes
from .databases import Database, quoted
from .test_cells import bits

ALL, TYPED = ("sqlite", "duckdb", "postgres"), ("duckdb", "postgres")
NUMBER = bits('number, missing {"refused"}', "c <= 1.1", "c is missing", "c = 188.92188")
CODES = bits(
    'category {"1", "007", "250.1", "1234567890123456789", "V10"}, missing {"-9"}',
    *(f'c = "{code}"' for code in ("1", "007", "250.1", "1234567890123456789")),
    "c is missing",
)
TWINS = bits('category {"1.0", "01"}', 'c = "1.0"', 'c = "01"')
TRUTHS = bits('category {"True", "False"}', 'c = "True"', 'c = "False"')
BOOLEAN = bits("boolean", "c = true", "c = false")
LEVELS = bits('ordered {"9", "10", "10+"}', 'c > "9"', 'c > "10"', "c is missing")
DATE = bits("date", "c > 2024-01-31", "time(c) > 23:00", "c is missing")
TIME = bits("time", "c > 13:30", "c >= 23:59:59", "c is missing")
SPAN = bits('number, written "1 days 02:30:00"', "c > 86400.1", "c = -3600", "c is missing")
GROUPED = bits('number, written "1.234,5"', "c > 1.2")
LONG = ["1234567890123456789", "1234567890123456788"]

READ = [
    (TYPED, NUMBER, "REAL", quoted("1.1", "1.1000001", "188.92188", "NaN", None), [1, 0, 4, 2, 2]),
    (ALL, NUMBER, "FLOAT8", ["1.1", "1.1000000000000003", "1.100000023841858"], [1, 0, 0]),
    (ALL, NUMBER, "NUMERIC(20, 10)", ["1.1", "1.1000000001", None], [1, 0, 2]),
    (ALL, NUMBER, "SMALLINT", ["1", "2"], [1, 0]),
    (ALL, NUMBER, "TEXT", quoted("9", " 1e-3\xa0", "NA", "?", "", "None", "\u2014", "refused"),
     [0, 1, 2, 2, 2, 2, 2, 2]),
    (ALL, GROUPED, "NUMERIC(6, 3)", ["1.234", "1.199"], [1, 0]),
    (ALL, CODES, "FLOAT8", ["1", "7", "250.1", "250.10000000000002", "-9", None],
     [1, 2, 4, 0, 16, 16]),
    (TYPED, CODES, "REAL", quoted("1", "250.1", "NaN", "-NaN"), [1, 4, 16, 16]),
    (ALL, CODES, "NUMERIC(10, 2)", ["1", "7", "250.1", "2"], [1, 2, 4, 0]),
    (ALL, CODES, "BIGINT", [*LONG, "7"], [8, 0, 2]),
    (ALL, CODES, "TEXT", quoted("1", "1.0", "7", "007", "250.10", "-9", *LONG),
     [1, 1, 2, 2, 0, 16, 8, 0]),
    (ALL, CODES, "CHAR(8)", quoted("1", "007 "), [1, 2]),
    (("postgres",), bits('category {"ö", "a"}', 'c = "ö"'), "BYTEA", quoted("ö", "a"), [1, 0]),
    (ALL, TWINS, "TEXT", quoted("1.0", "01"), [1, 2]),
    (ALL, TRUTHS, "BOOLEAN", ["TRUE", "FALSE", None], [1, 2, 0]),
    (ALL, TRUTHS, "TEXT", quoted("True", "true", "2"), [1, 1, 0]),
    (TYPED, TRUTHS, "TEXT", quoted("1"), [0]),
    (ALL, BOOLEAN, "NUMERIC(3, 2)", ["1", "0", None], [1, 2, 0]),
    (ALL, BOOLEAN, "TEXT", quoted(" TRUE", "0", "n/a"), [1, 2, 0]),
    (ALL, LEVELS, "FLOAT8", ["9", "10", "11"], [0, 1, 4]),
    (ALL, LEVELS, "TEXT", quoted("10+ ", "10.0", "10.00"), [3, 1, 4]),
    (ALL, DATE, "DATE", quoted("2024-01-31", "2024-02-01", None), [0, 1, 4]),
    (ALL, DATE, "TIMESTAMP", quoted("2024-01-31 23:00:00.9", "2024-01-31 23:00:01"), [0, 2]),
    (ALL, DATE, "TEXT", quoted("2024-01-31T23:30-05:00", "2024-02", " 2024-01", "NaT"),
     [1, 1, 0, 4]),
    (ALL, TIME, "TIME", quoted("13:30:00.5", "13:30:01", "24:00:00"), [0, 1, 3]),
    (ALL, TIME, "TEXT", quoted("9:05", "14:00+09:00", "-"), [0, 1, 4]),
    (ALL, SPAN, "FLOAT8", ["86400.1", "86400.10000000002", "-3600", None], [0, 1, 2, 4]),
    (TYPED, SPAN, "FLOAT8", ["'NaN'"], [4]),
    (TYPED, SPAN, "INTERVAL", quoted("1 day 00:00:00.1", "24:00:00.2", "-1 hour"), [0, 1, 2]),
    (ALL, SPAN, "TEXT", quoted("1 days 00:00:00.1", "2 days", "-1 days +23:00:00", "-3600", "NaT"),
     [0, 1, 2, 2, 4]),
]  # fmt: skip
UNREADABLE = [
    *((NUMBER, "TEXT", cell) for cell in quoted("many", "12%", "1,5", "3 kg")),
    (GROUPED, "TEXT", "'1.234'"),
    (BOOLEAN, "INTEGER", "2"),
    (DATE, "BIGINT", "1706745600"),
    (DATE, "FLOAT8", "2460341.5"),
    *((DATE, "TEXT", cell) for cell in quoted("01/02/2024", "2024-01-31 11:30 PM", "now", "13:00")),
    *((TIME, "TEXT", cell) for cell in quoted("1:30 PM", "25:00", "12:61", "2024-01-31 10:00")),
    (SPAN, "TEXT", "'1 month'"),
    (SPAN, "BIGINT", "3600000000000"),
    # Each may have been either of two texts.
    (TWINS, "INTEGER", "1"),
]


def test_columns_of_any_type(database):
    for dialects, model, sql_type, cells, right in READ:
        if database.dialect in dialects:
            database.store(sql_type, cells)
            assert database.points(model) == right, (sql_type, cells)


@allow_notes("have no values at all", "that training did not see", "has no zone")
def test_those_are_the_points_that_predict_gives_the_texts():
    for _, model, sql_type, cells, right in READ:
        if sql_type == "TEXT":
            assert model.points({"c": [cell[1:-1] for cell in cells]}).tolist() == right


def test_a_cell_that_cannot_be_read_stops_the_query_and_is_named(database):
    for model, sql_type, cell in UNREADABLE:
        database.store(sql_type, [cell])
        with pytest.raises(database.Error, match='column "c" needs') as error:
            database.points(model)
        assert cell.strip("'") in str(error.value)
    database.store("TEXT", quoted("2023-02-29"))
    with pytest.raises(database.Error, match="2023-02-29"):
        database.points(DATE)


def test_a_collation_that_ignores_case_is_overruled(database):
    if database.dialect == "postgres":
        blind = "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
        database.execute(f"CREATE COLLATION IF NOT EXISTS nocase ({blind})")
    elif database.dialect == "duckdb":
        database.execute("SET default_collation = 'nocase'")
    database.store("TEXT COLLATE nocase", quoted("a", "A", "na"))
    assert database.execute("SELECT COUNT(*) FROM data WHERE c = 'a'").fetchall() == [(2,)]
    assert database.points(bits('category {"a", "b"}', 'c = "a"', "c is missing")) == [1, 1, 0]
    assert database.points(bits('ordered {"a", "A"}', 'c = "a"', "c is missing")) == [1, 0, 2]


@pytest.mark.slow
@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_postgres_under_other_settings_and_types(database):
    database.execute("SET DateStyle = 'German'; SET standard_conforming_strings = off")
    database.store("TIMESTAMP", quoted("2024-01-31 23:30", "2024-02-01"))
    assert database.points(DATE) == [2, 1]
    database.store("TEXT", ["CHR(92)", "'a'"])
    assert database.points(bits(r'category {"\\", "a"}', r'c = "\\"')) == [1, 0]
    database.execute("CREATE DOMAIN pg_temp.code AS REAL")
    database.store("pg_temp.code", ["7", "250.1"])
    assert database.points(CODES) == [2, 4]


@pytest.mark.slow
@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_postgres_looks_one_row_up_by_its_index(database):
    database.store("REAL", ["1"])
    database.execute("CREATE INDEX ON data (row_id); SET enable_seqscan = off")
    query = NUMBER.export("sql", dialect="postgres", keep=["row_id"])
    plan = database.execute(f"EXPLAIN SELECT * FROM ({query}) AS scored WHERE row_id = 0")
    assert "Index Cond" in str(plan.fetchall())


@pytest.mark.slow
def test_more_columns_than_leave_room_for_their_texts(database):
    names = [f"c{index}" for index in range(540)]
    text = "".join(f"{name} > 13:30 +1\ncolumn {name}: time\n" for name in names[:2])
    text += "".join(f"{name} > 1 +1\ncolumn {name}: number\n" for name in names[2:])
    model = Model.from_text(
        f"hardlogic 2\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0\n{text}"
    )
    values = ["'9:05'", "'14:00'", *map(str, np.arange(538) % 3)]
    cells = ", ".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))
    database.execute(f"CREATE TEMP TABLE data AS SELECT 0 AS row_id, {cells}")
    assert database.points(model) == [1 + 538 // 3]


@pytest.mark.parametrize(
    ("names", "refused"),
    [(("a", "A"), ("sqlite", "duckdb")), (("é" * 32 + "1", "é" * 31 + "à"), ("postgres",))],
)
def test_names_that_an_engine_confuses_are_refused(names, refused):
    first, second = names
    head = "hardlogic 1\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0"
    columns = Model.from_text(
        f"{head}\n`{second}` > 1 +1\ncolumn `{first}`: number\ncolumn `{second}`: number"
    )
    zeros = (0, 0, 0)
    classes = replace(
        NUMBER, classes=(*names, "z"), positive=None, base=zeros, offsets=zeros,
        rule_points=(zeros,) * 3,
    )  # fmt: skip
    for model in (columns, classes):
        for dialect in set(ALL) - set(refused):
            model.export("sql", dialect=dialect)
        for dialect in refused:
            with pytest.raises(InputError, match="cannot tell the columns"):
                model.export("sql", dialect=dialect)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_sqlite_reads_a_date_once_however_many_rules_test_it(database):
    database.store("TEXT", quoted("2024-01-31"))
    calls = []
    database.connection.create_function("TRIM", 2, lambda text, _: calls.append(text) or text)
    assert database.points(bits("date", *(f"c > {year}-01-01" for year in (2023, 2024, 2025)))) == [
        3
    ]
    assert len(calls) == 1


def test_duckdb_s_loader_makes_booleans_of_yes_and_no(tmp_path):
    (path := tmp_path / "data.csv").write_text("row_id,c\n0,Yes\n1,No\n2,\n")
    database = Database("duckdb")
    database.connection.register("data", table := database.connection.read_csv(path))
    assert table.types[1] == "BOOLEAN"
    model = bits('category {"Yes", "No", "No phone"}', 'c = "Yes"', 'c = "No"', "c is missing")
    assert database.points(model) == model.points(path).tolist() == [1, 2, 4]

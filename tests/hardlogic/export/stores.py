"""The ways in which users keep a table. Each gives a model's points for a pandas frame."""

import csv
import sqlite3
from contextlib import closing

import duckdb
import polars as pl
import pyarrow as pa
import pytest


def _csv(frame, folder):
    frame.to_csv(path := folder / "data.csv", index=False)
    return path


def _parquet(frame, folder):
    frame.to_parquet(path := folder / "data.parquet")
    return path


def _in_polars(frame):
    """It has no zones that are offsets."""
    fixed = [name for name in _zoned(frame) if "/" not in str(frame[name].dt.tz)]
    return pl.from_pandas(frame.assign(**{n: frame[n].dt.tz_convert("UTC") for n in fixed}))


def _narrow(frame):
    return list(frame.select_dtypes("float32"))


def _zoned(frame):
    return list(frame.select_dtypes("datetimetz"))


def _for_sqlite(frame, model):
    """It knows offsets but no zones, so a column with an IANA zone is stored as its local time."""
    zones = {column.name: column.zone for column in model.circuit.columns if "/" in column.zone}
    named = [name for name in _zoned(frame) if name in zones]
    return frame.assign(**{n: frame[n].dt.tz_convert(zones[n]).dt.tz_localize(None) for n in named})


def query(connection, model, dialect, **options):
    rows = connection.execute(model.export("sql", dialect=dialect, keep="row", **options))
    return [row[2:] for row in sorted(rows.fetchall(), key=lambda row: int(row[0]))]


def pandas(model, frame, folder):
    return model.points(frame)


def nullable_pandas(model, frame, folder):
    return model.points(frame.convert_dtypes())


def polars(model, frame, folder):
    return model.points(_in_polars(frame))


def arrow(model, frame, folder):
    return model.points(pa.Table.from_pandas(frame))


def csv_file(model, frame, folder):
    return model.points(_csv(frame, folder))


def csv_by_polars(model, frame, folder):
    _in_polars(frame).write_csv(path := folder / "polars.csv")
    return model.points(path)


def parquet(model, frame, folder):
    return model.points(_parquet(frame, folder))


def xlsx(model, frame, folder):
    """A sheet has one type of number: a float32 goes in as its decimal, and a long code as text.
    So does a timestamp with a zone."""
    frame = frame.astype(dict.fromkeys(_zoned(frame), str))
    decimals = {name: frame[name].astype(str).astype(float) for name in _narrow(frame)}
    frame.assign(**decimals).astype({"account": str}).to_excel(
        folder / "data.xlsx", index=False, engine="openpyxl"
    )
    return model.points(folder / "data.xlsx")


def python_export(model, frame, folder):
    exec(model.export("python"), module := {})
    columns = {name: list(frame[name].array) for name in frame}
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return list(map(module["points"], rows))


def sqlite_to_sql(model, frame, folder):
    with closing(sqlite3.connect(":memory:")) as connection:
        _for_sqlite(frame, model).to_sql("data", connection, index=False)
        return query(connection, model, "sqlite", float32=_narrow(frame))


def sqlite_import(model, frame, folder):
    """As the shell's .import does it: every cell arrives as text, even an empty one."""
    frame = _for_sqlite(frame, model)
    columns = [
        f"{name} {'NUMERIC' if frame[name].dtype.kind in 'if' else 'TEXT'}" for name in frame
    ]
    with closing(sqlite3.connect(":memory:")) as connection, open(_csv(frame, folder)) as file:
        header, *rows = csv.reader(file)
        connection.execute(f"CREATE TABLE data ({', '.join(columns)})")
        connection.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(header))})", rows)
        return query(connection, model, "sqlite")


def _in_duckdb(model, table):
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Asia/Kathmandu'")
        connection.register("data", table(connection))
        return query(connection, model, "duckdb")


def duckdb_register(model, frame, folder):
    return _in_duckdb(model, lambda _: frame)


def duckdb_read_csv(model, frame, folder):
    return _in_duckdb(model, lambda connection: connection.read_csv(_csv(frame, folder)))


def duckdb_read_parquet(model, frame, folder):
    path = str(_parquet(frame, folder))
    return _in_duckdb(model, lambda connection: connection.read_parquet(path))


def postgres_to_sql(model, frame, folder, address):
    sqlalchemy = pytest.importorskip("sqlalchemy")
    engine = sqlalchemy.create_engine("postgresql+psycopg://", connect_args=address)
    with engine.connect() as connection:
        frame.to_sql("data", connection, index=False, if_exists="replace")
        connection.exec_driver_sql("SET TimeZone = 'Asia/Kathmandu'")
        points = query(connection.connection.driver_connection, model, "postgres")
        connection.exec_driver_sql("DROP TABLE data")
        connection.commit()
    engine.dispose()
    return points


def postgres_copy(model, frame, folder, address):
    types = {"float32": "REAL", "float64": "NUMERIC", "int64": "BIGINT", "bool": "BOOLEAN"}
    columns = [f'"{name}" {types.get(frame[name].dtype.name, "TEXT")}' for name in frame]
    with pytest.importorskip("psycopg").connect(**address) as connection:
        connection.execute(f"CREATE TEMP TABLE data ({', '.join(columns)})")
        with connection.cursor().copy("COPY data FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(_csv(frame, folder).read_bytes())
        return query(connection, model, "postgres")


LOCAL = [
    *(pandas, nullable_pandas, polars, arrow, csv_file, csv_by_polars, parquet, xlsx),
    *(python_export, sqlite_to_sql, sqlite_import),
    *(duckdb_register, duckdb_read_csv, duckdb_read_parquet),
]
POSTGRES = [postgres_to_sql, postgres_copy]

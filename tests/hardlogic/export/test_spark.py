"""The Spark dialect on a real local Spark."""

import numpy as np
import pandas as pd
import pytest

from ...notes import allow_notes
from ..random_models import points_by_hand, random_model
from . import engines, test_same_points
from .deployed import CARD, LIST_OF_THREE, SOME_ROWS, TARIFF, check_extras
from .test_cells import bits
from .test_sql import CODES, NUMBER

pytestmark = pytest.mark.slow
SETTINGS = {
    "spark.master": "local[1]",
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.sql.session.timeZone": "Asia/Kathmandu",
}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    builder = engines.on_java("pyspark.sql").SparkSession.builder
    folder = {"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark"))}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = builder.config(map=SETTINGS | folder).getOrCreate()
    yield session
    session.stop()


def store(spark, frame, path):
    frame.to_parquet(path, coerce_timestamps="us")
    spark.read.parquet(str(path)).createOrReplaceTempView("data")


def run(spark, model, **options):
    query = model.export("sql", dialect="spark", keep="row", **options)
    return [row.asDict() for row in sorted(spark.sql(query).collect())]


def points(spark, model, *cells):
    rows = ", ".join(f"({at}, {cell})" for at, cell in enumerate(cells))
    spark.sql(f"CREATE OR REPLACE TEMP VIEW data AS VALUES {rows} AS t (row, c)")
    return [row["points"] for row in run(spark, model)]


def every_kind_of_column(spark, folder):
    rng = np.random.default_rng(0)
    frame, rows = test_same_points.draw_table(rng)
    model = test_same_points.draw_model(rng, rows)
    frame = frame.astype({"rate": "float32", "clock": str})
    store(spark, frame, folder / "kinds.parquet")
    assert [[row["points"]] for row in run(spark, model)] == [
        points_by_hand(model, r) for r in rows
    ]


def shapes_probabilities_and_reasons(spark, folder):
    store(spark, pd.DataFrame(SOME_ROWS).rename_axis("row").reset_index(), folder / "rows.parquet")
    for model in (CARD, LIST_OF_THREE, TARIFF, random_model(101)):
        check_extras(lambda model=model, **options: run(spark, model, **options), model, SOME_ROWS)
    query = CARD.export("sql", dialect="spark", reasons=3)
    third = spark.sql(f"SELECT * FROM ({query}) WHERE reason_3_column = 'job'")
    ranked = CARD.column_reasons(SOME_ROWS, top=3)
    assert third.count() == sum(len(row) == 3 and row[2].column == "job" for row in ranked) > 0
    graded = random_model(1, graded=True)
    assert [row["points"] for row in run(spark, graded)] == graded.points(SOME_ROWS).tolist()


def cells_of_other_types(spark):
    assert points(spark, NUMBER, "1.1F", "188.92188F", "FLOAT('NaN')") == [1, 4, 2]
    assert points(spark, CODES, "7.00", "250.10", "-9.00") == [2, 4, 16]
    twins = bits('category {"a", "A"}', 'c = "a"')
    assert points(spark, twins, "'a' COLLATE UTF8_LCASE", "'A' COLLATE UTF8_LCASE") == [1, 0]
    dated = bits('date, zone "America/New_York"', "c > 2024-01-31")
    texts = ("'2024-02-01T04:59:59.9Z'", "'2024-01-31 21:00:00-08'", "'2024-02-01 00:30'")
    assert points(spark, dated, *texts) == [0, 1, 1]
    with pytest.raises(Exception, match=r'column "c" needs a date.*2023-02-29'):
        points(spark, dated, "'2023-02-29'")
    plain = bits("date", "c > 2024-01-31")
    assert points(spark, plain, "TIMESTAMP_NTZ '2024-02-01 00:30'") == [1]
    # A loader made an instant of this text, on the session's clocks.
    with pytest.raises(Exception, match="no TIMESTAMP unless"):
        points(spark, plain, "TIMESTAMP '2024-02-01 00:30'")


@allow_notes("have no values at all", "that training did not see")
def test_spark(spark, tmp_path):
    """One test, so that parallel workers start Spark only once."""
    every_kind_of_column(spark, tmp_path)
    shapes_probabilities_and_reasons(spark, tmp_path)
    spark.conf.set("spark.sql.ansi.enabled", "false")
    cells_of_other_types(spark)

"""A query with four reasons in a local Spark, with and without a filter on the fourth."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from hardlogic import RuleClassifier
from hardlogic.model.shapes import Shape

from .runner import Case, Record, table
from .versions import ROOT

NEEDS_DATA = False
_PASSES = 5
_SHAPES: tuple[Shape, ...] = ("rules", "scorecard")
_SETTINGS: dict[str, Any] = {
    "spark.master": "local[1]",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}


def cases(data: Path) -> Iterator[Case]:
    for shape in _SHAPES:
        for copies in (1, 100):
            yield f"{shape}/{copies}", partial(_measure, shape, copies)


@cache
def _spark() -> Any:
    from pyspark.sql import SparkSession

    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    return SparkSession.builder.config(map=_SETTINGS).getOrCreate()


def _measure(shape: Shape, copies: int) -> Record:
    spark, heart = _spark(), pd.read_csv(ROOT / "examples" / "heart.csv")
    model = RuleClassifier(shape=shape).fit(heart, "class").model_
    fourth = Counter(row[3].column for row in model.column_reasons(heart, top=4) if len(row) == 4)
    ((column, count),) = fourth.most_common(1)
    query = str(model.export("sql", dialect="spark", reasons=4))
    filtered = f"SELECT * FROM ({query}) WHERE reason_4_column = '{column}'"
    times: dict[str, list[float]] = {query: [], filtered: []}
    with TemporaryDirectory() as folder:
        pd.concat([heart] * copies, ignore_index=True).to_parquet(path := f"{folder}/heart.parquet")
        spark.read.parquet(path).createOrReplaceTempView("data")
        for _ in range(_PASSES):
            for text, own in times.items():
                start = time.perf_counter()
                spark.sql(text).write.format("noop").mode("overwrite").save()
                own.append(time.perf_counter() - start)
        found = spark.sql(filtered).count()
    return {
        "shape": shape,
        "rows": copies * len(heart),
        "unfiltered": median(times[query]),
        "filtered": median(times[filtered]),
        "right": found == copies * count,
        "spark": spark.version,
    }


def section(records: list[Record]) -> str:
    rows = [
        (
            f"`{r['shape']}`",
            f"{r['rows']:,}",
            f"{r['unfiltered']:.2f}",
            f"{r['filtered']:.2f}",
            f"{r['filtered'] / r['unfiltered']:.2f}",
            "yes" if r["right"] else "**no**",
        )
        for r in records
    ]
    header = ("shape", "rows", "unfiltered, s", "filtered, s", "ratio", "finds the right rows")
    return "\n\n".join(
        [
            "## Reasons in Spark",
            "A default model of the heart table, exported with four reasons, on copies of its rows "
            "in Parquet. The filter asks for the commonest fourth reason, and must find as many "
            "rows as `column_reasons` does. A time covers planning and computing every output. It "
            f"is the median of {_PASSES} passes on one thread of Spark {records[0]['spark']}.",
            table(header, rows),
        ]
    )

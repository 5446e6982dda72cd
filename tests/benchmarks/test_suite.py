"""The suite's folds and comparisons, on tables made here."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.suite import comparison, learners, speed, tables
from benchmarks.suite.comparison import BASE


@pytest.fixture
def data(tmp_path):
    (tmp_path / "suite").mkdir()
    x = pd.DataFrame({"n": np.arange(100), "text": ["a", "b"] * 50})
    x.assign(target=x.n // 50).to_csv(tmp_path / "suite" / "values.csv.gz", index=False)
    labels = {"class": np.where(x.n < 30, "no", "yes")}
    x.assign(**labels).to_csv(tmp_path / "suite" / "classes.csv.gz", index=False)
    return tmp_path


def test_the_last_columns_name_gives_the_task(data):
    assert tables.split_of(data, "values", 2).y.dtype == float
    split = tables.split_of(data, "classes", 2)
    assert np.bincount(split.y_test).tolist() == [6, 14]
    assert split.x["text"].dtype == "category"


def test_published_folds_keep_equal_rows_on_one_side(data):
    x = pd.DataFrame({"n": np.arange(200) % 50, "target": np.arange(200)})
    x.to_csv(data / "suite" / "copies.csv.gz", index=False)
    splits = [tables.split_of(data, "copies", fold, published=True) for fold in range(5)]
    assert sorted(np.concatenate([split.y_test for split in splits])) == list(range(200))
    assert not any(set(split.x.n) & set(split.x_test.n) for split in splits)
    development = tables.split_of(data, "copies", 0)
    assert set(development.x.n) & set(development.x_test.n)


def test_a_peer_gets_the_reported_folds_of_the_tasks_it_has(data):
    cases = dict(learners.cases(data))
    assert [case for case in cases if case.startswith("RIPPER/")] == [
        f"RIPPER/classes/{fold}" for fold in (0, 1, 2)
    ]
    record = cases["CART/values/2"]()
    assert record["quality"] > 50
    assert record["library"].startswith("scikit-learn ")


def test_differences_pair_the_same_fits():
    found = [
        (BASE, "a", 2, 80), (BASE, "a", 3, 60), (BASE, "b", 2, 90),
        ("normal", "a", 2, 79), ("normal", "b", 2, 87), ("RIPPER", "a", 2, 70),
    ]  # fmt: skip
    rest = {"task": "binary", "rules": 1, "literals": 1, "cpu_s": 1}
    keys = ("learner", "set", "fold", "quality")
    records = [dict(zip(keys, row, strict=True)) | rest for row in found]
    page = comparison.section([r | {"rows": 500 if r["set"] == "a" else 5000} for r in records])
    assert "| ΔAUC vs. tuned LightGBM | 1 large table | 1 small table |" in page
    assert "| hardlogic's default | 2 | -2.00 ± 1.00 | -3.00 | -1.00 | b -3.0 |" in page
    assert "| RIPPER | 1 | -10.00 |  | -10.00 | a -10.0 |" in page
    assert "| RIPPER | +9.00 |  |" in page


def test_a_time_is_given_with_compiling_and_without():
    fit = {"rows": 500, "LightGBM": 0.5} | dict.fromkeys(("quick", "graded", "wide"), (1, 1))
    times = {"a": [6, 2], "b": [9, 3], "c": [7, 1]}
    page = speed.section([fit | {"set": name, "normal": own} for name, own in times.items()])
    assert "| hardlogic's default | 7.0 (14×) | 2.0 (4×) | b 9 |" in page

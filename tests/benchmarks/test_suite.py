"""The suite's folds and comparisons, on tables made here."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.suite import comparison, learners, speed, tables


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


def test_a_peer_gets_the_reported_folds_of_the_tasks_it_has(data):
    cases = dict(learners.cases(data))
    assert [case for case in cases if case.startswith("RIPPER/")] == [
        f"RIPPER/classes/{fold}" for fold in (2, 3, 4)
    ]
    record = cases["CART/values/2"]()
    assert record["quality"] > 50
    assert record["library"].startswith("scikit-learn ")


def test_differences_pair_the_same_fits():
    found = [
        ("LightGBM", "a", 2, 80), ("LightGBM", "a", 3, 60), ("LightGBM", "b", 2, 90),
        ("normal", "a", 2, 79), ("normal", "b", 2, 87), ("RIPPER", "a", 2, 70),
    ]  # fmt: skip
    rest = {"task": "binary", "rules": 1, "literals": 1, "cpu_s": 1}
    keys = ("learner", "set", "fold", "quality")
    page = comparison.section([dict(zip(keys, row, strict=True)) | rest for row in found])
    assert "| normal | 2 | 2 | 83.00 | -2.00 ± 1.00 | b -3.0 |" in page
    assert "| RIPPER | 1 | 1 | 70.00 | -10.00 | a -10.0 | +9.00 |" in page


def test_a_time_is_given_with_compiling_and_without():
    fit = {"LightGBM": [0.5, 0.5], "quick": [1, 1]}
    times = {"a": [6, 2], "b": [9, 3], "c": [7, 1]}
    page = speed.section([fit | {"set": name, "normal": own} for name, own in times.items()])
    assert "| normal | 7.00 | 2.00 | b 9.0 |" in page

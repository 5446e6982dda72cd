import math

import pytest

from hardlogic import DataWarning, InputError

from ..random_models import text_model

MODEL = text_model("age > 40 +20", 'age > 20 and job = "a" -10')
TABLE = {"age": [10, 30, 50, 60], "job": list("aaab"), "y": ["no", "no", "yes", "no"]}


def test_the_rule_table_by_hand():
    assert MODEL.rule_table(TABLE).to_dict("list") == {
        "rule": ["age > 40", 'age > 20 and job = "a"'],
        "points": [20, -10],
        "favours": ["yes", "no"],
        "literals": [1, 2],
        "coverage": [0.5, 0.5],
        "precision": [0.5, 0.5],
    }
    with pytest.raises(InputError, match="no training counts"):
        MODEL.rule_table()


def test_the_papers_measures_by_hand():
    assert MODEL.quality(TABLE, ["no", "no", "yes", "yes"]) == pytest.approx(
        {
            "rule_accuracy": 0.75,
            "rule_coverage": 0.5,
            "rule_diversity": 2 / 3,
            "rule_length": 1.5,
            "log_connections": math.log(4),
        }
    )
    assert set(text_model().quality(TABLE).values()) == {None}


def test_predict_warns_of_unseen_categories_and_empty_rows():
    with pytest.warns(DataWarning, match='did not see, in 1 row.*"z"'):
        MODEL.predict({"age": [1, 2], "job": ["a", "z"]})
    with pytest.warns(DataWarning, match="1 row.* no values at all, the first at row 1"):
        MODEL.predict({"age": [None, None], "job": [None, None], "debt": [3, None]})


def test_a_model_renders_as_text_in_a_notebook():
    assert "age &gt; 40" in MODEL._repr_html_()

"""Models of each shape, and the check of a query's probabilities and reasons."""

import math

import numpy as np
import pytest

from hardlogic import Model

from ..random_models import ROWS

_COLUMNS = """
column x: number, codes {-7}
column `2 fast`: number
column job: category {"a=True", "it's", "größe\\nklein"}
column `and`: boolean
"""
_TWO = 'predict y: "yes" if points > 2, else "no"'


def _model(head, shape, rules):
    return Model.from_text(f"hardlogic 2\n{head}\nshape {shape}\n{rules}{_COLUMNS}")


CARD = _model(
    _TWO,
    "scorecard",
    """scale 8, origin 1.5
    base 3
    x <= 0.1 +7
    0.1 < x < 3 -2
    x = 3 +1
    x = -7 -9
    x is missing -4
    job = "it's" +5
    job is missing -4
    not (job in {"it's", "a=True"}) and not (job is missing) -1
    `and` = true +3
    `and` is missing -6""",
)
SCORE = _model(
    _TWO, "score", 'scale 1\nx > 0.1 +2\nnot (x > 3) +1\njob != "it\'s" +1\n`and` = false +2'
)
LIST = _model(
    _TWO,
    "list",
    """scale 10
    if x > 0.1 and job != "it's" then "yes" +26
    else if `and` = true or `2 fast` is missing then "no" -9
    else if x = -7 then "yes" +4
    else "no" -1""",
)
LIST_OF_THREE = _model(
    'predict y: most points of "a", "b", "c"',
    "list",
    """scale 10
    if x > 0.1 and `and` = true then "b" -> "b" +9, "c" +2
    else if job = "it's" then "c" -> "a" -3, "c" +5
    else "a" -> "a" +4""",
)
SHAPED = [CARD, SCORE, LIST, LIST_OF_THREE]
_BINS = 'x <= 0.1 +3\n0.1 < x < 3 +9\nx >= 3 -20\nx is missing -4\njob = "it\'s" +5'
_RULES = 'base -4\nx > 0.1 and job != "it\'s" +11\n`and` = true -6\n`2 fast` is missing +2'
_SURVIVAL = "predict hazard of died over years: exp(points / scale)\nbaseline {1: 0.1, 5: 0.25}"


def _linked(head, shape, rules, columns=_COLUMNS):
    return Model.from_text(f"hardlogic 3\n{head}\nshape {shape}\n{rules}{columns}")


TARIFF = _linked(
    "predict y per years: exp((points - origin) / scale)\nloss poisson",
    "scorecard",
    f"scale 10, origin 2\nbase 1\n{_BINS}",
    _COLUMNS.replace("codes {-7}", "codes {-7}, peak"),
)
COST = _linked("predict y: exp(points / scale)\nloss gamma", "rules", f"scale 7\n{_RULES}")
FLOORED = _linked("predict y: max(0, points / scale)", "rules", f"scale 7\n{_RULES}")
FLOORED_CARD = _linked("predict y: max(0, points / scale)", "scorecard", f"scale 7\n{_BINS}")
HAZARD = _linked(_SURVIVAL, "score", 'scale 4\nx > 0.1 +2\njob != "it\'s" +1\n`and` = false +3')
# Each model with its prediction as a function of the points.
LINKED = {
    "tariff": (TARIFF, lambda points: math.exp((points - 2) / 10)),
    "cost": (COST, lambda points: math.exp(points / 7)),
    "floored": (FLOORED, lambda points: max(0, points / 7)),
    "floored card": (FLOORED_CARD, lambda points: max(0, points / 7)),
    "hazard": (HAZARD, lambda points: math.exp(points / 4)),
}
SOME_ROWS = ROWS[::13]
HOSTILE = '\'); DROP TABLE data; -- \\\n*/ ${x} "é" %s `\v\a'
WORDING = {
    "x": ("R'1", HOSTILE),
    "job": "Job",
    "job is missing": ("R2", "No job"),
    "and": ("R3", ""),
}


def check_predictions(found, model, rows):
    """They are exact, but for the last digits of an exponential."""
    right = model.predict(rows).tolist()
    assert list(found) == (pytest.approx(right, rel=1e-14) if model.link == "log" else right)


def check_extras(run, model, rows, top=3, to=None, wording=WORDING):
    """`run` takes the options of an export, and gives the query's rows in order, as dicts."""
    found = run(probabilities=bool(model.classes), reasons=top, reasons_to=to, wording=wording)
    check_predictions([row["prediction"] for row in found], model, rows)
    if model.classes:
        chances = [[row[f"p_{label}"] for label in model.classes] for row in found]
        np.testing.assert_allclose(chances, model.predict_proba(rows), rtol=1e-12, atol=1e-300)
    worded, plain = (model.column_reasons(rows, top, to=to, wording=w) for w in (wording, None))
    assert any(worded)
    for row, reasons, facts in zip(found, worded, plain, strict=True):
        right = [
            (x.column, x.points, x.code or None, None if x.text == fact.text else x.text)
            for x, fact in zip(reasons, facts, strict=True)
        ]
        fields = ("column", "points", "code", "text")
        given = [tuple(row.get(f"reason_{n + 1}_{field}") for field in fields) for n in range(top)]
        assert given == right + [(None,) * 4] * (top - len(right))

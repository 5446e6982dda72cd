"""PMML on two independent evaluators, PMML4S and JPMML-Evaluator."""

import math
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest

from hardlogic import InputError, Model
from hardlogic.table.columns import Column
from hardlogic.table.conditions import OneOf

from ...notes import allow_notes
from ..random_models import ROWS_2, random_model, random_regression
from . import engines
from .deployed import (
    CARD,
    HAZARD,
    LINKED,
    LIST,
    SCORE,
    SHAPED,
    SOME_ROWS,
    TARIFF,
    WORDING,
    check_predictions,
)
from .test_cells import bits
from .test_exports import TEXTS, model_of

DATED_CARD = Model.from_text("""hardlogic 2
predict y: true if points > 0, else false
shape scorecard
scale 3
base 0
grade > "low" +1
grade is missing +2
`picked up` <= 2024-02-28 +4
weekday(`picked up`) > "Thu" +8
month(`picked up`) = "Dec" -16
month(`picked up`) is missing -32
time(`picked up`) >= 18:00 +64
column grade: ordered {"low", "it's 10+", "7", "top"}
column `picked up`: date
""")


def cases():
    for model in (*SHAPED, *map(random_model, range(100, 105)), random_regression(7)):
        yield model, SOME_ROWS[::3]
    for model, _ in LINKED.values():
        yield model, SOME_ROWS[::3]
    yield random_model(1, graded=True), SOME_ROWS[::3]
    yield random_model(0, format_2=True), ROWS_2[::71]
    yield DATED_CARD, ROWS_2[::37]
    columns = [Column(text, "category", tuple(TEXTS)) for text in TEXTS]
    points = list(map(tuple, np.eye(len(TEXTS), dtype=int).tolist()))
    awkward = model_of(columns, [OneOf(text, (text,)) for text in TEXTS], points, tuple(TEXTS))
    yield awkward, [dict.fromkeys(TEXTS, text) for text in [*TEXTS, "?", None]]
    yield model_of([Column("x", "number")], [], []), SOME_ROWS[:1]


def inputs(model, document, rows):
    """In the units that the document names."""
    names = {column.name for column in model.circuit.columns}
    fields = ElementTree.fromstring(document).findall(".//{*}DataField")[:-1]
    assert names >= {field.get("name") for field in fields}
    cells = {
        field.get("name"): engines.given(model, field.get("displayName", field.get("name")), rows)
        for field in fields
    }
    return [{name: own[at] for name, own in cells.items()} for at in range(len(rows))]


def check(model, rows, found):
    def column(name):
        # An output gives way to an input of the same name.
        return [row.get(f"{name}_", row.get(name)) for row in found]

    check_predictions(column("prediction"), model, rows)
    names = ["points"] if len(model.base) == 1 else [f"points_{c}" for c in model.classes]
    assert np.array_equal(np.ravel(list(map(column, names)), "F"), model.points(rows).ravel())
    if model.classes:
        chances = [column(f"p_{label}") for label in model.classes]
        np.testing.assert_allclose(np.transpose(chances), model.predict_proba(rows), rtol=1e-12)


REASONS = [
    (CARD, SOME_ROWS[::3], "yes", WORDING),
    (CARD, SOME_ROWS[1::3], "no", None),
    (SCORE, SOME_ROWS[::3], "yes", WORDING | {"x is missing": ("R4", "")}),
    (SCORE, SOME_ROWS[1::3], "no", WORDING),
    (CARD, SOME_ROWS[::3], "yes", {"x": ("R1", ""), "job": ("R1", "")}),
    (TARIFF, SOME_ROWS[::3], None, None),
    (HAZARD, SOME_ROWS[::3], None, WORDING),
    (DATED_CARD, ROWS_2[::37], True, {"picked up is missing": ("R5", "")}),
]


def check_reasons(load, model, rows, to, wording):
    evaluate = load(document := model.export("pmml", reasons=3, reasons_to=to, wording=wording))
    found = [dict(evaluate(row)) for row in inputs(model, document, rows)]
    check(model, rows, found)
    for row, right in zip(
        found, model.column_reasons(rows, 3, to=to, wording=wording), strict=True
    ):
        codes = [reason.code or reason.column for reason in right]
        assert [row[f"reason_{n}_code"] for n in (1, 2, 3)] == codes + [None] * (3 - len(codes))


@pytest.fixture(params=["pypmml", "jpmml_evaluator"])
def load(request):
    """Turns a document into a function of one row. Each evaluator has a process of its own."""
    library = engines.on_java(request.param)
    if request.param == "pypmml":
        yield lambda document: library.Model.fromString(document).predict
        library.Model.close()
        return
    backend = library.make_backend("py4j")

    def load(document):
        evaluator = library.make_evaluator(document.encode(), backend).verify()
        # Otherwise the Python wrapper hides a NaN from the evaluator.
        return partial(evaluator.evaluate, nan_as_missing=False)

    yield load
    backend.destroyGateway()


def check_cells(load):
    def points(model, *cells):
        evaluate = load(model.export("pmml"))
        return [evaluate({"c": cell})["points"] for cell in cells]

    for shape in ("rules", "score"):
        number = replace(bits("number, float32", "c <= 1.1", "c is missing"), shape=shape)
        assert points(number, float(np.float32(1.1)), 1.2, math.nan, "", None) == [1, 0, 2, 2, 2]
        boolean = replace(bits("boolean", "c = true", "c is missing"), shape=shape)
        assert points(boolean, True, False, math.nan, "", None) == [1, 0, 2, 2, 2]
        assert points(boolean, "TRUE", 0, 1.0) == [1, 0, 1]
        codes = replace(bits('category {"2", "007"}', 'c = "2"', "c is missing"), shape=shape)
        assert points(codes, "2.0", " 2\xa0", "007", " NA ", "", None) == [1, 1, 0, 2, 2, 2]


@pytest.mark.slow
@allow_notes("have no values at all", "that training did not see")
def test_an_evaluator_gives_the_same(load):
    for model, rows in cases():
        evaluate = load(document := model.export("pmml"))
        check(model, rows, [dict(evaluate(row)) for row in inputs(model, document, rows)])
    for case in REASONS:
        check_reasons(load, *case)
    check_cells(load)


def test_it_is_a_scorecard_where_the_shape_allows():
    def characteristics(model):
        found = ElementTree.fromstring(model.export("pmml")).findall(
            "{*}Scorecard//{*}Characteristic"
        )
        return [each.get("name") for each in found]

    assert characteristics(CARD) == ["x", "job", "and"]
    assert len(characteristics(SCORE)) == SCORE.n_rules
    assert not characteristics(LIST)


def test_what_pmml_cannot_hold_is_refused():
    with pytest.raises(InputError, match="XML cannot"):
        replace(LIST, target="\x01").export("pmml")
    with pytest.raises(InputError, match="only for a scorecard"):
        LIST.export("pmml", reasons=1, reasons_to="yes")
    with pytest.raises(InputError, match="one direction"):
        CARD.export("pmml", reasons=1)
    with pytest.raises(InputError, match="32 bits"):
        replace(CARD, classes=(0, 2**40), positive=0).export("pmml")

import math
import sqlite3
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import hardlogic
from hardlogic import InputError, Model
from hardlogic.model.circuit import Builder
from hardlogic.table.columns import Column
from hardlogic.table.conditions import Compare, Missing, OneOf

from ...notes import allow_notes
from ..random_models import (
    DATED,
    DATED_ROWS,
    ROWS,
    ROWS_2,
    random_model,
    random_regression,
    text_model,
)
from ..tables import awkward_rows, loans
from . import engines
from .engines import HARDWARE, SOFTWARE, each

pytestmark = allow_notes("have no values at all", "that training did not see")

EVERY = each(*SOFTWARE, *HARDWARE)
SEEDS = [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 10))]
TEXTS = ["a=True", "class", "2 fast", "it's", '"; DROP TABLE data; --', "*/", "/*", "größe", "a\nb",
         "a\r\nb", "what??/", "back\\", "prediction", "points", "t0",
         "$name {0} :held0", "`x", "'''"]  # fmt: skip


def check(engine, model, rows, folder):
    classes, points = engine(model, rows, folder)
    assert list(classes) == model.predict(rows).tolist()
    assert np.array_equal(np.ravel(points), model.points(rows).ravel())


@cache
def shaped(shape):
    learner = hardlogic.RuleClassifier(effort="quick", shape=shape, max_rules=9)
    return learner.fit(*loans(noise=0.05)).model_


def model_of(columns, conditions, points, classes=("no", "yes")):
    builder = Builder(columns)
    zero = (0,) * len(points[0]) if points else (0,)
    return Model(
        target="*/ y\n",
        classes=classes,
        positive=classes[1] if len(classes) == 2 else None,
        circuit=builder.finish([builder.condition(condition) for condition in conditions]),
        rule_points=tuple(points),
        base=zero,
        offsets=zero,
        scale=10,
    )


@EVERY
@pytest.mark.parametrize("seed", SEEDS)
def test_random_models_on_every_kind_of_row(engine, seed, tmp_path):
    check(engine, random_model(seed + 100), ROWS, tmp_path)


@each(*SOFTWARE)
@pytest.mark.parametrize("seed", SEEDS[1:])
def test_graded_models(engine, seed, tmp_path):
    model = random_model(seed, graded=True)
    steps = np.arange(-8, 5, 11.5 / 512)
    rows = ROWS[::5] + [ROWS[-1] | {"x": x, "2 fast": x} for x in steps.tolist()]
    check(engine, model, rows, tmp_path)


@EVERY
def test_a_regression(engine, tmp_path):
    check(engine, random_regression(7), ROWS[::7], tmp_path)


@each(*SOFTWARE, engines.verilog, engines.aiger)
def test_levels_times_and_parts_of_dates(engine, tmp_path):
    model = random_model(0, format_2=True)
    assert len(model.circuit.tested) >= 3
    check(engine, model, ROWS_2[::11], tmp_path)


@each(*SOFTWARE)
def test_a_graded_regression_of_format_2_has_its_origin(engine, tmp_path):
    model = replace(random_model(5, True, True), classes=(), positive=None, offsets=(0,), scale=0.3)
    assert model.origin
    assert model.circuit.graded
    check(engine, model, ROWS_2[::11], tmp_path)


@EVERY
def test_dates(engine, tmp_path):
    check(engine, DATED, DATED_ROWS, tmp_path)


@EVERY
def test_awkward_names_stay_text(engine, tmp_path):
    columns = [Column(text, "category", tuple(TEXTS)) for text in TEXTS]
    conditions = [OneOf(text, (text,)) for text in TEXTS] + [Missing(TEXTS[0])]
    points = [tuple(row) for row in np.eye(len(conditions), len(TEXTS), dtype=int).tolist()]
    model = model_of(columns, conditions, [*points[:-1], points[3]], tuple(TEXTS))
    assert Model.from_text(str(model)) == model
    rows = [dict.fromkeys(TEXTS, text) for text in [*TEXTS, "CLASS", "?", None]]
    assert model.predict(rows).tolist()[: len(TEXTS)] == TEXTS
    check(engine, model, rows, tmp_path)


@each(*SOFTWARE)
def test_any_threshold_is_exact(engine, tmp_path):
    rng = np.random.default_rng(0)
    cuts = [5e-324, 1.7976931348623157e308, -(2.0**63), 1e22, 1e23, 0.1 + 0.2, 2.0**53 + 2]
    cuts += (rng.normal(size=30) * 10.0 ** rng.integers(-300, 300, 30)).tolist()
    cuts += [round(cut, index % 16) for index, cut in enumerate(rng.normal(size=60).tolist())]
    cuts = sorted(set(cuts))
    tests = [Compare("x", op, cut) for cut in cuts for op in (">", ">=")]
    model = model_of([Column("x", "number")], tests, [(1,)] * len(tests))
    near = [
        x for cut in cuts for x in (cut, *(math.nextafter(cut, s) for s in (-math.inf, math.inf)))
    ]
    check(engine, model, [{"x": x} for x in [*near, math.nan, None]], tmp_path)


@EVERY
def test_no_rules_and_the_largest_points(engine, tmp_path):
    rows = [{"x": x} for x in (0.0, 1.5, 9.0)]
    check(engine, model_of([Column("x", "number")], [], []), rows, tmp_path)
    tests = [Compare("x", ">", cut) for cut in range(4)]
    points = [(2**31 - 1, -(2**31) + 1, 5)] * 4
    check(engine, model_of([Column("x", "number")], tests, points, (1, 2, 3)), rows, tmp_path)


def deep_model():
    rng, layers = np.random.default_rng(0), []
    for depth in range(12):
        sources = np.array([rng.choice(40, 5, replace=False) for _ in range(40)]) + 40 * depth
        weights = rng.choice([-1, 1], (40, 5))
        bias = (weights < 0).sum(axis=1) - 2
        layers.append({"sources": sources, "weights": weights, "bias": bias, "parity": bias == 1})
    points = tuple(map(tuple, rng.integers(-9, 10, (40, 5)).tolist()))
    model = model_of([], [], [])
    model = replace(
        model,
        classes=tuple("abcde"),
        positive=None,
        base=(0,) * 5,
        offsets=(0, 3, 0, -4, 0),
        circuit=hardlogic.lower(layers, 40),
        rule_points=points,
    )
    names = [column.name for column in model.circuit.columns]
    return model, [
        dict(zip(names, row, strict=True)) for row in (rng.random((600, 40)) < 0.5).tolist()
    ]


@pytest.mark.slow
@EVERY
def test_a_deep_circuit_of_shared_gates(engine, tmp_path):
    model, rows = deep_model()
    assert len(set(model.predict(rows))) >= 4
    check(engine, model, rows[: 40 if engine in HARDWARE else 600], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [("-O1", "-march=native"), ("-O0", "-U__SSE2__", "-U__ARM_NEON")])
def test_bit_sliced_c_at_other_word_sizes(flags, tmp_path):
    check(lambda *given: engines.c(*given, flags), *deep_model(), tmp_path)


def test_sql_reads_a_named_table_and_fails_on_an_absent_column():
    connection, model = sqlite3.connect(":memory:"), text_model("age > 1.5 +2")
    connection.executescript(
        "CREATE TABLE \"my data\" (age); INSERT INTO \"my data\" VALUES ('2'), ('')"
    )
    cursor = connection.execute(model.export("sql", table="main.my data"))
    assert [entry[0] for entry in cursor.description] == ["prediction", "points"]
    assert cursor.fetchall() == [("yes", 2), ("no", 0)]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        connection.execute(text_model("debt > 1 +2").export("sql", table="my data"))
    connection.close()


@pytest.mark.parametrize(
    ("rule", "to", "options", "message"),
    [
        ("age > 1", "pyton", {}, 'did you mean "python"'),
        ("age > 1", "python", {"dialect": "sqlite"}, 'no option "dialect"'),
        ("age > 1", "sql", {"dialect": "oracle"}, "no dialect"),
        ("age > 1", "sql", {"keep": ["points"]}, "cannot keep"),
        ("age > 1", "sql", {"keep": ["AGE"]}, "cannot tell the columns"),
        ("age > 1", "sql", {"table": "a..b"}, "must be a name"),
        ("age > 1", "sql", {"keep": ["a\0"]}, "NUL"),
        ("age > 1", "sql", {"keep": ["\ud800"]}, "not valid Unicode"),
        ("age > 1", "sql", {"keep": ["Points"]}, "ignores case"),
        ("age > 1", "onnx", {"float32": ["agee"]}, 'did you mean "age"'),
        ("age > 1", "c", {"name": "a;b"}, "must be a letter"),
        ("ramp(age, 0, 1)", "verilog", {}, "graded"),
        ("ramp(age, 0, 1)", "aiger", {}, "graded"),
    ],
)
def test_what_cannot_be_exported_is_refused_and_nothing_is_written(
    rule, to, options, message, tmp_path
):
    with pytest.raises(InputError, match=message):
        text_model(f"{rule} +1").export(to, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


@EVERY
@pytest.mark.slow
@pytest.mark.parametrize("shape", ["scorecard", "score", "any", "list"])
@allow_notes("had one in every training row")
def test_every_shape(engine, shape, tmp_path):
    model = shaped(shape)
    table = awkward_rows(model.circuit.columns, model.circuit.nodes, 200)
    plain = ([float(x) if isinstance(x, float) else x for x in cells] for cells in table.values())
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*plain, strict=True)]
    check(engine, model, rows, tmp_path)

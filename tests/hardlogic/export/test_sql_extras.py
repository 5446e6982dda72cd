"""A query's layout, probabilities and reasons, and the dialects that no test can run."""

import re
from dataclasses import replace

import pytest
import sqlglot
from sqlglot import exp

from hardlogic import InputError, Model
from hardlogic.cli import main

from ...notes import allow_notes
from ..random_models import ROWS_2, random_model, random_regression, text_model
from . import engines
from .deployed import CARD, HAZARD, HOSTILE, LIST, SHAPED, SOME_ROWS, TARIFF, WORDING, check_extras
from .test_cells import bits


def check(database, model, rows, **options):
    database.execute("DROP TABLE IF EXISTS data")
    engines.store(database.connection, model, rows, "%s" if database.dialect == "postgres" else "?")

    def run(**options):
        query = model.export("sql", dialect=database.dialect, keep="row_id", **options)
        cursor = database.execute(query)
        names = [entry[0] for entry in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in sorted(cursor.fetchall())]

    check_extras(run, model, rows, **options)


@allow_notes("have no values at all", "that training did not see")
def test_every_shape(database):
    for model in SHAPED:
        check(
            database, model, SOME_ROWS[::3], top=5, to=model.classes[0] if model is CARD else None
        )


@allow_notes("have no values at all", "that training did not see")
def test_reasons_of_a_tariff_and_a_risk_score(database):
    for model in (TARIFF, HAZARD):
        check(database, model, SOME_ROWS[::3])


@pytest.mark.parametrize("seed", [2, *(pytest.param(s, marks=pytest.mark.slow) for s in (0, 1, 4))])
@allow_notes("have no values at all", "that training did not see")
def test_random_models(database, seed):
    rows = [row | {"id": None} for row in SOME_ROWS]
    model = random_model(seed + 100)
    check(database, model, rows, to=model.classes[1] if seed % 2 or seed == 4 else None)


@pytest.mark.slow
@allow_notes("have no values at all", "that training did not see")
def test_a_regression_parts_of_dates_and_extreme_odds(database):
    check(database, random_regression(7), SOME_ROWS, wording=None)
    check(database, random_model(0, format_2=True), ROWS_2[::11], wording={"picked up": "Date"})
    check(database, replace(CARD, scale=1e-90), SOME_ROWS[::3])
    large = tuple((points * 2**27,) for (points,) in CARD.rule_points)
    check(database, replace(CARD, rule_points=large), SOME_ROWS[::3])


def step(model, name):
    tree = sqlglot.parse_one(model.export("sql"), read="sqlite")
    return next(each for each in tree.ctes if each.alias == f"hardlogic_{name}")


def test_a_list_is_one_case_and_a_scorecard_one_for_each_column():
    assert [len(case.args["ifs"]) for case in step(LIST, "points").find_all(exp.Case)] == [3]
    assert [len(case.args["ifs"]) for case in step(CARD, "bins").find_all(exp.Case)] == [5, 3, 2]


@pytest.mark.parametrize("dialect", ["spark", "bigquery", "snowflake", "sqlserver"])
@allow_notes("cannot look up the zone")
def test_a_query_parses_and_users_text_stays_text(dialect):
    read = "tsql" if dialect == "sqlserver" else dialect
    extras = {"probabilities": True, "reasons": 2, "wording": WORDING}
    dated = bits('date, zone "Asia/Tokyo"', "c > 2024-01-31")
    exports = [(CARD, extras), (random_model(0, True, True), {}), (random_model(101), {})]
    trees = []
    for model, options in [*exports, (dated, {})]:
        query = model.export("sql", dialect=dialect, table="a.my data", **options)
        assert ("never been run" in query) == (dialect in ("snowflake", "sqlserver"))
        (tree,) = sqlglot.parse(query, read=read)
        assert {table.name for table in tree.find_all(exp.Table) if table.db} == {"my data"}
        trees.append(tree)
    texts = {node.name for node in trees[0].find_all(exp.Literal, exp.National)}
    # SQL Server gets a line break as a call, and sqlglot does not undo Spark's \u.
    start = re.split({"sqlserver": "\n", "spark": "{"}.get(dialect, "$"), HOSTILE)[0]
    assert any(text.startswith(start) for text in texts)


def test_sql_server_uses_no_test_as_a_value():
    """It has no Booleans, and nests CASE ten deep at most."""
    for seed in range(100, 104):
        query = random_model(seed).export("sql", dialect="sqlserver", reasons=1)
        tree = sqlglot.parse_one(query, read="tsql")
        assert not tree.find(exp.Boolean, exp.DPipe)
        for test in tree.find_all(exp.Predicate, exp.Connector, exp.Not):
            is_condition = isinstance(test.parent, exp.If) and test.arg_key == "this"
            assert is_condition or isinstance(test.parent, exp.Connector | exp.Not | exp.Paren)
        for paren in tree.find_all(exp.Paren):
            if isinstance(paren.unnest(), exp.Predicate | exp.Connector):
                assert isinstance(paren.parent, exp.If | exp.Connector | exp.Not | exp.Paren)
        assert max(map(_nesting, tree.find_all(exp.Case))) <= 10


def test_sql_server_gives_no_text_two_collations():
    tree = sqlglot.parse_one(CARD.export("sql", dialect="sqlserver"), read="tsql")
    assert not any(node.this.find(exp.Collate) for node in tree.find_all(exp.Collate))
    assert all(isinstance(node.this, exp.Collate) for node in tree.find_all(exp.StrPosition))


def test_bigquery_gets_names_that_it_allows():
    def export(*classes):
        model = replace(CARD, classes=classes, positive=classes[0])
        return model.export("sql", dialect="bigquery", probabilities=True)

    tree = sqlglot.parse_one(export("1.5", "<=2 (a)"), read="bigquery")
    assert tree.named_selects[-2:] == ["p_1_5", "p_<=2 _a_"]
    tree = sqlglot.parse_one(export("≥65 €", "größe"), read="bigquery")
    assert tree.named_selects[-2:] == ["p__65 _", "p_größe"]
    with pytest.raises(InputError, match="cannot tell"):
        export("1.5", "1,5")
    with pytest.raises(InputError, match="takes 300 characters in a name"):
        export("a" * 299, "b")


def test_bigquery_gets_no_query_that_is_too_long_for_it():
    wording = {"x": "a" * 300_000}
    assert CARD.export("sql", dialect="bigquery", reasons=1, wording=wording)
    with pytest.raises(InputError, match="bigquery takes 1,024,000"):
        CARD.export("sql", dialect="bigquery", reasons=2, wording=wording)


@pytest.mark.parametrize("dialect", ["sqlite", "spark", "sqlserver"])
def test_reasons_grow_linearly_even_if_an_engine_writes_every_step_out(dialect):
    def size(reasons):
        rules = "".join(f"c{at} > 1 +{at + 1}\ncolumn c{at}: number\n" for at in range(8))
        head = "hardlogic 2\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0"
        query = Model.from_text(f"{head}\n{rules}").export("sql", dialect=dialect, reasons=reasons)
        tree, sizes = sqlglot.parse_one(query, read=dialect.replace("sqlserver", "tsql")), {}

        def written_out(node):
            return sum(sizes.get(column.name, 1) for column in node.find_all(exp.Column))

        for select in (*tree.ctes, tree.expressions):
            roots = select if isinstance(select, list) else [select]
            for alias in (a for root in roots for a in root.find_all(exp.Alias, exp.PropertyEQ)):
                sizes[alias.alias or alias.name] = written_out(alias)
        assert sizes[f"reason_{reasons}_column"] > 8
        return sum(map(written_out, tree.expressions))

    assert size(6) - size(4) == size(4) - size(2)


def _nesting(case):
    return 1 + _nesting(outer) if (outer := case.find_ancestor(exp.Case)) else 1


def _with_classes(count):
    classes = ", ".join(map(str, range(count)))
    return Model.from_text(
        f"hardlogic 1\npredict y: most points of {classes}\nscale 1\nbase -> 0 +1\n"
        "x > 1 -> 1 +2\ncolumn x: number"
    )


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (random_regression(7), {"probabilities": True}, "no probabilities"),
        (text_model("ramp(age, 0, 1) +1"), {"reasons": 1}, "graded"),
        (CARD, {"reasons": 1.5}, "whole number"),
        (CARD, {"wording": {}}, "needs --reasons"),
        (CARD, {"reasons": 1, "reasons_to": "maybe"}, "no class"),
        (CARD, {"reasons": 1, "wording": {"jobs": "?"}}, "no column"),
        (CARD, {"reasons": 1, "keep": "reason_1_column"}, "cannot keep"),
        (CARD, {"dialect": "spark", "keep": "${x}"}, "setting"),
        (_with_classes(7), {"reasons": 1}, "up to 6 classes"),
    ],
)
def test_what_cannot_be_equal_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        model.export("sql", **options)


def test_the_flags(tmp_path):
    model, words, out = (str(tmp_path / name) for name in ("m.json", "words.csv", "q.sql"))
    CARD.save(model)
    (tmp_path / "words.csv").write_text("column,code,wording\njob,R1,Job\n")
    flags = ["--probabilities", "--reasons", "2", "--reasons-to", "yes", "--wording", words]
    assert not main(["export", model, "--to", "sql", "-o", out, *flags])
    options = {"reasons": 2, "reasons_to": "yes", "wording": {"job": ("R1", "Job")}}
    assert (tmp_path / "q.sql").read_text("utf-8") == CARD.export(
        "sql", probabilities=True, **options
    )

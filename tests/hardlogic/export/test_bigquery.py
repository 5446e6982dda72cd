"""BigQuery's dialect on the reference evaluator of ZetaSQL, the library that defines it."""

import numpy as np
import pytest
from sqlglot import exp

from ...notes import allow_notes
from ..random_models import ROWS_2, random_model
from . import engines
from .deployed import FLOORED, SHAPED, SOME_ROWS, TARIFF, check_extras
from .test_cells import bits
from .test_sql import CODES, NUMBER, SPAN, TRUTHS

pytestmark = pytest.mark.slow
_TYPES = {"DOUBLE PRECISION": "FLOAT64", "TEXT": "STRING", "TIMESTAMP": "DATETIME"}


class Evaluator:
    def __init__(self):
        self._api, types = engines.library("zetasql.api"), engines.library("zetasql.types")
        language = types.LanguageOptions.maximum_features()
        language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
        language.enabled_language_features.append(types.LanguageFeature.FEATURE_COLLATION_SUPPORT)
        functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
        self._catalog = self._api.CatalogBuilder("test").with_builtin_functions(functions).build()
        self._options = types.AnalyzerOptions(language_options=language)

    def run(self, model, rows, **options):
        """Each row maps the names of columns to SQL. The answers are dicts, in that order."""
        structs = (
            ", ".join([f"{at} AS row_id", *(f"{cell} AS `{name}`" for name, cell in row.items())])
            for at, row in enumerate(rows)
        )
        data = f"SELECT * FROM UNNEST([{', '.join(f'STRUCT({each})' for each in structs)}])"
        query = model.export("sql", dialect="bigquery", keep="row_id", **options)
        builder = self._api.PreparedQuery.builder().set_analyzer_options(self._options)
        builder.set_catalog(self._catalog).set_sql(f"WITH data AS ({data}) ({query})")
        with builder.prepare() as prepared:
            names = [column.name for column in prepared.columns]
            found = [map(_value, row.cell) for row in prepared.execute().content.table_data.row]
        return [dict(zip(names, row, strict=True)) for row in sorted(map(tuple, found))]

    def points(self, model, *cells):
        return [row["points"] for row in self.run(model, [{"c": cell} for cell in cells])]


def _value(cell):
    return next((value for _, value in cell.to_proto().ListFields()), None)


def as_sql(model, rows):
    def cell(column, value):
        text = exp.convert(None if value is None else str(value)).sql("bigquery")
        kind = engines.sql_type(column)
        return f"CAST({text} AS {_TYPES.get(kind, kind)})"

    columns = [c for c in model.circuit.columns if c.kind != "ignored" and not c.part]
    return [{c.name: cell(c, row[c.name]) for c in columns} for row in rows]


def models(evaluator):
    rows = SOME_ROWS[::7]
    for model in (*SHAPED, TARIFF, FLOORED, random_model(101)):
        table = as_sql(model, rows)
        check_extras(lambda m=model, t=table, **own: evaluator.run(m, t, **own), model, rows)
    for model, own in [
        (random_model(1, graded=True), rows),
        (random_model(0, format_2=True), ROWS_2[::143]),
    ]:
        found = evaluator.run(model, as_sql(model, own))
        assert [row["prediction"] for row in found] == model.predict(own).tolist()
        points = [[v for name, v in row.items() if name.startswith("points")] for row in found]
        assert np.array_equal(np.ravel(points), model.points(own).ravel())


def cells_of_other_types(points):
    assert points(NUMBER, "' 1.1'", "'refused'", "'188.92188'") == [1, 2, 4]
    assert points(bits("number, float32", "c <= 1.1"), "1.100000023841858", "1.2") == [1, 0]
    assert points(CODES, "NUMERIC '7.00'", "NUMERIC '250.10'", "NUMERIC '-9'") == [2, 4, 16]
    assert points(TRUTHS, "TRUE", "FALSE") == [1, 2]
    assert points(SPAN, "86400.2", "-3600.0") == [1, 2]
    dated = bits('date, zone "America/New_York"', "c > 2024-01-31")
    assert points(dated, "'2024-02-01T04:59:59.9Z'", "'2024-01-31 21:00:00-08'") == [0, 1]
    assert points(dated, *(f"TIMESTAMP '2024-02-01 0{hour}:00:00Z'" for hour in (4, 5))) == [0, 1]
    for model, cell in ((NUMBER, "'many'"), (SPAN, "3600"), (CODES, "1234567890123456789.0")):
        with pytest.raises(Exception, match='column "c" needs'):
            points(model, cell)


@allow_notes("have no values at all", "that training did not see")
def test_bigquery():
    """One test, since each process takes half a minute to compile the evaluator."""
    evaluator = Evaluator()
    models(evaluator)
    cells_of_other_types(evaluator.points)

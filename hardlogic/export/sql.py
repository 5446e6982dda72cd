"""One SELECT. It is written with placeholders, so users' text never passes through a parser."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from .._errors import InputError, excerpt, listing, suggestion
from .._optional import optional
from ..model.gates import inputs_of
from ..model.model import Model
from ..table.conditions import GRID
from .expressions import Language, chain
from .text import without_nul

DIALECTS = ("sqlite", "duckdb", "postgres")
# PostgreSQL allows 1,664 and SQLite 2,000.
_MOST_COLUMNS = 1600
_DAYS = dict.fromkeys(DIALECTS, "CAST(CAST({} AS DATE) - CAST('1970-01-01' AS DATE) AS DOUBLE)")
_DAYS["sqlite"] = "(JULIANDAY(SUBSTRING({}, 1, 10)) - JULIANDAY('1970-01-01'))"
_BOOLEAN = (
    "CASE WHEN LOWER(CAST({0} AS TEXT)) IN ('true', '1', '1.0') THEN 1"
    " WHEN LOWER(CAST({0} AS TEXT)) IN ('false', '0', '0.0') THEN 0 END"
)


class _SQL(Language):
    # NULL acts as false under AND, OR and WHEN, so only negation needs care.
    AND, OR, NOT, TRUE, FALSE = "AND", "OR", "(NOT COALESCE({}, FALSE))", "TRUE", "FALSE"
    IF, EQUALS = "CASE WHEN {test} THEN {then} ELSE 0 END", "="
    NO_NUMBER = NO_TEXT = "({} IS NULL)"

    def __init__(self, model: Model, dialect: str) -> None:
        super().__init__(model)
        self._dialect, self.sqlglot = dialect, optional("sqlglot", "the export to SQL")
        self.held: dict[str, Any] = {}
        # SQLite's parser has a short stack, so no sum may stand inside another gate.
        nodes = self.circuit.nodes
        inner = {abs(literal) for node in nodes for literal in inputs_of(node)}
        sums = {
            n for n in inner if inputs_of(gate := nodes[n - 1]) and not getattr(gate, "is_and", 0)
        }
        numbers = sorted(self.named.keys() | sums | inner & self.graded)
        self.named = {number: self.named.get(number, f"n{number}") for number in numbers}

    def hold(self, node: Any) -> str:
        self.held[name := f"held{len(self.held)}"] = node
        return f":{name}"

    def column(self, name: str) -> str:
        # With its table, since SQLite reads an unknown bare name in quotes as a text.
        column = self.sqlglot.exp.column(without_nul(name, "SQL"), "source", quoted=True)
        return self.hold(column)

    def typed(self, name: str) -> str:
        kind, x = self.circuit.tested[name].kind, self.column(name)
        if kind == "boolean":
            return _BOOLEAN.format(x)
        if kind == "category":
            return f"CAST({x} AS TEXT)" + " COLLATE BINARY" * (self._dialect == "sqlite")
        if self.circuit.tested[name].is_date:
            return _DAYS[self._dialect].format(x)
        if self._dialect == "sqlite":
            return f"CAST(NULLIF({x}, '') AS DOUBLE)"
        # These rank NaN above every number.
        return f"NULLIF(CAST({x} AS DOUBLE), CAST('NaN' AS DOUBLE))"

    def constant(self, value: Any) -> str:
        if isinstance(value, float):
            return f"CAST({self.number(value)} AS DOUBLE)"
        value = without_nul(value, "SQL") if isinstance(value, str) else value
        return self.hold(self.sqlglot.exp.convert(value))

    def integer(self, value: int) -> str:
        return f"CAST({value} AS BIGINT)" if self.largest >= 2**31 else str(value)

    def number(self, value: float) -> str:
        if float(value).is_integer() and abs(value) < 2**53:
            return str(int(value))
        return (
            _exact_in_sqlite(value) if self._dialect == "sqlite" else f"CAST('{value!r}' AS DOUBLE)"
        )

    def among(self, variable: str, words: Sequence[str]) -> str:
        texts = ", ".join(map(self.constant, words))
        return f"({variable} = {texts})" if len(words) == 1 else f"({variable} IN ({texts}))"

    def clip(self, level: str) -> str:
        return f"LEAST(GREATEST({level}, 0), {GRID})"

    def ramp(self, variable: str, low: float, high: float) -> str:
        share = f"({variable} - {self.number(low)}) / {self.number(high - low)}"
        level = f"{GRID} * ({share}) + 0.5"
        # SQLite may lack FLOOR, and only its CAST cuts a fraction off.
        level = level if self._dialect == "sqlite" else f"FLOOR({level})"
        past, inside = (">=", ">") if low < high else ("<=", "<")
        return (
            f"CASE WHEN {variable} {past} {self.number(high)} THEN {GRID} WHEN {variable} {inside}"
            f" {self.number(low)} THEN CAST({level} AS BIGINT) ELSE 0 END"
        )


def write(
    model: Model, *, dialect: str = "sqlite", table: str = "data", keep: Sequence[str] = ()
) -> str:
    dialect = "postgres" if dialect == "postgresql" else dialect
    if dialect not in DIALECTS:
        raise InputError(f"there is no dialect {excerpt(dialect)}; {suggestion(dialect, DIALECTS)}")
    sql, keep = _SQL(model, dialect), list(dict.fromkeys([keep] if isinstance(keep, str) else keep))
    points = ["points"] if len(model.base) == 1 else [f"points_{c}" for c in model.classes]
    _check(sql, dialect, keep, ["prediction", *points])
    exp, kept = sql.sqlglot.exp, [f"kept{index}" for index in range(len(keep))]
    scores = [f"score{index}" for index in range(len(points))]

    typed = [f"{sql.column(name)} AS {alias}" for name, alias in zip(keep, kept, strict=True)]
    typed += [f"{sql.typed(name)} AS {alias}" for name, alias in sql.variables.items()]
    parts = [exp.to_identifier(without_nul(part, "SQL"), quoted=True) for part in table.split(".")]
    if len(parts) > 3 or not all(table.split(".")):
        raise InputError(f"the table {excerpt(table)} must be a name, or schema.name")
    steps = [f"hardlogic_0 AS (SELECT {', '.join(typed) or '1 AS one'} FROM origin AS source)"]
    for depth, gates in enumerate(_by_depth(sql), 1):
        # Materialized, or the engine would copy a shared gate into every place that reads it.
        select = f"SELECT *, {', '.join(gates)} FROM hardlogic_{depth - 1}"
        steps.append(f"hardlogic_{depth} AS MATERIALIZED ({select})")
    sums = kept + [f"{sql.score(index)} AS {score}" for index, score in enumerate(scores)]
    inner = f"WITH {', '.join(steps)} SELECT {', '.join(sums)} FROM hardlogic_{len(steps) - 1}"
    shown = [f"CAST({s} AS DOUBLE) / {GRID}" if model.circuit.graded else s for s in scores]
    outer = ", ".join([*kept, _decision(sql, scores), *shown])

    query = sql.sqlglot.parse_one(f"SELECT {outer} FROM ({inner}) AS scored", read="postgres")
    origin = next(node for node in query.find_all(exp.Table) if node.name == "origin")
    for key, part in zip(("this", "db", "catalog"), reversed(parts), strict=False):
        origin.set(key, part)
    for node in list(query.find_all(exp.Placeholder)):
        node.replace(sql.held[node.name].copy())
    for node in list(query.find_all(exp.Paren)):
        operand = isinstance(node.parent, exp.Connector) and not isinstance(
            node.this, exp.Connector
        )
        if operand or (isinstance(node.parent, exp.If | exp.Coalesce | exp.Alias)):
            node.replace(node.this)
    names = zip(query.expressions, [*keep, "prediction", *points], strict=True)
    query.set("expressions", [exp.alias_(node, name, quoted=True) for node, name in names])
    return query.sql(dialect, pretty=True, max_text_width=100) + "\n"


def _check(sql: _SQL, dialect: str, keep: list[str], outputs: list[str]) -> None:
    if clashes := [name for name in keep if name in outputs]:
        raise InputError(f"cannot keep {listing(clashes)}: the output has a column of that name")
    spellings = defaultdict(list)
    for name in dict.fromkeys([*keep, *(column.name for column in sql.circuit.columns)]):
        spellings[name.encode().lower()].append(name)
    for names in spellings.values():
        if len(names) > 1 and dialect != "postgres" and set(names) & {*keep, *sql.variables}:
            raise InputError(f"{dialect} cannot tell the columns {listing(names)} apart")
    if (width := len(keep) + len(sql.variables) + len(sql.named)) > _MOST_COLUMNS:
        raise InputError(
            f"this model has {width:,} columns and shared gates, and a SELECT can hold "
            f"{_MOST_COLUMNS:,}; export it to C or ONNX"
        )


def _by_depth(sql: _SQL) -> list[list[str]]:
    """The named gates in steps, since a SELECT cannot read its own columns."""
    depth, steps = [0], defaultdict(list)
    for number, node in enumerate(sql.circuit.nodes, 1):
        below = max((depth[abs(literal)] for literal in inputs_of(node)), default=0)
        depth.append(below + (number in sql.named))
    for number, text in sql.definitions():
        steps[depth[number]].append(f"{text} AS {sql.reference(number)}")
    return [steps[level] for level in sorted(steps)]


def _decision(sql: _SQL, scores: list[str]) -> str:
    model, unit = sql.model, sql.circuit.unit
    labels = list(map(sql.constant, model.classes))
    if not labels:
        return f"CAST({scores[0]} AS DOUBLE){f' / {unit}' * (unit > 1)} / {sql.number(model.scale)}"
    if len(labels) == 2:
        beyond = ">" if model.positive == model.classes[1] else "<"
        test = f"{scores[0]} {beyond} {-model.offsets[0] * unit}"
        return f"CASE WHEN {test} THEN {labels[1]} ELSE {labels[0]} END"
    totals = [f"{s} + {o * unit}" if o else s for s, o in zip(scores, model.offsets, strict=True)]
    choices = (f"WHEN {total} THEN {label}" for total, label in zip(totals, labels, strict=True))
    return f"CASE {chain(',', totals, 'GREATEST({})')} {' '.join(choices)} END"


def _exact_in_sqlite(value: float) -> str:
    """SQLite may misread a decimal by one bit, but it divides exact integers correctly."""
    places = -int(Decimal(repr(value)).as_tuple().exponent)
    if 0 < places <= 15 and abs(digits := int(Decimal(repr(value)).scaleb(places))) < 2**53:
        return f"(CAST({digits} AS DOUBLE) / {10**places})"
    numerator, denominator = value.as_integer_ratio()
    zeros = (numerator & -numerator).bit_length() - 1
    shift, operator = (zeros, "*") if denominator == 1 else (denominator.bit_length() - 1, "/")
    factors = [2**62] * (shift // 62) + [2 ** (shift % 62)]
    return chain(operator, [f"CAST({numerator >> zeros} AS DOUBLE)", *map(str, factors)])

"""One SELECT, in steps: it reads the cells, runs the shared gates, adds the points and decides."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .._errors import InputError, excerpt, listing, note, suggestion
from .._literals import quote
from ..model.losses import Wording
from ..model.plain import PlainModel
from ..table.cells.durations import DURATION_STYLE
from ..table.cells.zones import fixed_offset
from ..table.conditions import GRID
from ..table.labels import Label
from . import sql_points, sql_reasons
from .dialects import DIALECTS, Dialect
from .float32 import for_float32
from .reason_options import check_reasons
from .spellings import is_dated
from .sql_cells import Cells
from .sql_language import SQL
from .sql_points import Steps
from .text import comment, formula_lines, title

# PostgreSQL allows 1,664 and SQLite 2,000.
_MOST_COLUMNS = 1600
_OTHER_NAMES = {"postgresql": "postgres", "tsql": "sqlserver", "mssql": "sqlserver"}
# Later steps read the columns of these many times.
_COMPUTED_ONCE = ("gates", "shares", "losses", "ranks")


def write(
    model: PlainModel,
    *,
    dialect: str = "sqlite",
    table: str = "data",
    keep: Sequence[str] = (),
    float32: Sequence[str] = (),
    probabilities: bool = False,
    reasons: int = 0,
    reasons_to: Label | None = None,
    wording: Wording | None = None,
) -> str:
    if (dialect := _OTHER_NAMES.get(dialect, dialect)) not in DIALECTS:
        raise InputError(f"there is no dialect {excerpt(dialect)}; {suggestion(dialect, DIALECTS)}")
    if probabilities and model.is_regression:
        raise InputError("a regression has no probabilities")
    check_reasons(reasons, reasons_to, wording)
    sql = SQL(for_float32(sql_points.as_printed(model), float32), DIALECTS[dialect])
    keep = list(dict.fromkeys([keep] if isinstance(keep, str) else keep))
    kept = {name: f"kept{index}" for index, name in enumerate(keep)}

    cells = Cells(
        sql, len(keep) + 4 * len(sql.variables) + 2 <= _MOST_COLUMNS, all_gaps=bool(wording)
    )
    steps = {"stored": [f"source.{sql.name(name)} AS {kept[name]}" for name in keep] + cells.stored}
    steps |= {f"texts{index}": ["*", *texts] for index, texts in enumerate(cells.helpers, 1)}
    steps |= {"values": [*kept.values(), *cells.values]} | sql_points.gate_steps(sql)
    steps |= sql_points.point_steps(sql, model, ["*"] if reasons else [*kept.values()])
    outputs = {"prediction": sql_points.decision(sql)}
    points = ["points"] if len(model.base) == 1 else [f"points_{c}" for c in model.classes]
    for name, score in zip(points, sql_points.score_names(model), strict=True):
        outputs[name] = f"{sql.double(score)} / {GRID}" if sql.circuit.graded else score
    if probabilities:
        more, chances = sql_points.probabilities(sql)
        steps |= more
        outputs.update(zip((f"p_{c}" for c in model.classes), chances, strict=True))
    if reasons:
        more, found = sql_reasons.reasons(sql, model, reasons, reasons_to, wording)
        steps, outputs = steps | more, outputs | found
    _check(sql, table, keep, list(outputs))
    _check_width(steps)

    source = ".".join(map(sql.name, table.split("."))) + " AS source"
    clauses = ", ".join(_clauses(sql, steps, source, len(kept)))
    outputs = {sql.dialect.output_name(name): value for name, value in outputs.items()}
    shown = [f"{value} AS {sql.name(name)}" for name, value in (kept | outputs).items()]
    header = "\n * ".join([title(model), *formula_lines(model), *map(comment, _caveats(sql))])
    last = _select(shown, f"hardlogic_{[*steps][-1]}", "")
    query = f"/* {header}\n */\nWITH {clauses}\n{last}\n"
    if len(query) > (longest := sql.dialect.longest_query or len(query)):
        raise InputError(
            f"this query has {len(query):,} characters, and {dialect} takes {longest:,}; ask for "
            "fewer reasons or rules, or export the model to ONNX"
        )
    return query


def _clauses(sql: SQL, steps: Steps, source: str, n_kept: int) -> Iterator[str]:
    """Each step reads the one before. Left alone, an engine copies a step's expressions into every
    place that reads them, so each is told not to where that would cost much."""
    costly = any(c.whole_range or c.written == DURATION_STYLE for c in sql.circuit.tested.values())
    dialect = sql.dialect
    for step, columns in steps.items():
        # The steps that follow the points read them many times too.
        once = step.startswith(_COMPUTED_ONCE) or (step == "points" and step != [*steps][-1])
        passed = columns[: 1 if columns[:1] == ["*"] else n_kept]
        joined = step == "values" or (once and not dialect.materialized)
        if joined and dialect.lateral and (own := columns[len(passed) :]):
            source += dialect.lateral.format(columns=",".join(f"\n    {each}" for each in own))
            columns = passed if passed == ["*"] else [*passed, "once.*"]
        if costly and step.startswith(("texts", "values")):
            source += dialect.fence
        select = _select(columns or ["1 AS one"], source, "  ")
        source = f"hardlogic_{step}"
        yield f"{source} AS {dialect.materialized * once}(\n{select}\n)"


def _select(columns: list[str], source: str, indent: str) -> str:
    listed = ",".join(f"\n{indent}  {column}" for column in columns)
    return f"{indent}SELECT{listed}\n{indent}FROM {source}"


def _caveats(sql: SQL) -> list[str]:
    lines = ["A cell that cannot be read stops the query.", *sql.dialect.caveats]
    columns = sql.circuit.tested.values()
    for name, zone in {c.input_name: c.zone or "UTC" for c in columns if is_dated(c)}.items():
        if sql.dialect.in_zone or fixed_offset(zone) is not None:
            lines.append(f"In {quote(name)}, a timestamp with a zone is read in {zone}.")
            continue
        lines.append(f"Store {quote(name)} as the time in {zone}, without an offset.")
        note(
            f"{sql.dialect.name} cannot look up the zone {zone}, so the query stops at a timestamp "
            f"with an offset in column {excerpt(name)}; store the local time without one"
        )
    return lines


def _check(sql: SQL, table: str, keep: list[str], outputs: list[str]) -> None:
    if table.count(".") > 2 or not all(table.split(".")):
        raise InputError(f"the table {excerpt(table)} must be a name, or schema.name")
    if clashes := [name for name in keep if name in outputs]:
        raise InputError(f"cannot keep {listing(clashes)}: the output has a column of that name")
    read = {*keep, *(column.input_name for column in sql.circuit.tested.values())}
    _check_names(sql.dialect, [*keep, *(column.input_name for column in sql.circuit.columns)], read)
    _check_names(sql.dialect, [*keep, *outputs], {*outputs})


def _check_width(steps: Steps) -> None:
    width = 0
    for columns in steps.values():
        width = len(columns) + (width - 1) * (columns[:1] == ["*"])
        if width > _MOST_COLUMNS:
            raise InputError(
                f"this query needs {width:,} columns, shared gates and terms of reasons, and a "
                f"SELECT can hold {_MOST_COLUMNS:,}; export the model to C or ONNX"
            )


def _check_names(dialect: Dialect, names: Iterable[str], used: set[str]) -> None:
    spellings = defaultdict[str, list[str]](list)
    for name in dict.fromkeys(names):
        if name in used and len(name) > (dialect.longest_name or len(name)):
            raise InputError(
                f"{dialect.name} takes {dialect.longest_name} characters in a name, and "
                f"{excerpt(name)} has {len(name):,}; rename a column or a class"
            )
        start = dialect.output_name(name).encode()[: dialect.name_bytes]
        spellings[(start.lower() if dialect.folds_case else start).decode(errors="ignore")] += [
            name
        ]
    for alike in spellings.values():
        if len(alike) > 1 and used.intersection(alike):
            why = "ignores case" if dialect.folds_case else f"keeps {dialect.name_bytes} bytes"
            why += " and takes few symbols" if dialect.in_names else ""
            raise InputError(
                f"{dialect.name} cannot tell the columns {listing(alike)} apart, since it {why} "
                "in a name; rename a column or a class"
            )

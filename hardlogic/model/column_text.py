"""Columns in the text form: their names, their values, and the lines that declare them."""

from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple, get_args

from .._errors import InputError, excerpt, listing, suggestion
from .._literals import quote
from ..table.cells.arrays import NARROW_TYPES
from ..table.cells.dates import ISO, Part
from ..table.cells.times import TIME_STYLE
from ..table.columns import Column
from .tokens import Clock, Cursor, name_text

WIDTH = 100
TRENDS = {"increasing": 1, "decreasing": -1, "peak": 2, "valley": -2}
# The kinds of the text form that are numbers inside, and how each is written unless it says.
_NUMERIC = {"number": "", "date": ISO, "time": TIME_STYLE, "ordered": ""}
_TEXTS = ("written", "zone")
_OPTIONS = ("codes", "missing", *_TEXTS, *NARROW_TYPES)
# The words that stand alone, each with its field and its value.
_FLAGS = {word: ("trend", sign) for word, sign in TRENDS.items()} | {
    word: ("narrow", word) for word in NARROW_TYPES
}


class Name(NamedTuple):
    """A column as the text mentions it: one of the table's, or a part of one."""

    source: str
    part: Any = ""

    def __str__(self) -> str:
        return f"{self.part}({self.source})" if self.part else self.source


def parse_name(cursor: Cursor) -> Name:
    """Only the bracket makes `time` a part, so a column may have that name too."""
    if cursor.peek(1).text != "(" or not (part := cursor.accept(*get_args(Part))):
        return Name(cursor.name())
    _, source, _ = cursor.expect("("), cursor.name(), cursor.expect(")")
    return Name(source, part)


def column_name(column: Column) -> str:
    return f"{column.part}({name_text(column.source)})" if column.part else name_text(column.name)


def kind_name(column: Column) -> str:
    if column.levels:
        return "ordered"
    return "time" if column.is_time else "date" if column.is_date else column.kind


def typed_value(column: Column, written: Any) -> Any:
    """What a literal stands for in this column."""
    if column.levels:
        return column.value_of(written)
    if isinstance(written, Clock) != column.is_time:
        holds = "times of day, such as 13:30" if column.is_time else "no times of day"
        raise InputError(f"column {excerpt(column.name)} holds {holds}")
    return written


def part_of(name: Name, columns: dict[str, Column]) -> Column:
    if name.source not in columns:
        hint = suggestion(name.source, columns)
        raise InputError(f"there is no column {excerpt(name.source)}; {hint}")
    return columns[name.source].part_column(name.part)


def parse_columns(lines: Sequence[Cursor]) -> list[tuple[Column, int]]:
    """Each line's column, and its trend: a value of `TRENDS`, or 0."""
    # A part takes after its date, wherever that is declared.
    plain = {line: _declaration(line, {}) for line in lines if not parse_name(copy(line)).part}
    sources = {column.name: column for column, _ in plain.values()}
    return [plain.get(line) or _declaration(line, sources) for line in lines]


def _declaration(line: Cursor, sources: dict[str, Column]) -> tuple[Column, int]:
    with line.located():
        name = parse_name(line)
        line.expect(":")
        kind = line.expect(*_NUMERIC, "category", "boolean", "ignored")
        fields: dict[str, Any] = {}
        if kind == "category" or (kind == "ordered" and (line.peek().text == "{" or not name.part)):
            fields["categories" if kind == "category" else "levels"] = line.value_set()
        while line.accept(","):
            word = line.expect(*(() if name.part else _OPTIONS), *TRENDS)
            key, flag = _FLAGS.get(word, (word, None))
            if key in fields:
                raise line.error(f"{key} is given twice")
            fields[key] = flag or (line.value if key in _TEXTS else line.value_set)()
        line.end()
        trend = fields.pop("trend", 0)
        if not name.part:
            return _column(name.source, kind, fields), trend
        part = part_of(name, sources)
        if kind != kind_name(part) or fields.get("levels", part.levels) != part.levels:
            levels = f", with the levels {listing(part.levels, 12)}" * bool(part.levels)
            raise InputError(f"{column_name(part)} is of the kind {kind_name(part)}{levels}")
        return part, trend


def _column(name: str, kind: Any, fields: dict[str, Any]) -> Column:
    if kind == "ordered" and not fields["levels"]:
        raise InputError("an ordered column needs its levels, from the lowest")
    defaults: dict[str, Any] = {"written": _NUMERIC.get(kind, "")}
    column = Column(name, "number" if kind in _NUMERIC else kind, **defaults | fields)
    if kind_name(column) != kind:
        raise InputError(f"a {kind} cannot be written {excerpt(column.written)}")
    for code in fields.get("codes", ()):
        typed_value(column, code)
    return column


def format_column(column: Column, trend: int) -> str:
    text = f"column {column_name(column)}: {kind_name(column)}"
    if column.kind == "category" or column.levels:
        text = with_set(text, [quote(word) for word in column.levels or column.categories])
    if column.written not in ("", ISO, TIME_STYLE) and not column.part:
        text += f", written {quote(column.written)}"
    if column.zone and not column.part:
        text += f", zone {quote(column.zone)}"
    if column.narrow:
        text += f", {column.narrow}"
    if column.codes:
        text = with_set(text + ", codes", [column.text(code) for code in column.codes])
    if column.missing and not column.part:
        text = with_set(text + ", missing", [quote(word) for word in column.missing])
    return text + "".join(f", {word}" for word, sign in TRENDS.items() if sign == trend)


def with_set(start: str, items: Sequence[str]) -> str:
    lines = [start + " {" + "".join(items[:1])]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 3 > WIDTH:
            lines[-1] += ","
            lines.append("    " + item)
        else:
            lines[-1] += ", " + item
    return "\n".join(lines) + "}"

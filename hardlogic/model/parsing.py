"""Reading the text form."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from .._errors import InputError, excerpt, listing
from ..table.columns import Column
from ..table.dates import ISO
from ..table.labels import Label
from .circuit import Builder, whole
from .expressions import parse_expression
from .model import Model, Points, n_scores
from .tokens import Cursor, ParseError, check_version, statements


def parse_model(text: str, source: str) -> Model:
    lines = statements(text.removeprefix("\ufeff"), source)
    header = next(lines, None)
    if header is None or not header.accept("hardlogic"):
        raise InputError(f'{source} is not a model: one starts with "{{" or with "hardlogic 1"')
    with header.located():
        check_version(header.integer())
    header.end()

    # Rules need the columns and the classes, wherever in the text those stand.
    grouped: dict[str | None, list[Cursor]] = defaultdict(list)
    for line in lines:
        grouped[line.accept("predict", "scale", "base", "offsets", "column")].append(line)
    for keyword in ("predict", "scale", "base", "offsets"):
        if len(grouped[keyword]) > 1:
            raise grouped[keyword][1].error(f"a second {keyword} line")
        if not grouped[keyword] and keyword != "offsets":
            raise InputError(f"{source} has no {keyword} line; it may be damaged or cut short")
    try:
        return _model(grouped)
    except ParseError:
        raise
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _model(grouped: dict[str | None, list[Cursor]]) -> Model:
    target, classes, positive, offsets = _decision(grouped["predict"][0])
    for line in grouped["offsets"]:
        if len(classes) <= 2:
            raise line.error("offsets need three classes; with two, change the predict line")
        offsets = _points(line, classes)
    scale = grouped["scale"][0].number()
    grouped["scale"][0].end()

    builder = Builder(map(_column, grouped["column"]))
    names: dict[str, int] = {}
    rules, points = [], []
    for line in grouped[None]:
        if line.accept("let"):
            start, name = line.peek(), line.name()
            if name in names:
                raise line.error(f"{excerpt(name)} is defined twice", start)
            line.expect("=")
            names[name] = parse_expression(line, builder, names)
            line.end()
        else:
            rules.append(parse_expression(line, builder, names))
            points.append(_points(line, classes))
    return Model(
        target=target,
        classes=classes,
        positive=positive,
        circuit=builder.finish(rules),
        rule_points=tuple(points),
        base=_points(grouped["base"][0], classes),
        offsets=offsets,
        scale=scale,
    )


def _decision(line: Cursor) -> tuple[str, tuple[Label, ...], Label | None, Points]:
    def words(*expected: str) -> None:
        for word in expected:
            line.expect(word)

    target = line.name()
    line.expect(":")
    if line.accept("points"):
        words("/", "scale")
        line.end()
        return target, (), None, (0,)
    if line.accept("most"):
        words("points", "of")
        classes = tuple(line.separated(line.value))
        line.end()
        if len(classes) < 3:
            raise line.error('for two classes write: "a" if points > 0, else "b"')
        return target, classes, None, (0,) * len(classes)
    positive = line.value()
    words("if", "points")
    wins_ties, threshold = line.expect(">", ">=") == ">=", line.integer()
    words(",", "else")
    negative = line.value()
    line.end()
    classes = (positive, negative) if wins_ties else (negative, positive)
    return target, classes, positive, (-threshold,)


def _points(line: Cursor, classes: Sequence[Label]) -> Points:
    points: dict[int, int] = {}

    def amount(position: int) -> None:
        with line.located():
            points[position] = whole(line.integer(), "points")

    def class_and_amount() -> None:
        start, label = line.peek(), line.value()
        if label not in classes:
            raise line.error(f"{excerpt(label)} is not one of {listing(classes)}", start)
        if classes.index(label) in points:
            raise line.error(f"{excerpt(label)} gets points twice", start)
        amount(classes.index(label))

    if len(classes) <= 2:
        amount(0)
    else:
        line.expect("->")
        line.separated(class_and_amount)
    line.end()
    return tuple(points.get(position, 0) for position in range(n_scores(len(classes))))


def _column(line: Cursor) -> Column:
    with line.located():
        name = line.name()
        line.expect(":")
        kind: Any = line.expect("number", "date", "category", "boolean", "ignored")
        sets: dict[str, Any] = {"categories": line.value_set()} if kind == "category" else {}
        while line.accept(","):
            if (word := line.expect("codes", "missing", "written")) in sets:
                raise line.error(f"{word} is given twice")
            sets[word] = line.value() if word == "written" else line.value_set()
        line.end()
        defaults: dict[str, Any] = {"written": ISO} if kind == "date" else {}
        column = Column(name, "number" if defaults else kind, **defaults | sets)
        if column.is_date != (kind == "date"):
            raise InputError(f"a {kind} cannot be written {excerpt(column.written)}")
        return column

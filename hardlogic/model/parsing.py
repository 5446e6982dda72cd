"""Reading the text form."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from .._errors import InputError, excerpt, listing
from ..table.labels import Label
from .circuit import Builder, whole
from .column_text import TRENDS, parse_columns
from .expressions import parse_expression
from .links import POWERS
from .plain import AnyModel, Points, branch_classes, n_scores
from .shapes import SHAPES, check_classes_suit, first_to_hold, in_usual_order
from .tokens import Cursor, NotAModel, ParseError, after_header, starts_circuit

# These are no reserved words, but no rule has one of these as its second.
_LATER_KEYWORDS = {"shape": SHAPES, "loss": (*POWERS, "tweedie"), "baseline": ("{",)}


def parse_model(text: str, source: str, kind: type[AnyModel]) -> AnyModel:
    if starts_circuit(lines := after_header(text, source)):
        raise NotAModel.at(source)

    # Rules need the columns and the classes, wherever in the text those stand.
    grouped: dict[str | None, list[Cursor]] = defaultdict(list)
    for line in lines:
        first, second = line.peek().text, line.peek(1).text
        is_later = second in _LATER_KEYWORDS.get(first, ())
        keywords = (first,) if is_later else ("predict", "scale", "base", "offsets", "column")
        grouped[line.accept(*keywords)].append(line)
    optional = ("offsets", *_LATER_KEYWORDS, *["base"] * bool(grouped["shape"]))
    for keyword in ("predict", "scale", "base", "offsets", *_LATER_KEYWORDS):
        if len(grouped[keyword]) > 1:
            raise grouped[keyword][1].error(f"a second {keyword} line")
        if not grouped[keyword] and keyword not in optional:
            raise InputError(f"{source} has no {keyword} line; it may be damaged or cut short")
    try:
        return _model(grouped, kind)
    except ParseError:
        raise
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _model(grouped: dict[str | None, list[Cursor]], kind: type[AnyModel]) -> AnyModel:
    scale, origin = _scale(grouped["scale"][0])
    predict = grouped["predict"][0]
    outcome = _subject(predict) | _loss(grouped["loss"]) | _baseline(grouped["baseline"])
    if predict.peek().text in ("points", "(", "exp", "max"):
        is_log = "power" in outcome or "baseline" in outcome
        outcome["floor"] = _formula(predict, origin, is_log)
        classes, positive, offsets = tuple[Label, ...](), None, tuple[int, ...]([0])
    else:
        classes, positive, offsets = _decision(predict)
    shape: Any = "rules"
    for line in grouped["shape"]:
        shape = line.expect(*SHAPES)
        line.end()
        with line.located():
            check_classes_suit(shape, len(classes), "baseline" in outcome)
    if shape == "list" and grouped["base"]:
        raise grouped["base"][0].error("a list has no base; its last line, else, takes that place")
    for line in grouped["offsets"]:
        if len(classes) <= 2:
            raise line.error("offsets need three classes; with two, change the predict line")
        offsets = _points(line, classes)

    columns = parse_columns(grouped["column"])
    builder = Builder(column for column, _ in columns)
    names: dict[str, int] = {}
    rules, points, labels = list[int](), list[Points](), list[tuple[Cursor, Label]]()
    for line in grouped[None]:
        if line.accept("let"):
            start, name = line.peek(), line.name()
            if name in names:
                raise line.error(f"{excerpt(name)} is defined twice", start)
            line.expect("=")
            names[name] = parse_expression(line, builder, names, add_parts=True)
            line.end()
        elif shape == "list":
            if len(points) > len(rules):
                raise line.error("the list has ended with else")
            if rules:
                line.expect("else")
            if line.accept("if") if rules else line.expect("if", "else") == "if":
                rules.append(parse_expression(line, builder, names, add_parts=True))
                line.expect("then")
            labels.append((line, line.value()))
            points.append(_points(line, classes))
        else:
            rules.append(parse_expression(line, builder, names, add_parts=True))
            points.append((1,) if shape == "any" else _points(line, classes))
            line.end()
    circuit = builder.finish(rules)
    base = _points(grouped["base"][0], classes) if grouped["base"] else (0,) * len(offsets)
    if shape == "list":
        if len(points) == len(rules):
            raise InputError("a list ends with else; this one may be cut short")
        circuit, base = first_to_hold(circuit), points.pop()
        points = [tuple(a - b for a, b in zip(own, base, strict=True)) for own in points]
    for word, value in TRENDS.items():
        outcome[word] = tuple(column.name for column, trend in columns if trend == value)
    model = kind(
        classes=classes,
        positive=positive,
        circuit=circuit,
        rule_points=tuple(points),
        base=base,
        shape=shape,
        offsets=offsets,
        scale=scale,
        origin=origin,
        **outcome,
    )
    for (line, label), decided in zip(labels, branch_classes(model) if labels else (), strict=True):
        if label != decided:
            raise line.error(f"these points give {excerpt(decided)}, and not {excerpt(label)}")
    return model


def _scale(line: Cursor) -> tuple[float, float]:
    scale, origin = line.number(), 0.0
    if line.accept(","):
        line.expect("origin")
        origin = line.number()
    line.end()
    return scale, origin


def _subject(line: Cursor) -> dict[str, Any]:
    """The names before the colon."""
    if line.peek().text == "hazard" and line.peek(1).text == "of":
        _words(line, "hazard", "of")
        event, _, target = line.name(), line.expect("over"), line.name()
        found = {"target": target, "event": event}
    else:
        found = {"target": line.name(), "exposure": line.name() if line.accept("per") else ""}
    line.expect(":")
    return found


def _loss(lines: list[Cursor]) -> dict[str, Any]:
    if not lines:
        return {}
    power = POWERS.get(lines[0].expect(*POWERS, "tweedie")) or lines[0].number()
    lines[0].end()
    return {"power": power}


def _baseline(lines: list[Cursor]) -> dict[str, Any]:
    if not lines:
        return {}

    def step() -> tuple[float, float]:
        time, _, hazard = line.number(), line.expect(":"), line.number()
        return time, hazard

    line = lines[0]
    _, steps, _ = line.expect("{"), line.separated(step), line.expect("}")
    line.end()
    return {"baseline": tuple(steps)}


def _formula(line: Cursor, origin: float, is_log: bool) -> float | None:
    """Read a regression's prediction, and return its floor."""
    function, floor = line.accept("exp", "max"), None
    if is_log != (function == "exp"):
        raise line.error("exp(...) goes with a loss line or a baseline line, and they go with it")
    if function:
        line.expect("(")
    if function == "max":
        floor, _ = line.number(), line.expect(",")
    if line.expect("points", "(") == "(":
        _words(line, "points", "-", "origin", ")")
    elif origin:
        raise line.error("with an origin, a regression predicts (points - origin) / scale")
    _words(line, "/", "scale")
    if function:
        line.expect(")")
    line.end()
    return floor


def _words(line: Cursor, *expected: str) -> None:
    for word in expected:
        line.expect(word)


def _decision(line: Cursor) -> tuple[tuple[Label, ...], Label | None, Points]:
    if line.accept("most"):
        _words(line, "points", "of")
        classes = tuple(line.separated(line.value))
        line.end()
        if len(classes) < 3:
            raise line.error('for two classes write: "a" if points > 0, else "b"')
        return classes, None, (0,) * len(classes)
    positive = line.value()
    line.expect("if")
    if line.expect("points", "any") == "any":
        _words(line, "rule", "holds", ",", "else")
        classes = tuple(in_usual_order([positive, line.value()]))
        line.end()
        return classes, positive, (-int(positive == classes[0]),)
    wins_ties, threshold = line.expect(">", ">=") == ">=", line.integer()
    _words(line, ",", "else")
    negative = line.value()
    line.end()
    classes = (positive, negative) if wins_ties else (negative, positive)
    return classes, positive, (-threshold,)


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

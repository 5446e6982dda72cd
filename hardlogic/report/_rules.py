"""The sections on the model itself: its rules in their shape, its trends and its effects."""

import math
from collections.abc import Iterator

import numpy as np

from .._errors import InputError
from .._literals import literal, number
from .._model import Model
from ..model.cards import risks, shares_and_rates
from ..model.column_text import column_name
from ..model.plain import branch_classes, branch_points, printed_rules
from ..model.points_text import points_text
from ..model.printing import Printer
from ..model.quality import count_holding, holding
from ..model.shapes import bins_by_column
from ._blocks import Block, Cell, Grid, Listing, Text, code, listing, percent, remark, words
from ._rows import Scored
from ._structure import MOST_EFFECTS, effects

HEADINGS = {
    "rules": "Rules",
    "scorecard": "Scorecard",
    "score": "Score",
    "any": "Rule set",
    "list": "Rule list",
}
_MOST_TOTALS, _PROOF_SECONDS = 200, 10.0
_OF_LABELS = ("precision", "rate", "adds", "observed")


def rule_texts(model: Model) -> list[str]:
    circuit = printed_rules(model)
    return list(map(Printer(circuit).expression, circuit.outputs))


def rules(model: Model, rows: Scored, labelled: bool) -> Iterator[Block]:
    writers = {"scorecard": _card, "score": _score, "any": _flags, "list": _branches}
    holds = holding(model, rows.values, len(rows.counts))
    for block in writers.get(model.shape, _added)(model, rows, holds):
        yield block if labelled or not isinstance(block, Listing) else _without_labels(block)
    if definitions := "\n".join(Printer(printed_rules(model)).definitions()):
        yield Text("The names in these rules stand for:")
        yield Text(definitions, "code")


def _without_labels(table: Listing) -> Listing:
    kept = [at for at, name in enumerate(table.header) if name not in _OF_LABELS]
    header = [table.header[at] for at in kept]
    rows = [[cell for at, cell in enumerate(row) if at in kept] for row in table.rows]
    return Listing(table.caption, header, rows)


def _points(model: Model, points: tuple[int, ...] | list[int]) -> Cell:
    text = points_text(model, points)
    return Cell(text, strong=True) if len(points) == 1 else words(text.removeprefix("-> "))


def decision(model: Model) -> str:
    if model.is_regression:
        less = f", less {number(model.origin)}," if model.origin else ""
        return f"The prediction is the points{less} divided by {number(model.scale)}."
    if model.positive is None:
        offsets = points_text(model, model.offsets).removeprefix("-> ")
        return "The class with the most points wins" + (
            f", after these offsets: {offsets}." if any(model.offsets) else "."
        )
    other = next(label for label in model.classes if label != model.positive)
    beyond = "at least" if model.positive == model.classes[0] else "more than"
    test = (
        "any rule holds" if model.shape == "any" else f"it has {beyond} {-model.offsets[0]} points"
    )
    return f"A row is {literal(model.positive)} if {test}, and otherwise {literal(other)}."


def _added(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    noun = "item" if model.shape == "score" else "rule"
    based = model.shape == "rules" or any(model.base)
    right = (
        "lie on its side of the mean" if model.is_regression else "have the class that it favours"
    )
    yield Text(
        f"A row gets {'the base, plus ' * based}the points of each {noun} that holds. "
        f"{decision(model)} Coverage is the share of these rows for which it holds, and precision "
        f"the share of those that {right}."
    )
    mean = None if len(rows.counts) else 0.0
    found = count_holding(model, holds, rows.labels, rows.counts, mean)
    total = found["rows"] or 1
    each = zip(
        rule_texts(model), model.rule_points, found["rule_rows"], found["rule_hits"], strict=True
    )
    lines = [
        [code(x), _points(model, own), percent(n / total), percent(hits / n if n else None)]
        for x, own, n, hits in each
    ]
    base: list[Cell | str] = [code("base"), _points(model, model.base), "", ""]
    yield listing("", [noun, "points", "coverage", "precision"], [*[base] * based, *lines])


def _score(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    yield from _added(model, rows, holds)
    if (totals := risks(model, _MOST_TOTALS)) is None:
        yield remark(f"there are over {_MOST_TOTALS} totals; Model.risk_table() lists them")
        return
    position, lines = model.classes.index(model.positive), []
    given = model._decide(np.array([total for total, _ in totals]))
    for (total, risk), at in zip(totals, given, strict=True):
        own = rows.points == total
        seen = [f"{rows.counts @ own:,.0f}", percent(rows.rate(own, position))]
        lines.append([words(total), words(model.classes[at]), Cell(percent(risk), bar=risk), *seen])
    caption = f"The risk of {literal(model.classes[position])} at each total"
    yield listing(caption, ["total", "class", "risk", "rows", "observed"], lines)


def _card(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    position, texts = model.classes.index(model.positive), rule_texts(model)
    yield Text(
        "A row gets the base, plus its bin's points for each column, or 0 if it is in no bin. "
        f"{decision(model)} The odds double with each {model.scale * math.log(2):.4g} points, and "
        f"are even at {model.origin:.6g}. A bin's rate is the share of its rows that are "
        f"{literal(model.classes[position])}."
    )
    trained = [[None if math.isnan(x) else x for x in pair] for pair in shares_and_rates(model)]
    most = max((abs(points) for (points,) in model.rule_points), default=0) or 1
    lines: list[list[Cell | str]] = [[code("base"), _points(model, model.base), *[""] * 4]]
    for name, bins in bins_by_column(model.circuit).items():
        lines.append([Cell(name, "text", strong=True)])
        for at in bins:
            points = _points(model, own := model.rule_points[at])._replace(bar=own[0] / most)
            here = rows.share(holds[at]), rows.rate(holds[at], position)
            lines.append([code(texts[at]), points, *map(percent, (*here, *trained[at]))])
    header = ["bin", "points", "share", "rate", "training share", "training rate"]
    yield listing("", header, lines)


def _flags(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    yield Text(
        f"{decision(model)} Its points are the number of rules that hold. Coverage is the share of "
        "these rows for which a rule holds, and precision the share of those that have that class. "
        "A rule adds the cases of that class that no earlier rule catches."
    )
    position = model.classes.index(model.positive)
    adds = count_holding(model, holds, rows.labels, rows.counts)["rule_adds"]
    lines = (
        [code(text), percent(rows.share(own)), percent(rows.rate(own, position)), f"{cases:,.0f}"]
        for text, own, cases in zip(rule_texts(model), holds, adds, strict=True)
    )
    yield listing("", ["rule", "coverage", "precision", "adds"], lines)


def _branches(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    yield Text(
        "A row gets the class and the points of the first line that holds. Coverage is the share "
        "of these rows that stop at a line, and precision the share of those that have its class."
    )
    starts = [f"{'else ' * bool(at)}if {text}" for at, text in enumerate(rule_texts(model))]
    stops, points = np.vstack([holds, ~holds.any(axis=0)]), branch_points(model).tolist()
    lines: list[list[Cell | str]] = []
    each = zip([*starts, "else"], branch_classes(model), points, stops, strict=True)
    for start, label, own, stop in each:
        shares = rows.share(stop), rows.rate(stop, model.classes.index(label))
        lines.append([code(start), words(label), _points(model, own), *map(percent, shares)])
    yield listing("", ["line", "class", "points", "coverage", "precision"], lines)


def claims(model: Model) -> Iterator[Block]:
    if not model.trends:
        yield Text("The model declares none, so its points may rise and fall with any column.")
        return
    whose = model.target if model.positive is None else model.positive
    yield Text(
        "Each declared claim was put to the solver for this page. A proof covers every possible "
        "row, and leaves out only missing values and special codes in the column itself. "
        "The command hardlogic prove MODEL CLAIM repeats it."
    )
    lines = []
    for column in model.circuit.columns:
        if trend := model.trends.get(column.name):
            word, change = ("increasing", "lowers") if trend > 0 else ("decreasing", "raises")
            claim = f"{word} {column_name(column)}"
            meaning = f"No rise in {column.name} {change} the points of {literal(whose)}."
            lines.append([code(claim), words(meaning), _proof(model, claim)])
    yield listing("", ["claim", "meaning", "verdict"], lines)


def _proof(model: Model, claim: str) -> Cell:
    try:
        verdict = model.prove(claim, time_limit=_PROOF_SECONDS)
    except InputError as error:
        return Cell("not checked", "text", below=str(error), strong=True)
    return Cell(verdict.status, "text", below="" if verdict else str(verdict), strong=True)


def column_effects(model: Model, rows: Scored) -> Iterator[Block]:
    if model.shape == "scorecard" or not (found := effects(model, rows.values, rows.counts)):
        return
    yield Text(
        "How the mean points of these rows would change if all had the same kind of value, for up "
        f"to {MOST_EFFECTS} columns, the strongest first. It describes the model, not causes."
    )
    most, tables = max(abs(points).max() for *_, points in found) or 1, []
    for name, labels, points in found:
        cells = (Cell(f"{each:+,.1f}", bar=each / most) for each in points.tolist())
        tables.append(listing(name, [], zip(map(words, labels), cells, strict=True)))
    yield Grid(tables)

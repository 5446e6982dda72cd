"""The sections on the model itself: its rules in their shape, its trends and its effects."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from .._errors import InputError
from .._literals import literal, number
from .._model import Model
from ..model.cards import (
    extreme_blanks,
    possible_totals,
    risks,
    shares_and_rates,
    weights_of_evidence,
)
from ..model.column_text import column_name
from ..model.plain import branch_classes, branch_points, printed_rules
from ..model.points_text import factor, points_text
from ..model.printing import Printer
from ..model.quality import count_holding, holding
from ..model.shapes import bins_by_column
from ._blocks import (
    NONE,
    Block,
    Cell,
    Grid,
    Listing,
    Text,
    amount,
    code,
    listing,
    percent,
    remark,
    words,
)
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
_OF_LABELS = ("precision", "rate", "adds", "observed", "WoE")
_RAMPS = (
    "A rule's value is from 0 to 1, and it counts as holding from one half. ramp(x, a, b) goes "
    'from 0 where x is a to 1 where x is b, and "p and q" is p + q - 1, or 0 if that is negative. '
    "The full text below defines the other operators."
)


def rule_texts(model: Model) -> list[str]:
    circuit = printed_rules(model)
    return list(map(Printer(circuit).expression, circuit.outputs))


def rules(model: Model, rows: Scored, labelled: bool, horizons: Sequence[float]) -> Iterator[Block]:
    writers: dict[str, Callable[..., Iterator[Block]]] = {
        "scorecard": _card,
        "score": partial(_survival_score, horizons=horizons) if horizons else _score,
        "any": _flags,
        "list": _branches,
    }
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
        less = f", minus {number(model.origin)}," if model.origin else ""
        score = f"the points{less} divided by {number(model.scale)}"
        if model.link == "identity":
            least = "" if model.floor is None else f", but at least {number(model.floor)}"
            return f"The prediction is {score}{least}."
        what = "hazard ratio" if model.is_survival else "prediction"
        what = f"rate for each unit of {model.exposure}" if model.exposure else what
        return f"The logarithm of the {what} is {score}, so that points act as factors."
    if model.positive is None:
        offsets = points_text(model, model.offsets).removeprefix("-> ")
        return "The class with the most points wins" + (
            f", after these offsets: {offsets}." if any(model.offsets) else "."
        )
    other = next(label for label in model.classes if label != model.positive)
    beyond = "at least" if model.positive == model.classes[0] else "more than"
    cut = -model.offsets[0]
    points = f"{cut} point{'s' * (abs(cut) != 1)}"
    test = "any rule holds" if model.shape == "any" else f"it has {beyond} {points}"
    return f"A row is {literal(model.positive)} if {test}, and otherwise {literal(other)}."


def _added(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    noun = "item" if model.shape == "score" else "rule"
    based = model.shape == "rules" or any(model.base)
    right = (
        "lie on its side of the mean" if model.is_regression else "have the class that it favours"
    )
    right = (
        "have more events than average, or fewer, as its points say" if model.is_survival else right
    )
    share = "times its value" if model.circuit.graded else "that holds"
    yield Text(
        f"A row gets {'the base, plus ' * based}the points of each {noun} {share}. "
        f"{decision(model)} Coverage is the share of these rows for which it holds, and precision "
        f"the share of those that {right}."
    )
    if model.circuit.graded:
        yield Text(_RAMPS)
    mean = None if len(rows.counts) else 0.0
    found = count_holding(model, holds, rows.labels, rows.counts, mean)
    total = found["rows"] or 1
    each = zip(
        rule_texts(model), model.rule_points, found["rule_rows"], found["rule_hits"], strict=True
    )
    lines = [
        [
            code(x),
            _points(model, own),
            *_factor(model, own[0]),
            percent(n / total),
            percent(hits / n if n else None),
        ]
        for x, own, n, hits in each
    ]
    base: list[Cell | str] = [*_base(model), "", ""]
    header = [noun, "points", *["factor"] * (model.link == "log"), "coverage", "precision"]
    yield listing("", header, [*[base] * based, *lines])


def _base(model: Model) -> list[Cell]:
    return [code("base"), _points(model, model.base), *_factor(model, model.base[0] - model.origin)]


def _factor(model: Model, points: float) -> list[Cell]:
    return [Cell(amount(factor(model, points)))] if model.link == "log" else []


def _score(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    yield from _added(model, rows, holds)
    if (totals := possible_totals(model, _MOST_TOTALS)) is None:
        yield remark(f"there are over {_MOST_TOTALS} totals; Model.risk_table() lists them")
        return
    position, lines = model.classes.index(model.positive), []
    given = model._decide(np.array(totals))
    for total, (risk,), at in zip(totals, risks(model, totals), given, strict=True):
        own = rows.points == total
        seen = [f"{rows.counts @ own:,.0f}", percent(rows.rate(own, position))]
        lines.append([words(total), words(model.classes[at]), Cell(percent(risk), bar=risk), *seen])
    caption = f"The risk of {literal(model.classes[position])} at each total"
    yield listing(caption, ["total", "class", "risk", "rows", "observed"], lines)


def _survival_score(
    model: Model, rows: Scored, holds: np.ndarray, horizons: Sequence[float]
) -> Iterator[Block]:
    yield from _added(model, rows, holds)
    if (totals := possible_totals(model, _MOST_TOTALS)) is None:
        yield remark(f"there are over {_MOST_TOTALS} totals; Model.risk_table() lists them")
        return
    lines = (
        [words(total), *map(percent, own), f"{rows.counts @ (rows.points == total):,.0f}"]
        for total, own in zip(totals, risks(model, totals, horizons), strict=True)
    )
    header = ["total", *(f"by {number(time)}" for time in horizons), "rows"]
    yield listing(f"The risk of {literal(model.event)} at each total", header, lines)


def _card(model: Model, rows: Scored, holds: np.ndarray) -> Iterator[Block]:
    yield Text(
        "A row gets the base, plus its bin's points for each column, or 0 if it is in no bin. "
        f"{decision(model)} {_card_legend(model)}"
    )
    texts, points = rule_texts(model), np.array(model.rule_points).reshape(-1)
    is_positive = rows.labels == model.classes.index(model.positive) if model.classes else None
    cases = holds @ rows.counts
    sums = holds @ (rows.counts * (rows.labels if is_positive is None else is_positive))
    rates = np.divide(sums, cases, out=np.full(len(cases), np.nan), where=cases > 0)
    trained = np.array(shares_and_rates(model)).reshape(-1, 2).T
    write = percent if model.classes else amount
    figures = {"share": (cases / max(1, rows.counts.sum()), percent), "rate": (rates, write)}
    figures |= {"training share": (trained[0], percent), "training rate": (trained[1], write)}
    if model.is_survival:
        del figures["rate"], figures["training rate"]
    evidence = np.full(len(cases), np.nan)
    if model.classes:
        figures["WoE"] = evidence, amount
    most = abs(points).max(initial=0) or 1
    lines: list[list[Cell | str]] = [[*_base(model), *[""] * len(figures)]]
    for name, bins in bins_by_column(model.circuit).items():
        evidence[bins], parts = weights_of_evidence(cases[bins], rates[bins])
        is_known = model.classes and not np.isnan(parts).all()
        value = f"information value {np.nansum(parts):.3f}" if is_known else ""
        lines.append([Cell(name, "text", below=value, strong=True)])
        for at in bins:
            own = _points(model, model.rule_points[at])._replace(bar=points[at] / most)
            cells = (
                NONE if np.isnan(x[at]) else text(float(x[at])) for x, text in figures.values()
            )
            lines.append([code(texts[at]), own, *_factor(model, points[at]), *cells])
    yield listing("", ["bin", "points", *["factor"] * (model.link == "log"), *figures], lines)
    for blank, answer in extreme_blanks(model.circuit, points):
        yield remark(
            f"{texts[blank]} gets {'more' if points[blank] > points[answer] else 'fewer'} points "
            "than every answer in its column. If that favours whoever leaves the field blank, fit "
            "with --bounded-missing (in Python, Knowledge's bounded_missing)"
        )


def _card_legend(model: Model) -> str:
    if model.is_regression:
        return "" if model.is_survival else "A bin's rate is the mean target of its rows."
    return (
        f"The odds double with each {model.scale * math.log(2):.4g} points, and are even at "
        f"{model.origin:.6g}. A bin's rate is the share of its rows that are "
        f"{literal(model.classes[model.classes.index(model.positive)])}. WoE is its weight of "
        "evidence for that class, on these rows."
    )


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
    for word, names in (("peak", model.peak), ("valley", model.valley)):
        if names:
            yield Text(f"The points have a single {word} in {', '.join(names)}, as the card shows.")
    if not model.trends:
        other = "other " * bool(model.peak or model.valley)
        yield Text(
            f"The model declares none, so its points may rise and fall with any {other}column."
        )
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

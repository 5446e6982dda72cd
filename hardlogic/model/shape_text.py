"""The lines of the text form that each shape prints in its own way."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from .._literals import literal as value_text
from .._literals import number
from .cards import possible_totals, risks, shares_and_rates, training_counts
from .plain import PlainModel, branch_classes, branch_points, printed_rules
from .points_text import factor, points_text
from .printing import Printer
from .shapes import bins_by_column
from .survival import usual_horizons

_LONGEST_RISK_TABLE = 60
MEANINGS = {
    "rules": "# A row gets the base, plus the points of each rule that holds.",
    "scorecard": "# A row gets the base, plus its bin's points for each column, or 0 if in no bin.",
    "score": "# A row gets the points of each item that holds.",
    "any": "# A row's points, which give its probability, are the number of rules that hold.",
    "list": "# A row gets the points of the first line that holds.",
}


class Line(NamedTuple):
    rule: str = ""
    points: str = ""
    comment: str = ""


def body(model: PlainModel, printer: Printer) -> list[Line]:
    """`printer` is that of the model's `printed_rules`."""
    rules = list(map(printer.expression, printed_rules(model).outputs))
    writers = {"scorecard": _card, "any": _flags, "list": _branches}
    return list(writers.get(model.shape, _added)(model, rules))


def risk_lines(model: PlainModel) -> list[str]:
    if model.shape != "score" or not (totals := possible_totals(model, _LONGEST_RISK_TABLE)):
        return []
    horizons = usual_horizons(model.baseline) if model.is_survival else None
    if horizons:
        title = "risk by the time " + ", ".join(map(number, horizons))
    else:
        title = f"risk of {value_text(model.classes[model.classes.index(model.positive)])}"
    rows = (
        "  ".join(f"{_percent(risk):>6}" for risk in own) for own in risks(model, totals, horizons)
    )
    return [
        f"# total  {title}",
        *(f"# {total:5}  {row}" for total, row in zip(totals, rows, strict=True)),
    ]


def _added(model: PlainModel, rules: list[str]) -> Iterator[Line]:
    if model.shape == "rules" or any(model.base):
        yield _base(model)
    yield from _offsets(model)
    for rule, points, coverage in zip(rules, model.rule_points, _coverage(model), strict=True):
        yield Line(rule, points_text(model, points), _with_factor(model, points[0], coverage))


def _base(model: PlainModel) -> Line:
    if model.link != "log":
        return Line("base", points_text(model, model.base))
    what = "hazard ratio" if model.is_survival else "rate" if model.exposure else "mean"
    comment = f"# a {what} of {factor(model, model.base[0] - model.origin):.4g}"
    return Line("base", points_text(model, model.base), comment)


def _with_factor(model: PlainModel, points: int, comment: str) -> str:
    if model.link != "log":
        return comment
    return f"# times {factor(model, points):#.3g}".rstrip(".") + comment.replace("#", ",", 1)


def _card(model: PlainModel, rules: list[str]) -> Iterator[Line]:
    yield _base(model)
    figures = shares_and_rates(model)
    for positions in bins_by_column(model.circuit).values():
        yield Line()
        for at in positions:
            share, rate = figures[at]
            comment = "" if math.isnan(share) else f"# share {_percent(share):>5}"
            if not math.isnan(rate):
                word = "mean" if model.is_regression and not model.exposure else "rate"
                comment += f", {word} {_percent(rate) if model.classes else format(rate, '.4g'):>5}"
            (points,) = model.rule_points[at]
            yield Line(
                rules[at], points_text(model, [points]), _with_factor(model, points, comment)
            )


def _flags(model: PlainModel, rules: list[str]) -> Iterator[Line]:
    added = training_counts(model, "rule_adds")
    for at, (_, rate) in enumerate(shares_and_rates(model)):
        known = added and not math.isnan(rate)
        cases = f"{added[at]:,.0f} case{'s' * (round(added[at]) != 1)}" if added else ""
        yield Line(rules[at], "", f"# precision {_percent(rate)}, adds {cases}" if known else "")


def _branches(model: PlainModel, rules: list[str]) -> Iterator[Line]:
    yield from _offsets(model)
    starts = [f"{'else ' * bool(at)}if {rule}" for at, rule in enumerate(rules)] + ["else"]
    labels = list(map(value_text, branch_classes(model)))
    comments, width = [*_coverage(model), ""], max(map(len, labels))
    for at, points in enumerate(branch_points(model).tolist()):
        outcome = f"{labels[at].ljust(width)}  {points_text(model, points)}"
        yield Line(starts[at], ("then " if at < len(rules) else "     ") + outcome, comments[at])


def _offsets(model: PlainModel) -> Iterator[Line]:
    if len(model.classes) > 2 and any(model.offsets):
        yield Line("offsets", points_text(model, model.offsets), "# for the decision only")


def _coverage(model: PlainModel) -> list[str]:
    counts = training_counts(model, "rule_rows") or [0] * model.n_rules
    return [f"# covers {_percent(n / model.metadata['rows'])}" if n else "" for n in counts]


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"

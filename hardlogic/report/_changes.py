"""The sections on what differs: these rows from the training rows, and a second model."""

from collections.abc import Iterator, Mapping
from typing import Any

from .._literals import literal
from .._model import Model
from ..validate.comparison import Comparison
from ..validate.drift import LARGE_PSI, MODERATE_PSI, Drift, Shift
from ..validate.titles import title
from ._blocks import (
    NONE,
    Block,
    Cell,
    Listing,
    Text,
    amount,
    code,
    interval,
    listing,
    percent,
    words,
)
from ._making import fingerprint
from ._rules import rule_texts

_MOST_PUSHING = 10


def drift(model: Model, found: Drift) -> Iterator[Block]:
    yield Text(
        f"All {found.rows:,} rows, against those of training. By convention, a population "
        f"stability index (PSI) under {MODERATE_PSI} is small, and one over {LARGE_PSI} is large. "
        "A column's bins are its deciles or categories in training, cut again by the rules."
    )
    yield _shifts("The score", "score", found.scores)
    yield _shifts("Tested columns", "column", found.columns)
    rules = (
        [code(text), percent(rule["before"]), percent(rule["now"]), percent(rule["change"], "+")]
        for text, rule in zip(rule_texts(model), found.rules, strict=True)
        if rule["before"] is not None
    )
    # A card has both shares already.
    if model.shape != "scorecard":
        yield listing("The coverage of each rule", ["rule", "training", "here", "change"], rules)
    new: list[list[Cell | str]] = []
    for name, own in found.new_categories.items():
        values = ", ".join(f"{literal(value)} ({n:,})" for value, n in own["values"].items())
        share = percent(own["rows"] / found.rows)
        new.append([words(name), words(values), amount(own["rows"]), share])
    yield listing("New categories", ["column", "the commonest", "rows", "share"], new)


def _shifts(caption: str, noun: str, shifts: Mapping[str, Shift]) -> Listing:
    lines: list[list[Cell | str]] = []
    for name, shift in sorted(shifts.items(), key=lambda pair: -(pair[1].psi or 0)):
        if (psi := shift.psi) is not None:
            most = shift.most_changed()
            change = [most["bin"], percent(most["before"]), percent(most["now"])]
            change = change if psi else [NONE] * 3
            verdict = Cell(shift.size, "text", strong=psi >= MODERATE_PSI)
            lines.append([words(name), f"{psi:.3f}", verdict, words(change[0]), *change[1:]])
    header = [noun, "PSI", "shift", "the bin that changed most", "training", "here"]
    return listing(caption, header, lines)


def comparison(other: Model, found: Comparison) -> Iterator[Block]:
    yield Text(
        f"The other model has {other.n_rules} rules with {other.n_literals} literals, and its "
        f"text ends this page. In its place, this one changes the prediction of {found.changed:,} "
        f"of the {found.rows:,} rows ({percent(found.changed_share)}). A difference is this "
        "model's figure minus the other's, and its interval is paired row by row."
    )
    lines = (
        [
            words(title(key)),
            amount(a),
            amount(b),
            amount(gap.value, "+"),
            interval(gap, "+") or NONE,
        ]
        for key, (a, b, gap) in found.figures.items()
    )
    yield listing("", ["measure", "other", "this", "difference", "95% interval"], lines)
    where = {"first": "other", "second": "this", "both": "both"}
    for swap in found.swaps:
        rules = (
            [code(x["rule"]), words(where[x["model"]]), amount(x["main_rows"]), amount(x["rows"])]
            for x in swap["rules"][:_MOST_PUSHING]
        )
        header = ["the rules that push most", "in model", "main cause for", "pushes"]
        yield listing(_swap_caption(swap), header, rules)


def other_text(other: Model) -> Iterator[Block]:
    yield Text(f"Its SHA-256 is {fingerprint(other)}.")
    yield Text(str(other), "code")


def _swap_caption(swap: Mapping[str, Any]) -> str:
    if "from" not in swap:
        return f"{swap['rows']:,} row(s) get a {swap['swap']} prediction"
    moved = f"{swap['rows']:,} row(s) go from {literal(swap['from'])} to {literal(swap['to'])}"
    outcome = f": {swap['now_right']:,} are now right, and {swap['now_wrong']:,} now wrong"
    return moved + outcome * bool(swap["labelled"])

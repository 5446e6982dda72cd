"""The sections on how the model does on the table's labelled rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from .._literals import literal, number
from .._model import Model
from ..validate.metrics import Evaluation
from ..validate.operating_point import operating_text
from ..validate.scoring import MISSING_SEGMENT, Score
from ..validate.titles import OF_CLASSES, capitalised, segment_tables, title
from ._accuracy import confusion, draw_bands, draw_calibration, draw_errors, draw_lift, draw_roc
from ._benefit import draw_decision_curve, net_benefits
from ._blocks import (
    NONE,
    Block,
    Grid,
    Listing,
    Text,
    amount,
    figures_grid,
    figures_listing,
    listing,
    measured,
    percent,
    picture,
    remark,
    words,
)
from ._figures import Key
from ._rows import Scored
from ._rules import decision
from ._survival import risk_group_blocks

_AT_CUT_OFF = ("selection_rate", "sensitivity", "specificity", "precision")
_THRESHOLDS = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9])
# More columns of figures than this would not fit on paper.
_WIDEST = 5


def performance(model: Model, rows: Scored, found: Evaluation) -> Iterator[Block]:
    units = "rows as independent" if found.groups is None else f"{found.groups:,} group(s)"
    positive = "" if model.positive is None else f", with {literal(model.positive)} as positive"
    yield Text(
        f"On {found.rows:,} labelled rows{positive}. The 95% intervals count {units}. They cover "
        "the sampling variability of these rows, but not that of training."
    )
    if model.exposure:
        yield Text("The figures are of rates, and each row weighs by its exposure.")
    yield figures_grid(found.figures)
    if model.is_survival:
        yield from risk_group_blocks(model, rows, found.survival)
        return
    if not model.is_regression:
        first = picture("ROC", draw_roc(model, rows, key := Key()), key.lines)
    elif model.exposure:  # one row's rate says next to nothing
        first = picture("Lift", draw_lift(found.gains))
    else:
        first = picture("Predicted and actual", draw_errors(rows))
    bands = draw_bands(model, found.gains) if found.gains else draw_calibration(model, rows)
    yield Grid([first, picture("Calibration", bands)])
    if found.gains:
        yield _gains(model, found)
        return
    keys = ("rows", *OF_CLASSES)
    lines = ([words(x["class"]), *(measured(x[key]) for key in keys)] for x in found.classes)
    yield listing("Each class against the rest", ["class", *map(title, keys)], lines)
    for line in found.classes:
        for why in dict.fromkeys(line[key].note for key in OF_CLASSES if line[key].note):
            yield remark(f"for {literal(line['class'])}: {why}")
    yield _confusion(model, rows)


def _gains(model: Model, found: Evaluation) -> Listing:
    keys = ["rows", "expected", "observed"]
    keys += [] if model.is_regression else ["cumulative_share", "gain"]
    keys += ["lift"] * ("lift" in found.gains[0])
    lowest = amount if model.is_regression else number
    return listing(
        f"{'Calibration' if model.is_regression else 'Gains and calibration'}, highest first",
        ["prediction from" if model.is_regression else "points from", *map(title, keys)],
        ([words(lowest(x["min_score"])), *(measured(x[k]) for k in keys)] for x in found.gains),
    )


def _confusion(model: Model, rows: Scored) -> Listing:
    counts, names = confusion(model, rows).tolist(), list(map(words, model.classes))
    if len(names) <= _WIDEST:
        lines = ([name, *map(amount, own)] for name, own in zip(names, counts, strict=True))
        header = ["actual", *(f"predicted {name.text}" for name in names)]
        return listing("Confusion matrix", header, lines)
    wrong = [(n, a, b) for a, own in enumerate(counts) for b, n in enumerate(own) if n and a != b]
    commonest = sorted(wrong, key=lambda each: -each[0])[:30]
    pairs = ([names[a], names[b], amount(n)] for n, a, b in commonest)
    return listing("The commonest confusions", ["actual", "predicted", "rows"], pairs)


def operating_point(model: Model, rows: Scored, found: Evaluation | None) -> Iterator[Block]:
    if model.positive is None:
        return
    position = model.classes.index(model.positive)
    chance = percent(float(expit((-model.offsets[0] - model.origin) / model.scale)))
    meaning = "" if model.shape == "any" else f" That cut-off is a probability of {chance}."
    flagged = f" It flags {percent(rows.share(rows.predicted == position))} of these rows."
    yield Text(decision(model) + meaning + flagged)
    if tuned := operating_text(model):
        yield Text(f"In training, {tuned}")
    if found:
        figures = {key: found.figures[key] for key in _AT_CUT_OFF}
        yield Grid([figures_listing("On these rows", figures), _confusion(model, rows)])


def decision_curve(model: Model, rows: Scored) -> Iterator[Block]:
    if model.positive is None:
        return
    yield Text(
        "Flagging from a probability of t suits a user for whom a false positive costs t / (1 - t) "
        "times what a missed case does. Net benefit is the true positives minus the false "
        "positives at that cost, per row. The model is useful where it beats flagging all rows "
        "and flagging none."
    )
    each = zip(_THRESHOLDS, *net_benefits(model, rows, _THRESHOLDS), strict=True)
    lines = ([words(f"{t:.0%}"), f"{own:.4f}", f"{everyone:.4f}"] for t, own, everyone in each)
    table = listing("Net benefit", ["threshold", "the model", "flag all"], lines)
    yield Grid([picture("Net benefit by threshold", draw_decision_curve(model, rows)), table])


def segments(model: Model, score: Score, by: str) -> Iterator[Block]:
    named = [(MISSING_SEGMENT if k is None else k, own) for k, own in score.segments.items()]

    def table(caption: str, header: Sequence[str], figures: Sequence[Sequence]) -> Listing:
        lines = (
            [
                words(name),
                amount(own.rows),
                *(map(measured, x) if own.rows else [NONE] * len(header)),
            ]
            for (name, own), x in zip(named, figures, strict=True)
        )
        return listing(caption, [by, "rows", *header], lines)

    yield Text("Under each figure is its 95% interval.")
    for caption, keys in segment_tables(score.overall.figures).items():
        figures = [[own.figures.get(key) for key in keys] for _, own in named]
        yield table(capitalised(caption), list(map(title, keys)), figures)
    for start in range(0, len(score.overall.classes), _WIDEST):
        part = slice(start, start + _WIDEST)
        rates = [[line["selection_rate"] for line in own.classes[part]] for _, own in named]
        yield table("Selection rates", list(map(str, model.classes[part])), rates)
    gaps = defaultdict(list)
    for name, own in named:
        for message in own.notes:
            gaps[message].append(literal(name))
    for message, names in gaps.items():
        yield remark(f"in {', '.join(names)}: {message}")

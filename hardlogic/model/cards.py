"""A scorecard's bins and a score's risks, as records and as frames."""

import math
from typing import Any

import numpy as np

from .._errors import InputError
from .._optional import optional
from .plain import PlainModel
from .printing import Printer
from .shapes import bins_by_column

CARD_COLUMNS = ("column", "bin", "share", "rate", "points")
_MOST_TOTALS = 100_000


def training_counts(model: PlainModel, key: str) -> list[float] | None:
    """One count for each rule, by the fit's weights if it had any. Those have a mean of 1.

    Metadata is unchecked, so anything unexpected is just absent.
    """
    rows, source = model.metadata.get("rows"), model.metadata.get("weighted", model.metadata)
    counts = source.get(key) if isinstance(source, dict) and key in model.metadata else None
    if not (type(rows) is int and 0 < rows < 2**53 and isinstance(counts, list)):
        return None
    # A sum of weights may be a rounding error too large.
    sound = all(type(n) in (int, float) and 0 <= n <= rows * (1 + 1e-9) for n in counts)
    return [min(n, rows) for n in counts] if sound and len(counts) == model.n_rules else None


def shares_and_rates(model: PlainModel) -> list[tuple[float, float]]:
    """For each rule of a two-class model, its share of the training rows and the positive class's
    share of those. NaN where that is not known."""
    rows, hits = (training_counts(model, key) for key in ("rule_rows", "rule_hits"))
    if rows is None or hits is None:
        return [(math.nan, math.nan)] * model.n_rules
    return [
        (n / model.metadata["rows"], (right if points[0] > 0 else n - right) / n if n else math.nan)
        for n, right, points in zip(rows, hits, model.rule_points, strict=True)
    ]


def card_records(model: PlainModel) -> list[tuple[str, str, float, float, int]]:
    """One for each bin, with the `CARD_COLUMNS`."""
    if model.shape != "scorecard":
        raise InputError(f'only a scorecard has a card, and this shape is "{model.shape}"')
    circuit, printer, figures = model.circuit, Printer(model.circuit), shares_and_rates(model)
    return [
        (name, printer.expression(circuit.outputs[at]), *figures[at], model.rule_points[at][0])
        for name, rules in bins_by_column(circuit).items()
        for at in rules
    ]


def card(model: PlainModel) -> Any:
    return optional("pandas", "a card").DataFrame(card_records(model), columns=list(CARD_COLUMNS))


def risks(model: PlainModel, most: int = _MOST_TOTALS) -> list[tuple[int, float]] | None:
    """Each total that the items' points can add up to, with its risk, unless they are too many."""
    totals = {model.base[0]}
    for (points,) in model.rule_points:
        if len(totals := totals | {total + points for total in totals}) > most:
            return None
    ordered = np.array(sorted(totals))
    chances = model._probabilities(ordered)[:, model.classes.index(model.positive)]
    return list(zip(ordered.tolist(), chances.tolist(), strict=True))


def risk_table(model: PlainModel) -> Any:
    if model.positive is None or model.circuit.graded:
        raise InputError("a risk table needs two classes, and rules that are true or false")
    if (rows := risks(model)) is None:
        raise InputError(f"this model's points add up to over {_MOST_TOTALS:,} different totals")
    return optional("pandas", "a risk table").DataFrame(rows, columns=["total", "risk"])

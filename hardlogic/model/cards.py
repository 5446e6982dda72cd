"""A scorecard's bins and a score's risks, as records and as frames."""

import math
from typing import Any

import numpy as np

from .._errors import InputError
from .._literals import number
from .._optional import optional
from ..table.conditions import Missing
from .circuit import Circuit
from .plain import PlainModel
from .points_text import factor
from .printing import Printer
from .shapes import bins_by_column
from .survival import survival, usual_horizons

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
    """For each rule, its share of the training rows, and their rate of the positive class or, in a
    regression's scorecard, their mean. NaN where that is not known."""
    rows, hits = (training_counts(model, key) for key in ("rule_rows", "rule_hits"))
    if rows is None or hits is None:
        return [(math.nan, math.nan)] * model.n_rules
    if model.is_regression:
        sums = _training_sums(model)
    else:
        each = zip(rows, hits, model.rule_points, strict=True)
        sums = [right if points[0] > 0 else n - right for n, right, points in each]
    total = model.metadata["rows"]
    return [(n / total, own / n if n else math.nan) for n, own in zip(rows, sums, strict=True)]


def _training_sums(model: PlainModel) -> list[float]:
    sums = model.metadata.get("weighted", model.metadata).get("rule_sums")
    sound = isinstance(sums, list) and all(type(x) is float for x in sums)
    known = sound and len(sums) == model.n_rules and not model.is_survival
    return sums if known else [math.nan] * model.n_rules


def weights_of_evidence(cases: np.ndarray, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a column's bins: the logarithm of each one's share of the positive cases over its share
    of the others, and its part of the information value. A bin of one class gets half a case more
    of each, and an empty one has neither figure."""
    counts = cases * np.nan_to_num([rates, 1 - rates])
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (counts + (counts.min(axis=0) < 1e-9) / 2) / counts.sum(axis=1, keepdims=True)
        evidence = np.log(shares[0] / shares[1])
    evidence[~np.isfinite(evidence) | ~(cases > 0)] = np.nan
    return evidence, evidence * np.nan_to_num(shares[0] - shares[1])


def card_columns(model: PlainModel) -> list[str]:
    names = ["column", "bin", "share", *["rate"] * (not model.is_survival), "points"]
    return names + (["woe", "iv"] if model.classes else ["factor"] * (model.link == "log"))


def card_records(model: PlainModel) -> list[dict[str, Any]]:
    """One for each bin, with the `card_columns`."""
    if model.shape != "scorecard":
        raise InputError(f'only a scorecard has a card, and this shape is "{model.shape}"')
    circuit, printer = model.circuit, Printer(model.circuit)
    figures, names, records = np.array(shares_and_rates(model)), card_columns(model), []
    for name, rules in bins_by_column(circuit).items():
        shares, rates = figures[list(rules)].T
        found = {"share": shares, "rate": rates}
        if model.classes:
            cases = shares * (1 if np.isnan(shares).any() else model.metadata["rows"])
            found["woe"], found["iv"] = weights_of_evidence(cases, rates)
        for place, at in enumerate(rules):
            (points,) = model.rule_points[at]
            record = {
                "column": name,
                "bin": printer.expression(circuit.outputs[at]),
                "points": points,
            }
            record |= {key: float(own[place]) for key, own in found.items()}
            records.append(
                {key: factor(model, points) if key == "factor" else record[key] for key in names}
            )
    return records


def card(model: PlainModel) -> Any:
    return optional("pandas", "a card").DataFrame(card_records(model), columns=card_columns(model))


def extreme_blanks(card: Circuit, points: np.ndarray) -> list[tuple[int, int]]:
    """Each bin of missing values whose points are beyond those of all the other bins of its column,
    and the nearest of those. Positions are among the rules."""
    found = []
    for rules in bins_by_column(card).values():
        outputs = {at: card.outputs[at] for at in rules}
        blanks = [
            at for at, x in outputs.items() if x > 0 and isinstance(card.nodes[x - 1], Missing)
        ]
        answers = sorted(set(rules) - set(blanks), key=points.__getitem__)
        for blank in blanks if answers else ():
            if points[blank] < points[answers[0]]:
                found.append((blank, answers[0]))
            elif points[blank] > points[answers[-1]]:
                found.append((blank, answers[-1]))
    return found


def possible_totals(model: PlainModel, most: int) -> list[int] | None:
    """Each total that the items' points can add up to, unless they are too many."""
    totals = {model.base[0]}
    for (points,) in model.rule_points:
        if len(totals := totals | {total + points for total in totals}) > most:
            return None
    return sorted(totals)


def risks(model: PlainModel, totals: list[int], horizons: Any = None) -> np.ndarray:
    """`(totals, horizons)` for a survival model, and `(totals, 1)` for two classes."""
    if model.is_survival:
        return 1 - survival(model.baseline, model._decide(np.array(totals)), horizons)
    return model._probabilities(np.array(totals))[:, [model.classes.index(model.positive)]]


def risk_table(model: PlainModel, horizons: Any) -> Any:
    if (model.positive is None and not model.is_survival) or model.circuit.graded:
        raise InputError(
            "a risk table needs two classes or survival, and rules that are true or false"
        )
    if horizons is not None and not model.is_survival:
        raise InputError("only a survival model has a risk by a time")
    if (totals := possible_totals(model, _MOST_TOTALS)) is None:
        raise InputError(f"this model's points add up to over {_MOST_TOTALS:,} different totals")
    if model.is_survival and horizons is None:
        horizons = usual_horizons(model.baseline)
    chances, names = risks(model, totals, horizons), ["risk"]
    if model.is_survival:
        names = [f"risk_{number(float(time))}" for time in np.atleast_1d(horizons)]
    frame = {"total": totals, **dict(zip(names, chances.T, strict=True))}
    return optional("pandas", "a risk table").DataFrame(frame)

"""Measures of the rules themselves, from the RNS paper. A graded rule holds from ½ upward."""

import math
from typing import Any

import numpy as np

from .._errors import InputError
from .._optional import optional
from ..table.conditions import Condition
from .cards import training_counts
from .circuit import Values
from .gates import inputs_of
from .metrics import read_weighed
from .plain import PlainModel, branch_points, printed_rules
from .printing import Printer

_ROWS_PER_CHUNK, _CELLS_PER_CHUNK = 8192, 2**27
_OF_RULES = ("rule_rows", "rule_hits", "rule_adds")


def rule_counts(
    model: PlainModel, values: Values, labels: np.ndarray, counts: np.ndarray | None = None
) -> dict[str, Any]:
    """The rows in all, those for which each rule holds, and of those the ones that it is right
    about: whose class it favours or, in a regression, that lie on its side of the mean.
    Each row stands for its `counts`."""
    counts = np.ones(len(labels), int) if counts is None else counts
    mean = float(np.average(labels, weights=counts)) if model.is_regression else None
    size, parts = max(1, _CELLS_PER_CHUNK // (1 + model.n_rules)), []
    for start in range(0, max(1, len(labels)), size):
        rows = slice(start, start + size)
        own = {name: values[name][rows] for name in model.circuit.tested}
        holds = holding(model, own, len(labels[rows]))
        parts.append(count_holding(model, holds, labels[rows], counts[rows], mean))
    return {key: np.sum([part[key] for part in parts], axis=0).tolist() for key in parts[0]}


def holding(model: PlainModel, values: Values, n_rows: int) -> np.ndarray:
    """`(rules, rows)`."""
    return model.circuit.truth(values, n_rows) >= np.float16(0.5)


def count_holding(
    model: PlainModel,
    holds: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    mean: float | None = None,
) -> dict[str, Any]:
    """`rule_counts` for a part of a table, given the `mean` of all a regression's targets."""
    if not model.is_regression:
        right = (labels == _favoured(model, points) for points in _printed_points(model))
    else:
        deviations = labels - (np.average(labels, weights=counts) if mean is None else mean)
        right = (deviations * points[0] > 0 for points in model.rule_points)
    extra: dict[str, Any] = {}
    if model.is_regression and model.shape == "scorecard":
        extra["rule_sums"] = [float(counts * labels @ rule) for rule in holds]
    if model.shape == "any":
        first = (
            holds & (holds.cumsum(axis=0) == 1) & (labels == model.classes.index(model.positive))
        )
        extra["rule_adds"] = [(counts @ rule).item() for rule in first]
    return extra | {
        "rows": counts.sum().item(),
        "rule_rows": [(counts @ rule).item() for rule in holds],
        "rule_hits": [
            (counts @ (rule & hit)).item() for rule, hit in zip(holds, right, strict=True)
        ],
    }


def rule_records(model: PlainModel, counts: dict[str, Any]) -> list[dict[str, Any]]:
    printer = Printer(circuit := printed_rules(model))
    names = [f"points_{c}" for c in model.classes] if len(model.base) > 1 else ["points"]
    rules = zip(
        circuit.outputs,
        _printed_points(model),
        counts["rule_rows"],
        counts["rule_hits"],
        strict=True,
    )
    records = [
        {
            "rule": printer.expression(output),
            **dict(zip(names, points, strict=True)),
            **({} if model.is_regression else {"favours": model.classes[_favoured(model, points)]}),
            "literals": circuit.only([output]).n_literals,
            "coverage": rows / counts["rows"],
            "precision": hits / rows if rows else math.nan,
        }
        for output, points, rows, hits in rules
    ]
    for record, cases in zip(records, counts.get("rule_adds", ()), strict=False):
        record["adds"] = cases
    return records


def rule_table(
    model: PlainModel, table: Any, labels: Any, weights: Any, counts: Any, exposure: Any
) -> Any:
    pandas = optional("pandas", "a rule table")
    if table is not None:
        found = rule_counts(model, *read_weighed(model, table, labels, weights, counts, exposure))
    else:
        stored = {key: training_counts(model, key) for key in _OF_RULES}
        found = {key: own for key, own in stored.items() if own is not None}
        if not found.keys() >= {"rule_rows", "rule_hits"}:
            raise InputError("this model has no training counts; pass a table to measure it on")
        found |= {"rows": model.metadata["rows"]}
    records = rule_records(model, found)
    columns = None if records else ["rule", "points", "literals", "coverage", "precision"]
    return pandas.DataFrame(records, columns=columns)


def quality(
    model: PlainModel, values: Values, labels: np.ndarray, counts: np.ndarray
) -> dict[str, float | None]:
    """Means over the rules, or None where there is none to take a mean of."""
    holds = holding(model, values, len(labels))
    return mean_quality(model, count_holding(model, holds, labels, counts), overlaps(holds, counts))


def mean_quality(
    model: PlainModel, counts: dict[str, Any], both: np.ndarray
) -> dict[str, float | None]:
    """`quality`, from `rule_counts` and `overlaps`, which add up over the parts of a table."""
    records = rule_records(model, counts)

    def mean(key: str) -> float | None:
        known = [record[key] for record in records if not math.isnan(record[key])]
        return float(np.mean(known)) if known else None

    connections = model.n_rules + sum(len(inputs_of(node)) for node in model.circuit.nodes)
    return {
        "rule_accuracy": mean("precision"),
        "rule_coverage": mean("coverage"),
        "rule_diversity": diversity(both),
        "rule_length": mean("literals"),
        "log_connections": math.log(connections) if connections else None,
    }


def column_importances(model: PlainModel) -> np.ndarray:
    """Each column's share in the rules' standard deviations over the training rows."""
    circuit, counts = model.circuit, model.metadata.get("weighted", model.metadata)
    totals = dict.fromkeys(circuit.input_names, 0.0)
    for output, points, rows in zip(
        circuit.outputs, model.rule_points, counts["rule_rows"], strict=True
    ):
        share = min(1, rows / counts["rows"])
        size = np.ptp(points) if len(points) > 1 else abs(points[0])
        tests = [node for node in circuit.only([output]).nodes if isinstance(node, Condition)]
        for test in tests:
            name = circuit.tested[test.column].input_name
            totals[name] += size * math.sqrt(share * (1 - share)) / len(tests)
    return np.array(list(totals.values())) / (sum(totals.values()) or 1)


def _printed_points(model: PlainModel) -> list[tuple[int, ...]]:
    if model.shape == "list":
        return list(map(tuple, branch_points(model)[:-1].tolist()))
    return list(model.rule_points)


def _favoured(model: PlainModel, points: tuple[int, ...]) -> int:
    if len(points) > 1:
        return int(np.argmax(points))
    positive = model.classes.index(model.positive)
    return positive if points[0] > 0 else 1 - positive


def overlaps(holds: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`(rules, rules)`: the cases for which both hold."""
    both = np.zeros((len(holds),) * 2)
    for start in range(0, len(counts), _ROWS_PER_CHUNK):
        part = holds[:, start : start + _ROWS_PER_CHUNK].astype(np.float64)
        both += part * counts[start : start + _ROWS_PER_CHUNK] @ part.T
    return both


def diversity(both: np.ndarray) -> float | None:
    """One minus the Jaccard index of two rules' rows, over all pairs of which one ever holds."""
    either = np.diag(both)[:, None] + np.diag(both) - both
    pairs = np.triu(either > 0, 1)
    return float(1 - np.mean(both[pairs] / either[pairs])) if pairs.any() else None

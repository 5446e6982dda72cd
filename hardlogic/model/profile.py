"""How rows spread over the cases that a model tells apart, for comparing two tables."""

import zlib
from collections import defaultdict
from typing import Any

import numpy as np

from ..table.columns import MISSING, Column
from ..table.conditions import Compare, Condition, OneOf, Ramp
from .circuit import Circuit, Values
from .plain import PlainModel

_BANDS = 10


def profile(
    circuit: Circuit, values: Values, counts: np.ndarray | None = None
) -> dict[str, dict[str, float]]:
    """For each tested column, the rows in each of its cases. It shows no value that the model's
    text does not."""
    tests, result = tests_of(circuit), {}
    for name, column in circuit.tested.items():
        labels, case = cases(column, tests[name], values[name])
        result[name] = dict(
            zip(labels, _listed(np.bincount(case, counts, len(labels))), strict=True)
        )
    return result


def score_profile(model: PlainModel, values: Values, counts: np.ndarray) -> dict[str, Any]:
    """For each of `scores_of`, the cuts between its tenths and the rows in each of those bands."""
    bands = []
    for scores in scores_of(model, values, len(counts)):
        distinct, at = np.unique(scores, return_inverse=True)
        starts = band_starts(rows := np.bincount(at, counts))
        cuts, rows = distinct[starts[1:]], np.add.reduceat(rows, starts)
        bands.append({"cuts": cuts.tolist(), "rows": _listed(rows)})
    return {"points": points_checksum(model), "bands": bands}


def _listed(rows: np.ndarray) -> list[float]:
    """Only weighted rows are fractions."""
    return [int(each) if each % 1 == 0 else float(f"{each:.9g}") for each in rows.tolist()]


def scores_of(model: PlainModel, values: Values, n_rows: int) -> np.ndarray:
    """`(scores, rows)`: the points or, with more classes, each one's lead over the best other."""
    points = model._points(values, n_rows).reshape(n_rows, len(model.base)).T
    if len(points) == 1:
        return points
    second, best = np.sort(points, axis=0)[-2:]
    return points - np.where(points == best, second, best)


def points_checksum(model: PlainModel) -> int:
    """It tells whether the points have been edited since a profile of them was made."""
    return zlib.crc32(np.array([model.base, *sorted(model.rule_points)], "<i8").tobytes())


def band_starts(rows: np.ndarray) -> np.ndarray:
    """Where each tenth starts, given the rows with each value in order. No tie is split, so there
    may be fewer than ten."""
    tenths = _BANDS * (np.cumsum(rows) - rows / 2) // rows.sum()
    return np.flatnonzero(np.diff(tenths, prepend=-1))


def tests_of(circuit: Circuit) -> dict[str, list[Condition]]:
    tests = defaultdict(list)
    for node in circuit.nodes:
        if isinstance(node, Condition):
            tests[node.column].append(node)
    return tests


def cases(
    column: Column, tests: list[Condition], values: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The names of a column's cases, and each value's position among them."""
    if column.kind != "number":
        named = sorted({value for t in tests if isinstance(t, OneOf) for value in t.values})
        # The two more entries are for UNSEEN and MISSING, which count from the end.
        case = np.full(len(column.choices) + 2, len(named))
        case[[column.positions[value] for value in named]] = range(len(named))
        case[MISSING] = len(named) + 1
        return [*map(column.text, named), "other", "missing"], case[values]
    cuts = sorted({cut for test in tests for cut in _cuts(test, column)} - set(column.codes))
    alone = {value for test in tests for value in _named(test, column)} - set(column.codes)
    labels: list[str] = []
    for cut in cuts:
        text = column.text(cut)
        labels += [f"under {text}", text] if cut in alone else [f"up to {text}"]
    labels.append(f"above {column.text(cuts[-1])}" if cuts else "any number")
    case = np.searchsorted(cuts, values) + np.searchsorted(sorted(alone), values, "right")
    for code in column.codes:
        case[values == code] = len(labels)
        labels.append(f"code {column.text(code)}")
    case[np.isnan(values)] = len(labels)
    return [*labels, "missing"], case


def _cuts(test: Condition, column: Column) -> tuple[float, ...]:
    """The values with which a case ends."""
    if isinstance(test, Ramp):
        return test.low, test.high
    if not isinstance(test, Compare | OneOf):
        return ()
    own = (test.value,) if isinstance(test, Compare) else test.values
    if not (column.levels or column.is_time):
        return own
    # Few values, each with many rows: a case that ends at the wrong one would mislead.
    steps = (0, 1) if isinstance(test, OneOf) else (1,) if test.op in (">=", "<") else (0,)
    return tuple(value - step for value in own for step in steps if value >= step)


def _named(test: Condition, column: Column) -> tuple[float, ...]:
    """The numbers that a test tells from those just below them, which get a case of their own."""
    if column.levels or column.is_time:
        return ()
    if isinstance(test, Compare):
        return (test.value,) * (test.op in (">=", "<"))
    return test.values if isinstance(test, OneOf) else ()

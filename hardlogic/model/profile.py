"""How rows spread over the cases that a model tells apart, for comparing two tables."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..table.columns import MISSING, UNSEEN, Column
from ..table.conditions import Compare, Condition, OneOf, Ramp
from .circuit import Circuit, Values
from .plain import PlainModel

_BANDS = 10
# The case of a category or a level that training did not see.
NEW = "new"


def profile(
    circuit: Circuit, values: Values, counts: np.ndarray, cuts: Mapping[str, Sequence[float]]
) -> dict[str, dict[str, float]]:
    """For each tested column, the rows in each of its `cases`."""
    tests, result = tests_of(circuit), {}
    for name, column in circuit.tested.items():
        labels, case = cases(column, tests[name], values[name], cuts.get(name, ()))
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


def band_starts(rows: np.ndarray, count: int = _BANDS) -> np.ndarray:
    """Where each of so many equal bands starts, given the rows with each value in order. No tie is
    split, so there may be fewer."""
    bands = count * (np.cumsum(rows) - rows / 2) // rows.sum()
    return np.flatnonzero(np.diff(bands, prepend=-1))


def tests_of(circuit: Circuit) -> dict[str, list[Condition]]:
    tests = defaultdict(list)
    for node in circuit.nodes:
        if isinstance(node, Condition):
            tests[node.column].append(node)
    return tests


def cases(
    column: Column, tests: list[Condition], values: np.ndarray, finer: Sequence[float] = ()
) -> tuple[list[str], np.ndarray]:
    """The names of a column's cases, and each value's position among them.

    Args:
        finer: More values with which a case ends, in order, beside those of the tests.
    """
    if column.kind != "number":
        labels, case = _cases_of_choices(column, tests, finer)
        return labels, case[values]
    cuts = sorted({*finer, *(cut for t in tests for cut in _cuts(t, column))} - set(column.codes))
    alone = {value for test in tests for value in _named(test, column)} - set(column.codes)
    labels = []
    for cut in cuts:
        text = column.text(cut)
        labels += [f"under {text}", text] if cut in alone else [f"up to {text}"]
    labels.append(f"above {column.text(cuts[-1])}" if cuts else "any number")
    case = np.searchsorted(cuts, values) + np.searchsorted(sorted(alone), values, "right")
    for code in column.codes:
        case[values == code] = len(labels)
        labels.append(f"code {column.text(code)}")
    if column.levels and not column.part:
        case[values == UNSEEN] = len(labels)
        labels.append(NEW)
    case[np.isnan(values)] = len(labels)
    return [*labels, "missing"], case


def _cases_of_choices(
    column: Column, tests: list[Condition], finer: Sequence[float]
) -> tuple[list[str], np.ndarray]:
    """The names, and the case of each choice. Those that no test names are pooled in runs."""
    named = sorted({value for t in tests if isinstance(t, OneOf) for value in t.values})
    labels, choices = list(map(column.text, named)), column.choices
    # The two more entries are for UNSEEN and MISSING, which count from the end.
    case = len(named) + np.searchsorted(finer, np.arange(len(choices) + 2))
    case[[column.positions[value] for value in named]] = range(len(named))
    for pool in range(len(named), len(named) + len(finer) + 1):
        members = np.flatnonzero(case[: len(choices)] == pool)
        if not (finer and len(members)):  # only damaged metadata leaves one of several empty
            labels.append(f"other {pool}" if finer else "other")
        elif len(members) == 1:
            labels.append(column.text(choices[members[0]]))
        else:
            labels.append(f"{column.text(choices[members[0]])} and {len(members) - 1:,} more")
    if column.kind == "category":
        case[UNSEEN] = len(labels)
        labels.append(NEW)
    case[MISSING] = len(labels)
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

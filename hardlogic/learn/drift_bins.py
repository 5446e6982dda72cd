"""The cuts with which `drift` divides a column more finely than the rules do."""

from typing import Any

import numpy as np

from ..model.circuit import Circuit
from ..model.profile import band_starts, cases, profile, tests_of
from ..table.columns import Column
from ..table.conditions import Condition
from .data.dataset import Dataset
from .data.thresholds import shorten_thresholds

_NUMBER_BINS, _CATEGORY_BINS = 10, 50
# The share of a bin with fewer is too unsure.
_LEAST_CASES = 20
# The cuts need not be exact, and every model of a path has its own.
_MOST_ROWS = 20_000


def describe_columns(circuit: Circuit, data: Dataset) -> dict[str, Any]:
    """What a model's metadata says of the tested columns in training."""
    tests, sample = tests_of(circuit), data
    if data.n_rows > _MOST_ROWS:
        sample = data.take(np.random.default_rng(0).choice(data.n_rows, _MOST_ROWS, replace=False))
    cuts = {name: _cuts(column, tests[name], sample) for name, column in circuit.tested.items()}
    worded = (name for name, column in circuit.tested.items() if column.kind == "category")
    return {
        "profile": profile(circuit, data.values, data.represented, cuts),
        "profile_cuts": {name: own for name, own in cuts.items() if own},
        "seen_once": {name: _seen_once(data, name) for name in worded},
    }


def _cuts(column: Column, tests: list[Condition], data: Dataset) -> list[float]:
    """Between equal shares of the rows, or between all values if they are few."""
    if column.kind == "boolean":
        return []
    is_number, values = column.kind == "number", data.in_order(column)
    labels, case = cases(column, tests, values)
    free = ~np.isnan(values) if is_number else case == labels.index("other")
    distinct, first, at = np.unique(values[free], return_index=True, return_inverse=True)
    most = min(
        _NUMBER_BINS if is_number else _CATEGORY_BINS, data.cases[free].sum() // _LEAST_CASES
    )
    starts = np.arange(1, len(distinct))
    if len(distinct) > max(1, most):
        starts = band_starts(np.bincount(at, data.represented[free]), most)[1:]
    # Where the case changes, a rule has a cut already.
    case = case[free][first]
    ends = distinct[starts[case[starts] == case[starts - 1]] - 1].tolist()
    if not is_number:
        return ends
    return [cut for cut in shorten_thresholds(data, column, ends) if cut not in column.codes]


def _seen_once(data: Dataset, name: str) -> float:
    """The share of rows that are alone in their category. About as many new rows will have a new
    one (Good and Turing)."""
    _, at = np.unique(data.values[name], return_inverse=True)
    alone = np.bincount(at, data.cases)[at] == 1
    return float(f"{np.average(alone, weights=data.represented):.4g}")

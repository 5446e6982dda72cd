"""The boosted ensemble as a circuit with weights."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...model.circuit import Builder, Circuit
from ...table.conditions import Compare, Condition, Missing, OneOf
from ..constraints import Constraints
from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..data.thresholds import shorten_thresholds
from ..losses import SquaredError
from ..solver import Preconditioner, solve
from .pruning import Branch, Test, strongest_branches
from .rounds import Ensemble

_MOST_ROWS = 40_000
# The strongest splits that become rules, for every round that was boosted and at least.
_SPLITS_PER_ROUND, _FEWEST_SPLITS = 12, 12_000
# Their weights make up for the others, until a step gains less than this share of the error.
_TOLERANCE = 0.01


def boosted_rules(
    data: Dataset, bins: list[BinnedColumn], ensemble: Ensemble, limits: Constraints
) -> tuple[Circuit, np.ndarray]:
    """Its strongest rules that the `limits` allow, with weights that make up for the others."""
    # Rows are in the order of their hashes, so the first are a fair sample.
    rows = slice(_MOST_ROWS)
    codes, cases = np.array([each.codes[rows] for each in bins]), data.cases[rows]
    most = max(_FEWEST_SPLITS, _SPLITS_PER_ROUND * len(ensemble.rounds))
    points = strongest_branches(ensemble, codes, data.weights[rows], most)
    branches = [branch for branch in points if _length(branch, bins) <= limits.length]
    parts, sums = _disjoint_parts(branches)
    truth = _truth(parts, codes)
    allowed = limits.covers(cases @ truth @ sums, int(cases.sum()))
    stays = np.flatnonzero(allowed | (np.arange(len(branches)) == 0))
    branches, design = [branches[at] for at in stays], _Branches(truth, sums[:, stays])

    weights = np.array([points[branch] for branch in branches])
    errors = ensemble.scores(codes) - design.scores(weights)
    loss = SquaredError(errors, np.ones(len(cases), np.float32), noise=1e-6)
    change = solve(loss, design, np.zeros_like(weights), 1.0, tolerance=_TOLERANCE * loss.mass / 2)
    return _circuit(data, bins, branches[1:]), weights + change.weights


class _Branches(NamedTuple):
    """The `Design` of branches, each of which is a sum of parts.

    Attributes:
        truth: `(rows, parts)`.
        parts: `(parts, branches)`.
    """

    truth: sparse.csc_array
    parts: sparse.csc_array

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return (self.truth @ (self.parts @ weights.astype(np.float32))).T

    def sums(self, amounts: np.ndarray) -> np.ndarray:
        return self.parts.T @ (self.truth.T @ amounts.T)

    def preconditioner(self, hessian: np.ndarray, ridges: np.ndarray) -> Preconditioner:
        diagonal = self.sums(hessian) + ridges
        return lambda gradient: gradient / diagonal


def _length(branch: Branch, bins: list[BinnedColumn]) -> int:
    """A literal for each category, and a second for a threshold that fails on a column's gaps."""
    return sum(
        1 + (not passes and bins[column].has_gaps)
        if bins[column].column.kind == "number"
        else high - low
        for (column, low, high), passes in branch
    )


def _any_of(builder: Builder, tests: list[Condition]) -> int:
    """Of one column's bins, as one set where they are categories."""
    values = tuple(value for test in tests if isinstance(test, OneOf) for value in test.values)
    merged = [OneOf(tests[0].column, values)] if values else []
    others = [test for test in tests if not isinstance(test, OneOf)]
    return builder.any_of([builder.condition(test) for test in (*merged, *others)])


def _disjoint_parts(branches: list[Branch]) -> tuple[list[Branch], sparse.csc_array]:
    """Parts, and which of them add up to each branch. An additive step's parts are its bins: a row
    is in one bin of a column, but passes half its steps, which on a wide table takes gigabytes."""

    def parts_of(branch: Branch) -> list[Branch]:
        match list(branch):
            case [((column, low, high), True)]:
                return [Branch({((column, at, at + 1), True)}) for at in range(low, high)]
        return [branch]

    places = dict[Branch, int]()
    found = [[places.setdefault(p, len(places)) for p in parts_of(each)] for each in branches]
    return list(places), _ones(list(map(np.array, found)), len(places))


def _truth(branches: list[Branch], codes: np.ndarray) -> sparse.csc_array:
    @cache
    def words(test: Test, passes: bool) -> np.ndarray:
        column, low, high = test
        return np.packbits(((codes[column] >= low) & (codes[column] < high)) == passes)

    everywhere, rows = np.packbits(np.ones(codes.shape[1], bool)), []
    for branch in branches:
        truth = np.bitwise_and.reduce([everywhere, *(words(*each) for each in branch)])
        rows.append(np.flatnonzero(np.unpackbits(truth)).astype(np.int32))
    return _ones(rows, codes.shape[1])


def _ones(rows: list[np.ndarray], height: int) -> sparse.csc_array:
    """A matrix with ones at these `rows` of each column."""
    ends = np.cumsum([0, *map(len, rows)])
    # With 64-bit ends, SciPy would copy the rows to 64 bits too.
    index = np.int32 if ends[-1] < 2**31 else np.int64
    arrays = np.ones(ends[-1], np.float32), np.concatenate(rows, dtype=index), ends.astype(index)
    return sparse.csc_array(arrays, (height, len(rows)))


def _circuit(data: Dataset, bins: list[BinnedColumn], branches: list[Branch]) -> Circuit:
    builder = Builder(data.columns)

    @cache
    def thresholds(column: int) -> list[float]:
        return shorten_thresholds(data, bins[column].column, bins[column].thresholds)

    @cache
    def literal(test: Test, passes: bool) -> int:
        (column, low, high), each = test, bins[test[0]]
        if not (each.is_number and low < high == each.n_ordered):
            named = [each.named[at] for at in range(low, high)]
            return _any_of(builder, named) * (1 if passes else -1)
        above = Compare(each.column.name, ">", thresholds(column)[low - 1])
        if passes or each.column.codes:
            return builder.condition(above) * (1 if passes else -1)
        below = builder.condition(replace(above, op="<="))
        gap = [builder.condition(Missing(each.column.name))] if each.has_gaps else []
        return builder.any_of([below, *gap])

    rules = ([literal(*each) for each in sorted(branch)] for branch in branches)
    return builder.finish(list(map(builder.all_of, rules)))

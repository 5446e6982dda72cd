"""The one binning of a fit. Each column is sorted once, into fine bins, and whatever needs coarser
or reordered ones derives them from those."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...table.columns import MISSING, Column
from ...table.conditions import Compare, Condition, Missing, OneOf
from ..kernels import Histogram
from .dataset import Dataset

_FEWEST_THRESHOLDS, _MOST_THRESHOLDS, _CASES_PER_BIN = 10, 63, 30
_SEARCH_ROWS, _SEARCH_CELLS = 100_000, 120_000_000
# Rarer categories share a bin, and are treated like unseen ones.
MOST_CATEGORIES = 2000
# A number with so few values may be a code, so a rule may name one of them.
_FEW_VALUES = 8
_LEAST_SPIKE_CASES = 10


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    """The first bins are in order, with the thresholds between them. Any further bin holds one
    category, one special code or the missing values. Categories have no order until they are
    `ranked`, and their first bin is that of all the rare ones.

    Attributes:
        codes: Each row's bin.
        cases: Each bin's.
        thresholds: The largest value in each ordered bin but the last, or a user's cuts.
        named: The bins that a condition of their own picks out.
        values: For each ordered bin of a number, its one value, or NaN if it has several.
    """

    column: Column
    codes: np.ndarray
    cases: np.ndarray
    thresholds: np.ndarray
    named: dict[int, Condition]
    values: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def n_bins(self) -> int:
        return len(self.cases)

    @property
    def n_ordered(self) -> int:
        return len(self.thresholds) + 1

    @property
    def is_number(self) -> bool:
        return self.column.kind == "number"

    @property
    def has_gaps(self) -> bool:
        """Whether it has an order and rows outside it, which fail both sides of a threshold."""
        has_order = self.is_number or self.n_ordered > 1
        return has_order and bool(self.cases[self.n_ordered :].any())

    @property
    def gaps(self) -> list[int]:
        """The bins of special codes and of missing values."""
        if self.is_number:
            return list(range(self.n_ordered, self.n_bins))
        return [at for at, test in self.named.items() if isinstance(test, Missing)]

    @property
    def outside_order(self) -> list[Condition]:
        """The conditions for categories, codes and missing values."""
        return [test for at, test in self.named.items() if at >= self.n_ordered]

    @property
    def is_binary(self) -> bool:
        return self.n_bins == 3 and not self.is_number and not self.cases[0]

    def condition(self, low: int, high: int) -> Condition:
        """For the rows in the ordered bins from `low` to before `high`, of which one is an end."""
        name = self.column.name
        if not self.is_number:
            return OneOf(name, tuple(self._category(at) for at in range(low, high)))
        if low:
            return Compare(name, ">", float(self.thresholds[low - 1]))
        return Compare(name, "<=", float(self.thresholds[high - 1]))

    def take(self, rows: np.ndarray) -> "BinnedColumn":
        """With the cells of these rows. The bins keep their `cases`."""
        return replace(self, codes=self.codes[rows])

    def coarsened(self, count: int) -> "BinnedColumn":
        """With about so many thresholds at most, and equally many cases between them. A user's
        cuts all stay."""
        if not len(self.values):
            return self
        stay = _quantile_edges(self.cases[: self.n_ordered], np.isinf(self.values), count)
        ordered = stay.searchsorted(np.arange(self.n_ordered))
        bin_of = np.r_[ordered, np.arange(self.n_bins - self.n_ordered) + len(stay) + 1]
        first_bins, widths = np.r_[0, stay + 1], np.bincount(ordered)
        named = {
            int(bin_of[at]): test
            for at, test in self.named.items()
            if at >= self.n_ordered or widths[bin_of[at]] == 1
        }
        return BinnedColumn(
            self.column,
            bin_of.astype(np.uint16)[self.codes],
            np.bincount(bin_of, self.cases),
            self.thresholds[stay],
            named,
            np.where(widths == 1, self.values[first_bins], np.nan),
        )

    def ranked(self, effects: np.ndarray, least_cases: int = 1) -> "BinnedColumn":
        """With the categories of so many cases in the order of each bin's effect. Their best sets
        are then thresholds too (Fisher, 1958)."""
        common = [
            at
            for at, test in self.named.items()
            if isinstance(test, OneOf) and self.cases[at] >= least_cases
        ]
        if self.is_number or len(common) < 4:  # three split only as one against the rest
            return self
        common.sort(key=effects.__getitem__)
        order = np.r_[common, np.setdiff1d(np.arange(self.n_bins), common)]
        place = np.argsort(order).astype(np.uint16)
        named = dict(sorted((int(place[at]), test) for at, test in self.named.items()))
        thresholds = np.arange(len(common) - 1)
        return BinnedColumn(self.column, place[self.codes], self.cases[order], thresholds, named)

    def _category(self, at: int) -> object:
        test = self.named[at]
        assert isinstance(test, OneOf)
        return test.values[0]


def sample_rows(data: Dataset, seed: int) -> Dataset:
    """The rows on which rules are sought. Points are fitted on all."""
    most = min(_SEARCH_ROWS, _SEARCH_CELLS // len(data.values))
    if data.n_rows <= most or not data.power:
        return data.sample(most, seed)
    # Claims are few and say the most, so they stay. The other rows that are drawn take over the
    # exposure of those that are not, which leaves every rate as it is.
    claims = np.flatnonzero(data.labels > 0)
    if len(claims) > most / 2:
        return data.sample(most, seed)
    share = (most - len(claims)) / (data.n_cases - data.cases[claims].sum())
    drawn = np.random.default_rng(seed).binomial(data.cases, share)
    drawn[claims] = data.cases[claims]
    exposure = np.ones(data.n_rows) if data.exposure is None else data.exposure
    return replace(data, exposure=np.where(data.labels > 0, 1, 1 / share) * exposure).with_counts(
        drawn
    )


def thresholds_for_search(data: Dataset) -> int:
    """As many for each number as a search can choose among without much help from chance."""
    count = data.evidence * data.n_cases // _CASES_PER_BIN
    return int(np.clip(count, _FEWEST_THRESHOLDS, _MOST_THRESHOLDS))


def bin_columns(data: Dataset, thresholds: int | None = None) -> list[BinnedColumn]:
    """The columns that tell any two rows apart, by default with the `thresholds_for_search`."""
    count = thresholds or thresholds_for_search(data)
    binned = (
        _bin_number(data, column, count) if column.kind == "number" else _bin_choices(data, column)
        for column in data.usable
    )
    return [each for each in binned if np.ptp(each.codes)]


def with_thresholds(data: Dataset, each: BinnedColumn, more: list[float]) -> BinnedColumn:
    """A number's bins, cut at these values too."""
    edges = np.union1d(each.thresholds, more)
    if len(edges) == len(each.thresholds) or each.column.name in data.cuts:
        return each
    return _bin_number(replace(data, cuts={each.column.name: tuple(edges)}), each.column, 0)


def histogram_of(bins: list[BinnedColumn], n_rows: int) -> Histogram:
    return Histogram([each.codes for each in bins], [each.n_bins for each in bins], n_rows)


def _bin_choices(data: Dataset, column: Column) -> BinnedColumn:
    slots = data.values[column.name] - MISSING
    cases = np.bincount(slots.clip(0), data.cases * (slots >= 0), len(column.choices) + 1)
    commonest = 1 + np.sort(np.argsort(-cases[1:], kind="stable")[:MOST_CATEGORIES])
    kept = [slot for slot in (*commonest.tolist(), 0) if cases[slot]]
    # The extra slot, which −1 indexes, is that of unseen values.
    bin_of = np.zeros(len(cases) + 1, np.uint16)
    bin_of[kept] = np.arange(1, len(kept) + 1)
    named: dict[int, Condition] = {
        at: OneOf(column.name, (column.choices[slot - 1],)) if slot else Missing(column.name)
        for at, slot in enumerate(kept, 1)
    }
    cases = np.r_[data.n_cases - cases[kept].sum(), cases[kept]]
    return BinnedColumn(column, bin_of[slots], cases, np.empty(0), named)


def _bin_number(data: Dataset, column: Column, count: int) -> BinnedColumn:
    name = column.name
    distinct, position = np.unique(data.values[name], return_inverse=True)
    in_order = ~np.isnan(distinct) & ~np.isin(distinct, column.codes)
    # A column that has only gaps gets one empty bin for its order.
    values = distinct[in_order] if in_order.any() else np.zeros(1)
    thresholds = np.array(data.cuts.get(name, np.maximum(values[:-1], np.finfo(float).min)))
    bin_of = thresholds.searchsorted(distinct)
    bin_of[~in_order] = len(thresholds) + 1 + np.arange(np.count_nonzero(~in_order))
    codes = bin_of[position]
    cases = np.bincount(codes, data.cases, len(thresholds) + 1)
    named: dict[int, Condition] = {}
    if name not in data.cuts:
        named |= {at: OneOf(name, (float(values[at]),)) for at in _spikes(cases[: len(values)])}
    for at, value in zip(bin_of[~in_order].tolist(), distinct[~in_order].tolist(), strict=True):
        named[at] = Missing(name) if np.isnan(value) else OneOf(name, (value,))
    if name in data.cuts:
        return BinnedColumn(column, codes.astype(np.uint16), cases, thresholds, named)
    return BinnedColumn(column, codes, cases, thresholds, named, values).coarsened(count)


def _spikes(cases: np.ndarray) -> list[int]:
    """The values, but for the two ends, that a rule may name. In a column that mostly holds one
    value, such as 0, the others are often set amounts."""
    if len(cases) > _FEW_VALUES and 2 * cases.max() <= cases.sum():
        return []
    return (1 + np.flatnonzero(cases[1:-1] >= _LEAST_SPIKE_CASES)).tolist()


def _quantile_edges(cases: np.ndarray, is_infinite: np.ndarray, count: int) -> np.ndarray:
    """The bins after which to cut, so that equally many cases lie between the cuts. A common value
    uses up only one, and an infinity gets its own."""
    if len(cases) - 1 <= count:
        return np.arange(len(cases) - 1)
    descending = np.sort(cases)[::-1][: count + 1]
    rest = cases.sum() - np.cumsum(descending) + descending
    share = np.min(rest / np.arange(count + 1, 0, -1))
    ends = np.cumsum(np.minimum(cases, share))[:-2]
    infinite = np.flatnonzero(is_infinite[:-1] | is_infinite[1:])
    return np.union1d(ends.searchsorted(share * (np.arange(1, count + 1) - 1e-9)), infinite)

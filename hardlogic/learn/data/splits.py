"""Holding rows out. A group stays on one side, and what is held out comes last in time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..._errors import InputError
from .dataset import Dataset

Split = tuple[Dataset, Dataset]

# However many cases a few groups have, this many groups are held out, or else one part in so many.
_ENOUGH_UNITS, _FEWEST_PARTS = 500, 5
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 4000


def held_out_share(data: Dataset) -> float:
    """The share of the cases on which a fit is judged."""
    return min(_HELD_OUT_SHARE, _MOST_HELD_OUT / data.n_cases)


def hold_out(data: Dataset, share: float, seed: int) -> Split:
    """The rows to learn from, and about `share` of the cases. With both groups and times, the
    late rows of some groups are held out, and the early rows of the others are learned from."""
    if data.units is None and data.times is None:
        return data.split(1 - share, seed)
    early = held = np.ones(data.n_rows, bool)
    if data.times is not None:
        late = _later_than(data, 1 - share)
        early, held = ~late, late
    if data.units is not None:
        most = max(_FEWEST_PARTS, len(np.unique(data.units)) // _ENOUGH_UNITS)
        chosen = _dealt(data, int(np.clip(round(1 / share), 2, most)), seed) == 0
        early, held = early & ~chosen, held & chosen
    return (_rows(data, early), _rows(data, held)) if early.any() else (data, _rows(data, early))


def folds(data: Dataset, count: int, seed: int) -> Iterator[Split]:
    """For cross-validation. With times, each follows its training rows, and there may be fewer."""
    if data.units is not None and (n_units := len(np.unique(data.units))) < count:
        what = "distinct rows" if data.groups is None else "groups"
        raise InputError(f"{count} folds need as many {what}, but there are {n_units}")
    if data.n_cases < count:
        raise InputError(f"{count} folds need as many rows, but there are {data.n_cases}")
    if data.units is None and data.times is None:
        for own in fold_cases(data, count, seed):
            yield data.with_counts(data.cases - own), data.with_counts(own)
        return
    dealt = None if data.units is None else _dealt(data, count, seed)
    for number in range(count):
        early = held = np.ones(data.n_rows, bool)
        if data.times is not None:
            late = _later_than(data, (number + 1) / (count + 1))
            after = _later_than(data, (number + 2) / (count + 1)) & (number + 1 < count)
            early, held = ~late, late & ~after
        if dealt is not None:
            early, held = early & (dealt != number), held & (dealt == number)
        if early.any() and held.any():
            yield _rows(data, early), _rows(data, held)


def fold_cases(data: Dataset, count: int, seed: int) -> Iterator[np.ndarray]:
    """Each row's cases in each fold, whatever their times."""
    if data.units is not None:
        dealt = _dealt(data, count, seed)
        yield from (data.cases * (dealt == number) for number in range(count))
        return
    # Cases are dealt out in turn, in the order of their labels.
    order = np.lexsort((np.random.default_rng(seed).random(data.n_rows), data.labels))
    ends = np.cumsum(data.cases[order])
    for number in range(count):
        own = np.empty(data.n_rows, np.int64)
        own[order] = np.diff((ends + number) // count, prepend=0)
        yield own


def bootstrap(data: Dataset, seed: int) -> Dataset:
    """As many groups, or cases, drawn with replacement."""
    rng = np.random.default_rng(seed)
    if data.units is None:
        return data.with_counts(rng.multinomial(data.n_cases, data.cases / data.n_cases))
    distinct, units = np.unique(data.units, return_inverse=True)
    draws = np.bincount(rng.integers(len(distinct), size=len(distinct)), minlength=len(distinct))
    if data.groups is None:
        return data.with_counts(data.cases * draws[units])
    # Each draw is a group of its own. As one larger group, they would count as less evidence.
    rows = np.repeat(np.arange(data.n_rows), draws[units])
    draw = np.arange(len(rows)) - rows.searchsorted(rows)
    return replace(data.take(rows), groups=units[rows] + len(distinct) * draw)


def _later_than(data: Dataset, share: float) -> np.ndarray:
    """The rows after about this share of the cases. Equal times stay together, on either side."""
    distinct, position = np.unique(np.asarray(data.times), return_inverse=True)
    shares = np.cumsum(np.bincount(position, data.cases))[:-1] / data.n_cases
    return position > (np.argmin(abs(shares - share)) if len(distinct) > 1 else 0)


def _dealt(data: Dataset, count: int, seed: int) -> np.ndarray:
    """Each row's part, of `count`. Units are dealt out in the order of their labels, so that every
    part gets its share of each class."""
    units = np.unique(np.asarray(data.units), return_inverse=True)[1]
    means = np.bincount(units, data.cases * data.labels) / np.bincount(units, data.cases)
    rng = np.random.default_rng(seed)
    order = np.lexsort((rng.random(len(means)), means))
    # Each hand is shuffled, or a regression's parts would be the same for every seed.
    hands = rng.permuted(np.tile(np.arange(count), (-(-len(order) // count), 1)), axis=1).ravel()
    if len(order) <= count:
        hands = rng.permutation(len(order))
    parts = np.empty(len(order), int)
    parts[order] = hands[: len(order)]
    return parts[units]


def _rows(data: Dataset, chosen: np.ndarray) -> Dataset:
    return data.take(np.flatnonzero(chosen))

"""Parities of inputs that go with a label, of which no single input need give a hint.

They are the label's large Fourier coefficients. `signs` are the inputs as ±1,
`(inputs, rows)`, and `residual` is the centred and weighted label, scaled to a length of 1. So the
coefficient of a parity that has nothing to do with the label is about standard normal.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

Subset = tuple[int, ...]

# All parities of this many inputs are tried.
_TRANSFORMED = 20
# The multiplications for all parities of one size, which need this many rows to stand out.
_WORK, _FEWEST_ROWS = 3e10, 400
_CELLS_PER_CHUNK = 2**21
_MOST_KEPT = 256
# In standard deviations, over the largest coefficient that chance would give.
_MARGIN = 1.0


def find_parities(signs: np.ndarray, residual: np.ndarray) -> dict[Subset, float]:
    """The sizes of the coefficients that are beyond chance, from the largest down."""
    found: dict[Subset, float] = {}

    def keep(subsets: list[Subset], tried: float) -> None:
        for subset in subsets:
            size = abs(float(signs[list(subset)].prod(axis=0) @ residual))
            if subset and size > math.sqrt(2 * math.log(tried)) + _MARGIN:
                found[tuple(sorted(subset))] = size

    count = len(signs)
    if count > _TRANSFORMED:
        keep([(at,) for at in range(count)], count)
        for size in range(2, count):
            halves = math.comb(count, size // 2) * math.comb(count, size - size // 2)
            n_rows = min(len(residual), int(_WORK / halves))
            if _WORK / halves < _FEWEST_ROWS or (n_rows < _FEWEST_ROWS and size > 3):
                break
            keep(_largest_of_size(signs[:, :n_rows], residual[:n_rows], size), halves)
        keep(list(_exact_parity(signs, residual)), 2)
    chosen = np.argsort(-influence(found, count), kind="stable")[:_TRANSFORMED]
    subsets = _largest_of_all(signs[chosen], residual)
    keep([tuple(chosen[list(each)].tolist()) for each in subsets], 2 ** len(chosen))
    return dict(sorted(found.items(), key=lambda item: (-item[1], len(item[0]))))


def influence(parities: dict[Subset, float], count: int) -> np.ndarray:
    """For each input, the nats that its parities explain."""
    total = np.zeros(count)
    for subset, size in parities.items():
        total[list(subset)] += size**2 / 2
    return total


def _largest(values: np.ndarray) -> np.ndarray:
    count = min(_MOST_KEPT, values.size)
    return np.argpartition(abs(values).ravel(), -count)[-count:]


def _largest_of_all(signs: np.ndarray, residual: np.ndarray) -> list[Subset]:
    """By the fast Walsh-Hadamard transform."""
    addresses = 2 ** np.arange(len(signs)) @ (signs > 0)
    spectrum = np.bincount(addresses, residual, 2 ** len(signs)).astype(np.float32)
    for _ in signs:
        even, odd = spectrum[::2], spectrum[1::2]
        spectrum = np.concatenate([even + odd, even - odd])
    return [tuple(x for x in range(len(signs)) if mask >> x & 1) for mask in _largest(spectrum)]


def _largest_of_size(signs: np.ndarray, residual: np.ndarray, size: int) -> list[Subset]:
    """Each parity is the product of two halves, so matrix products give all their coefficients."""
    lower, upper = (
        np.array(list(combinations(range(len(signs)), half)))
        for half in (size // 2, size - size // 2)
    )
    lower = lower[np.argsort(lower[:, -1], kind="stable")]
    weighted, step = signs[lower].prod(axis=1) * residual, _CELLS_PER_CHUNK // len(residual) + 1
    subsets, sizes = [], []
    for start in range(0, len(upper), step):
        # Each parity is counted once, with all of its lower half before all of its upper half.
        tops = upper[start : start + step]
        bottoms = lower[: lower[:, -1].searchsorted(tops[-1, 0])]
        if len(bottoms):
            products = weighted[: len(bottoms)] @ signs[tops].prod(axis=1).T
            products *= bottoms[:, -1:] < tops[:, 0]
            bottom, top = np.divmod(_largest(products), len(tops))
            valid = products[bottom, top] != 0
            subsets.append(np.hstack([bottoms[bottom], tops[top]])[valid])
            sizes.append(products[bottom, top][valid])
    return list(map(tuple, np.vstack(subsets)[_largest(np.hstack(sizes))].tolist()))


def _exact_parity(signs: np.ndarray, residual: np.ndarray) -> Iterator[Subset]:
    """One of any size that is the label or its negation, by Gaussian elimination modulo 2."""
    rows = np.packbits(np.vstack([signs > 0, residual > 0, np.ones(len(residual), bool)]), axis=1)
    *inputs, label, constant = (int.from_bytes(row.tobytes()) for row in rows)
    # By its highest bit, each vector of a basis and the mask of the inputs that it is the sum of.
    basis = {constant.bit_length(): (constant, 0)}

    def reduced(vector: int, mask: int) -> tuple[int, int]:
        while (pivot := basis.get(vector.bit_length())) is not None:
            vector, mask = vector ^ pivot[0], mask ^ pivot[1]
        return vector, mask

    for at, column in enumerate(inputs):
        vector, mask = reduced(column, 1 << at)
        if vector:
            basis[vector.bit_length()] = vector, mask
    rest, mask = reduced(label, 0)
    if not rest and 2 * len(basis) < len(residual):  # few rows are a parity by chance
        yield tuple(at for at in range(len(inputs)) if mask >> at & 1)

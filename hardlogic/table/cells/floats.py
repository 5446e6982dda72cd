"""Narrow floats as the float64 of their shortest decimals, without making text of each."""

import numpy as np

# Blocks of this size stay in the processor's cache.
_BLOCK = 2**14
# The powers of ten that a float64 holds exactly. Scaling by one of them rounds only once.
_MOST_SHIFT = 22
_POWERS = np.array([float(10 ** max(0, shift)) for shift in range(-_MOST_SHIFT, _MOST_SHIFT + 1)])


def widened(values: np.ndarray) -> np.ndarray:
    """Floats as float64, so that float32 1.1 is 1.1. Other arrays stay as they are."""
    if values.dtype.kind != "f" or values.itemsize >= 8:
        return values.astype(np.float64, copy=False) if values.dtype.kind == "f" else values
    if values.itemsize < 4:
        return _through_text(values.ravel()).reshape(values.shape)
    flat, result = values.ravel(), np.empty(values.size)
    with np.errstate(all="ignore"):
        for start in range(0, flat.size, _BLOCK):
            result[start : start + _BLOCK] = _shortest(flat[start : start + _BLOCK])
    return result.reshape(values.shape)


def _through_text(values: np.ndarray) -> np.ndarray:
    distinct, positions = np.unique(values, return_inverse=True)
    return np.array([float(str(value)) for value in distinct], np.float64)[positions]


def _shortest(values: np.ndarray) -> np.ndarray:
    """Round to 6 digits, then 7, 8 and 9, until the float32 comes back. No two decimals of up to
    6 digits share a float32, so that first step also finds the shorter ones."""
    result = values.astype(np.float64)
    whole = (result == np.rint(result)) & (abs(result) < 2**24)
    rows = np.flatnonzero(np.isfinite(result) & ~whole)
    shifts = 5 - np.floor(np.log10(abs(result[rows]))).astype(np.intp)
    hard = (shifts < -_MOST_SHIFT) | (shifts + 3 > _MOST_SHIFT)
    left = []
    for _ in range(4):
        left.append(rows[hard])
        rows, shifts = rows[~hard], shifts[~hard]
        up, down = _POWERS[_MOST_SHIFT + shifts], _POWERS[_MOST_SHIFT - shifts]
        scaled = result[rows] * up / down
        digits = np.rint(scaled)
        decimals = digits * down / up
        # Up to 10¹², scaling is exact. Beyond, a near tie may have gone the wrong way.
        tied = (abs(scaled - digits) > 0.499999) & ((shifts > 12) | (shifts < 0))
        found = (decimals.astype(np.float32) == values[rows]) & ~tied
        result[rows[found]] = decimals[found]
        rows, shifts, tied = rows[~found], shifts[~found] + 1, tied[~found]
        # A power of two has more room above than below, so the nearest decimal need not be it.
        hard = tied | (abs(np.frexp(values[rows])[0]) == 0.5)
    rows = np.concatenate([*left, rows])
    result[rows] = _through_text(values[rows])
    return result

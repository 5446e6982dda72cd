"""A sum of inputs, with small whole weights, on which a label depends in any way at all.

The arguments are as in `parities`.
"""

import math

import numpy as np

_MOST_INPUTS, _MOST_SWEEPS = 64, 8
# In nats: what each value that the sum can take must explain.
_COST_OF_A_VALUE = 2


def find_sum(signs: np.ndarray, residual: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    """Each input's weight. A local search starts from the directions in which the label rises and
    curves the most, and from the plain count of the most relevant inputs."""
    chosen = np.argsort(-relevance, kind="stable")[:_MOST_INPUTS]
    bits, cost_of_a_unit = (signs[chosen] > 0).astype(np.intp), math.log(2 * len(signs))

    def worth(total: np.ndarray, weights: np.ndarray) -> float:
        values = total - weights[weights < 0].sum()
        sums, rows = np.bincount(values, residual), np.bincount(values)
        explained = len(residual) * np.sum(sums**2 / np.maximum(rows, 1)) / 2
        return explained - _COST_OF_A_VALUE * len(rows) - cost_of_a_unit * abs(weights).sum()

    def improved(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total = weights @ bits
        best = worth(total, weights)
        for _ in range(_MOST_SWEEPS):
            before = best
            for at, step in ((at, step) for at in range(len(bits)) for step in (1, -1, 2, -2)):
                weights[at] += step
                if (value := worth(total + step * bits[at], weights)) > best:
                    best, total = value, total + step * bits[at]
                else:
                    weights[at] -= step
            if best == before:
                break
        return best, weights

    centred = signs[chosen] - signs[chosen].mean(axis=1, keepdims=True)
    curves = np.linalg.eigh((centred * residual) @ centred.T)[1]
    starts = [np.ones(len(bits), int), (relevance[chosen] > 0).astype(int)]
    for direction in (centred @ residual, curves[:, 0], curves[:, -1]):
        starts.append(np.sign(direction).astype(int) * (abs(direction) > abs(direction).max() / 3))
    value, weights = max(map(improved, starts), key=lambda found: found[0])
    result = np.zeros(len(signs), int)
    result[chosen] = weights * (value > 0)
    return result

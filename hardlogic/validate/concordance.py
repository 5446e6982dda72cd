"""Harrell's concordance, in n log n steps."""

import numpy as np


def pairs_of(
    times: np.ndarray, events: np.ndarray, risks: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the weight of the others that it is concordant with, and comparable with.

    Two rows are comparable if one has the event before the other's time, or when the other is
    censored. They are concordant if that one has the higher risk, and half so if the risks tie.
    """
    order = 2 * np.unique(times, return_inverse=True)[1] + ~events
    levels = np.unique(risks, return_inverse=True)[1]
    safer, later = _among_earlier(order.max() - order, levels, weights)
    riskier, earlier = _among_earlier(order, levels.max() - levels, weights * events)
    return events * safer + riskier, events * later + earlier


def _among_earlier(
    order: np.ndarray, levels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the weight of those earlier in the order that have a lower level, with half of
    those that have the same. Then that of all the earlier ones."""
    span = int(order.max()) + 1

    def earlier_in(own: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Of the rows whose `own` block is the one that each row has `wanted`."""
        rows = np.argsort(keys := own * span + order, kind="stable")
        keys, sums = keys[rows], np.r_[0, np.cumsum(weights[rows])]
        starts, found = wanted[rows] * span, np.empty(len(rows))
        found[rows] = (
            sums[keys.searchsorted(starts + order[rows])] - sums[keys.searchsorted(starts)]
        )
        return found

    lower = earlier_in(levels, levels) / 2
    # A lower level first differs in some bit, which it lacks.
    for bit in range(int(levels.max()).bit_length()):
        blocks = levels >> bit
        lower += (blocks & 1) * earlier_in(blocks, blocks - 1)
    return lower, earlier_in(0 * levels, 0 * levels)

"""Rules that undo or repeat each other, as `age <= 22  +6` does beside `age <= 25  -4`."""

import numpy as np

# Two rules' points offset each other from this negative correlation over the rows on.
_OPPOSED = -0.5
# From this correlation on, either way, two rules say the same.
_SAME = 0.95
# That counts as so many offsets, or a strong rule would escape its shrinkage by splitting in two.
_REPEAT = 10
_MOST_ROWS = 2048


def redundancy(
    design: np.ndarray, weights: np.ndarray, cases: np.ndarray, active: int
) -> np.ndarray:
    """For each rule, how many of the first `active` ones it offsets or, if it is one, repeats.

    Args:
        design: The rules' truth, `(rules, rows)`.
        weights: `(rules, scores)`, of which only the direction counts.
        cases: Each row's.
    """
    # Rows are in the order of their hashes, so the first are a fair sample.
    truth, cases = design[:, :_MOST_ROWS], cases[:_MOST_ROWS]
    shares = cases / cases.sum()
    means = truth @ shares
    covariances = truth @ (truth[:active] * shares).T - np.outer(means, means[:active])
    spreads = np.sqrt(np.maximum(truth**2 @ shares - means**2, 0) + 1e-6)
    correlations = covariances / np.outer(spreads, spreads[:active])
    np.fill_diagonal(correlations, 0)
    directions = weights / (np.linalg.norm(weights, axis=1, keepdims=True) + 1e-12)
    clashes = correlations * (directions @ directions[:active].T) < _OPPOSED
    repeats = abs(correlations) > _SAME
    repeats[active:] = False
    return np.where(repeats, _REPEAT, clashes).sum(axis=1)

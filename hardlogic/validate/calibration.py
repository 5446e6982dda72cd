"""The calibration slope: a logistic regression of the labels on a model's log-odds."""

import numpy as np
from scipy.special import expit, logit

from .batch import Batch, PerRow
from .influence import Statistic
from .ranking import Ranking

_NEAREST_CERTAINTY = 1e-15
_MOST_STEPS = 100


def log_odds_of(probabilities: np.ndarray) -> np.ndarray:
    return logit(np.clip(probabilities, _NEAREST_CERTAINTY, 1 - _NEAREST_CERTAINTY))


def calibration_slope(ranking: Ranking, sums: np.ndarray, log_odds: PerRow) -> Statistic | str:
    """1 is right, and less is too confident. `sums` are those of the log-odds in each bin."""
    cases, positives = ranking.histogram.cases, ranking.histogram.sums[0]
    x, centre = sums / cases, sums.sum() / cases.sum()
    if (width := np.ptp(x)) < 1e-9:
        return "all rows have the same probability"
    one, other = x[positives > 0], x[positives < cases]
    if min(one.max() - other.min(), other.max() - one.min()) < 1e-9 * width:
        return "the probabilities separate the classes"
    fitted = _logistic_fit(np.array([np.ones(len(x)), (x - centre) / width]), positives, cases)
    if fitted is None:
        return "the probabilities all but separate the classes"
    (intercept, slope), covariance = fitted

    def influence(batch: Batch) -> np.ndarray:
        own = (log_odds(batch) - centre) / width
        residuals = ranking.is_positive(batch) - expit(intercept + slope * own)
        return (covariance[1, 0] + covariance[1, 1] * own) * residuals / width

    return Statistic(slope / width, influence, support=ranking.is_rarer)


# Tests hold this to scikit-learn's, whose import would add a second to each command.
def _logistic_fit(
    design: np.ndarray, positives: np.ndarray, cases: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The weights and the inverse Hessian, by Newton's method with step halving."""

    def likelihood(weights: np.ndarray) -> float:
        scores = weights @ design
        wrong = np.where(scores > 0, cases - positives, positives)
        return -(cases @ np.log1p(np.exp(-abs(scores))) + wrong @ abs(scores))

    weights = np.array([logit(positives.sum() / cases.sum()), 0.0])
    reached = likelihood(weights)
    for _ in range(_MOST_STEPS):
        chances = expit(weights @ design)
        hessian = design * (cases * chances * (1 - chances)) @ design.T
        if np.linalg.cond(hessian) > 1e14:
            return None
        inverse = np.linalg.inv(hessian)
        step = inverse @ (design @ (positives - cases * chances))
        if abs(step).max() < 1e-8 * (1 + abs(weights).max()):
            return weights + step, inverse
        floor = reached * (1 + 1e-12)
        while (reached := likelihood(weights + step)) < floor:
            step /= 2
        weights = weights + step
    return None

"""The calibration slope: a logistic regression of the labels on a model's log-odds."""

import numpy as np
from scipy.special import expit, logit

from ..learn.points.calibration import fit_lines
from .batch import Batch, PerRow
from .influence import Statistic
from .ranking import Ranking

_NEAREST_CERTAINTY = 1e-15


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
    x, counts = (x - centre) / width, np.array([cases - positives, positives])
    # So many cases drown the solver's slight ridge on the intercept.
    _, (slope,), (intercept,) = fit_lines(x[None], 1e4 * counts[:, None], 0.0)
    design, chances = np.array([np.ones(len(x)), x]), expit(intercept + slope * x)
    hessian = design * (cases * chances * (1 - chances)) @ design.T
    if np.linalg.cond(hessian) > 1e14:
        return "the probabilities all but separate the classes"
    covariance = np.linalg.inv(hessian)

    def influence(batch: Batch) -> np.ndarray:
        own = (log_odds(batch) - centre) / width
        residuals = ranking.is_positive(batch) - expit(intercept + slope * own)
        return (covariance[1, 0] + covariance[1, 1] * own) * residuals / width

    return Statistic(slope / width, influence, support=ranking.is_rarer)

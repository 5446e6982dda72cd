"""Whether a model has left any signal behind, by a score test against simulated noise."""

import numpy as np

from ..points.solver import hessians
from .objective import Objective, State

_DRAWS = 40
# Where every row is certain, the draws hardly differ, and the least residual would seem a signal.
_LEAST_SPREAD = 0.3


def signal_left(objective: Objective, state: State) -> float:
    """By how many standard deviations the residuals depend on the columns more than noise would.

    It adds up the evidence of all conditions, so it sees many weak effects of which none is
    significant alone. The more rules there are already, the less it takes.
    """
    at, design, histograms = state.solution.at, state.design, objective.vocabulary.histograms
    shares = 1 / np.bincount(histograms.columns)[histograms.columns]
    rng, totals = np.random.default_rng(0), np.zeros(1 + _DRAWS)
    grams = hessians(design, at, state.weights, 1e-3)
    for gradient, hessian, gram in zip(at.gradient, at.hessian, grams, strict=True):
        noise = np.sqrt(12 * hessian) * (rng.random((_DRAWS, len(hessian)), np.float32) - 0.5)
        residuals = np.vstack([gradient, noise])
        explained = np.linalg.solve(gram, design @ residuals.T).T.astype(np.float32) @ design
        sums = histograms.sums(np.vstack([residuals - hessian * explained, hessian]))
        variances = abs(sums[-1] * (1 - sums[-1] / hessian.sum()))
        totals += (sums[:-1] ** 2 / (variances + 1)) @ shares
    settings, spread = objective.settings, totals[1:].std()
    doublings = np.log2((1 + len(state.rules)) / (1 + settings.usual_rules))
    prior = settings.evidence_per_doubling * doublings
    return float((totals[0] - totals[1:].mean() + prior * spread) / (spread + _LEAST_SPREAD))

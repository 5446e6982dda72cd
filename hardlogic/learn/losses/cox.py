"""Cox's partial likelihood, with Efron's correction for ties. Scores are log hazard ratios."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from .base import Evaluation, Loss
from .tweedie import exponential_changes, tweedie

_LARGEST_EXPONENT = 30
_TINY = 1e-12


class _Times(NamedTuple):
    """For each distinct time: its events' part of the loss, and that part's slopes in the weighted
    hazards of the rows at risk and of the events."""

    losses: np.ndarray
    per_risk: np.ndarray
    per_event: np.ndarray


@dataclass(frozen=True, eq=False)
class Cox(Loss):
    """The `target` is 1 for an event, and 0 for a censored time.

    Attributes:
        ranks: Each row's position among the distinct times.
        cases: Each row's, which are tied with each other.
    """

    ranks: np.ndarray = field(kw_only=True)
    cases: np.ndarray = field(kw_only=True)

    has_dispersion = False
    link = "log"

    def evaluate(self, scores: np.ndarray) -> Evaluation:
        """The Hessian is that of the events' expected numbers, with the baseline hazard held."""
        logs, events = self._logs(scores), self.weight * self.target[0]
        hazards = self.weight * np.exp(logs)
        times = self._times(hazards)
        exposure = np.cumsum(times.per_risk)[self.ranks]
        expected = hazards * (exposure + self.target[0] * times.per_event[self.ranks])
        gradient, hessian = np.array([[expected - events], [expected + _TINY]], scores.dtype)
        return Evaluation(float(times.losses.sum() - events @ logs), scores, gradient, hessian)

    def mean(self, scores: np.ndarray) -> float:
        return self.evaluate(scores).value / self.mass

    def changes(self, at: Evaluation, shifts: np.ndarray) -> np.ndarray:
        return exponential_changes(at, shifts, 1)

    def as_sum(self, at: Evaluation) -> Loss:
        """With the baseline hazard held, the events are Poisson counts."""
        exposure = at.hessian[0] / np.exp(self._logs(at.scores))
        return tweedie(1.0)(self.weight * self.target / exposure, exposure)

    def cumulative_hazards(self, scores: np.ndarray) -> np.ndarray:
        """At each distinct time, for a score of 0."""
        return np.cumsum(self._times(self.weight * np.exp(self._logs(scores))).per_risk)

    def _logs(self, scores: np.ndarray) -> np.ndarray:
        logs = self._predictions(scores)[0].astype(float)
        return logs.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)

    def _times(self, hazards: np.ndarray) -> _Times:
        is_event = (self.target[0] > 0) & (self.weight > 0)
        at_risk = np.cumsum(np.bincount(self.ranks, hazards)[::-1])[::-1] + _TINY
        failing, weight, count = (
            np.bincount(self.ranks, is_event * own) for own in (hazards, self.weight, self.cases)
        )
        logs, per_risk, per_event = np.log(at_risk), 1 / at_risk, np.zeros(len(at_risk))
        # The k-th of m tied events has at_risk − failing · k / m at risk. These are the means over
        # k of that number's logarithm and of its slopes, in closed form.
        tied = np.flatnonzero((count > 1) & (failing > 1e-9 * at_risk))
        m, step = count[tied], failing[tied] / count[tied]
        most = np.maximum(at_risk[tied] / step, m)
        logs[tied] = np.log(step) + (gammaln(most + 1) - gammaln(most - m + 1)) / m
        per_risk[tied] = (digamma(most + 1) - digamma(most - m + 1)) / (step * m)
        per_event[tied] = (1 - at_risk[tied] * per_risk[tied]) / failing[tied]
        return _Times(weight * logs, weight * per_risk, weight * per_event)

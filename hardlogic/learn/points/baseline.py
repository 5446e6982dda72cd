"""The baseline hazard that goes with a survival model's printed points."""

import math
from dataclasses import replace

import numpy as np

from ...model.plain import PlainModel, outcome
from ..data.dataset import Dataset
from ..losses import Cox

# A baseline has at most so many steps, with equally many events between them. More would only list
# the time of every patient.
_MOST_STEPS = 200


def with_baseline(model: PlainModel, data: Dataset) -> PlainModel:
    """Breslow's estimate with Efron's correction, in which a censored row is at risk to its end."""
    if not isinstance(loss := data.loss, Cox):
        return model
    scores = (outcome(model, data.values, data.n_rows)[1] - model.origin) / model.scale
    # The origin may be far from any row, so the hazards are found around the mean.
    level = float(np.average(scores, weights=data.weights))
    hazards = loss.cumulative_hazards(scores[None] - level) * np.exp(-level)
    times, events = np.unique(data.labels), np.bincount(loss.ranks, loss.weight * loss.target[0])
    ends = np.cumsum(events)
    steps = times[events > 0]
    if len(steps) > _MOST_STEPS:
        shares = np.linspace(0, 1 - 1e-6, _MOST_STEPS + 1)[1:]
        steps = _rounded_up(np.unique(times[ends.searchsorted(shares * ends[-1])]))
    steps = np.union1d(steps[steps < times[-1]], times[-1])
    pairs = zip(steps.tolist(), hazards[times.searchsorted(steps, "right") - 1], strict=True)
    return replace(model, baseline=tuple((time, float(f"{own:.4g}")) for time, own in pairs))


def _rounded_up(times: np.ndarray) -> np.ndarray:
    """Each by less than the gap to the next."""
    gaps = np.diff(times, append=2 * times[-1] + 1)
    places = (-np.floor(np.log10(gaps))).astype(int).tolist()
    pairs = zip(times.tolist(), places, strict=True)
    return np.array([round(math.ceil(round(t * 10**n, 9)) / 10**n, n) for t, n in pairs], float)

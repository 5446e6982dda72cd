"""The figures of a survival model. A censored row counts for as long as it was followed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..learn.losses import Cox
from ..learn.solver import design_of, fit_weights
from ..model.plain import PlainModel
from ..model.profile import band_starts
from ..model.survival import cumulative_hazards
from .batch import Batch
from .concordance import pairs_of
from .influence import Measures, Statistic, Statistics, quotient
from .intervals import bounded

_RISK_GROUPS = 4
# Among the outputs, after the hazard ratio. Cumulative hazards at the horizons come last.
_SCORE, _IS_FOLLOWED, _EXPECTED = 1, 2, 3


def survival_outputs(
    model: PlainModel, ratios: np.ndarray, times: np.ndarray, horizons: Sequence[float]
) -> np.ndarray:
    """`Batch.outputs`. The score is the hazard by a horizon, which different models share."""
    end = model.baseline[-1][0]
    own = cumulative_hazards(model.baseline, np.nan_to_num(times).clip(0, end))
    by_horizon = cumulative_hazards(model.baseline, np.minimum(horizons, end))
    score = ratios * (by_horizon.max() or 1)
    return np.vstack([ratios, score, times <= end, ratios * own, np.outer(by_horizon, ratios)])


def of_survival(rows: Batch, horizons: Sequence[float]) -> Measures:
    assert rows.events is not None
    events, names = rows.events, ("concordance", "observed_to_expected", "calibration_slope")
    overall: Statistics = dict.fromkeys(names, "no row has the event")
    if events.any():
        agreeing, pairs = pairs_of(rows.labels, events, rows.outputs[_SCORE], rows.counts)
        overall["concordance"] = "no event comes before another row's time"
        if pairs.any():
            # Each pair is counted at both its rows.
            half = quotient(rows, lambda b: agreeing, lambda b: pairs, lambda b: events)
            overall["concordance"] = half._replace(
                influence=lambda b: 2 * half.influence(b), method=bounded
            )
        # The model expects nothing after its follow-up.
        observed, expected = events * rows.outputs[_IS_FOLLOWED], rows.outputs[_EXPECTED]
        overall["observed_to_expected"] = (
            quotient(rows, lambda b: observed, lambda b: expected, lambda b: events)
            if expected.any()
            else "the model expects no event so early"
        )
        overall["calibration_slope"] = _slope(rows, events)
    return Measures(overall, survival=list(_by_risk_group(rows, events, horizons)))


def risk_groups(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each row's, from 1 for the riskiest quarter. Equal scores stay together."""
    position = np.unique(scores, return_inverse=True)[1]
    starts = band_starts(np.bincount(position, counts), _RISK_GROUPS)
    return 1 + len(starts) - np.searchsorted(starts, position, "right")


def kaplan_meier(
    times: np.ndarray, events: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The distinct times, the survival after each, and the cases at risk and failing at each."""
    distinct, ranks = np.unique(times, return_inverse=True)
    at_risk = np.cumsum(np.bincount(ranks, counts)[::-1])[::-1]
    failing = np.bincount(ranks, counts * events)
    return distinct, np.cumprod(np.maximum(0, 1 - failing / at_risk)), at_risk, failing


def observed_risk(rows: Batch, inside: np.ndarray, horizon: float) -> Statistic | str:
    """One minus the Kaplan-Meier survival of some rows. Its variance is Greenwood's."""
    assert rows.events is not None
    times, events = rows.labels, rows.events & (rows.labels <= horizon)
    distinct, survival, at_risk, failing = kaplan_meier(
        times[inside], events[inside], rows.counts[inside]
    )
    if distinct[-1] < horizon and survival[-1]:
        return "no row of a group was followed up to a horizon"
    left = np.where(at_risk > failing, at_risk - failing, np.inf)
    at = distinct.searchsorted(times).clip(max=len(distinct) - 1)
    influence = (
        inside * survival[-1] * (events / left[at] - np.cumsum(failing / at_risk / left)[at])
    )
    return Statistic(1 - survival[-1], lambda b: influence, bounded, lambda b: inside)


def _by_risk_group(
    rows: Batch, events: np.ndarray, horizons: Sequence[float]
) -> Iterator[dict[str, Any]]:
    groups = risk_groups(rows.outputs[_SCORE], rows.counts)
    cases = rows.counts if rows.cases is None else rows.cases
    for group in range(1, groups.max() + 1):
        inside = groups == group
        for horizon, hazards in zip(horizons, rows.outputs[_EXPECTED + 1 :], strict=True):
            yield {
                "risk_group": group,
                "rows": round(cases @ inside),
                "time": horizon,
                "events": round(cases @ (inside & events & (rows.labels <= horizon))),
                "expected": float(np.average(-np.expm1(-hazards), weights=rows.counts * inside)),
                "observed": observed_risk(rows, inside, horizon),
            }


def _slope(rows: Batch, events: np.ndarray) -> Statistic | str:
    """That of Cox's regression on the log hazard ratio. 1 is right, and less is too confident."""
    x, counts = np.log(rows.outputs[_SCORE].clip(1e-300, 1e300)), rows.counts
    if np.ptp(x) < 1e-9:
        return "all rows have the same prediction"
    x, ranks = x - np.average(x, weights=counts), np.unique(rows.labels, return_inverse=True)[1]
    cases = counts if rows.cases is None else rows.cases
    loss = Cox(np.array([events], float), counts, ranks=ranks, cases=cases)
    slope = float(fit_weights(loss, design_of([x], len(x)), 1e-6)[1, 0])

    # The score residuals, by Breslow's approximation for ties (Lin and Wei, 1989).
    hazards, failing = np.exp((slope * x).clip(-30, 30)), np.bincount(ranks, counts * events)
    at_risk, first, second = (
        np.cumsum(np.bincount(ranks, counts * hazards * x**power)[::-1])[::-1] for power in range(3)
    )
    means, steps = first / at_risk, failing / at_risk
    information = failing @ (second / at_risk - means**2)
    if information < 1e-6:
        return "the predictions order the events perfectly"
    expected = hazards * (x * np.cumsum(steps)[ranks] - np.cumsum(steps * means)[ranks])
    influence = (events * (x - means[ranks]) - expected) / information
    return Statistic(slope, lambda b: influence, support=lambda b: events)

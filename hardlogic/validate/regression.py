"""The figures of a regression."""

import numpy as np

from ..learn.losses import tweedie
from ..model.metrics import unit_of
from .batch import Batch, PerRow
from .gains import bands
from .influence import Measures, Statistic, Statistics, everywhere, mean, quotient
from .intervals import Interval, Spread, positive, symmetric
from .ranking import histogram_of


def _predicted(batch: Batch) -> np.ndarray:
    return batch.outputs[0]


def _standardised(rows: Batch, term: PerRow, cases: float) -> tuple[PerRow, float]:
    """A term less its mean, in a unit that keeps its square within a float. Then that unit, which
    is 0 for a constant."""
    ends = np.array([term(rows).min(), term(rows).max()])
    size = unit_of(ends)
    centre = size * (rows.totals(lambda batch: term(batch) / size)[0] / cases)
    unit = unit_of(ends - centre)
    return lambda batch: (term(batch) - centre) / unit, unit * bool(np.ptp(ends))


def of_numbers(rows: Batch) -> Measures:
    (cases,) = rows.totals(everywhere)
    unit = unit_of(rows.labels - _predicted(rows))
    y, y_unit = _standardised(rows, lambda batch: batch.labels, cases)
    x, x_unit = _standardised(rows, _predicted, cases)

    def error(batch: Batch) -> np.ndarray:
        return (batch.labels - _predicted(batch)) / unit

    terms = [error, lambda b: abs(error(b)), lambda b: error(b) ** 2]
    terms += [lambda b: y(b) ** 2, lambda b: x(b) ** 2, lambda b: x(b) * y(b)]
    gap, mae, mse, yy, xx, xy = (total / cases for total in rows.totals(*terms))
    rmse = mse**0.5

    def of_squares(batch: Batch) -> np.ndarray:
        """The influence on the logarithm of the mean squared error."""
        return (error(batch) ** 2 - mse) / (mse or 1) / cases

    overall: Statistics = {
        "rmse": Statistic(unit * rmse, of_squares, positive, unit=unit * rmse / 2),
        "mae": mean(mae, cases, terms[1], positive)._replace(value=unit * mae, unit=unit),
        "r2": "all rows have the same target",
        "calibration_gap": mean(gap, cases, error)._replace(value=unit * gap, unit=unit),
        "calibration_slope": "all rows have the same " + ("target" if x_unit else "prediction"),
    }
    if y_unit:
        left = min(unit / y_unit * rmse / yy**0.5, 1e150) ** 2
        overall["r2"] = Statistic(
            1 - left, lambda b: (y(b) ** 2 / yy - 1) / cases - of_squares(b), _below_1, unit=left
        )
    if x_unit and y_unit:
        slope, factor = xy / xx, min(y_unit / x_unit, 1e290)
        overall["calibration_slope"] = Statistic(
            slope * factor, lambda b: x(b) * (y(b) - slope * x(b)) / xx / cases, unit=factor
        )
    size = max(unit_of(rows.labels), unit_of(_predicted(rows)))
    scaled: list[PerRow] = [lambda b: b.labels / size, lambda b: _predicted(b) / size]
    histogram = histogram_of(rows, _predicted, scaled)
    return Measures(overall, bands(histogram, scaled[0], symmetric, size))


def of_rates(rows: Batch, power: float) -> Measures:
    """Those of any regression, and those of a model with a log link and this Tweedie power."""
    found = of_numbers(rows)
    (cases,), size = rows.totals(everywhere), max(unit_of(rows.labels), unit_of(_predicted(rows)))
    observed, expected = rows.labels / size, _predicted(rows) / size
    level = float(rows.counts @ observed) / cases
    names = ("deviance", "deviance_explained", "observed_to_expected", "lift")
    if observed.min() < 0 or not level:
        why = "a target is negative" if observed.min() < 0 else "all targets are 0"
        gains = [band | {"lift": None} for band in found.gains]
        return Measures(dict.fromkeys(names, why) | found.overall, gains)

    def deviances(means: np.ndarray | float) -> np.ndarray:
        losses = tweedie(power)(observed, rows.counts).terms(np.log(means), observed, np)[0]
        return 2 * losses

    own: Statistics = dict.fromkeys(names[:3], "a prediction is not above 0")
    if expected.min() > 0:
        own["observed_to_expected"] = quotient(rows, lambda b: observed, lambda b: expected)
        own |= dict.fromkeys(names[:2], "the loss gamma allows no target of 0")
    if expected.min() > 0 and (power < 2 or observed.min() > 0):
        left, whole, unit = deviances(expected), deviances(level), size ** (2 - power)
        deviance = quotient(rows, lambda b: left, everywhere)
        own["deviance"] = deviance._replace(value=unit * deviance.value, unit=unit)
        own["deviance_explained"] = "all rows have the same target"
        if np.ptp(observed):
            share = quotient(rows, lambda b: left, lambda b: whole)
            own["deviance_explained"] = Statistic(
                1 - share.value, lambda b: -share.influence(b), _below_1
            )
    is_top = _predicted(rows) >= found.gains[0]["min_score"]
    top, base = quotient(rows, lambda b: is_top * observed, lambda b: is_top), level
    own["lift"] = Statistic(
        top.value / base,
        lambda b: (top.influence(b) - top.value * (observed / base - 1) / cases) / base,
        positive,
        lambda b: is_top,
    )
    gains = [band | {"lift": band["observed"].value / size / level} for band in found.gains]
    return Measures({name: own[name] for name in names} | found.overall, gains)


def _below_1(value: float, spread: Spread) -> Interval:
    low, high = positive(1 - value, spread)
    return 1 - high, 1 - low

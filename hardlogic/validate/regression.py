"""The figures of a regression."""

import numpy as np

from ..model.metrics import unit_of
from .batch import Batch, PerRow
from .gains import bands
from .influence import Measures, Statistic, Statistics, everywhere, mean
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


def _below_1(value: float, spread: Spread) -> Interval:
    low, high = positive(1 - value, spread)
    return 1 - high, 1 - low

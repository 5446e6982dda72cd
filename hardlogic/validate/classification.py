"""The figures of a model with classes."""

import numpy as np

from ..table.labels import Label
from .batch import Batch, PerRow
from .calibration import calibration_slope, log_odds_of
from .decisions import Confusion, is_right
from .gains import bands, with_gains
from .influence import Measures, Statistic, Statistics, average, everywhere, mean
from .intervals import bounded, positive, proportion
from .ranking import Ranking, histogram_of


def _has(position: int) -> PerRow:
    return lambda batch: batch.labels == position


def _output(position: int) -> PerRow:
    return lambda batch: batch.outputs[position]


def _means(rows: Batch, cases: float, brier: PerRow, gap: PerRow) -> Statistics:
    squares, gaps = rows.totals(brier, gap)
    return {
        "brier": mean(squares / cases, cases, brier, positive),
        "calibration_gap": mean(gaps / cases, cases, gap),
    }


def of_two_classes(rows: Batch, position: int, label: Label) -> Measures:
    confusion, has, chance = Confusion(rows, 2), _has(position), _output(2)

    def log_odds(batch: Batch) -> np.ndarray:
        return log_odds_of(chance(batch))

    def gap(batch: Batch) -> np.ndarray:
        return has(batch) - chance(batch)

    histogram = histogram_of(rows, _output(1), [has, chance, log_odds])
    lack = confusion.lack(position, label)
    ranking = None if lack else Ranking(histogram, has)
    overall: Statistics = {
        "accuracy": confusion.accuracy(),
        "macro_f1": confusion.macro_f1(),
        "auc": ranking.auc() if ranking else lack,
        "average_precision": ranking.average_precision() if ranking else lack,
        "ks": ranking.ks() if ranking else lack,
        **confusion.rates(position, label),
        **_means(rows, confusion.cases, lambda batch: gap(batch) ** 2, gap),
        "calibration_slope": (
            calibration_slope(ranking, histogram.sums[2], log_odds) if ranking else lack
        ),
    }
    return Measures(overall, with_gains(bands(histogram, has, proportion)))


def of_classes(rows: Batch, classes: tuple[Label, ...]) -> Measures:
    confusion, positions = Confusion(rows, len(classes)), np.arange(len(classes))
    found = [histogram_of(rows, _output(1 + at), [_has(at)]) for at in positions.tolist()]
    areas = [
        confusion.lack(at, label) or Ranking(found[at], _has(at)).auc()
        for at, label in enumerate(classes)
    ]
    defined = [area for area in areas if isinstance(area, Statistic)]

    def brier(batch: Batch) -> np.ndarray:
        return np.sum((batch.outputs[1:] - (positions[:, None] == batch.labels)) ** 2, axis=0)

    def gap(batch: Batch) -> np.ndarray:
        decided = batch.outputs[:1].astype(np.intp)
        return is_right(batch) - np.take_along_axis(batch.outputs[1:], decided, axis=0)[0]

    overall: Statistics = {
        "accuracy": confusion.accuracy(),
        "macro_f1": confusion.macro_f1(),
        "auc": average(defined, bounded, everywhere) if defined else "all rows have one class",
        **_means(rows, confusion.cases, brier, gap),
    }
    lines = [
        {"class": label, "rows": round(confusion.actual[at]), **confusion.rates(at, label)}
        | {"auc": areas[at]}
        for at, label in enumerate(classes)
    ]
    return Measures(overall, classes=lines)

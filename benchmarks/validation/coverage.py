"""How often a 95% interval covers the figure of the population from which its sample came."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.special import logit, softmax
from scipy.stats import ks_2samp, linregress
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from hardlogic.validate.batch import Batch
from hardlogic.validate.comparison import differences
from hardlogic.validate.intervals import Figure
from hardlogic.validate.metrics import Task, evaluate

Outcome = tuple[np.ndarray, np.ndarray, np.ndarray]


class Design(NamedTuple):
    """A population, and how it is sampled.

    Attributes:
        n_classes: 0 for a regression.
        units: The groups in a sample, of `size` rows each or, if `uneven`, on average.
        shift: Added to the first class's log-odds, which makes the others rarer.
        paired: Measure the difference between two models.
        blind: Do not tell the intervals of the groups.
        weighted: Keep each group with a chance that depends on its first label, and weigh it back.
    """

    n_classes: int
    units: int
    size: int = 1
    uneven: bool = False
    shift: float = 0.5
    paired: bool = False
    blind: bool = False
    weighted: bool = False

    @property
    def task(self) -> Task:
        return Task(tuple(range(self.n_classes)), 1 if self.n_classes == 2 else None)


def sample(
    design: Design, rng: np.random.Generator
) -> tuple[np.ndarray, list[Outcome], np.ndarray]:
    """Labels, two imperfect models' outcomes, and groups. A group's rows share most of their
    signal, and half of them share its luck too."""
    sizes = rng.geometric(1 / design.size, design.units) if design.uneven else design.size
    groups, width = np.repeat(np.arange(design.units), sizes), max(1, design.n_classes)

    def normal() -> np.ndarray:
        shared = rng.normal(size=(design.units, width))[groups]
        return 0.8 * shared + 0.6 * rng.normal(size=shared.shape)

    signal = normal()
    seen = [np.round(10 * (signal + noise * normal())) for noise in (0.5, 0.3)]
    if not design.n_classes:
        outcomes = [(each[:, 0] / 10, each[:, 0], each[:, :0]) for each in seen]
        return (signal + normal())[:, 0], outcomes, groups
    shift = design.shift * (np.arange(width) == 0)
    luck = rng.gumbel(size=(2, len(groups), width))
    luck = np.where(rng.random((len(groups), 1)) < 0.5, luck[0][groups], luck[1])
    outcomes = []
    for points in seen:
        chances = softmax(points / 10 + shift, axis=1)
        outcomes.append((points.argmax(axis=1), points[:, 1] - points[:, 0], chances))
    return (signal + shift + luck).argmax(axis=1), outcomes, groups


def by_libraries(
    labels: np.ndarray, predicted: np.ndarray, points: np.ndarray, chances: np.ndarray
) -> dict[str, float]:
    """The figures as scikit-learn and SciPy compute them."""
    if not chances.shape[1]:
        return {
            "rmse": metrics.root_mean_squared_error(labels, predicted),
            "mae": metrics.mean_absolute_error(labels, predicted),
            "r2": metrics.r2_score(labels, predicted),
            "calibration_gap": np.mean(labels - predicted),
            "calibration_slope": linregress(predicted, labels).slope,
        }
    shared = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
    }
    if chances.shape[1] > 2:
        one_hot = np.eye(chances.shape[1])[labels]
        return shared | {
            "auc": metrics.roc_auc_score(labels, chances, multi_class="ovr"),
            "brier": metrics.mean_squared_error(one_hot, chances) * chances.shape[1],
            "calibration_gap": shared["accuracy"] - chances[range(len(labels)), predicted].mean(),
        }
    line = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10)
    return shared | {
        "auc": metrics.roc_auc_score(labels, points),
        "ks": ks_2samp(points[labels == 0], points[labels == 1], method="asymp").statistic,
        "selection_rate": predicted.mean(),
        "sensitivity": metrics.recall_score(labels, predicted),
        "specificity": metrics.recall_score(labels, predicted, pos_label=0),
        "precision": metrics.precision_score(labels, predicted),
        "brier": metrics.brier_score_loss(labels, chances[:, 1]),
        "calibration_gap": np.mean(labels - chances[:, 1]),
        "calibration_slope": line.fit(logit(chances[:, 1:]), labels).coef_[0, 0],
    }


def coverage(design: Design, samples: int, population: int = 10**6) -> dict[str, float]:
    """For each figure, the share of samples whose interval covers. One without any does not."""
    rng = np.random.default_rng(0)
    labels, outcomes, _ = sample(design._replace(units=population, size=1, uneven=False), rng)
    truth = by_libraries(labels, *outcomes[0])
    if design.paired:
        truth = {k: v - truth[k] for k, v in by_libraries(labels, *outcomes[1]).items()}
    covered = defaultdict(list)
    for _ in range(samples):
        figures = _figures(design, *sample(design, rng), rng)
        for name in filter(figures.__contains__, truth):
            ends = figures[name].interval
            covered[name].append(ends is not None and ends[0] <= truth[name] <= ends[1])
    return {name: float(np.mean(hits)) for name, hits in covered.items()}


def _figures(
    design: Design,
    labels: np.ndarray,
    outcomes: list[Outcome],
    groups: np.ndarray,
    rng: np.random.Generator,
) -> dict[str, Figure]:
    task, grouped = design.task, design.size > 1 and not design.blind
    if design.weighted:
        firsts = labels[groups.searchsorted(groups)]
        weights = np.where(firsts > 0, 1, rng.choice([2, 8], design.units)[groups])
        kept = rng.random(design.units)[groups] * weights < 1
        roles = {"weights": weights[kept], "groups": groups[kept] if grouped else None}
        return evaluate(task, labels[kept], *(own[kept] for own in outcomes[0]), **roles).figures
    if not design.paired:
        return evaluate(task, labels, *outcomes[0], groups=groups if grouped else None).figures
    outputs = np.vstack([task.outputs(*outcome) for outcome in outcomes])
    rows = Batch(labels, np.ones(len(labels)), groups if grouped else None, outputs)
    found = differences(task, rows, len(outputs) // 2)
    return {name: each.difference for name, each in found.items()}

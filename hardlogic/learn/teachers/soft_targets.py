"""Distillation sets: real and synthetic rows, with the soft targets of a teacher."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ..._errors import InputError
from ...model.circuit import Circuit
from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..data.distillation import DistillationSet
from ..losses import Loss, Tweedie
from ..solver import design_for, scores_of
from .boosting import FEWEST_BOOSTED_CASES, bagged_recipe, train_ensemble
from .candidate_splits import boosting_bins
from .synthetic import Mixture, mix_rows

# A user's model. It is given, for each column, the rows of the user's table that its cells come
# from. It answers with probabilities `(rows, classes)`, or a regression's numbers `(rows,)`.
Oracle = Callable[[Mapping[str, np.ndarray]], np.ndarray]
# From the loss of the real rows at a teacher's held-out scores, the rules that it has missed and
# their weights.
Correction = Callable[[Loss], tuple[Circuit, np.ndarray]]

# On more rows or cells than this, the labels say enough.
_MOST_ROWS, _MOST_CELLS = 16_000, 2_000_000


class Taught(NamedTuple):
    """A distillation set and its bins."""

    rows: DistillationSet
    bins: list[BinnedColumn]


def suits_boosted_teacher(data: Dataset) -> bool:
    is_small = data.n_rows <= _MOST_ROWS and data.n_rows * len(data.values) <= _MOST_CELLS
    return is_small and data.n_cases >= FEWEST_BOOSTED_CASES


def ask_boosted_teacher(
    data: Dataset, bins: list[BinnedColumn], correct: Correction, seed: int, deadline: float
) -> Taught:
    """Boosting shrinks a rare, strong rule far too much, so such rules `correct` it."""
    fine, mixture = boosting_bins(data), mix_rows(data, bins, seed)
    recipe = bagged_recipe(data)
    ensemble, rows = train_ensemble(data, fine, recipe, seed, deadline), mixture.dataset(data)
    circuit, weights = correct(data.loss.shifted(ensemble.held_out))
    corrections = scores_of(design_for(rows, circuit), weights)
    scores = ensemble.scores(np.array([each.codes for each in mixture.bins(fine)])) + corrections
    noise = teacher_noise(data.loss, ensemble.held_out + corrections[:, : data.n_rows])
    targets = data.loss.inverse_link(scores)
    taught = DistillationSet.from_rows(rows, targets, mixture.weights(data), noise)
    return Taught(taught, mixture.bins(bins))


def ask_oracle(data: Dataset, bins: list[BinnedColumn], oracle: Oracle, seed: int) -> Taught:
    mixture = mix_rows(data, bins, seed)
    targets = _targets(oracle, data, mixture)
    real = targets[:, : data.n_rows]
    scores = np.log(real) if isinstance(data.loss, Tweedie) else real
    # Labels that have little to do with the teacher must not drown what it says.
    own_variance = np.cov(real[0], aweights=data.weights, bias=True)
    noise = min(teacher_noise(data.loss, scores), float(own_variance))
    taught = DistillationSet.from_rows(mixture.dataset(data), targets, mixture.weights(data), noise)
    return Taught(taught, mixture.bins(bins))


def _targets(oracle: Oracle, data: Dataset, mixture: Mixture) -> np.ndarray:
    """As `Dataset.targets`."""
    origins = np.asarray(data.origins)
    names = (column.name for column in data.columns if not column.part)
    answers = oracle({name: origins[mixture.sources(name)] for name in names})
    if data.loss.link == "log":
        if np.any(answers <= 0):
            raise InputError("under a log link, the teacher must predict numbers above 0")
        if data.events is None:
            return answers[None] / data.centre
        return np.log(answers[None]) - np.log(answers).mean()
    if not data.classes:
        return (answers[None] - data.centre) / data.spread
    return answers.T[[data.classes.index(data.positive)]] if len(data.classes) == 2 else answers.T


def teacher_noise(loss: Loss, scores: np.ndarray) -> float:
    """The dispersion of the labels around these scores, in the terms of the student's loss. Under a
    squared error that is the mean squared error, and under a robust loss it is less."""
    at = loss.evaluate(scores)
    curvature = at.hessian.sum(dtype=float)
    if isinstance(loss, Tweedie):
        return at.dispersion
    if not loss.has_dispersion:
        return float(loss.mass / curvature)
    return float(loss.mass * np.sum(at.gradient.astype(float) ** 2 / loss.weight) / curvature**2)

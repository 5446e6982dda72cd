"""A regression's loss: checking the user's, or choosing one from the training rows."""

import math
from dataclasses import replace

import numpy as np

from .._errors import InputError, excerpt
from ..model.links import POWERS
from ..model.plain import PlainModel
from ..table.amounts import check_times, refuse_labels
from .constraints import Constraints, Form
from .data.bins import bin_columns
from .data.dataset import Dataset
from .data.outliers import without_strays
from .losses import Cox, Loss, tweedie
from .options import Options
from .search.path import follow_path
from .search.stages import strict_objective

USUAL_POWER = 1.5
# The choice is made with so many significant rules, on at most so many rows.
_RULES, _ROWS = 15, 3000
# A target that is never negative must be skewed if its errors are this share of its mean.
_NOISY = 0.5
# Errors under this share of the target's spread leave nothing for another link to improve.
_EXACT = 0.05
# Nats for each case by which the log link must be better, since added points are easier to read.
_MARGIN = 0.05


def with_loss(rows: Dataset, options: Options) -> Dataset:
    """The rows with their `loss_type` and `floor`."""
    loss = options.loss
    if rows.classes:
        return _checked(rows)
    if rows.events is not None:
        return _checked(replace(rows, loss_type=Cox))
    if loss == "auto":
        return _chosen(rows, options)
    if isinstance(loss, str):
        power = POWERS.get(loss) or options.power or USUAL_POWER
        return _checked(
            replace(rows, loss_type=None if loss == "squared_error" else tweedie(power))
        )
    return _checked(replace(rows, loss_type=loss))


def with_loss_of(rows: Dataset, model: PlainModel) -> Dataset:
    loss: type[Loss] | None = tweedie(model.power) if model.power else None
    return _checked(replace(rows, loss_type=Cox if model.is_survival else loss, floor=model.floor))


def suits(model: PlainModel, rows: Dataset) -> bool:
    """Whether its link and its floor leave room for these targets."""
    least = rows.labels.min()
    if model.power is None and model.floor is None:
        return True
    return bool(least > 0 if model.power == 2 else least >= 0)


def _checked(rows: Dataset) -> Dataset:
    check_targets(rows)
    if rows.events is not None and not rows.events.any():
        raise InputError("every row is censored, so there is no event to learn from")
    if rows.power and not rows.labels.any():
        raise InputError(f"{excerpt(rows.target)} is 0 in every row, so it has no rate to learn")
    if rows.exposure is not None and not rows.power:
        raise InputError("an exposure needs the loss auto, poisson, gamma or tweedie")
    return rows


def check_targets(rows: Dataset) -> None:
    """Refuse those that the loss cannot have."""
    labels, found = rows.labels, f"but {excerpt(rows.target)} is"
    if rows.events is not None:
        check_times(rows.target, labels, rows.origins)
    elif rows.power:
        refuse_labels(
            labels, labels < 0, rows.origins, f"a count or a cost cannot be negative, {found}"
        )
    if rows.power == 2:
        needs = "the loss gamma needs targets above 0 (tweedie allows 0 too)"
        refuse_labels(labels, labels == 0, rows.origins, f"{needs}, {found}")


def _chosen(rows: Dataset, options: Options) -> Dataset:
    labels = rows.labels
    is_whole = not np.any(labels % 1)
    power = 1.0 if is_whole and labels.min() <= 1 else 2.0 if labels.min() > 0 else USUAL_POWER
    logged, added = replace(rows, loss_type=tweedie(power)), replace(rows, floor=0.0)
    if rows.exposure is not None:
        return _checked(logged)
    if labels.min() < 0:
        return rows
    # A network's own points, and a user's teacher, are in the target's units.
    has_own_units = options.family != "auto" or not options.compact
    if has_own_units or options.teacher or len(np.unique(labels)) <= 2:
        return added
    return logged if _suits_log_link(added, logged, power, options.seed) else added


def _suits_log_link(added: Dataset, logged: Dataset, power: float, seed: int) -> bool:
    """Whether the target is skewed, or else its effects multiply and its errors grow with it."""
    sample = without_strays(added.merge_duplicates()).sample(_ROWS, seed).normalise()
    weights, labels = sample.weights, sample.labels / (sample.centre or 1)
    means = 1 + sample.spread / (sample.centre or 1) * _scores(sample)
    error = np.average((labels - means) ** 2, weights=weights)
    if sample.centre <= 0 or math.sqrt(error) * sample.centre < _EXACT * sample.spread:
        return False
    if error > _NOISY**2:
        return True
    means = np.exp(_scores(replace(sample, loss_type=logged.loss_type).normalise()))
    squares = (labels - means) ** 2
    # Gaussian likelihoods with either variance, which compare across powers (Carroll and Ruppert).
    scaled = np.average(squares / means**power, weights=weights)
    gain = (math.log(error / scaled) - power * np.average(np.log(means), weights=weights)) / 2
    return bool(gain > _MARGIN and np.average(squares, weights=weights) < error)


def _scores(data: Dataset) -> np.ndarray:
    sample = data.with_capped_weights()
    limits, bins = Constraints(rules=_RULES, logic_form=Form.PLAIN), bin_columns(sample)
    strict = strict_objective(sample, bins, limits)
    state = follow_path(strict, strict.fit([])).state if bins else strict.fit([])
    return state.solution.at.scores[0].astype(float)

"""The learner of `RuleClassifier`, with as many rules, and as fine points, as there is room for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from ..learn.data.dataset import Dataset
from ..learn.fit import fit
from ..learn.options import Options
from ..learn.points.order import picked
from ..learn.points.rounding import replace_points_on_scale, weights_of
from ..model.plain import PlainModel
from .candidates import Candidate, Task, mistakes
from .packing import packed

# The search's work is its rows times its columns times its scores.
_MOST_WORK = 8_000_000
# Each binary digit that is set in a rule's points takes an adder, so small points are tried too.
_LARGEST_POINTS = (15, 7, 3, 1)
# A boosted ensemble takes thousands of LUTs.
_FEWEST_LUTS_FOR_BOOSTING = 3000


def learn_rules(task: Task) -> Iterator[Candidate]:
    """The whole model if it is within the budget, and otherwise the best of the smaller ones."""
    path = _path(task, task.training)
    if task.budget.allows(path[-1]):
        yield Candidate("rules", path[-1], lambda data: _path(task, data)[-1])
        return
    options = [
        (mistakes(model, task.validation).sum(), model.n_rules, largest, model)
        for whole in path
        for largest in _LARGEST_POINTS
        if task.budget.allows(model := _coarser(whole, largest, task.training))
    ]
    if options:
        _, n_rules, largest, model = min(options, key=lambda each: each[:3])
        yield Candidate("rules", model, partial(_refit, task, n_rules, largest))


def learn_boosting(task: Task) -> Iterator[Candidate]:
    """The model of `max_rules=None`, if it is within the budget. Images are left to the nets."""

    def boosted(data: Dataset) -> PlainModel:
        options = Options(max_rules=None, seed=task.options.seed)
        return replace(fit(data, options).model, metadata={})

    may_fit = task.budget.rough_luts >= _FEWEST_LUTS_FOR_BOOSTING and not task.image
    if may_fit and task.budget.allows(model := boosted(task.training)):
        yield Candidate("boosting", model, boosted)


def _path(task: Task, data: Dataset, max_rules: int | Literal["auto"] = "auto") -> list[PlainModel]:
    seed, width = task.options.seed, len(data.values) * data.loss.n_scores
    options = Options(effort="quick", seed=seed, path=task.budget.is_limited, max_rules=max_rules)
    found = fit(data.sample(_MOST_WORK // width + 1, seed), options)
    models = [replace(model, metadata={}) for model in found.path or [found.model]]
    return list(map(packed, models)) if task.budget.max_luts else models


def _refit(task: Task, n_rules: int, largest: int, data: Dataset) -> PlainModel:
    return _coarser(_path(task, data, max_rules=max(1, n_rules))[-1], largest, data)


def _coarser(model: PlainModel, largest: int, data: Dataset) -> PlainModel:
    """With no rule's points beyond ±`largest`, and without the rules that then have none."""
    ratio = largest / np.abs(model.rule_points).max(initial=largest)
    coarse = replace(model, scale=float(f"{ratio * model.scale:.3g}"))
    coarse = replace_points_on_scale(coarse, data, weights_of(model, data))
    return picked(coarse, [at for at, points in enumerate(coarse.rule_points) if any(points)])

"""The estimate that comes with a fit: cross-validated on a small table, or from held-out rows."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._model import Model, public
from ..learn.data.dataset import Dataset
from ..learn.data.splits import Split
from ..learn.fit import Trial, fit
from ..learn.networks.proposals import Network
from ..learn.options import Options
from .estimates import Fold, checked_folds, evaluate_folds, evaluate_trials, fit_quietly
from .metrics import Evaluation, Task, flattened, notes_on
from .scope import scope_notes
from .titles import MAIN_FIGURES

# Each fold costs a fit, and three are the fewest that learn from most of the rows.
_FOLDS, _EFFORTS = 3, ("quick", "normal")
# With more cases or groups, a fifth of them says enough. With more cells, the fits take too long.
_MOST_UNITS, _MOST_CELLS = 2000, 50_000
_MOST_COMPARED = 8000
# These are at least 0. The other main figures are at most 1.
_ERRORS = ("rmse", "mae")


class Estimated(NamedTuple):
    """A model and, if the options ask for them, its path and its estimate."""

    model: Model
    path: list[Model] | None
    estimate: dict[str, Any] | None
    networks: Sequence[Network]


def fit_and_estimate(rows: Dataset, options: Options) -> Estimated:
    """The estimate is in the model's metadata too, and changes nothing else."""
    splits = _affordable_folds(rows, options) if options.estimate else []
    fitted = fit(rows, replace(options, estimate=False) if splits else options)
    model, trial, networks = public(fitted.model), fitted.trial, fitted.networks
    path = None if fitted.path is None else [*map(public, fitted.path[:-1]), model]
    if not options.estimate:
        return Estimated(model, path, None, networks)
    estimate = _record([public(trial.model)], _for_model(model, trial, rows)) if trial else None
    if folds := list(_fitted_in_time(splits, options)):
        estimate = _record([fold.model for fold in folds], evaluate_folds(folds, _FOLDS))
    if estimate:
        estimate["notes"] += scope_notes(rows, options)
    model = replace(model, metadata=model.metadata | {"estimate": estimate})
    return Estimated(model, path and [*path[:-1], model], estimate, networks)


def _for_model(model: Model, trial: Trial, rows: Dataset) -> Evaluation:
    """The trial's figures, with intervals that also reach the model of all rows.

    All rows flatter the two about equally, so the difference there is near that on new rows.
    """
    task, sample = Task.of(trial.model), rows.sample(_MOST_COMPARED, 0)
    found = evaluate_trials([trial], task)
    before, after = (
        evaluate_trials([Trial(x, sample)], task).figures for x in (trial.model, model)
    )
    for name in filter(found.figures.__contains__, MAIN_FIGURES):
        figure, old, new = found.figures[name], before[name].value, after[name].value
        if figure.interval and old is not None and new is not None:
            ends = np.add(figure.interval, [min(0, new - old), max(0, new - old)])
            low, high = (ends.clip(min=0) if name in _ERRORS else ends.clip(max=1)).tolist()
            found.figures[name] = figure._replace(interval=(low, high))
    return found


def _affordable_folds(rows: Dataset, options: Options) -> list[Split]:
    """Chosen by the table and the options, and not by the clock, so that a fit can be repeated.

    With times there are none: the latest rows say more than folds that learn from the earliest.
    """
    light = options.family == "auto" and options.compact and not options.wide
    if not light or options.effort not in _EFFORTS or rows.times is not None:
        return []
    data = rows.merge_duplicates()
    n_units = data.n_cases if data.groups is None else len(np.unique(data.groups))
    n_cells = data.n_rows * len(data.values) * max(1, len(data.classes) - 1)
    if n_units > _MOST_UNITS or n_cells > _MOST_CELLS:
        return []
    try:
        return checked_folds(data, _FOLDS, options.seed)
    except InputError:  # one split may still be possible
        return []


def _fitted_in_time(splits: Sequence[Split], options: Options) -> Iterator[Fold]:
    """Under a time limit, a fold starts only if there is as much left as the last one took."""
    deadline, needed = options.constraints.deadline, 0.0
    for training, held_out in splits:
        if (start := time.monotonic()) + needed >= deadline:
            return
        own = replace(options, time_limit=options.time_limit and deadline - start)
        with suppress(InputError):  # an operating point that fewer rows cannot give
            yield Fold(fit_quietly(training, own), training, held_out)
        needed = time.monotonic() - start


def _record(models: Sequence[Model], found: Evaluation) -> dict[str, Any]:
    figures = {name: found.figures[name] for name in MAIN_FIGURES if name in found.figures}
    return {
        "rows": found.rows,
        "folds": len(models),
        **flattened(figures),
        "n_rules": round(mean(model.n_rules for model in models)),
        "n_literals": round(mean(model.n_literals for model in models)),
        "notes": notes_on(found.rows, found.groups, figures),
    }

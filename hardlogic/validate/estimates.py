"""How a way of fitting does on rows that it has not seen."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._errors import InputError, excerpt, listing, note
from .._model import Model, public
from ..learn.data.codes import with_found_codes
from ..learn.data.dataset import Dataset
from ..learn.data.knowledge import with_codes_and_cuts
from ..learn.data.splits import Split, folds
from ..learn.data_warnings import note_copies, note_doubtful_columns
from ..learn.fit import Trial, fit
from ..learn.options import Options
from ..model.plain import PlainModel
from ..table.columns.quiet import quietly
from .batch import Batch
from .metrics import Evaluation, Task, evaluate_rows
from .scope import scope_notes
from .titles import MAIN_FIGURES

T = TypeVar("T")


class Fold(NamedTuple):
    model: Model
    training: Dataset
    held_out: Dataset


class Validation(NamedTuple):
    """The figures of all held-out rows together, and each fold's model with its own. `scope`
    says what they do not show."""

    overall: Evaluation
    folds: list[tuple[Model, Evaluation]]
    scope: list[str]


def cross_validate(rows: Dataset, options: Options, count: int, n_jobs: int | None) -> Validation:
    check_count("folds", count)
    known = with_codes_and_cuts(rows, options.knowledge)
    note_doubtful_columns(with_found_codes(known, options.knowledge, options.shape))
    note_copies(rows, data := rows.merge_duplicates())
    splits = checked_folds(data, count, options.seed)
    if len(splits) < count:
        note(f"these rows allow only {len(splits)} of the {count} folds")
    if data.classes and (plain := [n for n, x in enumerate(splits, 1) if not np.ptp(x[1].labels)]):
        note(
            f"fold(s) {listing(plain)} hold out rows of only one class, so they have no AUC of "
            "their own; their rows still count in the figures of all folds"
        )
    models = in_parallel(fit_quietly, [(training, options) for training, _ in splits], n_jobs)
    found = [Fold(model, *split) for model, split in zip(models, splits, strict=True)]
    task = Task.of(*models)
    each = [(x.model, evaluate_trials([Trial(x.model, x.held_out)], task)) for x in found]
    return Validation(evaluate_folds(found, count), each, scope_notes(rows, options))


def evaluate_folds(found: Sequence[Fold], count: int) -> Evaluation:
    """The figures of the held-out rows, with intervals for the model of all rows.

    The gap between a figure on training rows and on new ones is about twice what a model loses by
    having few rows. A fold's model lacks 1 / `count` of them, so it trails by half that share of
    the gap. Each interval reaches that far, and as far again for the luck of training.
    """
    new = evaluate_trials([Trial(fold.model, fold.held_out) for fold in found])
    seen = evaluate_trials([Trial(fold.model, fold.training) for fold in found]).figures
    figures = {name: x.stretched(seen[name], 1 / count) for name, x in new.figures.items()}
    return new._replace(figures=figures)


def checked_folds(data: Dataset, count: int, seed: int) -> list[Split]:
    splits = [split for split in folds(data, count, seed) if split[1].n_rows]
    if not splits:
        raise InputError("no group has later rows than those of another, so no fold can be made")
    for number, (training, _) in enumerate(splits, 1):
        if absent := np.setdiff1d(range(len(data.classes)), training.labels).tolist():
            raise InputError(
                f"the training rows of fold {number} lack the class "
                f"{excerpt(data.classes[absent[0]])}; it needs more rows or groups, or earlier ones"
            )
    return splits


def fold_records(found: Validation) -> list[dict[str, Any]]:
    return [
        {"fold": number, "rows": own.rows, "n_rules": model.n_rules, "n_literals": model.n_literals}
        | {name: own.figures[name].value for name in MAIN_FIGURES if name in own.figures}
        for number, (model, own) in enumerate(found.folds, 1)
    ]


def fit_quietly(data: Dataset, options: Options) -> Model:
    """One of many fits. Each has the whole time limit, and none repeats the table's notes."""
    plain: dict[str, Any] = {"checkpoint": None, "on_resume": None, "progress": False}
    with quietly():
        options = replace(options, **plain, estimate=False, path=False, started=time.monotonic())
        return public(fit(data, options).model)


def in_parallel(
    job: Callable[..., T], arguments: Iterable[tuple[Any, ...]], n_jobs: int | None
) -> list[T]:
    """Through joblib, whose `parallel_config` may send the jobs to a cluster."""
    from joblib import Parallel, delayed  # slow to import, and `fit` does without

    if n_jobs is not None and (not isinstance(n_jobs, Integral) or not n_jobs):
        raise InputError(
            f"the number of jobs must be at least 1, or -1 for all cores, not {n_jobs!r}"
        )
    # Otherwise it would pass large arrays of rows through temporary files.
    return list(Parallel(n_jobs, max_nbytes=None)(delayed(job)(*each) for each in arguments))


def check_count(name: str, count: int) -> None:
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 2:
        raise InputError(f"{name} must be a whole number of at least 2, not {count!r}")


def evaluate_trials(found: Sequence[Trial], task: Task | None = None) -> Evaluation:
    task = task or Task.of(*(trial.model for trial in found))
    rows = Batch.joined([_batch(task, *trial) for trial in found])
    if task.positive is not None and len(found) > 1:
        # Different models' points have different scales, so their probabilities rank the rows.
        rows.outputs[1] = rows.outputs[2]
    return evaluate_rows(task, rows)


def _batch(task: Task, model: PlainModel, held: Dataset) -> Batch:
    labels, weights = held.labels, held.sample_weights
    if held.exposure is not None:
        labels, weights = held.outcomes, held.exposure * (1 if weights is None else weights)
    counts, cases = (held.cases, None) if weights is None else (held.cases * weights, held.cases)
    outputs = task.outputs_of(model, held.values, labels)
    return Batch(labels, counts, held.units, outputs, cases, held.events)

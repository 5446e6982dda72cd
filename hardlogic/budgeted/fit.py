"""The fit within a budget, which the command and `CircuitClassifier` call:

table → rules, trees, boosting and nets → the choice on validation rows → its refit → Model
"""

import hashlib
import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import DataWarning
from ..learn.data.dataset import Dataset
from ..learn.data.splits import held_out_share, hold_out
from ..learn.data.stored import Stored
from ..learn.data_warnings import note_constant_decision, note_doubtful_columns
from ..learn.metadata import describe_fit
from ..learn.options import Options
from ..model.lowering import lower
from ..model.plain import PlainModel, n_scores
from .budget import Budget, sizes_of
from .candidates import Candidate, Task, constant_model, mistakes, model_of_decisions
from .images import Image
from .rule_learner import learn_boosting, learn_rules
from .tree_learner import learn_trees

# The winner is not fitted again for a smaller share of the rows than this.
_WORTH_A_REFIT = 0.1
# The standard errors by which each learner must beat the best so far. The search has its own test
# of chance, and a tree is the best of hundreds on the validation rows, which flatter it.
_LEADS = {"rules": -math.inf, "tree": 1.5, "boosting": 0.0, "lookups": 0.5, "convolutions": 0.5}
# Likewise to beat a constant.
_BEYOND_CHANCE = 3.0
# With less than this share of a constant's mistakes left, the slow learners are not worth trying.
_NEARLY_EXACT = 0.01
# Nets cannot be told from the rest on fewer rows than this.
_FEWEST_FOR_NETS = 300


@threadpool_limits.wrap(1, "blas")
def fit_within(
    rows: Dataset,
    budget: Budget,
    options: Options,
    image: Image | None = None,
    epochs: int | None = None,
) -> PlainModel:
    """The most accurate model that the learners find. Its metadata has a record, "circuit"."""
    budget.require(model_of_decisions(rows, lower([], n_scores(len(rows.classes)))))
    note_doubtful_columns(rows)
    data = _in_own_order(rows).merge_duplicates()
    share = held_out_share(data)
    training, validation = hold_out(data, share, options.seed)
    is_held_out = validation.n_rows > 0
    task = Task(training, validation if is_held_out else training, budget, options, image, epochs)
    with warnings.catch_warnings():
        # What there is to say of the rows has been said of all of them.
        warnings.simplefilter("ignore", DataWarning)
        best, accuracies = _choose(task)
        model = best.model
        if is_held_out and share >= _WORTH_A_REFIT:
            model = _refitted(best, data, budget)

    model = replace(model, circuit=replace(model.circuit, columns=rows.columns))
    note_constant_decision(model, data)
    record = {
        "learner": best.learner,
        **sizes_of(model),
        "validation_rows": validation.n_cases,
        "validation_accuracy": accuracies if is_held_out else {},
    }
    return replace(model, metadata=_describe(model, data, task, record))


def _choose(task: Task) -> tuple[Candidate, dict[str, float]]:
    """The best, and each learner's accuracy. Later learners give less readable models."""
    held, best = (
        task.validation,
        Candidate("constant", constant_model(task.training), constant_model),
    )
    at_first = at_best = mistakes(best.model, held)
    totals = {best.learner: at_first.sum()}

    def candidates() -> Iterator[Candidate]:
        yield from learn_rules(task)
        yield from learn_trees(task)
        if at_best.sum() < _NEARLY_EXACT * at_first.sum():
            return
        has_signal = _lead(at_best, at_first, held) > _BEYOND_CHANCE
        if has_signal:
            yield from learn_boosting(task)
        if (task.image or has_signal) and task.training.n_rows >= _FEWEST_FOR_NETS:
            from .net_learner import learn_nets

            yield from learn_nets(task)

    for candidate in candidates():
        own = mistakes(candidate.model, held)
        totals[candidate.learner] = own.sum()
        needed = _LEADS[candidate.learner]
        if candidate.learner != "rules" and not best.model.n_rules:
            needed = _BEYOND_CHANCE
        if _lead(own, at_best, held) >= needed:
            best, at_best = candidate, own
        if not at_best.any() and not mistakes(best.model, task.training).any():
            break
    return best, {name: float(1 - total / held.weights.sum()) for name, total in totals.items()}


def _lead(ours: np.ndarray, theirs: np.ndarray, data: Dataset) -> float:
    """McNemar's statistic: by how many standard errors our `mistakes` are fewer."""
    saved = theirs - ours
    return float(saved.sum() / (np.sqrt(np.sum(saved**2 / data.cases)) or 1))


def _refitted(best: Candidate, data: Dataset, budget: Budget) -> PlainModel:
    """A second fit can miss what the first found, so it must not be clearly worse on all rows."""
    model = best.refit(data)
    is_worse = _lead(mistakes(best.model, data), mistakes(model, data), data) >= 1
    return best.model if is_worse or not budget.allows(model) else model


def _in_own_order(data: Dataset) -> Dataset:
    """With the columns sorted by a hash of their values. Every tie and random draw then falls the
    same way whatever their order and names, so no learner can make use of either."""

    def key(name: str) -> bytes:
        return hashlib.sha256(data.values[name].tobytes()).digest() if name in data.values else b""

    columns = tuple(sorted(data.columns, key=lambda column: key(column.name)))
    names = [column.name for column in columns if column.name in data.values]
    return replace(data, columns=columns, values=Stored((x, data.values[x]) for x in names))


def _describe(
    model: PlainModel, data: Dataset, task: Task, record: dict[str, Any]
) -> dict[str, Any]:
    metadata = describe_fit(model, data, task.options, {"circuit": record})
    # The options of the search for rules do not apply, but those that name the rows' roles do.
    roles = {key: value for key, value in metadata["options"].items() if not hasattr(Options, key)}
    given = vars(task.budget) | {"epochs": task.epochs}
    given["image_shape"] = task.image and list(task.image.shape)
    return metadata | {"options": {k: v for k, v in given.items() if v is not None} | roles}

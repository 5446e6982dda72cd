"""Two models on the same rows. A difference is the second's figure less the first's."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, excerpt, listing, note
from .._model import Model
from ..table.cells import Table
from ..table.labels import find_class, has_label
from .batch import Batch
from .influence import Statistic, with_intervals
from .intervals import Figure, symmetric
from .metrics import Task, notes_on, sizes
from .source import Part, Roles, Source, outcome_of
from .swaps import Changes, Swaps

# The base rate is no model's, and the bias of the largest gap has no paired interval.
_NOT_COMPARED = ("base_rate", "ks")


class Difference(NamedTuple):
    first: float | None
    second: float | None
    difference: Figure


class Comparison(NamedTuple):
    """`figures` is empty without labels. `swaps` are `Swaps.records`, which count rows
    whatever their weights. `changed_share` is by weight."""

    rows: int
    labelled: int
    groups: int | None
    figures: dict[str, Difference]
    swaps: list[dict[str, Any]]
    changed_share: float

    @property
    def changed(self) -> int:
        return sum(swap["rows"] for swap in self.swaps)

    @property
    def notes(self) -> list[str]:
        differences = {name: each.difference for name, each in self.figures.items()}
        return notes_on(self.labelled, self.groups, differences)

    def record(self) -> dict[str, Any]:
        """For JSON."""
        record: dict[str, Any] = {"rows": self.rows, "labelled": self.labelled}
        record |= {} if self.groups is None else {"groups": self.groups}
        record |= {"changed": self.changed, "changed_share": self.changed_share}
        for name, (first, second, (value, interval, _)) in self.figures.items():
            record |= {f"{name}_first": first, f"{name}_second": second}
            record |= {f"{name}_difference": value, f"{name}_interval": interval and list(interval)}
        return record | {"swaps": self.swaps, "notes": self.notes}


def compare_chunks(
    models: Sequence[Model],
    chunks: Iterable[Table],
    roles: Roles,
    on_changes: Callable[[Part, Changes], None] | None = None,
) -> Comparison:
    orders = [class_order(models[0], model) for model in models]
    task = Task.of(*models)
    source, swaps = Source(models, chunks, roles, labelled_only=False), Swaps(models, orders)
    batches, changed, total = [], 0.0, 0.0
    for part in source.parts():
        outputs = [_outputs(task, models[at], orders[at], part, at) for at in (0, 1)]
        changes = swaps.add(part, outputs[0][0], outputs[1][0])
        changed, total = changed + part.amounts[changes.rows].sum(), total + part.amounts.sum()
        if on_changes:
            on_changes(part, changes)
        batches.append(source.batch(part, np.vstack(outputs)).take(has_label(part.labels)))
    source.finish()
    rows = Batch.joined(batches)
    batches.clear()
    rows = rows.normalised()
    labelled, groups = sizes(rows)
    figures = differences(task, rows, len(outputs[0])) if labelled else {}
    found = Comparison(
        source.cases, labelled, groups, figures, swaps.records(), float(changed / total)
    )
    if not labelled:
        note(f"{source.name} has no labels in {excerpt(source.target)}, so only swaps are shown")
    for message in found.notes if labelled else ():
        note(message)
    return found


def class_order(first: Model, other: Model) -> list[int]:
    """Where each of the first model's classes stands among the other's."""
    if first.is_regression != other.is_regression:
        raise InputError("a regression cannot be compared with a model that has classes")
    if first.is_survival != other.is_survival:
        raise InputError("a survival model can be compared only with another")
    if bool(first.exposure) != bool(other.exposure):
        raise InputError(
            "one model predicts a rate for each unit of exposure, and the other does not"
        )
    order = [at for c in first.classes if (at := find_class(c, other.classes)) is not None]
    if not len(set(order)) == len(first.classes) == len(other.classes):
        raise InputError(
            f"the models have different classes: {listing(first.classes)} against "
            f"{listing(other.classes)}"
        )
    return [0, 1] if first.is_regression else order


def _outputs(task: Task, model: Model, order: list[int], part: Part, at: int) -> np.ndarray:
    """In terms of the first model's classes."""
    if model.is_regression:
        outputs = task.outputs_of(model, part.values[at], part.labels)
        if model.is_survival:
            # Hazard ratios have different baselines, so the swaps are by the last horizon's risk.
            outputs[0] = -np.expm1(-outputs[-1])
        return outputs
    predicted, points, probabilities = outcome_of(model, part, at)
    predicted, probabilities = np.argsort(order)[predicted], probabilities[:, order]
    if task.positive is not None and model.classes[order[task.positive]] != model.positive:
        points = -points
    return task.outputs(predicted, points, probabilities)


def differences(task: Task, rows: Batch, width: int) -> dict[str, Difference]:
    """The rows hold `width` outputs of the first model, and then those of the second."""
    sides = slice(width), slice(width, None)
    first, second = (task.measures(rows.only(side)).overall for side in sides)
    pairs = {name: (first[name], second[name]) for name in first if name not in _NOT_COMPARED}
    found = with_intervals(rows, {name: _paired(*pair, sides) for name, pair in pairs.items()})
    return {name: Difference(_value(a), _value(b), found[name]) for name, (a, b) in pairs.items()}


def _value(statistic: Statistic | str) -> float | None:
    return None if isinstance(statistic, str) else float(statistic.value)


def _paired(a: Statistic | str, b: Statistic | str, sides: Sequence[slice]) -> Statistic | str:
    """The influences are subtracted row by row, so what the models share cancels."""
    if isinstance(a, str) or isinstance(b, str):
        return a if isinstance(a, str) else b
    unit = max(a.unit, b.unit) or 1.0

    def influence(batch: Batch) -> np.ndarray:
        first, second = a.influence(batch.only(sides[0])), b.influence(batch.only(sides[1]))
        return b.unit / unit * second - a.unit / unit * first

    def support(batch: Batch) -> np.ndarray:
        return a.support(batch.only(sides[0])) | b.support(batch.only(sides[1]))

    return Statistic(b.value - a.value, influence, symmetric, support, unit)

"""From predictions and labels to figures with 95% intervals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from ..model.circuit import Values
from ..model.plain import PlainModel, outcome
from ..model.survival import checked_horizons, usual_horizons
from ..table.labels import Label
from .batch import Batch
from .classification import of_classes, of_two_classes
from .influence import FEWEST_UNITS, Measures, Statistic, with_intervals
from .intervals import Figure
from .regression import of_numbers, of_rates
from .survival import of_survival, survival_outputs

# With fewer rows or groups than this, intervals are wide and only roughly right.
FEW_UNITS = 30
# Each of these follows another figure, as factor × that + shift.
_DERIVED = {
    "accuracy": ("error_rate", -1, 1),
    "auc": ("gini", 2, -1),
    "sensitivity": ("false_negative_rate", -1, 1),
    "specificity": ("false_positive_rate", -1, 1),
}

Record = dict[str, Any]


class Task(NamedTuple):
    """What is measured.

    Attributes:
        classes: A regression has none.
        positive: The positive class's position.
        power: That of the Tweedie deviance, if one is measured.
        horizons: For a survival model, the times by which its risks are checked.
    """

    classes: tuple[Label, ...]
    positive: int | None = None
    power: float | None = None
    horizons: tuple[float, ...] = ()

    @classmethod
    def of(cls, *models: PlainModel, horizons: Any = None) -> "Task":
        """The first model gives the classes, and the first that has one gives the power."""
        model = models[0]
        if model.is_survival:
            shortest = min((each.baseline for each in models), key=lambda own: own[-1][0])
            times = usual_horizons(shortest) if horizons is None else horizons
            return cls((), horizons=tuple(checked_horizons(shortest, times).tolist()))
        if horizons is not None:
            raise InputError("only a survival model has a risk by a time")
        positive = model.classes.index(model.positive) if len(model.classes) == 2 else None
        return cls(model.classes, positive, next((x.power for x in models if x.power), None))

    @property
    def is_regression(self) -> bool:
        return not self.classes

    def outputs(
        self, predicted: np.ndarray, points: np.ndarray, probabilities: np.ndarray
    ) -> np.ndarray:
        """`Batch.outputs`, from what `outcome` gives."""
        if self.is_regression:
            return np.array([predicted], np.float64)
        if self.positive is None:
            return np.vstack([predicted, probabilities.T])
        # Points rank the rows exactly, where probabilities round to 0 or 1.
        return np.array([predicted, points, probabilities[:, self.positive]], np.float64)

    def outputs_of(self, model: PlainModel, values: Values, labels: np.ndarray) -> np.ndarray:
        found = outcome(model, values, len(labels))
        if self.horizons:
            return survival_outputs(model, found[0], labels, self.horizons)
        return self.outputs(*found)

    def measures(self, rows: Batch) -> Measures:
        if self.horizons:
            return of_survival(rows, self.horizons)
        if self.is_regression:
            return of_rates(rows, self.power) if self.power else of_numbers(rows)
        if self.positive is None:
            return of_classes(rows, self.classes)
        return of_two_classes(rows, self.positive, self.classes[self.positive])


class Evaluation(NamedTuple):
    """Everything that is measured on some rows.

    Attributes:
        rows: The cases: the rows, or the sum of their counts.
        groups: How many there are, if they were given.
        gains: The gains table, for two classes or a regression. Some cells are `Figure`s.
        classes: With three or more, a line for each against the rest.
        survival: For a survival model, a line for each risk group and horizon.
    """

    rows: int
    groups: int | None
    figures: dict[str, Figure]
    gains: Sequence[Record] = ()
    classes: Sequence[Record] = ()
    survival: Sequence[Record] = ()

    @property
    def notes(self) -> list[str]:
        """What a reader must be told: that the rows are few, and why a figure is missing."""
        return notes_on(self.rows, self.groups, self.figures)

    def record(self) -> Record:
        """For JSON."""
        counts = {"rows": self.rows} | ({} if self.groups is None else {"groups": self.groups})
        tables = {"gains": self.gains, "classes": self.classes, "survival": self.survival}
        lines = {name: list(map(flattened, table)) for name, table in tables.items() if table}
        return counts | flattened(self.figures) | lines | {"notes": self.notes}


def evaluate(
    task: Task,
    labels: Any,
    predicted: Any,
    points: Any = None,
    probabilities: Any = None,
    *,
    counts: Any = None,
    groups: Any = None,
    weights: Any = None,
) -> Evaluation:
    """The figures of predictions in memory: `evaluate(Task.of(model), labels, *outcome(...))`.

    Args:
        labels: `(rows,)`: positions among the classes, with a negative number for any other class,
            or a regression's targets.
        predicted: Likewise.
        points: With two classes, `(rows,)` scores that rise towards the positive one. The default
            is its probability, which is what rows that were scored by different models need.
        probabilities: `(rows, classes)`, unless it is a regression.
        counts: The cases that each row stands for. The default is 1.
        groups: Each row's group, as values that can be sorted. Intervals then count groups.
        weights: How much each of a row's cases matters. The default is 1.
    """
    labels = np.asarray(labels, np.float64)
    counts = np.ones(len(labels)) if counts is None else np.asarray(counts, np.float64)
    if not (kept := (counts if weights is None else counts * weights) > 0).any():
        raise InputError("there are no rows to measure")
    codes = None if groups is None else np.unique(groups, return_inverse=True)[1]
    probabilities = np.asarray(probabilities)
    if points is None and task.positive is not None:
        points = probabilities[:, task.positive]
    outputs = task.outputs(np.asarray(predicted), points, probabilities)
    rows = Batch(labels, counts, codes, outputs)
    if weights is not None:
        rows = rows._replace(counts=counts * weights, cases=counts)
    return evaluate_rows(task, rows.take(kept))


def evaluate_rows(task: Task, rows: Batch, *, gains: bool = True) -> Evaluation:
    cases, groups = sizes(rows)
    if not cases:
        return Evaluation(0, groups, {})
    measures = task.measures(rows := rows.normalised())
    tables = [measures.gains if gains else [], measures.classes, measures.survival if gains else []]
    lines = [measures.overall, *chain(*tables)]
    # Any other text in a table is a class's name.
    wanted = {
        (at, name): cell
        for at, line in enumerate(lines)
        for name, cell in line.items()
        if isinstance(cell, Statistic | str) and name != "class"
    }
    found = with_intervals(rows, wanted)
    overall, *rest = (
        {name: found.get((at, name), cell) for name, cell in line.items()}
        for at, line in enumerate(lines)
    )
    figures = {}
    for name, figure in overall.items():
        figures[name] = figure
        if name in _DERIVED:
            figures[_DERIVED[name][0]] = figure.rescaled(*_DERIVED[name][1:])
    remaining = iter(rest)
    return Evaluation(cases, groups, figures, *(list(islice(remaining, len(x))) for x in tables))


def sizes(rows: Batch) -> tuple[int, int | None]:
    """The number of cases and, if there are any, of groups."""
    cases = int(np.sum(rows.counts if rows.cases is None else rows.cases))
    return cases, None if rows.groups is None else len(np.unique(rows.groups))


def notes_on(rows: int, groups: int | None, figures: Mapping[str, Figure]) -> list[str]:
    if not rows:
        return ["there are no labelled rows, so no figures"]
    if groups is not None and groups < FEWEST_UNITS:
        undefined = {name: each for name, each in figures.items() if each.value is None}
        return [f"too few groups for intervals, which need {FEWEST_UNITS}", *_gaps(undefined)]
    few = (
        f"fewer than {FEW_UNITS} {'groups' if groups else 'rows'}, so intervals are wide and rough"
    )
    return [few] * ((groups or rows) < FEW_UNITS) + _gaps(figures)


def _gaps(figures: Mapping[str, Figure]) -> list[str]:
    """A sentence for each reason why values or intervals are missing."""
    names = defaultdict(list)
    for name, figure in figures.items():
        if figure.note:
            names["value" if figure.value is None else "interval", figure.note].append(name)
    return [f"{why}, so no {what} for {', '.join(own)}" for (what, why), own in names.items()]


def flattened(record: Mapping[str, Any]) -> Record:
    """Each `Figure` as two keys, such as `auc` and `auc_interval`."""
    flat: Record = {}
    for name, cell in record.items():
        if isinstance(cell, Figure):
            flat |= {name: cell.value, f"{name}_interval": cell.interval and list(cell.interval)}
        else:
            flat[name] = cell
    return flat

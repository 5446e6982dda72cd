"""A model as data and evaluation: rules with integer points, and the decision that they make."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from .._errors import InputError
from .._plain import make_plain
from ..table.columns.doubts import note_new_gaps
from ..table.conditions import Missing, holds
from ..table.labels import Label
from .checks import (
    check_columns,
    check_decision,
    check_outcome,
    check_points,
    check_scale,
    check_turns,
)
from .circuit import AtLeast, Circuit, Values
from .links import INVERSE_LINKS, POWERS, Link, sigmoid, softmax
from .shapes import Shape, branches, check_shape, first_to_hold
from .simplify import simplify
from .survival import Baseline, checked_baseline, survival

Points = tuple[int, ...]
AnyModel = TypeVar("AnyModel", bound="PlainModel")


@dataclass(frozen=True, kw_only=True, repr=False)
class PlainModel:
    """What learning, reasoning and exporting work on. Users get its subclass, `hardlogic.Model`.

    That class describes the fields. It adds the text form, the methods that call those packages,
    and the check of declared trends, which may need the solver.
    """

    target: str
    classes: tuple[Label, ...]
    positive: Label | None
    circuit: Circuit
    rule_points: tuple[Points, ...]
    base: Points
    offsets: Points
    scale: float
    # Pickles from before format 2 lack these, and fall back on the class's defaults.
    origin: float = 0.0
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    shape: Shape = "rules"
    # And those from before format 3 these.
    power: float | None = None
    floor: float | None = None
    exposure: str = ""
    event: str = ""
    baseline: Baseline = ()
    peak: tuple[str, ...] = ()
    valley: tuple[str, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        make_plain(self, "target", "classes", "positive", "rule_points", "base", "offsets")
        make_plain(self, "scale", "origin", "increasing", "decreasing", "shape")
        n_classes = len(self.classes)
        check_decision(self.target, self.classes, self.positive, self.offsets)
        check_scale(self.scale, self.origin, n_classes)
        make_plain(self, "power", "floor", "exposure", "event", "peak", "valley")
        object.__setattr__(self, "baseline", checked_baseline(self.baseline))
        check_outcome(n_classes, self.power, self.floor, self.exposure, self.event, self.baseline)
        if len(self.rule_points) != len(self.circuit.outputs):
            raise InputError("every rule needs its points")
        check_points((self.base, self.offsets, *self.rule_points), n_scores(n_classes))
        check_columns(self.circuit.columns, self.increasing, self.decreasing, n_classes)
        object.__setattr__(self, "origin", float(self.origin) + 0.0)
        check_turns(self.circuit, self.rule_points, self.shape, self.peak, self.valley, self.trends)
        for key in ("increasing", "decreasing", "peak", "valley"):
            # In the order of the columns, which is all that the text form keeps.
            names = (c.name for c in self.circuit.columns if c.name in getattr(self, key))
            object.__setattr__(self, key, tuple(names))
        check_shape(self.shape, self.circuit, n_classes, self.is_survival)
        if self.shape == "any":
            own = self.base, set(self.rule_points) | {(1,)}, self.offsets
            if own != ((0,), {(1,)}, offsets_above(self, 0)):
                raise InputError(
                    "with the shape any, each rule has 1 point, and 1 point flags a row"
                )

    def __repr__(self) -> str:
        size = f"{self.n_rules} rules, {self.n_literals} literals"
        return f"<{type(self).__name__} of {self.target!r}: {size}>"

    @property
    def link(self) -> Link:
        """How the scores `(points - origin) / scale` relate to what is predicted.

        It is "identity" for a regression whose score is its prediction, and "log" for one whose
        score is the logarithm of a mean, a rate or a hazard ratio. It is "logit" for two classes,
        whose score is the log-odds of the positive one, and "softmax" for more.
        """
        if self.is_regression:
            return "log" if self.power or self.is_survival else "identity"
        return "logit" if len(self.classes) == 2 else "softmax"

    @property
    def is_regression(self) -> bool:
        """Whether it predicts a number, and not a class."""
        return not self.classes

    @property
    def is_survival(self) -> bool:
        """Whether the number that it predicts is the hazard ratio of an event."""
        return bool(self.baseline)

    @property
    def loss(self) -> str:
        """One of "log_loss", "squared_error", "poisson", "gamma", "tweedie" and "cox"."""
        if self.classes:
            return "log_loss"
        if self.power is None:
            return "cox" if self.is_survival else "squared_error"
        return {power: name for name, power in POWERS.items()}.get(self.power, "tweedie")

    @property
    def trends(self) -> dict[str, int]:
        """+1 for each column that is declared increasing, and −1 for each decreasing one."""
        return dict.fromkeys(self.increasing, 1) | dict.fromkeys(self.decreasing, -1)

    @property
    def n_rules(self) -> int:
        """The number of rules. A scorecard's bins count as rules."""
        return len(self.rule_points)

    @property
    def n_literals(self) -> int:
        """One for each bound, category and test for a missing value that is printed."""
        return printed_rules(self).n_literals

    def points(self, table: Any) -> np.ndarray:
        """Add up the base and the points of the rules that hold.

        Args:
            table: As for `predict`.

        Returns:
            The totals, `(rows,)`, or `(rows, classes)` for three or more classes. They are
            integers, unless the model is graded.
        """
        return self._points(*read_for(self, table))

    def predict(self, table: Any) -> np.ndarray:
        """Predict each row's class or value.

        Args:
            table: A pandas, Polars or Arrow frame, a mapping of columns, a list of mappings or a
                file's path, whose columns are matched by name. Or an array, `(rows, columns)`, with
                all of `circuit.input_names` in order.

        Returns:
            The classes, `(rows,)`, or in a regression the floats `(points - origin) / scale`, but
            at least the `floor`. With the log link it is their exponential: a mean, a rate for each
            unit of exposure, or a hazard ratio.

        Raises:
            InputError: If a column that the rules test is absent, or cannot be read.
        """
        decided = self._decide(self.points(table))
        return decided if self.is_regression else _exact_array(self.classes).take(decided)

    def predict_proba(self, table: Any) -> np.ndarray:
        """Predict each class's probability.

        Args:
            table: As for `predict`.

        Returns:
            Probabilities, `(rows, classes)`, in the order of `classes`.

        Raises:
            InputError: If the model is a regression.
        """
        if self.is_regression:
            raise InputError("a regression has no probabilities; use predict")
        return self._probabilities(self.points(table))

    def predict_survival(self, table: Any, times: Any) -> np.ndarray:
        """Predict the chance that the event has not happened by each time.

        Args:
            table: As for `predict`.
            times: A list of times, in the units of those in training.

        Returns:
            Probabilities, `(rows, times)`.

        Raises:
            InputError: If this is no survival model, or a time is past the end of its follow-up.
        """
        if not self.is_survival:
            raise InputError("only a survival model predicts survival; see RuleSurvival")
        return survival(self.baseline, self.predict(table), times)

    def simplify(self) -> Self:
        """Shorten the rules, and merge those that are the same.

        A shape other than "rules" keeps each of its lines, and only their conditions are shortened.

        Returns:
            A model with the same points on every possible row, in a text that is no longer.
        """
        if self.shape != "rules":
            shorter = self.circuit if self.shape == "scorecard" else simplify(printed_rules(self))
            return replace(
                self, circuit=first_to_hold(shorter) if self.shape == "list" else shorter
            )
        circuit = simplify(self.circuit)
        base = np.array(self.base)
        rules: dict[int, np.ndarray] = {}
        for literal, points in zip(circuit.outputs, map(np.array, self.rule_points), strict=True):
            if circuit.nodes[abs(literal) - 1] == AtLeast(0, (), ()):
                base += points * (literal > 0)
            elif -literal in rules:
                base += points
                rules[-literal] -= points
            else:
                rules[literal] = rules.get(literal, 0) + points
        rules = {literal: points for literal, points in rules.items() if points.any()}
        return replace(
            self,
            circuit=simplify(circuit.only(list(rules))),
            rule_points=tuple(tuple(points.tolist()) for points in rules.values()),
            base=tuple(base.tolist()),
            # These counts belong to the old rules.
            metadata={key: value for key, value in self.metadata.items() if key != "rule_rows"},
        )

    def _points(self, values: Values, n_rows: int) -> np.ndarray:
        unit, width = self.circuit.unit, len(self.base)
        points = np.array(self.rule_points, np.int64).reshape(-1, width)
        total = self.circuit._evaluator.totals(values, n_rows, points) + unit * np.array(
            self.base, np.int64
        )
        total = total / unit if self.circuit.graded else total
        return total[:, 0] if width == 1 else total

    def _decide(self, points: np.ndarray) -> np.ndarray:
        if self.is_regression:
            values = INVERSE_LINKS[self.link]((points - self.origin) / self.scale)
            return values if self.floor is None else np.maximum(values, self.floor)
        if len(self.classes) > 2:
            return (points + np.array(self.offsets)).argmax(axis=1)
        beyond = np.greater if self.positive == self.classes[1] else np.less
        return beyond(points, -self.offsets[0]).astype(np.intp)

    def _probabilities(self, points: np.ndarray) -> np.ndarray:
        if self.is_regression:
            return np.empty((len(points), 0))
        if self.link == "softmax":
            # Whole points are subtracted exactly, which their quotients would not be.
            return softmax((points - points.max(axis=1, keepdims=True)) / self.scale)
        # Each class from its own log-odds, since 1 - p would lose a small probability.
        signs = np.array([1 if label == self.positive else -1 for label in self.classes])
        return sigmoid(np.outer((points - self.origin) / self.scale, signs))


def read_for(model: PlainModel, table: Any) -> tuple[Values, int]:
    """`Circuit.read`, with a note on gaps that training did not have."""
    values, n_rows = model.circuit.read(table)
    note_new_gaps(count_new_gaps(model, values))
    return values, n_rows


def count_new_gaps(model: PlainModel, values: Values) -> dict[str, int]:
    """The missing values in each column that had none in training, and whose gaps no rule tests."""
    profile = model.metadata.get("profile")
    handled = {node.column for node in model.circuit.nodes if isinstance(node, Missing)}
    found = {}
    for name, column in model.circuit.tested.items() if isinstance(profile, dict) else ():
        rows = profile.get(name)  # type: ignore[union-attr]
        if name not in handled and isinstance(rows, dict) and rows.get("missing") == 0:
            found[column.input_name] = np.count_nonzero(holds(Missing(name), column, values[name]))
    return {name: int(rows) for name, rows in found.items() if rows}


def outcome(
    model: PlainModel, values: Values, n_rows: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Class positions (or a regression's values), points and probabilities, from typed columns."""
    points = model._points(values, n_rows)
    return model._decide(points), points, model._probabilities(points)


def _exact_array(classes: tuple[Label, ...]) -> np.ndarray:
    """NumPy would make floats of some long integers, and drop the NULs that end a text."""
    array = np.array(classes)
    same = list(map(repr, array.tolist())) == list(map(repr, classes))
    return array if same else np.array(classes, object)


def n_scores(n_classes: int) -> int:
    return 1 if n_classes <= 2 else n_classes


def printed_rules(model: PlainModel) -> Circuit:
    """The rules as the text form has them. A list leaves "and no earlier one" unsaid."""
    circuit = model.circuit
    return circuit.only(branches(circuit)) if model.shape == "list" else circuit


def branch_points(model: PlainModel) -> np.ndarray:
    """Those of each branch of a list, and last those of `else`."""
    return np.array([*model.rule_points, (0,) * len(model.base)]) + model.base


def branch_classes(model: PlainModel) -> list[Label]:
    points = branch_points(model)
    decided = model._decide(points[:, 0] if len(model.base) == 1 else points)
    return [model.classes[position] for position in decided]


def offsets_above(model: PlainModel, points: int) -> tuple[int]:
    """The offsets that give the positive class to rows with more than these whole points."""
    return (-points - (model.positive == model.classes[0]),)

"""The estimators to start with. Importing them does not import JAX."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from sklearn.metrics import r2_score

from .._errors import InputError
from ..learn.data.dataset import Dataset
from ..learn.family import Family
from ..learn.losses import Loss
from ..learn.options import MAX_POINTS, SHAPE_OPTIONS, Options
from ..migrations.estimators import rule_estimator_state
from ..model.shapes import Shape
from ..table.frames import as_table
from .base import Classifier, Estimator, Regressor
from .docstrings import complete_docstring
from .teachers import Teacher


@dataclass(kw_only=True, eq=False, repr=False)
class _Rules(Estimator):
    effort: Literal["quick", "normal", "thorough"] = "normal"
    family: Family | Literal["auto", "rns", "dbnet", "lnn"] = "auto"
    graded: bool = False
    ands_only: bool | Literal["auto"] = "auto"
    teacher: Any = None

    def agreement(self, X: Any) -> float:
        """Measure how closely the rules follow their `teacher`.

        Args:
            X: A table, as for `predict` but not a file's path. It needs no labels.

        Returns:
            The share of rows for which both predict the same class or, in a regression, the R² of
            the rules' predictions against the teacher's.

        Raises:
            InputError: If no `teacher` was given.
        """
        if self.teacher is None:
            raise InputError("agreement is with a teacher, and none was given")
        table = self._table(X)
        model, rows = self.model_, np.arange(as_table(table).n_rows)
        names = model.circuit.input_names if table is X else as_table(X).names
        theirs = Teacher.of(self.teacher, X, model.classes)(dict.fromkeys(names, rows))
        if not model.classes:
            return float(r2_score(theirs, model.predict(table)))
        chosen = np.array(model.classes, object)[theirs.argmax(axis=1)]
        return float(np.mean(model.predict(table) == chosen))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(rule_estimator_state(state))

    def __sklearn_clone__(self) -> Self:
        # A clone of the teacher would not be fitted.
        (untaught := copy(self)).teacher = None
        twin = super(_Rules, untaught).__sklearn_clone__()
        twin.teacher = self.teacher
        return twin

    def _own_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("effort", "family", "graded", "ands_only")}

    def _options_for(self, X: Any, data: Dataset) -> Options:
        teacher = None if self.teacher is None else Teacher.of(self.teacher, X, data.classes)
        return replace(self._options(), teacher=teacher)

    def _learn(self, data: Dataset, X: Any, named: bool) -> None:
        super()._learn(data, X, named)
        if self.teacher is not None:
            self.agreement_ = self.agreement(X)

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Self:
        if self.teacher is not None:
            raise InputError("a teacher needs all the rows at once; use fit, not partial_fit")
        return super()._partial_fit(X, y, sample_weight, classes)


@complete_docstring
@dataclass(kw_only=True, eq=False, repr=False)
class RuleClassifier(Classifier, _Rules):
    """Learns a short model of readable rules from a raw table.

    Columns may hold numbers, dates, text, Booleans and missing values, and need no preprocessing.
    A row gets the points of each rule that holds, and their total decides its class.

    Args:
        shape: The form of the model. "rules" add up their points. A "scorecard" has bins for each
            column, which count as its rules. A "score" has a few items with small whole points.
            "any" flags a row if any rule holds. In a "list" the first rule that holds decides.
            "scorecard", "score" and "any" need two classes. Only "rules" trains a network to
            propose rules. For the others, `max_rules="auto"` is 64 bins, 8 items or 20 rules.
        max_points: For a score, the largest points of one item, either way. At most 100.
        positive_points: For a score, give no item negative points.
        monotone: For a scorecard, "auto" makes it increasing or decreasing in each number whose
            rates do not clearly rise and fall. Constraints in `knowledge` come first. None adds no
            constraint.
        pdo: For a scorecard, the points that double the positive class's odds. If this,
            `base_score` and `base_odds` are all None, the fit chooses the scale. Otherwise None
            is 20.
        base_score: A scorecard's points at `base_odds`. None is 600 if either other one is given.
        base_odds: The positive class's odds at `base_score`. None is 50 if either other is given.

    Examples:
        >>> table = {"age": list(range(100)), "smokes": [False, True] * 50}
        >>> risk = ["low", "low"] * 25 + ["low", "high"] * 25  # high for older smokers
        >>> fitted = RuleClassifier(effort="quick").fit(table, risk)
        >>> fitted.predict({"age": [20, 80], "smokes": [True, True]}).tolist()
        ['low', 'high']
    """

    shape: Shape = "rules"
    max_points: int = MAX_POINTS
    positive_points: bool = False
    monotone: Literal["auto"] | None = None
    pdo: float | None = None
    base_score: float | None = None
    base_odds: float | None = None

    def _own_options(self) -> dict[str, Any]:
        return super()._own_options() | {name: getattr(self, name) for name in SHAPE_OPTIONS}


@complete_docstring
@dataclass(kw_only=True, eq=False, repr=False)
class RuleRegressor(Regressor, _Rules):
    """Learns readable rules whose points add up to a number, in the target's units.

    Columns may hold numbers, dates, text, Booleans and missing values, and need no preprocessing.

    Args:
        family: The network that proposes rules: "rns", which alone of the three families learns
            regressions, or your own `Family`. "auto" leaves it to `effort`.
        loss: What the rules and their points lower: "squared_error", or a subclass of `Loss`.

    Examples:
        >>> table = {"rooms": [1, 2, 3, 4] * 25}
        >>> rents = [900 if rooms > 2 else 500 for rooms in table["rooms"]]
        >>> RuleRegressor(effort="quick").fit(table, rents).predict({"rooms": [1, 4]}).tolist()
        [500.0, 900.0]
    """

    loss: Literal["squared_error"] | type[Loss] = "squared_error"

    def _own_options(self) -> dict[str, Any]:
        return super()._own_options() | {
            "loss": None if self.loss == "squared_error" else self.loss
        }

"""The estimators to start with. Importing them does not import JAX."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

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
class Rules(Estimator):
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
        twin = super(Rules, untaught).__sklearn_clone__()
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
class RuleClassifier(Classifier, Rules):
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
        monotone: For a scorecard, "auto" gives each number the simplest trend that its rows allow:
            increasing, decreasing, or with one peak or valley. Constraints in `knowledge` come
            first. None adds no constraint.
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
class RuleRegressor(Regressor, Rules):
    """Learns readable rules that predict a number: an amount, a count, a cost or a rate.

    Columns may hold numbers, dates, text, Booleans and missing values, and need no preprocessing.
    Under the squared error, the rules' points add up to the prediction. Under the other losses they
    add up to its logarithm, so that each rule multiplies a base rate by a factor.

    Args:
        family: The network that proposes rules: "rns", which alone of the three families learns
            regressions, or your own `Family`. "auto" leaves it to `effort`.
        loss: What the rules and their points lower: "squared_error"; "poisson" for counts; "gamma"
            for amounts above 0; "tweedie" for costs that are often 0; or a subclass of `Loss`.
            "auto" takes one of the last three names if there is an exposure, or if the target is
            never negative and either is skewed or fits better with factors. Otherwise it takes the
            squared error and, if no target is negative, never predicts below 0.
        power: For "tweedie", the power of the mean that the variance grows with, from 1 to 2. None
            is 1.5.
        shape: "rules", or "scorecard" for a tariff, which has bins for each column. For that,
            `max_rules="auto"` is 64 bins.
        monotone: For a scorecard, "auto" gives each number the simplest trend that its rows allow:
            increasing, decreasing, or with one peak or valley. None adds no constraint.

    Examples:
        >>> table = {"rooms": [1, 2, 3, 4] * 25}
        >>> rents = [900 if rooms > 2 else 500 for rooms in table["rooms"]]
        >>> RuleRegressor(effort="quick").fit(table, rents).predict({"rooms": [1, 4]}).tolist()
        [500.0, 900.0]

        With an exposure, it predicts a rate:

        >>> policies = {"young": [True, False] * 200, "years": [0.5, 1, 1, 0.5] * 100}
        >>> claims = [2, 1, 4, 1, 2, 1, 4, 0] * 50
        >>> fitted = RuleRegressor(loss="poisson").fit(policies, claims, exposure="years")
        >>> fitted.predict({"young": [True, False]}).round(1).tolist()
        [4.0, 1.0]
    """

    loss: Literal["auto", "squared_error", "poisson", "gamma", "tweedie"] | type[Loss] = "auto"
    power: float | None = None
    shape: Literal["rules", "scorecard"] = "rules"
    monotone: Literal["auto"] | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        counts: Any = None,
        groups: Any = None,
        times: Any = None,
        exposure: Any = None,
    ) -> Self:
        """Learn from a table.

        Args:
            X: As for `RuleClassifier.fit`.
            y: The target values, `(rows,)`, or the name of a column of `X`.
            sample_weight: As for `RuleClassifier.fit`.
            counts: Likewise.
            groups: Likewise.
            times: Likewise.
            exposure: What each target is a total over, such as a policy's years, `(rows,)`, or the
                name of a column of `X`. The model then predicts the rate for one unit of it. A row
                with no exposure must have a target of 0, and is left out.

        Returns:
            The estimator.

        Raises:
            InputError: If the table or a parameter cannot be used.
        """
        return self._fit(X, y, sample_weight, counts, groups, times, exposure)

    @property
    def loss_(self) -> str:
        """The name of the loss that was used, which "auto" chooses from the training rows."""
        check_is_fitted(self)
        return self.model_.metadata.get("options", {}).get("loss") or self.model_.loss

    def _own_options(self) -> dict[str, Any]:
        own = ("loss", "power", "shape", "monotone")
        return super()._own_options() | {name: getattr(self, name) for name in own}

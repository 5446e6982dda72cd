"""The estimator for times to an event, of which some are censored."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import Tags

from .._errors import InputError
from ..learn.data.dataset import Dataset
from ..learn.data.examples import Examples
from ..learn.options import MAX_POINTS
from ..table.amounts import split_survival
from .docstrings import complete_docstring
from .rules import Rules
from .scoring import concordance


@complete_docstring
@dataclass(kw_only=True, eq=False, repr=False)
class RuleSurvival(Rules):
    """Learns readable rules for the time to an event, from rows of which some are censored.

    It is Cox's model with rules for its terms. The points of the rules that hold add up to the
    logarithm of a hazard ratio, and a stored baseline turns that into survival at any time.

    Args:
        shape: The form of the model. "rules" add up their points. A "scorecard" has bins for each
            column. A "score" has a few items with small whole points. `max_rules="auto"` is 64 bins
            or 8 items.
        max_points: For a score, the largest points of one item, either way. At most 100.
        positive_points: For a score, give no item negative points.
        monotone: For a scorecard, "auto" gives each number the simplest trend that its rows allow:
            increasing, decreasing, or with one peak or valley. None adds no constraint.
        family: The network that proposes rules: "rns" or your own `Family`. "auto" leaves it to
            `effort`.
        teacher: A fitted model, or a function of a table, that predicts hazard ratios for the rules
            to imitate. None leaves it to `effort` whether the fit trains a teacher of its own.

    Examples:
        >>> table = {"smokes": [False, True] * 100}
        >>> years = [(1 + row % 13) / (3 if row % 2 else 1) for row in range(200)]
        >>> outcomes = [(min(time, 10), time <= 10) for time in years]  # followed for ten years
        >>> fitted = RuleSurvival(shape="score").fit(table, outcomes)
        >>> fitted.predict_survival({"smokes": [False, True]}, [3]).round(1).tolist()
        [[0.8], [0.3]]
    """

    shape: Literal["rules", "score", "scorecard"] = "rules"
    max_points: int = MAX_POINTS
    positive_points: bool = False
    monotone: Literal["auto"] | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        counts: Any = None,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Learn from a table.

        Args:
            X: As for `RuleClassifier.fit`.
            y: Each row's time and event: rows of `(time, event)`, a frame of those two columns,
                their two names in `X`, or a record array such as scikit-survival's. An event is 1
                or true if it happened at that time, and 0 or false if the row was censored then.
            sample_weight: As for `RuleClassifier.fit`.
            counts: Likewise.
            groups: Likewise.
            times: Likewise. These are dates, such as those of admission, and not survival times.

        Returns:
            The estimator.

        Raises:
            InputError: If the table or a parameter cannot be used, a time is negative, or no row
                has the event.
        """
        return self._fit(X, y, sample_weight, counts, groups, times)

    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's hazard ratio, which is higher for a riskier row.

        Args:
            X: A table, as for `fit`.

        Returns:
            The ratios to the hazard of `model_.baseline`, `(rows,)`.
        """
        return super().predict(X)

    def predict_survival(self, X: Any, times: Any) -> np.ndarray:
        """Predict the chance that the event has not happened by each time.

        Args:
            X: A table, as for `fit`.
            times: A list of times, in the units of those in `y`.

        Returns:
            Probabilities, `(rows, times)`.

        Raises:
            InputError: If a time is past the end of the training rows' follow-up.
        """
        table = self._table(X)
        return self.model_.predict_survival(table, times)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure Harrell's concordance. `hardlogic.score` gives more metrics, with intervals.

        Args:
            X: A table, as for `predict`.
            y: The times and events, as for `fit`.
            sample_weight: Weights, `(rows,)`, or the name of a column of `X`. None is the
                weights and counts in the columns that `fit` named, if any. False is equal ones.

        Returns:
            Of the pairs of rows whose order in time is known, the share in which the earlier event
            has the higher risk. Equal risks count as half.
        """
        table = self._table(X)
        return concordance(self.model_, table, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _examples(self, X: Any, y: Any, *roles: Any) -> Examples:
        weights, counts, groups, times, *exposure = roles
        if any(each is not None for each in exposure):
            raise InputError("a survival model takes no exposure; each row's time is its own")
        time, event = split_survival(y)
        given = super()._examples(X, time, weights, counts, groups, times, None, event)
        return given._replace(target="time") if given.target == "target" else given

    def _dataset(self, given: Examples, classes: Any = None) -> Dataset:
        return Dataset.of(given, (), types=self.column_types, knowledge=self.knowledge)

    def _own_options(self) -> dict[str, Any]:
        own = ("shape", "max_points", "positive_points", "monotone")
        return super()._own_options() | {name: getattr(self, name) for name in own}

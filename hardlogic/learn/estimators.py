"""What the scikit-learn estimators of all families share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted

from .._disk import PathLike
from .._errors import InputError, excerpt, listing, note
from .._knowledge import Knowledge
from ..table.cells import Table
from ..table.frames import as_table, has_names
from ..table.labels import Label
from .arguments import Examples, class_labels, examples, plain
from .dataset import Dataset
from .guided import guided
from .learner import Learner
from .options import Options
from .refit import refitted
from .reservoir import Reservoir
from .tuning import tuned


# scikit-learn finds the parameters in the signature that this writes, and prints them itself.
@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator, ABC):
    """`RNSClassifier` describes the parameters. A family adds its own, and its learner."""

    max_rules: int | Literal["auto"] | None = "auto"
    max_literals: int | None = None
    max_rule_length: int | None = None
    time_limit: float | None = None
    knowledge: Knowledge | None = None
    path: bool = False
    compact: bool = True
    checkpoint: PathLike | None = None
    random_state: int | np.random.RandomState | None = 0
    verbose: bool = False

    @abstractmethod
    def _learner(self, data: Dataset) -> Learner:
        """The family's learner, with `self._options(...)`."""

    @abstractmethod
    def _dataset(self, given: Examples, classes: Any = None) -> Dataset: ...

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table.

        Args:
            X: A data frame, a mapping of columns, an array, a sparse matrix or a file's path.
            y: One value for each row, or the name of a column of `X`.
            sample_weight: Only their ratios count. A row of weight 0 is left out.
        """
        self._forget()
        given = examples(X, y, sample_weight, type(self).__name__, self._regresses)
        self._learn(self._dataset(given), given.table, has_names(X))
        return self

    def predict(self, X: Any) -> np.ndarray:
        table = self._table(X)
        return self.model_.predict(table)

    def rule_table(self, X: Any = None, y: Any = None) -> Any:
        """See `Model.rule_table`."""
        check_is_fitted(self)
        return self.model_.rule_table(None if X is None else self._table(X), y)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    @property
    def _regresses(self) -> bool:
        return isinstance(self, RegressorMixin)

    def _forget(self) -> None:
        for name in ("model_", "path_", "feature_names_in_", "_reservoir"):
            if hasattr(self, name):
                delattr(self, name)

    def _learn(self, data: Dataset, table: Table, named: bool) -> None:
        learner = guided(self._learner(data), self.knowledge)
        learner.claim_checkpoint()
        model = learner.model()
        if self.path:
            self.path_ = learner.path(model)
        self.model_, self.n_features_in_ = model, len(table.names)
        if named:
            self.feature_names_in_ = np.array(table.names, object)

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Self:
        first = not hasattr(self, "_reservoir")
        given = examples(
            X if first else self._table(X), y, sample_weight, type(self).__name__, self._regresses
        )
        if first:
            if hasattr(self, "model_"):
                note("fit keeps no rows, so partial_fit starts afresh; use it for every part")
            self._forget()
            reservoir, self._learned_at = Reservoir(np.random.default_rng(self._seed())), 0
        else:
            reservoir = self._reservoir
            names = [column.name for column in self.model_.circuit.columns]
            given = given._replace(table=given.table.only(names))
        # A copy, so that rows which turn out to be unusable are not kept.
        reservoir = copy(reservoir)
        reservoir.add(given.table, given.y, given.weights)
        table, (labels, weights) = reservoir.sample()
        data = self._dataset(Examples(table, given.target, labels, weights), classes)
        if reservoir.seen >= 2 * self._learned_at:
            self._learn(data, table, has_names(X) if first else False)
            self._learned_at = reservoir.seen
        else:
            values = {name: c.read(table) for name, c in self.model_.circuit.tested.items()}
            data = replace(data, values=values, positive=self.model_.positive)
            model = tuned(refitted(self.model_, data), data, self._options().tune)
            self.model_ = replace(model, metadata=self.model_.metadata | model.metadata)
        self._reservoir: Reservoir = reservoir
        return self

    def _table(self, X: Any) -> Any:
        check_is_fitted(self)
        if has_names(X) and (hasattr(self, "feature_names_in_") or not hasattr(X, "columns")):
            return X
        table = as_table(X)
        if len(table.names) != self.n_features_in_:
            raise InputError(
                f"X has {len(table.names)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return replace(table, names=tuple(column.name for column in self.model_.circuit.columns))

    def _seed(self) -> Any:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            return int(check_random_state(seed).randint(2**31 - 1))
        return seed

    def _options(self, **own: Any) -> Options:
        shared = ("max_rules", "max_literals", "max_rule_length", "time_limit", "compact")
        return Options(
            **{name: getattr(self, name) for name in shared},
            tune=getattr(self, "tune", None),
            checkpoint=None if self.checkpoint is None else Path(self.checkpoint),
            seed=self._seed(),
            progress=self.verbose,
            **own,
        )


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    positive: Label | None = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    tune: Literal["f1"] | Mapping[Any, float] | None = None

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one more part of a table. The first call needs all the `classes`.

        The estimator keeps an even sample of up to 200,000 of the rows so far. Each call fits the
        points to it, and the rules are learned anew whenever the number of rows has doubled.
        """
        if hasattr(self, "model_"):
            if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
                raise InputError("classes is not the same as on the first call of partial_fit")
            classes = self.classes_
        elif classes is None:
            raise InputError("classes must be passed on the first call to partial_fit")
        return self._partial_fit(X, y, sample_weight, np.unique(classes))

    def predict(self, X: Any) -> np.ndarray:
        return super().predict(X).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._table(X)
        return self.model_.predict_proba(table)

    def _dataset(self, given: Examples, classes: Any = None) -> Dataset:
        known, labels = class_labels(given.y, classes)
        weights = given.weights
        if isinstance(self.class_weight, Mapping):
            if unknown := [label for label in self.class_weight if label not in known.tolist()]:
                raise InputError(
                    f"class_weight names {excerpt(unknown[0])}, not one of {listing(plain(known))}"
                )
            weights = (
                weights * np.array([self.class_weight.get(c, 1) for c in known.tolist()])[labels]
            )
        elif self.class_weight is not None:
            weights = weights * compute_sample_weight(self.class_weight, labels)
        if not np.all((weights > 0) & np.isfinite(weights)):
            raise InputError("each class_weight must be a positive number")
        data = Dataset.of(
            given.table, given.target, plain(known), labels, positive=self.positive, weights=weights
        )
        self.classes_ = known
        return data


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, Estimator):
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """See `RNSClassifier.partial_fit`."""
        return self._partial_fit(X, y, sample_weight, None)

    def _dataset(self, given: Examples, classes: Any = None) -> Dataset:
        return Dataset.of(given.table, given.target, (), given.y, weights=given.weights)

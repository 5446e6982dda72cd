"""What the scikit-learn estimators of all families share."""

from abc import ABC, abstractmethod
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from .._errors import InputError, excerpt, note
from .._knowledge import Knowledge
from ..table.cells import as_words
from ..table.frames import as_cells, as_table, has_names
from ..table.labels import Label
from .dataset import Dataset
from .guided import guided
from .learner import Learner
from .options import Options


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """Fitting and predicting. A family adds `__init__`, with these options and its own."""

    max_rules: int | Literal["auto"] | None
    max_literals: int | None
    positive: Label | None
    knowledge: Knowledge | None = None
    random_state: int | np.random.RandomState | None
    verbose: bool

    @abstractmethod
    def _learner(self, data: Dataset) -> Learner:
        """The family's learner, with `self._options(...)`."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a data frame, a mapping of columns or an array, and one label per row."""
        table = as_table(X)
        classes, labels = _classes(y, table.n_rows)
        name = getattr(y, "name", None)
        if isinstance(name, str) and name in table.names:
            note(
                f"X has a column with the target's name, {excerpt(name)}; did you mean to drop it?"
            )
        target = name if isinstance(name, str) and name else "class"
        plain = tuple(label.item() if isinstance(label, np.generic) else label for label in classes)
        data = Dataset.of(table, target, plain, labels, positive=self.positive)

        self.model_ = guided(self._learner(data), self.knowledge).model()
        self.classes_, self.n_features_in_ = classes, len(table.names)
        if has_names(X):
            self.feature_names_in_ = np.array(table.names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def predict(self, X: Any) -> np.ndarray:
        table = self._table(X)
        return self.model_.predict(table).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._table(X)
        return self.model_.predict_proba(table)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any) -> Any:
        check_is_fitted(self)
        by_position = not hasattr(self, "feature_names_in_") and hasattr(X, "columns")
        return np.asarray(X) if by_position else X

    def _options(self, **own: Any) -> Options:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int(check_random_state(seed).randint(2**31 - 1))
        return Options(
            max_rules=self.max_rules,
            max_literals=self.max_literals,
            seed=seed,
            progress=self.verbose,
            **own,
        )


def _classes(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_rows or not n_rows:
        raise InputError(f"X has {n_rows:,} rows and y {len(labels):,}; each row needs one label")
    words = as_words(as_cells(y if isinstance(y, list | tuple) else labels))
    if "" in words.counts():
        raise InputError(f"y is missing in row {words.first_row('')} (from 0); drop such rows")
    try:
        classes, positions = np.unique(labels, return_inverse=True)
    except TypeError:
        raise InputError("y mixes text and numbers; use one type for all labels") from None
    if classes.dtype.kind == "f" and type_of_target(classes) == "continuous":
        raise InputError("y is continuous, but a classifier needs classes")
    return classes, positions

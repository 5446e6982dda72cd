"""The scikit-learn estimator for a circuit within a budget."""

import math
from collections.abc import Mapping
from copy import copy
from numbers import Integral
from typing import Any, Literal, NoReturn, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._errors import InputError
from .._model import public
from ..budgeted.budget import Budget
from ..budgeted.fit import fit_within
from ..budgeted.images import Image, image_of
from ..learn.data.dataset import Dataset
from ..learn.data.examples import Examples
from ..learn.data.typed_columns import ColumnTypes
from ..learn.options import Options
from ..table.labels import Label
from .base import Classifier
from .docstrings import complete_docstring


@complete_docstring
class CircuitClassifier(Classifier):
    """Learns the most accurate circuit that it can within a budget, from a table or from images.

    It tries the search for rules, decision trees over learned gates, boosting and logic nets. It
    chooses among them on validation rows, a fifth of the rows and at most 4,000. The order and the
    names of a table's columns make no difference.

    Args:
        max_luts: At most this many six-input lookup tables in the export to Verilog, from the bits
            of the conditions to the class and the points. A few are left for a synthesis tool that
            maps it anew. None is no limit.
        max_ands: At most this many AND nodes in the export to AIGER. None is no limit.
        image_shape: `(height, width)` or `(height, width, channels)`, if the columns are pixels in
            row-major order. Nets then also train on images that are moved a little. With None, an
            array of three or four axes holds images, and anything else is a table.
        epochs: A net's passes over the rows. None is 60 for lookup tables and 30 for convolutions,
            or else enough for 1,000 steps.

    Attributes:
        circuit_: A dict of the chosen `learner`, the model's `luts` and `ands`, the number of
            `validation_rows`, and the `validation_accuracy` of each learner that was tried.
            Both sizes are None if the circuit is too large to count.

    Examples:
        >>> bits = np.random.default_rng(0).random((2000, 12)) < 0.5
        >>> odd = bits[:, :9].sum(axis=1) % 2
        >>> fitted = CircuitClassifier(max_ands=100).fit(bits, odd)
        >>> fitted.score(bits, odd), fitted.circuit_["ands"]
        (1.0, 24)
    """

    # No dataclass, since the limits on rules that other estimators share are no parameters here.
    def __init__(
        self,
        *,
        max_luts: int | None = None,
        max_ands: int | None = None,
        image_shape: tuple[int, ...] | None = None,
        epochs: int | None = None,
        positive: Label | None = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        column_types: ColumnTypes | None = None,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.max_luts, self.max_ands = max_luts, max_ands
        self.image_shape, self.epochs = image_shape, epochs
        self.positive, self.class_weight, self.column_types = positive, class_weight, column_types
        self.random_state, self.verbose = random_state, verbose

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        counts: Any = None,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Learn from a table or from images.

        Args:
            X: A table, as for `RuleClassifier.fit`, or an array of images, `(rows, height, width)`
                or `(rows, height, width, channels)`. `model_` reads an image as a row of the
                columns c1, c2, …, in row-major order.
            y: The labels, `(rows,)`, or the name of a column of `X`.
            sample_weight: As for `RuleClassifier.fit`.
            counts: Likewise.
            groups: Likewise. A group is never both trained and validated on.
            times: Likewise. The validation rows are then the latest.

        Returns:
            The estimator.

        Raises:
            InputError: If the table or a parameter cannot be used, or if the budget is too small
                to choose among the classes.
        """
        Budget(self.max_luts, self.max_ands)
        whole = isinstance(self.epochs, Integral) and not isinstance(self.epochs, bool)
        if self.epochs is not None and not (whole and self.epochs >= 1):
            raise InputError(
                f"epochs must be a whole number of at least 1 or None, not {self.epochs!r}"
            )
        self._shape = self.image_shape
        if _holds_images(X):
            if self._shape is not None and not np.array_equal(self._shape, X.shape[1:]):
                raise InputError(f"image_shape is {self._shape}, but the images are {X.shape[1:]}")
            self._shape = X.shape[1:]
        return super().fit(_flat(X), y, sample_weight, counts, groups, times)

    @property
    def partial_fit(self) -> NoReturn:
        """Not available, since new points could take a circuit over its budget."""
        raise AttributeError("CircuitClassifier has no partial_fit; fit it on all the rows")

    @property
    def circuit_(self) -> dict[str, Any]:
        """The record of the choice, which is also `model_.metadata["circuit"]`."""
        check_is_fitted(self)
        return self.model_.metadata["circuit"]

    def _own_options(self) -> dict[str, Any]:
        return {}

    def _options_for(self, X: Any, data: Dataset) -> Options:
        raise InputError(
            "this refits the search for rules, so it cannot take a CircuitClassifier; "
            "use scikit-learn's cross_validate"
        )

    def _dataset(self, given: Examples, classes: Any = None) -> Dataset:
        self._image: Image | None = None
        if getattr(self, "_shape", None) is None:
            return super()._dataset(given, classes)
        self._image = image_of(given.table.names, self._shape)
        if self.column_types is not None:
            raise InputError("pixels are numbers, so images cannot go with column_types")
        # A pixel that is blank in every row is still a number, since a moved image may fill it.
        typed = copy(self)
        typed.column_types = dict.fromkeys(given.table.names, "number")
        data = Classifier._dataset(typed, given, classes)
        self.classes_ = typed.classes_
        return data

    def _learn(self, data: Dataset, X: Any, named: bool) -> None:
        budget = Budget(self.max_luts, self.max_ands)
        self.model_ = public(fit_within(data, budget, self._options(), self._image, self.epochs))
        self.n_features_in_ = len(self.model_.circuit.input_names)
        if named:
            self.feature_names_in_ = np.array(self.model_.circuit.input_names, object)

    def _table(self, X: Any) -> Any:
        check_is_fitted(self)
        if _holds_images(X) and self._image and (*X.shape[1:], 1)[:3] != self._image.shape:
            raise InputError(f"the images are {X.shape[1:]}, but those of fit were {self._shape}")
        return super()._table(_flat(X))


def _holds_images(X: Any) -> bool:
    return getattr(X, "ndim", 0) in (3, 4)


def _flat(X: Any) -> Any:
    if not _holds_images(X):
        return X
    images = np.asarray(X)
    images = images.astype(np.uint8) if images.dtype == bool else images
    return images.reshape(len(images), math.prod(images.shape[1:]))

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
from sklearn.utils.validation import check_is_fitted

from .._disk import PathLike
from .._errors import InputError, excerpt, listing, note
from .._knowledge import Knowledge
from .._model import public
from ..learn.data.dataset import Dataset
from ..learn.data.examples import Examples
from ..learn.data.knowledge import monotonic_constraints
from ..learn.data.masking import masked, masked_like
from ..learn.data.reservoir import Reservoir
from ..learn.data.typed_columns import ColumnTypes
from ..learn.loss_choice import suits, with_loss_of
from ..learn.options import Options
from ..learn.points.decision import tune_decision
from ..learn.points.rounding import MANY_RULES
from ..learn.refit import refit_points
from ..model.quality import column_importances
from ..nets.trained import TrainedNetwork
from ..table.frames import as_table, has_names
from ..table.labels import Label
from ..validate.own_estimate import fit_and_estimate
from .arguments import check_examples, class_labels, plain, warn_of_names
from .scoring import accuracy, r_squared, weights_in

_NO_NETWORK = 'its fit needed none, or its family kept none; name a family, as in family="rns"'


# scikit-learn finds the parameters in the signature that this writes, and prints them itself.
@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator, ABC):
    """`docstrings` describes these parameters. Each estimator adds its own."""

    max_rules: int | Literal["auto"] | None = "auto"
    max_literals: int | None = None
    max_rule_length: int | None = None
    min_coverage: float | None = None
    time_limit: float | None = None
    knowledge: Knowledge | None = None
    column_types: ColumnTypes | None = None
    path: bool = False
    estimate: bool = False
    compact: bool = True
    checkpoint: PathLike | None = None
    random_state: int | np.random.RandomState | None = 0
    verbose: bool = False

    @abstractmethod
    def _own_options(self) -> dict[str, Any]:
        """The fields of `Options` that are not shared."""

    @abstractmethod
    def _dataset(self, given: Examples, classes: Any = None) -> Dataset: ...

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
            X: A pandas, Polars or Arrow frame, a mapping of columns, a list of mappings, an array
                or a sparse matrix, `(rows, columns)`, or a file's path. Columns may hold numbers,
                dates, text, Booleans and missing values.
            y: The labels or target values, `(rows,)`, or the name of a column of `X`.
            sample_weight: How much each row matters, `(rows,)`, or the name of a column of `X`.
                Only their ratios count. A row of weight 0 is left out. None weighs all alike,
                but for the rows of an ARFF file that has weights.
            counts: How many cases each row stands for, `(rows,)`, or the name of a column of `X`.
                The model is that of a table in which each row is repeated so often, and in which
                no row is taken for a copy. None is 1.
            groups: Each row's group, such as a customer's id, `(rows,)`, or the name of a column of
                `X`. A group stays on one side of each split, and its rows count as less evidence
                the more alike they are. None looks for an identifier that repeats, and for copies
                of rows. False takes every row as an independent case.
            times: Each row's date or number in time, `(rows,)`, or the name of a column of `X`,
                which no rule then tests. The rows that are held out are then the latest, and with
                None they are drawn at random.

        Returns:
            The estimator.

        Raises:
            InputError: If the table or a parameter cannot be used.
        """
        return self._fit(X, y, sample_weight, counts, groups, times)

    def predict(self, X: Any) -> np.ndarray:
        """Predict the target with `model_`.

        Args:
            X: A table, as for `fit`. Its columns are matched by name if both tables have names,
                and otherwise by position.

        Returns:
            The predictions, `(rows,)`, in the target's units.
        """
        table = self._table(X)
        return self.model_.predict(table)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share in the spread of the points over the training rows, `(columns,)`.

        A rule's part is the standard deviation of its points, divided among its conditions. The
        shares add up to 1, unless there are no rules.
        """
        check_is_fitted(self)
        return column_importances(self.model_)

    @property
    def networks_(self) -> list[TrainedNetwork]:
        """Each network that the fit trained, as `(net, variables, inputs)`. Reading it imports JAX.

        `model_` comes from a search that starts at their rules. With `compact=False` there is no
        search, and this holds only the network that was kept.

        Raises:
            AttributeError: If no network was trained, as by default in `RuleClassifier`.
        """
        check_is_fitted(self)
        if not (kept := getattr(self, "_networks", None)):
            raise AttributeError(
                f"this {type(self).__name__} has no trained network: "
                + ("it was pickled before networks were kept" if kept is None else _NO_NETWORK)
            )
        return [TrainedNetwork._make((*network(), inputs)) for network, inputs in kept]

    def rule_table(
        self,
        X: Any = None,
        y: Any = None,
        *,
        weights: Any = None,
        counts: Any = None,
        exposure: Any = None,
    ) -> Any:
        """Measure each rule of `model_`.

        Args:
            X: A table, as for `predict`. None is the training rows.
            y: The labels, `(rows,)`, or the name of a column of `X`. None is the column with the
                target's name.
            weights: As for `Model.rule_table`.
            counts: Likewise.
            exposure: Likewise.

        Returns:
            The pandas frame of `Model.rule_table`, with a row for each rule.
        """
        check_is_fitted(self)
        table = None if X is None else self._table(X)
        return self.model_.rule_table(table, y, weights=weights, counts=counts, exposure=exposure)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    @property
    def _regresses(self) -> bool:
        return not isinstance(self, ClassifierMixin)

    def _forget(self) -> None:
        for name in (
            "model_",
            "path_",
            "estimate_",
            "agreement_",
            "feature_names_in_",
            "_networks",
            "_reservoir",
        ):
            if hasattr(self, name):
                delattr(self, name)

    def _fit(self, X: Any, y: Any, *roles: Any) -> Self:
        self._forget()
        self._learn(self._dataset(self._examples(X, y, *roles)), X, has_names(X))
        return self

    def _examples(
        self,
        X: Any,
        y: Any,
        weights: Any,
        counts: Any,
        groups: Any,
        times: Any,
        exposure: Any = None,
        event: Any = None,
    ) -> Examples:
        name, types = type(self).__name__, self.column_types
        return check_examples(
            X, y, weights, counts, name, self._regresses, groups, times, types, exposure, event
        )

    def _learn(self, data: Dataset, X: Any, named: bool) -> None:
        model, path, estimate, networks = fit_and_estimate(data, self._options_for(X, data))
        self._networks = [each.trained for each in networks if each.trained]
        if self.path:
            self.path_ = path
        if self.estimate:
            self.estimate_ = estimate
        self.model_, self.n_features_in_ = model, len(model.circuit.input_names)
        if named:
            self.feature_names_in_ = np.array(model.circuit.input_names, object)

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Self:
        first = not hasattr(self, "_reservoir")
        table = X if first else self._table(X)
        name, types = type(self).__name__, self.column_types
        given = check_examples(table, y, sample_weight, None, name, self._regresses, types=types)
        earlier = getattr(self, "model_", None)
        if first:
            if earlier is not None:
                note("fit keeps no rows, so partial_fit starts afresh; use it for every part")
            self._forget()
            reservoir, self._learned_at = Reservoir(np.random.default_rng(self._seed())), 0
        else:
            reservoir = self._reservoir
            part = given.table.only(self.model_.circuit.input_names)
            given = given._replace(table=masked_like(part, reservoir.sample()[0], types))
        # A copy, so that rows which turn out to be unusable are not kept.
        reservoir = copy(reservoir)
        reservoir.add(given.table, given.y, given.weights)
        table, (labels, weights) = reservoir.sample()
        roles = {"weights": True} | dict(given.roles)  # equal weights are then no role
        rows = Examples(
            table, given.target, labels, weights, np.ones(len(labels), int), roles=roles
        )
        data = self._dataset(rows, classes)
        trends = monotonic_constraints(data, self._options().knowledge)
        if trends and earlier is not None and getattr(self, "positive", None) is None:
            # A trend concerns the positive class, which must not follow the rarer one about.
            data = replace(data, positive=earlier.positive)
        # A shape's points, and a cut-off from held-out rows, go with the rules that they came with.
        whole = self._options().shape != "rules" or bool(self._options().operating_point)
        whole |= not first and self.model_.n_rules > MANY_RULES
        # A loss that was chosen for the earlier rows may not suit these.
        whole |= not first and self._options().loss == "auto" and not suits(self.model_, data)
        if whole or reservoir.seen >= 2 * self._learned_at or trends != self.model_.trends:
            self._learn(data, X, has_names(X) if first else False)
            self._learned_at = reservoir.seen
        else:
            values = {name: c.read(table) for name, c in self.model_.circuit.tested.items()}
            data = replace(data, values=values, positive=self.model_.positive)
            if isinstance(loss := self._options().loss, type):
                data = replace(data, loss_type=loss)
            else:
                data = with_loss_of(data, self.model_)
            model = refit_points(self.model_, data, self.model_.metadata.get("ridge"))
            model = tune_decision(model, data.normalise(), self._options().tune)
            self.model_ = public(replace(model, metadata=self.model_.metadata | model.metadata))
        tested = {column.input_name for column in self.model_.circuit.tested.values()}
        reservoir.rewrite(masked(table, data, types, tested))
        self._reservoir: Reservoir = reservoir
        return self

    def _table(self, X: Any) -> Any:
        check_is_fitted(self)
        if has_names(X) and (hasattr(self, "feature_names_in_") or not hasattr(X, "columns")):
            return X
        table, own = as_table(X), type(self).__name__
        if len(table.names) != self.n_features_in_:
            raise InputError(
                f"X has {len(table.names)} features, but {own} is expecting "
                f"{self.n_features_in_} features as input"
            )
        warn_of_names(self, X)
        return replace(table, names=tuple(self.model_.circuit.input_names))

    def _seed(self) -> Any:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            return int(check_random_state(seed).randint(2**31 - 1))
        return seed

    def _options_for(self, X: Any, data: Dataset) -> Options:
        """With those that need the user's own table."""
        return self._options()

    def _options(self) -> Options:
        limits = ("max_rules", "max_literals", "max_rule_length", "min_coverage", "time_limit")
        same = {name: getattr(self, name) for name in (*limits, "compact", "path", "estimate")}
        same["loss"] = "auto"
        same["ands_only"] = False  # a family's own estimator keeps its networks' kinds of gate
        return Options(
            **same | self._own_options(),
            knowledge=Knowledge() if self.knowledge is None else self.knowledge,
            tune=getattr(self, "tune", None),
            checkpoint=None if self.checkpoint is None else Path(self.checkpoint),
            seed=self._seed(),
            progress=self.verbose,
        )


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    positive: Label | None = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    tune: str | Mapping[Any, float] | None = None

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one more part of a table.

        The estimator keeps a uniform sample of up to 200,000 of the rows so far. Each call fits the
        points to it, and the rules are learned anew whenever the number of rows has doubled. With a
        shape or an operating point, they are learned anew on each call. A column that is left out
        stays out, and its values are not kept.

        Args:
            X: The next rows, as for `fit`.
            y: Their labels, `(rows,)`, or the name of a column of `X`.
            classes: All the classes of all the parts. Only the first call needs them.
            sample_weight: As for `fit`.

        Returns:
            The estimator.
        """
        if hasattr(self, "model_"):
            if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
                raise InputError("classes is not the same as on the first call of partial_fit")
            classes = self.classes_
        elif classes is None:
            raise InputError("classes must be passed on the first call to partial_fit")
        return self._partial_fit(X, y, sample_weight, np.unique(classes))

    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's class with `model_`.

        Args:
            X: A table, as for `fit`. Its columns are matched by name if both tables have names,
                and otherwise by position.

        Returns:
            One of `classes_` for each row, `(rows,)`.
        """
        return super().predict(X).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict each class's probability with `model_`.

        Args:
            X: A table, as for `predict`.

        Returns:
            Probabilities, `(rows, classes)`, in the order of `classes_`.
        """
        table = self._table(X)
        return self.model_.predict_proba(table)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure the accuracy. `hardlogic.score` gives more metrics, with intervals.

        Args:
            X: A table, as for `predict`.
            y: The true classes, `(rows,)`, or the name of a column of `X`.
            sample_weight: Weights, `(rows,)`, or the name of a column of `X`. None is the
                weights and counts in the columns that `fit` named, if any. False is equal ones.

        Returns:
            The share of rows that get the right class.
        """
        table = self._table(X)
        if not isinstance(y, str):
            return super().score(X, y, weights_in(self.model_, table, sample_weight))
        return accuracy(self.model_, table, y, sample_weight)

    def decision_function(self, X: Any) -> np.ndarray:
        """The points as log-odds, plus any offsets from `tune`, so that they agree with `predict`.

        Args:
            X: A table, as for `predict`.

        Returns:
            For two classes `(rows,)`, above 0 for `classes_[1]`. Otherwise `(rows, classes)`.
        """
        table, model = self._table(X), self.model_
        scores = (model.points(table) + np.array(model.offsets)) / model.scale
        return 0.0 - scores if model.positive == model.classes[0] else scores

    def _dataset(self, given: Examples, classes: Any = None) -> Dataset:
        known, labels = class_labels(given.y, classes)
        factors, point = np.ones(0), self._options().operating_point
        if self.class_weight is not None and point and point.measure != "sensitivity":
            raise InputError(f"class_weight would distort the {point.measure}; leave it out")
        if isinstance(self.class_weight, Mapping):
            if unknown := [label for label in self.class_weight if label not in known.tolist()]:
                raise InputError(
                    f"class_weight names {excerpt(unknown[0])}, not one of {listing(plain(known))}"
                )
            factors = np.array([self.class_weight.get(c, 1) for c in known.tolist()], float)
        elif self.class_weight is not None:
            if self.class_weight != "balanced":
                raise InputError(
                    f'class_weight must be "balanced" or a mapping, not {self.class_weight!r}'
                )
            cases = np.bincount(labels, given.counts, len(known))
            factors = cases.sum() / (np.count_nonzero(cases) * np.maximum(cases, 1))
        if not np.all((factors > 0) & np.isfinite(factors)):
            raise InputError("each class_weight must be a positive number")
        given = given._replace(y=labels)
        data = Dataset.of(
            given,
            plain(known),
            positive=self.positive,
            types=self.column_types,
            knowledge=self.knowledge,
            class_weights=tuple(factors.tolist()),
        )
        self.classes_ = known
        return data


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, Estimator):
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from one more part of a table.

        The estimator keeps a uniform sample of up to 200,000 of the rows so far. Each call fits the
        points to it, and the rules are learned anew whenever the number of rows has doubled.

        Args:
            X: The next rows, as for `fit`.
            y: Their target values, `(rows,)`, or the name of a column of `X`.
            sample_weight: As for `fit`.

        Returns:
            The estimator.
        """
        return self._partial_fit(X, y, sample_weight, None)

    def score(self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None) -> float:
        """Measure R². `hardlogic.score` gives more metrics, with intervals.

        Args:
            X: A table, as for `predict`.
            y: The true values, `(rows,)`, or the name of a column of `X`.
            sample_weight: Weights, `(rows,)`, or the name of a column of `X`. None is the
                weights and counts in the columns that `fit` named, if any. False is equal ones.
            exposure: Each row's, if the model predicts a rate, `(rows,)`, or the name of a column
                of `X`. The rates are then scored, and weigh by it. None is the column of the fit.

        Returns:
            The coefficient of determination, which is 1 at best and 0 for predicting the mean.
        """
        table = self._table(X)
        return r_squared(self.model_, table, y, sample_weight, exposure)

    def _dataset(self, given: Examples, classes: Any = None) -> Dataset:
        return Dataset.of(given, (), types=self.column_types, knowledge=self.knowledge)

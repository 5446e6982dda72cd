"""Training rows: typed values, and class positions or a regression's numbers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..._errors import InputError, excerpt, listing
from ..._knowledge import Knowledge
from ...model.circuit import Values
from ...model.metrics import root_mean_square
from ...model.survival import excess_events
from ...table.amounts import weighed
from ...table.columns import Column
from ...table.labels import Label, check_classes, find_class, note_odd_classes
from ..losses import Cox, Logistic, Loss, Softmax, SquaredError, Tweedie
from .copies import are_copies, are_means, mix, without_copies
from .dependence import design_effect
from .examples import Examples
from .identifiers import grouped_by_identifier
from .stored import Stored
from .typed_columns import ColumnTypes, ordered_names, type_columns

# Fewer cases than this are no pattern: no rule singles them out, and none may outweigh the rest.
FEWEST_CASES = 5
# The least error that float32 scores can tell from none, as a share of the target's variance.
_FINEST_RESOLUTION = 1e-11


@dataclass(frozen=True)
class Dataset:
    """Rows, each of which stands for one or more *cases*.

    Attributes:
        counts: Each row's cases, or None for one each. They are the evidence.
        case_weights: How much each of a row's cases matters, with a mean of 1, or None.
        cuts: A user's own thresholds.
        centre: The mean of a regression's `outcomes`, which every part of its rows keeps.
        spread: Likewise their standard deviation.
        groups: Each row's group, if some belong together.
        times: Each row's time, if later rows are to be predicted from earlier ones.
        exposure: What each row's label is a total over, if a rate is to be predicted.
        events: If the labels are survival times, whether each ended in the event.
        copies: Each row's own number, if its cases are mere copies of one.
        origins: Each row's position in the user's table.
        evidence: What a case counts for, since those of one group say much the same.
        weight_unit: What a weight of 1 counts for, since unequal weights lose evidence too.
        exposure_unit: Likewise what an exposure of 1 counts for, under a Tweedie loss.
        loss_type: A regression's loss, or None for the squared error.
        floor: A regression's least prediction.
        roles: How the weights, the groups and their like were given. See `model.roles`.
        class_weights: The factor in `case_weights` that each class has as a mere preference.
        may_be_copies: Whether equal rows may yet turn out to be copies of one case.
    """

    target: str
    classes: tuple[Label, ...]
    positive: Label | None
    labels: np.ndarray
    columns: tuple[Column, ...]
    values: Values
    counts: np.ndarray | None = None
    case_weights: np.ndarray | None = None
    cuts: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    centre: float = 0.0
    spread: float = 1.0
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    exposure: np.ndarray | None = None
    events: np.ndarray | None = None
    copies: np.ndarray | None = None
    origins: np.ndarray | None = None
    evidence: float = 1.0
    weight_unit: float = 1.0
    exposure_unit: float = 1.0
    loss_type: type[Loss] | None = None
    floor: float | None = None
    roles: Mapping[str, str | bool] = field(default_factory=dict)
    class_weights: tuple[float, ...] = ()
    may_be_copies: bool = False

    @classmethod
    def of(
        cls,
        given: Examples,
        classes: tuple[Label, ...],
        *,
        positive: Label | None = None,
        types: ColumnTypes | None = None,
        knowledge: Knowledge | None = None,
        class_weights: tuple[float, ...] = (),
    ) -> "Dataset":
        """Type and read the columns. `given.y` holds positions in `classes`, if there are any."""
        ordered = ordered_names(knowledge)
        given, types = grouped_by_identifier(given, {} if types is None else types, ordered)
        table, target, labels, weights, counts, groups, times, exposure, events, origins, roles = (
            given
        )
        if classes:
            check_classes(target, classes, int(counts.sum()))
            note_odd_classes(target, classes)
        positive = _positive(classes, np.average(labels, weights=counts), positive)
        columns, values = type_columns(table, counts, types, ordered)
        if not values:
            raise InputError(
                f"{table.source} has no usable column to predict {excerpt(target)} from"
            )
        data = cls(target, classes, positive, labels, columns, values, counts)
        origins = np.arange(len(labels)) if origins is None else origins
        data = replace(
            data, groups=groups, times=times, exposure=exposure, events=events, origins=origins
        )
        # Leaving out equal rows that have no claims would raise every rate.
        are_cases = roles.get("counts") or exposure is not None or roles.get("group") is False
        return replace(data, may_be_copies=not are_cases).with_roles(roles, weights, class_weights)

    def with_roles(
        self, roles: Mapping[str, str | bool], weights: np.ndarray, class_weights: tuple[float, ...]
    ) -> "Dataset":
        """Values that say nothing, such as equal weights, are no role for later tables to fill."""
        idle = {"weights": not np.ptp(weights), "counts": self.n_cases == self.n_rows}
        kept = {k: v for k, v in roles.items() if isinstance(v, str) or (v and not idle.get(k))}
        if class_weights:
            weights = weights * np.array(class_weights)[self.labels]
        relative = weights if np.ptp(weights) else None
        return replace(self, roles=kept, case_weights=relative, class_weights=class_weights)

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @cached_property
    def cases(self) -> np.ndarray:
        return np.ones(self.n_rows, np.int64) if self.counts is None else self.counts

    @cached_property
    def n_cases(self) -> int:
        return int(self.cases.sum())

    @property
    def weight_per_case(self) -> np.ndarray | None:
        """None if it is 1 in every row."""
        weights = None if self.case_weights is None else self.weight_unit * self.case_weights
        if self.power is None:
            return weights
        exposure = np.ones(self.n_rows) if self.exposure is None else self.exposure
        return self.exposure_unit * exposure * (1.0 if weights is None else weights)

    @property
    def sample_weights(self) -> np.ndarray | None:
        """Each case's weight in a figure, in which `class_weights` have no part."""
        if "weights" not in self.roles:
            return None
        weights = np.ones(self.n_rows) if self.case_weights is None else self.case_weights
        return (
            weights / np.array(self.class_weights)[self.labels] if self.class_weights else weights
        )

    @property
    def represented(self) -> np.ndarray:
        """The cases that each row is worth by `sample_weights`. They add up to `n_cases`."""
        return weighed(self.cases, self.sample_weights)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each row's weight in the loss."""
        per_case = self.weight_per_case
        return self.evidence * self.cases * (1.0 if per_case is None else per_case)

    @cached_property
    def loss(self) -> Loss:
        """See `score_units`."""
        weights = self.weights.astype(np.float32)
        if self.classes:
            return (Logistic if len(self.classes) == 2 else Softmax)(self.targets, weights)
        if self.events is not None:
            ranks = np.unique(self.labels, return_inverse=True)[1]
            return Cox(self.targets, weights, ranks=ranks, cases=self.cases)
        resolution = self._resolution()
        if self.loss_type is None or self.power:
            return (self.loss_type or SquaredError)(self.targets, weights, resolution=resolution)
        labels = self.labels[None].astype(float)
        return self.loss_type(labels, weights, self.centre, self.spread, resolution=resolution)

    @property
    def power(self) -> float | None:
        """That of a Tweedie loss."""
        loss = self.loss_type
        return loss.power if loss and issubclass(loss, Tweedie) else None

    @property
    def score_units(self) -> tuple[float, float]:
        """A model's score where the solver's is 0, and how much it rises with the solver's."""
        if self.power:
            return math.log(self.centre), 1.0
        return (self.centre, self.spread) if self.events is None else (0.0, 1.0)

    @property
    def outcomes(self) -> np.ndarray:
        """A number for each row that rises with its score: its label, its rate, or how far its
        events exceed those expected."""
        if self.events is not None:
            return excess_events(self.labels, self.events, self.weights)
        return self.labels if self.exposure is None else self.labels / self.exposure

    @property
    def units(self) -> np.ndarray | None:
        """For each row, the number of what no split may divide. None if that is each case."""
        return self.copies if self.groups is None else self.groups

    @property
    def holds_means(self) -> bool:
        """Whether each of these distinct rows is one measurement, of the mean of its cases."""
        is_counted = "counts" in self.roles and self.groups is None
        is_amount = not self.classes and self.events is None
        return is_counted and is_amount and are_means(self.cases, self.labels, self.values)

    @cached_property
    def is_positive(self) -> np.ndarray:
        """With two classes, 1 for each row of the positive one, and otherwise 0."""
        return (self.labels == self.classes.index(self.positive)).astype(np.intp)

    @property
    def standardised(self) -> np.ndarray:
        return (self.outcomes - self.centre) / self.spread

    @property
    def targets(self) -> np.ndarray:
        """What the means of a model's scores should be, as float32 `(scores, rows)`."""
        if self.events is not None:
            return np.array([self.events], np.float32)
        if not self.classes:
            means = self.outcomes / self.centre if self.power else self.standardised
            return np.array([means], np.float32)
        if len(self.classes) == 2:
            return np.array([self.is_positive], np.float32)
        return np.array([self.labels == at for at in range(len(self.classes))], np.float32)

    @property
    def usable(self) -> list[Column]:
        return [column for column in self.columns if column.name in self.values]

    def in_order(self, column: Column) -> np.ndarray:
        """A column's values, with NaN for its special codes."""
        values = self.values[column.name]
        return np.where(np.isin(values, column.codes), np.nan, values) if column.codes else values

    def merge_duplicates(self) -> "Dataset":
        """Each distinct row once, in the order of its hash. What is learned from the result cannot
        depend on the order of the rows. Equal rows become counts, unless they are copies."""
        hashes = np.zeros(self.n_rows, np.uint64)
        roles = self.case_weights, self.groups, self.times, self.exposure, self.events
        extras = [role for role in roles if role is not None]
        for part in (self.labels, *extras):
            hashes = mix(hashes, part)
        for part in self.values.values():
            hashes = mix(hashes, part)
        _, rows, copies = np.unique(hashes, return_index=True, return_inverse=True)
        data = self.take(rows, np.bincount(copies, self.cases).astype(np.int64))
        if data.may_be_copies and data.groups is None:
            data = replace(data, counts=without_copies(data.cases, data.labels, data.values))
        data = replace(data, may_be_copies=False).normalise()
        if data.holds_means:
            evidence = data.n_rows / data.n_cases
            return replace(data, copies=np.arange(data.n_rows), evidence=evidence)
        if data.groups is None:
            copied = are_copies(data.cases, data.values.values())
            return replace(data, copies=np.arange(data.n_rows) if copied else None)
        labels = [data.labels == at for at in range(len(data.classes))] or [data.standardised]
        effect = design_effect(data.groups, data.cases, labels, list(data.values.values()))
        return replace(data, evidence=1 / effect)

    def normalise(self) -> "Dataset":
        """Scale the weights to a mean of 1, and measure a regression's target."""
        data = self
        if self.case_weights is not None:
            mean = np.average(self.case_weights, weights=self.cases)
            data = replace(data, case_weights=self.case_weights / mean)
            # The weights then add up to Kish's effective sample size.
            capped = data._capped_weights()
            unit = (self.cases @ capped) / (self.cases @ capped**2)
            data = replace(data, weight_unit=float(unit))
        if self.classes:
            return data
        centre = float(np.average(outcomes := data.outcomes, weights=data.weights))
        spread = root_mean_square(outcomes - centre, data.weights)
        spread = (spread if np.ptp(outcomes) else abs(centre)) or 1.0
        if not data.power:
            return replace(data, centre=centre, spread=spread)
        # The rows that a fold learns from may have no claim at all.
        data = replace(data, centre=centre or data.centre or 1.0, spread=spread)
        return replace(data, exposure_unit=data._exposure_unit())

    def with_capped_weights(self) -> "Dataset":
        """For choosing rules, which a few very heavy cases would do alone."""
        if self.case_weights is None:
            return self
        return replace(self, case_weights=self._capped_weights())

    def take(self, rows: np.ndarray, counts: np.ndarray | None = None) -> "Dataset":
        names = ("case_weights", "groups", "times", "exposure", "events", "copies", "origins")
        optional = {name: getattr(self, name) for name in names}
        return replace(
            self,
            labels=self.labels[rows],
            values=Stored((name, column[rows]) for name, column in self.values.items()),
            counts=self.cases[rows] if counts is None else counts,
            **{name: array[rows] for name, array in optional.items() if array is not None},
        )

    def split(self, share: float, seed: int) -> tuple["Dataset", "Dataset"]:
        """`share` of each class's cases, rounded up so that none is lost, and the rest."""
        chosen = self._draw(share, seed)
        return self.with_counts(chosen), self.with_counts(self.cases - chosen)

    def sample(self, most_rows: int, seed: int) -> "Dataset":
        if self.n_rows <= most_rows:
            return self
        return self.with_counts(self._draw(most_rows / self.n_cases, seed))

    def resample(self, count: int, seed: int) -> np.ndarray:
        """Shuffled row numbers, each repeated in proportion to its weight."""
        rng = np.random.default_rng(seed)
        order = rng.permutation(self.n_rows)
        ends = np.cumsum(self.weights[order])
        return rng.permutation(
            order[ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count)]
        )

    def _capped_weights(self) -> np.ndarray:
        weights = np.asarray(self.case_weights)
        heaviest = np.argsort(-weights)
        at = np.cumsum(self.cases[heaviest])[:-1].searchsorted(FEWEST_CASES)
        return np.minimum(weights, weights[heaviest[at]])

    def _exposure_unit(self) -> float:
        """The one at which the weights add up to the cases, or less. Where most rows have no claim,
        the deviance is far below the variance, and would overstate the evidence by that much."""
        weights, ratios = self.weights, self.outcomes / self.centre
        shares = weights / weights.sum()
        deviance = 2 * shares @ self.loss.terms(0.0, ratios, np)[0]
        variance = np.sum((shares * (ratios - 1)) ** 2 / self.cases)
        plain = replace(self, loss_type=None).weights.sum() / self.evidence
        cases = min(plain, deviance / variance) if variance and deviance else plain
        return float(self.exposure_unit * self.evidence * cases / weights.sum())

    def _resolution(self) -> float:
        """A fit is as good as exact once its squared errors add up to a small part of the least
        difference between two targets."""
        gaps = np.diff(np.unique(self.standardised))
        least = gaps.min() if gaps.size else 1.0
        return float(least**2 / (40 * self.weights.sum())) + _FINEST_RESOLUTION

    def _draw(self, share: float, seed: int) -> np.ndarray:
        """How many of each row's cases are among a random `share` of each class's."""
        order, chosen = np.random.default_rng(seed).permutation(self.n_rows), self.cases.copy()
        for rows in [order[self.labels[order] == at] for at in range(len(self.classes))] or [order]:
            chosen[rows] = np.diff(np.ceil(share * np.cumsum(self.cases[rows])), prepend=0)
        return np.minimum(chosen, self.cases)

    def with_counts(self, counts: np.ndarray) -> "Dataset":
        rows = np.flatnonzero(counts)
        return self.take(rows, counts[rows])


def _positive(classes: tuple[Label, ...], second_share: float, named: Label | None) -> Label | None:
    if len(classes) != 2:
        if named is not None:
            raise InputError(f"a positive class needs two classes, but there are {len(classes)}")
        return None
    if named is None:
        return classes[int(second_share <= 0.5)]
    if (position := find_class(named, classes)) is None:
        raise InputError(f"the positive class {excerpt(named)} is not one of {listing(classes)}")
    return classes[position]

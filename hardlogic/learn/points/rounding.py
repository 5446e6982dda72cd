"""From real weights to a model with integer points."""

import math
from dataclasses import replace

import numpy as np

from ..._errors import note
from ..._literals import number
from ...model.checks import LARGEST_ORIGIN, WIDEST_SCALE
from ...model.circuit import LARGEST_INTEGER, Circuit
from ...model.plain import PlainModel, Points
from ...model.simplify import simplify
from ..data.dataset import Dataset
from ..losses import Loss
from ..solver import design_for, scores_of
from .order import in_reading_order, picked

_MOST_ROWS, _MOST_CELLS = 20_000, 50_000_000
# More rules than this are too slow to simplify, or to fit all over again.
MANY_RULES = 4000
# The coarsest scale is taken at which rounding adds at most this many nats per row.
_ROUNDING_LOSS = 1e-3
# A scale that the user has is too coarse only from this multiple of that.
_TOLERATED = 10


def rounded_model(
    data: Dataset, circuit: Circuit, weights: np.ndarray, kept: int = 0
) -> PlainModel:
    """A simplified model, in reading order. The first `kept` rules stay even at 0 points."""
    model = with_points(data, circuit, weights)
    simplifies = model.n_rules <= MANY_RULES
    if simplifies and not kept:
        return in_reading_order(model.simplify())
    rules = [index for index, points in enumerate(model.rule_points) if index < kept or any(points)]
    model = replace(model, circuit=simplify(circuit)) if simplifies else model
    return in_reading_order(picked(model, rules))


def with_points(data: Dataset, circuit: Circuit, weights: np.ndarray) -> PlainModel:
    """`weights` are `(1 + rules, scores)`, base first."""
    return _Rounding(data, circuit, weights).coarsest()


def with_whole_points(data: Dataset, circuit: Circuit, points: list[int]) -> PlainModel:
    """A model with a base of 0, whose scale and origin are still to be found."""
    return _model(data, circuit, tuple((amount,) for amount in points), (0,), 1)


def replace_points(model: PlainModel, data: Dataset, weights: np.ndarray) -> PlainModel:
    """The model with these weights as its points, on the scale that suits them, and with no trends
    declared. Its decision stays at the same probabilities."""
    fitted = with_points(data, model.circuit, weights)
    if not model.classes:
        return fitted
    ratio = fitted.scale / model.scale
    return replace(fitted, offsets=tuple(round((x + model.origin) * ratio) for x in model.offsets))


def replace_points_on_scale(model: PlainModel, data: Dataset, weights: np.ndarray) -> PlainModel:
    """Like `replace_points`, but with the model's own scale, origin and cut-off. The scale changes
    only where it cannot hold the points or, in a regression, does not suit the target's size."""
    rounding, scale = _Rounding(data, model.circuit, weights), number(model.scale)
    points, cost = rounding.at(model.scale, model.origin)
    if abs(points).max() > LARGEST_INTEGER or (cost > _TOLERATED and model.link == "identity"):
        fitted = replace_points(model, data, weights)
        if fitted.scale != model.scale:
            note(f"the new points do not suit the scale {scale}; it is now {number(fitted.scale)}")
        return fitted
    if cost > _TOLERATED:
        note(
            f"at the scale {scale}, whole points fit these rows only roughly; for a closer fit, "
            "multiply the scale and the cut-off by 10 and refit"
        )
    return replace(rounding.model(points, model.scale, model.origin), offsets=model.offsets)


def weights_of(model: PlainModel, data: Dataset) -> np.ndarray:
    """The inverse of `with_points`."""
    points = np.array([model.base, *model.rule_points], float)
    points[0] -= model.origin
    amounts = points / model.scale
    centre, spread = data.score_units
    amounts[0] -= centre
    return amounts / spread


def _model(
    data: Dataset,
    circuit: Circuit,
    rule_points: tuple[Points, ...],
    base: Points,
    scale: float,
    origin: float = 0.0,
) -> PlainModel:
    """A survival model gets its baseline once its points are settled; see `with_baseline`."""
    is_survival, exposure = data.events is not None, data.roles.get("exposure")
    event = data.roles.get("event")
    return PlainModel(
        target=data.target,
        classes=data.classes,
        positive=data.positive,
        circuit=circuit,
        rule_points=rule_points,
        base=base,
        offsets=(0,) * len(base),
        scale=scale,
        origin=origin,
        power=data.power,
        floor=data.floor,
        exposure="" if not exposure else exposure if isinstance(exposure, str) else "exposure",
        event="" if not is_survival else event if isinstance(event, str) else "event",
        baseline=((0.0, 0.0),) if is_survival else (),
    )


def _without_base(weights: np.ndarray, loss: Loss) -> tuple[np.ndarray, Loss]:
    """And the loss that they then have."""
    level, weights = weights[:1].T, weights.copy()
    weights[0] = 0
    return weights, loss.shifted(np.broadcast_to(level, loss.target.shape))


class _Rounding:
    """Some weights as whole points, and what that costs on each scale."""

    def __init__(self, data: Dataset, circuit: Circuit, weights: np.ndarray) -> None:
        self._data = data = data.sample(
            min(_MOST_ROWS, _MOST_CELLS // (1 + len(circuit.outputs))), 0
        )
        self._circuit, self._loss, self._design = circuit, data.loss, design_for(data, circuit)
        self._is_log = data.loss_type is not None and data.loss_type.link == "log"
        if data.events is not None:
            # The baseline hazard is that of a row for which no rule holds.
            weights, self._loss = _without_base(weights, self._loss)
        if (n_scores := self._loss.n_scores) > 1:
            # Softmax ignores a shift. This one gives the typical class no points.
            weights = weights - np.sort(weights, axis=1)[:, [(n_scores - 1) // 2]]
        self._coverage = self._design[1:] @ data.weights / self._loss.mass
        self._exact = self._mean_loss(weights)
        self._centre = np.zeros_like(weights)
        self._centre[0], self._spread = data.score_units
        self._amounts = self._centre + self._spread * weights

    def at(self, scale: float, origin: float = 0.0) -> tuple[np.ndarray, float]:
        """The points, and what they add to the loss, as a multiple of what is allowed."""
        with np.errstate(over="ignore", invalid="ignore"):
            exact = np.nan_to_num(scale * self._amounts)
            points = np.rint(exact)
            # The base makes up for the rules' mean rounding error.
            if self._data.events is None:
                points[0] = np.rint(exact[0] + origin + self._coverage @ (exact - points)[1:])
            amounts = np.vstack([points[0] - origin, points[1:]]) / scale
            rise = self._mean_loss((amounts - self._centre) / self._spread) - self._exact
        return points, math.inf if math.isnan(rise) else abs(rise) / _ROUNDING_LOSS

    def coarsest(self) -> PlainModel:
        for scale in self._scales():
            points, cost = self.at(scale)
            if cost <= 1:
                break
        if scale < 1 and abs(points).max() / scale <= LARGEST_INTEGER:
            # Then points are the target's own units, in round numbers.
            points, scale = points * round(1 / scale), 1
        origin = 0.0
        if not self._data.classes and abs(points).sum() > LARGEST_INTEGER:
            # A target far from 0, such as a Unix time. A round origin takes the bulk of the base.
            digits = len(str(int(abs(points[1:]).max(initial=0))))
            origin = float(-round(int(points[0, 0]), -min(digits, 9)))
            points[0] += origin
        return self.model(points, scale, origin)

    def model(self, points: np.ndarray, scale: float, origin: float) -> PlainModel:
        base, *rule_points = (tuple(row) for row in points.astype(int).tolist())
        return _model(self._data, self._circuit, tuple(rule_points), base, scale, origin)

    def _mean_loss(self, weights: np.ndarray) -> float:
        return self._loss.evaluate(scores_of(self._design, weights)).value / self._loss.mass

    def _scales(self) -> list[float]:
        """Powers of ten, from the coarsest. A regression's depend on its target's size."""
        if self._data.classes:
            return [10, 100, 1000, 10_000]
        if self._is_log:  # a point is then about a percent, or less
            return [10**power for power in range(2, 8)]
        coarsest, sizes = 1 - math.floor(math.log10(self._data.spread)), abs(self._amounts)
        limits = [(LARGEST_INTEGER, sizes[1:].max(initial=0)), (LARGEST_ORIGIN, sizes[0, 0])]
        room = [math.log10(limit / 2) - math.log10(size) for limit, size in limits if size]
        finest = math.floor(min([math.log10(WIDEST_SCALE), *room]))
        powers = range(min(coarsest, finest), min(coarsest + 7, finest) + 1)
        return [10**power if 0 <= power < 16 else float(f"1e{power}") for power in powers]

"""What the learner asks of a loss."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np


class Evaluation(NamedTuple):
    """A loss in nats, with its gradient and the diagonal of its Hessian, both `(scores, rows)`.
    All three have been divided by the `dispersion`."""

    value: float
    scores: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray
    dispersion: float = 1.0


@dataclass(frozen=True, eq=False)
class Loss:
    """A loss on some rows. Subclass it, and give the class to `RuleRegressor` as `loss`.

    A subclass writes `terms`. The fit then makes the instances, and uses them for the search, the
    teacher and the points. The loss's size does not matter: like a squared error, it is divided by
    its own mean to weigh a rule's gain against chance.

    A loss that is no sum over rows overrides `evaluate`, `mean` and `as_sum` instead.

    Attributes:
        target: The values to predict, `(scores, rows)`.
        weight: Each row's weight, `(rows,)`. Their sum is the number of cases that they are worth.
        offset: A number, or an array like `target`, that is added to the scaled scores.
        scale: What the scores are multiplied by, so that the solver's own are of unit size.
        noise: A dispersion that is added to the rows' own, if they are a teacher's predictions.
        resolution: The least dispersion, as a share of that at scores of 0. Without one, a perfect
            fit would be infinitely good.

    Examples:
        >>> from hardlogic import Loss, RuleRegressor
        >>> class Huber(Loss):
        ...     delta = 10.0
        ...
        ...     def terms(self, prediction, target, xp):
        ...         error = prediction - target
        ...         clipped = xp.clip(error, -self.delta, self.delta)
        ...         return clipped * (error - clipped / 2), clipped, 1.0 * (error == clipped)
        >>> rooms = np.arange(400) % 4 + 1
        >>> rents = np.where(rooms > 2, 900, 500) + 1000 * (np.arange(400) % 101 == 0)
        >>> fitted = RuleRegressor(loss=Huber).fit({"rooms": rooms}, rents)
        >>> fitted.predict({"rooms": [1, 4]}).round().tolist()
        [500.0, 900.0]
    """

    target: np.ndarray
    weight: np.ndarray
    offset: np.ndarray | float = 0.0
    scale: float = 1.0
    noise: float = 0.0
    resolution: float = 0.0

    # False for a negative log-likelihood that has no variance to estimate.
    has_dispersion: ClassVar[bool] = True
    # That of the model. A loss of your own must keep this one.
    link: ClassVar[str] = "identity"

    def terms(self, prediction: Any, target: Any, xp: Any) -> tuple[Any, Any, Any]:
        """Compute each row's loss, which is 0 at best, and its first two derivatives.

        Args:
            prediction: In the target's units, `(scores, rows)`.
            target: Of the same shape.
            xp: The module of the arrays: `numpy` or, where ramps are trained, `jax.numpy`.

        Returns:
            The loss, the gradient and the Hessian's diagonal, each with the rows on its last axis.
        """
        raise NotImplementedError(f"{type(self).__name__} must define the method terms")

    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        """Turn scores into what they predict: probabilities, or the scores themselves.

        Args:
            scores: `(scores, rows)`.

        Returns:
            An array of the same shape.
        """
        return scores

    def baseline(self) -> np.ndarray:
        """Estimate the best constant scores, from which the solver starts.

        Returns:
            An array, `(scores,)`.
        """
        return np.zeros(self.n_scores)

    def evaluate(self, scores: np.ndarray) -> Evaluation:
        """Compute the loss of all rows, in nats, and its derivatives.

        Args:
            scores: The solver's own, `(scores, rows)`.

        Returns:
            A named tuple of the `value`, the `scores`, the `gradient`, the `hessian` and the
            `dispersion` by which they were divided.
        """
        losses, gradient, hessian = self.terms(self._predictions(scores), self.target, np)
        value, dispersion = self._total(losses), 1.0
        if self.has_dispersion:
            # The likelihood with its variance profiled out, which is exact for a squared error.
            dispersion = 2 * value / self.mass + self._least_dispersion
            value = self.mass * float(np.log(dispersion)) / 2
            if not hessian.all():
                # On a straight stretch, take the parabola of this slope that falls to 0.
                hessian = np.maximum(hessian, gradient**2 / (2 * losses + 1e-3 * dispersion))
        gradient = gradient * (self.scale / dispersion * self.weight)
        hessian = hessian * (self.scale**2 / dispersion * self.weight)
        precision = scores.dtype
        return Evaluation(
            value,
            scores,
            gradient.astype(precision, copy=False),
            hessian.astype(precision, copy=False),
            dispersion,
        )

    def mean(self, scores: np.ndarray) -> float:
        """Compute the weighted mean of the rows' losses.

        Args:
            scores: The solver's own, `(scores, rows)`.

        Returns:
            The mean, in the units of `terms`.
        """
        return self._total(self.terms(self._predictions(scores), self.target, np)[0]) / self.mass

    def changes(self, at: Evaluation, shifts: np.ndarray) -> np.ndarray:
        """Estimate how each row's loss would change if its scores were shifted.

        Args:
            at: The result of `evaluate`.
            shifts: `(shifts, scores)`, each of which is added to every row.

        Returns:
            Nats, `(shifts, rows)`, by Taylor's formula unless a subclass knows better.
        """
        shifts = shifts.astype(np.float32)
        if self.n_scores == 1:
            return shifts * (at.gradient + shifts / 2 * at.hessian)
        return shifts @ at.gradient + shifts**2 / 2 @ at.hessian

    def as_sum(self, at: Evaluation) -> "Loss":
        """Make a sum over rows that is like this loss near some scores, for training ramps.

        Args:
            at: The result of `evaluate`.

        Returns:
            A loss that has `terms`, which by default is this one.
        """
        return self

    def shifted(self, scores: np.ndarray) -> Self:
        """Make the loss of whatever is added to these scores.

        Args:
            scores: The solver's own, `(scores, rows)`.

        Returns:
            A loss with another `offset`.
        """
        return replace(self, offset=self._predictions(scores))

    @property
    def n_scores(self) -> int:
        """The number of scores in a row, which is 1 but for three or more classes."""
        return len(self.target)

    @cached_property
    def mass(self) -> float:
        """The sum of the weights."""
        return float(self.weight.sum(dtype=float))

    @cached_property
    def _least_dispersion(self) -> float:
        at_zero = 2 * self.mean(np.zeros(self.target.shape, np.float32))
        return self.noise + self.resolution * (at_zero or 1.0)

    def _predictions(self, scores: np.ndarray) -> np.ndarray:
        if self.scale != 1:
            return self.offset + self.scale * scores.astype(float)
        return scores + self.offset if np.any(self.offset) else scores

    def _total(self, losses: np.ndarray) -> float:
        return float((self.weight * losses).sum(dtype=float))

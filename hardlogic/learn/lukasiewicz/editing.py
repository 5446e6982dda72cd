"""Improving one crystallized neuron by single integer steps."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..head import Likelihood, shrinkage
from .neurons import Neuron, Neurons

# A changed neuron may want other points, so each change is tried at these multiples of them.
_MULTIPLES = np.array([1.0, 0.7, 1.4], np.float32)
_MOST_MOVES = 40
_JOINED = 2.8
# Longer neurons only lose literals, which takes no pass over all the conditions.
_LONGEST_EXTENDED = 12


class Editor:
    """Steps that add, drop or swap one literal or shift the bias, while all other neurons stay."""

    def __init__(
        self,
        neurons: Neurons,
        likelihood: Likelihood,
        weight: np.ndarray,
        other_scores: np.ndarray,
        *,
        mean: float,
        ridge: float,
    ) -> None:
        self._neurons = neurons
        self._weights = _MULTIPLES[:, None] * weight.astype(np.float32)

        def losses(truth: float) -> np.ndarray:
            # The base moves with the points, so that the mean score stays.
            shifts = (truth - mean) * self._weights + mean * weight.astype(np.float32)
            return np.array([likelihood.evaluate(other_scores + s[:, None])[0] for s in shifts])

        # A row's loss as a parabola in the neuron's truth, which is exact at 0, ½ and 1.
        off, half, on = losses(0), losses(0.5), losses(1)
        self._slope, self._bend = on - off, 2 * (on + off) - 4 * half
        self._fixed = off.sum(axis=1, dtype=float) + ridge * shrinkage(self._weights).sum(axis=1)

    def improved(
        self, neuron: Neuron, price: float, most_literals: float
    ) -> tuple[Neuron, np.ndarray]:
        """The neuron at which no step lowers the loss plus its literals' price, and its weight."""
        for _ in range(_MOST_MOVES):
            moves = [(neuron, self._neurons.truth([neuron])[0]), *self._moves(neuron)]
            totals = np.array([self._totals(truth) for _, truth in moves])
            values = totals.min(axis=1) + charge([move for move, _ in moves], price)
            sizes = np.array([self._neurons.printed(move) for move, _ in moves])
            values[(sizes > most_literals) & (sizes >= sizes[0])] = np.inf
            if values.min() >= values[0] - 1e-2:
                break
            neuron = self._neurons.shortest(moves[int(values.argmin())][0])
        return neuron, self._weights[self._totals(self._neurons.truth([neuron])[0]).argmin()]

    def _totals(self, truth: np.ndarray) -> np.ndarray:
        return self._fixed + self._slope @ truth - self._bend @ (truth * (1 - truth))

    def _moves(self, neuron: Neuron) -> Iterator[tuple[Neuron, np.ndarray]]:
        needed, literals = neuron
        values = self._neurons.values(literals)
        total = values.sum(axis=0)
        for count in (needed - 1, needed + 1):
            if 0 < count <= len(literals):
                yield Neuron(count, literals), _fired(total, count)
        stems = [(literals, total, needed), (literals, total, needed + 1)]
        for index in range(len(literals)):
            rest, less = literals[:index] + literals[index + 1 :], total - values[index]
            stems.append((rest, less, needed))
            for count in (needed - 1, needed):
                if 0 < count <= len(rest):
                    yield Neuron(count, rest), _fired(less, count)
        if len(literals) <= _LONGEST_EXTENDED:
            yield from self._extensions(stems)

    def _extensions(
        self, stems: list[tuple[tuple[int, ...], np.ndarray, int]]
    ) -> Iterator[tuple[Neuron, np.ndarray]]:
        """Each stem with the literal that suits it best. One product ranks them all: exactly on
        bits, and by interpolation on graded conditions."""
        changes = []
        for _, total, count in stems:
            low, high = _fired(total, count), _fired(total, count - 1)
            changes.append((high - low) * (self._slope[0] - self._bend[0] * (1 - high - low)))
        stacked = np.array(changes)
        plain = stacked @ self._neurons.inputs.T
        both = np.hstack([plain, stacked.sum(axis=1, keepdims=True) - plain])
        width = plain.shape[1]
        for (literals, total, count), losses in zip(stems, both, strict=True):
            used = abs(np.array(literals, np.intp)) - 1
            losses[used] = losses[used + width] = np.inf
            if len(literals) < width:
                sign, index = divmod(int(losses.argmin()), width)
                literal = (index + 1) * (-1 if sign else 1)
                truth = _fired(total + self._neurons.values([literal])[0], count)
                yield Neuron.of(count, [*literals, literal]), truth


def charge(neurons: Sequence[Neuron], price: float) -> np.ndarray:
    """What each neuron costs, in nats. Only its first literal can be cheap."""
    literals = np.array([len(neuron.literals) for neuron in neurons])
    return price * literals * (1 + (literals - 1) / 20) + max(0, _JOINED - price) * (literals - 1)


def _fired(total: np.ndarray, needed: int) -> np.ndarray:
    return np.clip(total - (needed - 1), 0, 1)

"""A net's scores as output bits."""

import numpy as np

from ..model.circuit import Builder, Circuit


def with_head(circuit: Circuit, head: np.ndarray, *, winner: bool) -> Circuit:
    """An output for each score, which holds if that is the first of the largest, or else above 0.

    Args:
        head: Integers, `(1 + outputs, scores)` with the base first.
    """
    builder = Builder(circuit.columns)
    bits = np.array(builder.adopt(circuit), int)

    def above_zero(score: np.ndarray) -> int:
        base, weights = score[0], score[1:]
        read = np.flatnonzero(weights)
        count = int(1 - base - weights[weights < 0].sum())
        literals = (np.sign(weights) * bits)[read]
        return builder.at_least(count, literals.tolist(), abs(weights[read]).tolist())

    if not winner:
        return builder.finish([above_zero(score) for score in head.T])
    # One gate for each pair says that the later score beats the earlier.
    count = head.shape[1]
    beats = {(i, j): above_zero(head[:, i] - head[:, j]) for i in range(count) for j in range(i)}
    wins = [
        builder.all_of([beats[i, j] if j < i else -beats[j, i] for j in range(count) if j != i])
        for i in range(count)
    ]
    return builder.finish(wins)

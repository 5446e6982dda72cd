"""What boosting has added, and the scores that it gives to any binned rows."""

from typing import NamedTuple

import numpy as np


class Round(NamedTuple):
    """What one round adds. Its tests are numbered from 1, after one that always holds.

    Attributes:
        tests: `(tests, 3)`: a column, its first bin that passes, and the bin after its last.
        steps: Each member's points for each test, `(members, 1 + tests, scores)`.
        splits: The test at each node of each member's tree, level by level, `(members, nodes)`.
        leaves: `(members, 1 + nodes, scores)`. Rows that fail a test go to the earlier half.
    """

    tests: np.ndarray
    steps: np.ndarray
    splits: np.ndarray
    leaves: np.ndarray

    def leaf_numbers(self, bits: np.ndarray) -> np.ndarray:
        """Each row's leaf in each member's tree, `(members, rows)`."""
        nodes = np.zeros((len(self.splits), bits.shape[1]), np.uint8)
        for level in range(self.splits.shape[1].bit_length()):
            nodes = next_level(nodes, self.splits[:, 2**level - 1 : 2 ** (level + 1) - 1], bits)
        return nodes


class Ensemble(NamedTuple):
    """The members' mean.

    Attributes:
        held_out: Each row's scores by the members that did not see it, or else by all.
    """

    base: np.ndarray
    rounds: list[Round]
    held_out: np.ndarray

    def scores(self, codes: np.ndarray) -> np.ndarray:
        """`(scores, rows)`, from bins `(columns, rows)`."""
        total = np.tile(self.base.astype(np.float32), (codes.shape[1], 1))
        for each in self.rounds:
            bits = bits_of(each.tests, codes)
            total += bits.T.astype(np.float32) @ each.steps.mean(axis=0)
            for leaves, numbers in zip(each.leaves, each.leaf_numbers(bits), strict=True):
                total += np.take(leaves / len(each.leaves), numbers, axis=0)
        return total.T


def bits_of(tests: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`(1 + tests, rows)`, from bins `(columns, rows)`."""
    low, high = tests.T[1:, :, None].astype(codes.dtype)
    bits = np.ones((1 + len(tests), codes.shape[1]), bool)
    # Unsigned bins below `low` wrap round to large numbers.
    np.less(codes[tests[:, 0]] - low, high - low, out=bits[1:])
    return bits


def next_level(nodes: np.ndarray, splits: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """From each row's node in each tree, `(members, rows)`, and those nodes' tests."""
    inside = nodes[:, None] == np.arange(splits.shape[1], dtype=np.uint8)[:, None]
    return nodes + nodes + (inside & bits[splits]).any(axis=1)

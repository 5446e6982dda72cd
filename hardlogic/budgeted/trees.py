"""A deep decision tree on bits: growing it, pruning it, and writing it as gates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..model.circuit import Builder

_DEEPEST = 48
_TINY = 1e-6


class Rows(NamedTuple):
    """`bits` are `(features, rows)`."""

    bits: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


class Tree(NamedTuple):
    """Nodes come level by level, and the root is 0.

    Attributes:
        feature: The one that each node tests, or −1 in a leaf.
        child: Where the rows go that fail the test. Those that pass go to the next node.
        counts: The weight of each node's rows, `(nodes, classes)`.
        levels: The nodes of each level that test a feature.
    """

    feature: np.ndarray
    child: np.ndarray
    counts: np.ndarray
    levels: list[np.ndarray]

    @property
    def labels(self) -> np.ndarray:
        return self.counts.argmax(axis=1)


def grow(rows: Rows, n_classes: int, prior: np.ndarray) -> tuple[Tree, np.ndarray]:
    """A tree with pure leaves, and the nats beyond chance that each feature offered its nodes.

    A node tests the feature with the largest gain, which is half of Pearson's χ², plus `prior`.
    In a small node some irrelevant feature always gains the most, so there the prior decides.
    """
    design, weights = rows.bits.T.astype(np.float32, order="C"), rows.weights.astype(np.float32)
    active, node = np.arange(len(design)), np.zeros(len(design), np.intp)
    features, counts, levels, first, size = [], [], list[np.ndarray](), 0, 1
    excess, tests = np.zeros(len(prior)), np.zeros(len(prior))
    while size:
        cells = node * n_classes + rows.labels[active]
        own = np.bincount(cells, weights[active], size * n_classes).reshape(size, n_classes)
        members = csr_array((weights[active], (cells, active)), (own.size, len(design)))
        mixed = np.flatnonzero((np.count_nonzero(own, axis=1) > 1) & (len(levels) < _DEEPEST))
        members = members[(mixed[:, None] * n_classes + np.arange(n_classes)).ravel()]
        passed = (members @ design).reshape(len(mixed), n_classes, len(prior))
        gains, divides = _gains(passed, own[mixed].astype(np.float32))
        freedom = (np.count_nonzero(own[mixed], axis=1) - 1) @ divides
        excess, tests = excess + gains.sum(axis=0) - freedom / 2, tests + freedom
        best = np.where(divides, gains + prior.astype(np.float32), -np.inf).argmax(axis=1)
        feature = np.full(size, -1)
        feature[mixed] = np.where(divides.any(axis=1), best, -1)
        features.append(feature)
        counts.append(own)
        levels.append(first + np.flatnonzero(feature >= 0))
        stays = feature[node] >= 0
        active, node = active[stays], node[stays]
        node = 2 * (np.cumsum(feature >= 0) - 1)[node] + rows.bits[feature[node], active]
        first, size = first + size, 2 * len(levels[-1])
    feature = np.concatenate(features)
    tree = Tree(feature, 2 * np.cumsum(feature >= 0) - 1, np.vstack(counts), levels)
    return tree, np.maximum(excess - 2 * np.sqrt(tests / 2), 0)


def _gains(passed: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each node and feature, the gain, and whether there are rows on both sides."""
    total, ones = counts.sum(axis=1, keepdims=True), passed.sum(axis=1)
    shares, spread = (counts / total)[:, :, None], ones * (total - ones) / total
    divides = spread > 10 * _TINY * total
    squares = np.sum((passed - shares * ones[:, None]) ** 2 / (shares + _TINY), axis=1)
    return divides * squares / (2 * np.maximum(spread, _TINY)), divides


def pruned(tree: Tree, cost: float) -> Tree:
    """The part with the least weight of mistakes plus `cost` for each test (Breiman, 1984)."""
    total = tree.counts.sum(axis=1) - tree.counts.max(axis=1)
    pays = np.zeros(len(total), bool)
    for nodes in reversed(tree.levels):
        split = cost + total[tree.child[nodes]] + total[tree.child[nodes] + 1]
        pays[nodes], total[nodes] = split < total[nodes], np.minimum(split, total[nodes])
    feature, levels, nodes = np.full(len(total), -1), [], np.zeros(1, np.intp)
    while len(nodes := nodes[pays[nodes]]):
        feature[nodes] = tree.feature[nodes]
        levels.append(nodes)
        nodes = np.concatenate([tree.child[nodes], tree.child[nodes] + 1])
    return tree._replace(feature=feature, levels=levels)


def predict(tree: Tree, bits: np.ndarray) -> np.ndarray:
    node, active = np.zeros(bits.shape[1], np.intp), np.arange(bits.shape[1])
    while len(active := active[tree.feature[node[active]] >= 0]):
        at = node[active]
        node[active] = tree.child[at] + bits[tree.feature[at], active]
    return tree.labels[node]


def as_gates(tree: Tree, builder: Builder, literals: Sequence[int], label: int) -> int:
    """The literal for "the tree predicts this label". Equal branches share their gates."""
    values = np.where(tree.labels == label, builder.true, -builder.true).tolist()
    for nodes in reversed(tree.levels):
        for node, feature, child in np.c_[nodes, tree.feature[nodes], tree.child[nodes]].tolist():
            values[node] = choice(builder, literals[feature], values[child + 1], values[child])
    return values[0]


def choice(builder: Builder, test: int, then: int, otherwise: int) -> int:
    if then == otherwise:
        return then
    if abs(then) == abs(otherwise) == builder.true:
        return test if then > 0 else -test
    if then == -otherwise:
        return builder.parity([test, otherwise])
    for side, fixed, rest in ((test, then, otherwise), (-test, otherwise, then)):
        if abs(fixed) == builder.true:
            return builder.any_of([side, rest]) if fixed > 0 else builder.all_of([-side, rest])
    return builder.any_of([builder.all_of([test, then]), builder.all_of([-test, otherwise])])

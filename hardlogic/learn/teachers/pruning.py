"""The boosted ensemble's trees, cut back to their strongest splits, as ANDs with points."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from .rounds import Ensemble, Round, bits_of

# A column's position, its first bin that passes, and the bin after its last.
Test: TypeAlias = tuple[int, ...]
# Tests that must each pass, or fail. With none it is the base.
Branch: TypeAlias = frozenset[tuple[Test, bool]]


class _Tree(NamedTuple):
    """For each node, level by level: its test, its rows' weight and mean points, and by how much
    the strongest split from it on moves the scores."""

    tests: list[Test | None]
    mass: np.ndarray
    means: np.ndarray
    strengths: np.ndarray


def strongest_branches(
    ensemble: Ensemble, codes: np.ndarray, weights: np.ndarray, most: int
) -> dict[Branch, np.ndarray]:
    """The base, all additive steps, and the `most` strongest splits, with their points. With every
    split, they add up to the ensemble's scores."""
    points = defaultdict[Branch, np.ndarray](lambda: np.zeros(len(ensemble.base)))
    points[Branch()] += ensemble.base
    for each in ensemble.rounds:
        branches = [Branch(), *(Branch({(test, True)}) for test in _tests(each))]
        for branch, amounts in zip(branches, each.steps.mean(axis=0), strict=True):
            points[branch] += amounts
    trees = [tree for each in ensemble.rounds for tree in _trees(each, codes, weights)]
    least = np.sort(np.concatenate([[0], *(tree.strengths for tree in trees)]))[-most - 1 :][0]

    def add_splits(tree: _Tree, node: int, branch: Branch) -> np.ndarray:
        """A split is a rule for its rarer side. Returns the points of rows that meet no rule."""
        if node >= len(tree.tests) or tree.strengths[node] <= least:
            return tree.means[node]
        test, passed = tree.tests[node], 2 * node + 2
        rare, common = sorted((passed - 1, passed), key=tree.mass.__getitem__)
        if test is None or not tree.mass[rare]:
            return add_splits(tree, common, branch)
        usual = add_splits(tree, common, _narrowed(branch, test, common == passed))
        unusual = add_splits(tree, rare, rule := _narrowed(branch, test, rare == passed))
        points[rule] += unusual - usual
        return usual

    points[Branch()] += sum(add_splits(tree, 0, Branch()) for tree in trees)
    return dict(points)


def _narrowed(branch: Branch, test: Test, passes: bool) -> Branch:
    """With one more test, and without those that it makes redundant."""
    column, low, high = test

    def is_implied(other: Test, wanted: bool) -> bool:
        if other[0] != column:
            return False
        if not passes:
            return not wanted and low <= other[1] and other[2] <= high
        if wanted:
            return other[1] <= low and high <= other[2]
        return other[2] <= low or high <= other[1]

    return Branch({(test, passes), *(each for each in branch if not is_implied(*each))})


def _tests(each: Round) -> list[Test]:
    return list(map(tuple, each.tests.tolist()))


def _trees(each: Round, codes: np.ndarray, weights: np.ndarray) -> Iterator[_Tree]:
    tests, numbers = [None, *_tests(each)], each.leaf_numbers(bits_of(each.tests, codes))
    for splits, leaves, own in zip(each.splits, each.leaves, numbers, strict=True):
        size = len(splits)
        mass = np.r_[np.zeros(size), np.bincount(own, weights, len(leaves))]
        means = np.vstack([np.zeros_like(leaves[1:]), leaves / len(each.leaves)]).astype(float)
        strengths = np.zeros(len(mass))
        for level in reversed(range(size.bit_length())):
            nodes = np.arange(2**level - 1, 2 ** (level + 1) - 1)
            left, right = 2 * nodes + 1, 2 * nodes + 2
            mass[nodes] = mass[left] + mass[right]
            share = mass[right] / np.maximum(mass[nodes], 1e-300)
            gap = means[right] - means[left]
            means[nodes] = means[left] + share[:, None] * gap
            moved = mass[left] * share * np.sum(gap**2, axis=1)
            strengths[nodes] = np.max([moved, strengths[left], strengths[right]], axis=0)
        yield _Tree([tests[at] for at in splits], mass, means, strengths[:size])

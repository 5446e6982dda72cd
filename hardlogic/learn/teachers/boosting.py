"""Bagged gradient boosting of additive steps and trees, under any loss.

Each round draws a few tests. Every member then moves the points of all those tests a little, which
builds a smooth additive model, and grows one tree of them for what is left. Sums over rows are
products with the tests' bits. Amounts are `(members, scores, rows)`.
"""

import math
import time
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..data.splits import fold_cases
from ..losses import Loss
from .candidate_splits import CandidateSplits
from .rounds import Ensemble, Round, bits_of, next_level

# Below this, folds cannot tell when to stop.
FEWEST_BOOSTED_CASES = 50
_TESTS = 64
# The cases at which bagged trees learn at their slowest rate and at their fastest, and those rates.
_CASES, _TREE_RATES = (1000, 8000), (0.15, 0.3)
# The share of its Newton step that the additive step takes.
_STEP_RATE = 0.05
# The ridge on each step and leaf is the curvature of so many average cases. As the classes come
# apart, curvatures vanish, and a fixed one would halt the learning.
_RIDGE_CASES = 30
# With more scores than this, splits are chosen on so many random mixtures of them.
_SKETCH = 4
# Rounds from one look at the held-out loss to the next.
_STRIDE = 4
# The mean of the members overfits later than any one of them: by about this factor in rounds.
_OVERRUN = 1.4
_TINY = 1e-9


class Recipe(NamedTuple):
    """How much work goes into an ensemble.

    Attributes:
        members: Each holds out its own fold, and together these say when to stop.
        folds: Into which the cases are cut for that.
        depth: Of a tree.
        rounds: At most.
        patience: Rounds without a lower held-out loss after which training stops.
        tree_rate: The share of its Newton step that a tree takes.
    """

    members: int
    folds: int
    depth: int
    rounds: int
    patience: int
    tree_rate: float


def bagged_recipe(data: Dataset) -> Recipe:
    rate = float(np.interp(math.log(data.n_cases), np.log(_CASES), _TREE_RATES))
    return Recipe(members=4, folds=4, depth=5, rounds=512, patience=20, tree_rate=rate)


def train_ensemble(
    data: Dataset, bins: list[BinnedColumn], recipe: Recipe, seed: int, deadline: float = math.inf
) -> Ensemble:
    """The ensemble of the best number of rounds."""
    loss, codes = data.loss, np.array([each.codes for each in bins])
    folds = np.array(list(islice(fold_cases(data, recipe.folds, seed), recipe.members)))
    shares = (folds / data.cases).astype(np.float32)
    fitting = [replace(loss, weight=loss.weight * (1 - own)) for own in shares]
    judge = replace(loss, weight=loss.weight * shares.sum(axis=0))
    blend = shares + (1 - shares.sum(axis=0)) / recipe.members
    base, candidates = loss.baseline(), CandidateSplits(bins, seed)
    scores = np.tile(base[:, None].astype(np.float32), (recipe.members, 1, data.n_rows))
    rng, rounds = np.random.default_rng(seed), list[Round]()
    lowest, best_count, best_scores = math.inf, 0, scores[0]
    while True:
        held_out = np.einsum("mkr,mr->kr", scores, blend)
        if (value := judge.evaluate(held_out).value) < lowest:
            lowest, best_count, best_scores = value, len(rounds), held_out
        is_done = len(rounds) >= min(recipe.rounds, best_count + recipe.patience)
        if is_done or (rounds and time.monotonic() > deadline):
            return Ensemble(base, rounds[: round(_OVERRUN * best_count)], best_scores)
        for _ in range(_STRIDE):
            rounds.append(_add_round(scores, fitting, codes, candidates, recipe, rng))


def _add_round(
    scores: np.ndarray,
    losses: list[Loss],
    codes: np.ndarray,
    candidates: CandidateSplits,
    recipe: Recipe,
    rng: np.random.Generator,
) -> Round:
    """It changes the members' `scores` in place."""
    tests = candidates.draw(_TESTS)
    bits = bits_of(tests, codes)
    design = bits.astype(np.float32)
    evaluated = [loss.evaluate(own) for loss, own in zip(losses, scores, strict=True)]
    gradient = np.array([at.gradient for at in evaluated])
    hessian = np.array([at.hessian for at in evaluated])
    usual = hessian.mean(axis=1).sum() / sum(loss.mass for loss in losses)
    ridge = _RIDGE_CASES * float(usual) + _TINY

    steps, shift = _additive_step(design, gradient, hessian, ridge)
    gradient += hessian * shift
    amounts = np.concatenate([_sketch(gradient, rng), hessian.mean(axis=1, keepdims=True)], axis=1)
    splits, gains, nodes = _grow_trees(bits, design, amounts, ridge, recipe.depth)
    leaves = np.empty((len(scores), 2**recipe.depth, scores.shape[1]), np.float32)
    for member, own in enumerate(nodes.astype(np.intp)):
        for score, (slopes, curvatures) in enumerate(
            zip(gradient[member], hessian[member], strict=True)
        ):
            slope, curvature = (np.bincount(own, x, 2**recipe.depth) for x in (slopes, curvatures))
            leaves[member, :, score] = -recipe.tree_rate * slope / (curvature + ridge)
        scores[member] += shift[member] + np.take(leaves[member].T, own, axis=1)
    # A node that does not split gains nothing, for whichever column.
    candidates.credit(tests[splits.ravel() - 1, 0], gains.ravel())
    return Round(tests, steps, splits, leaves)


def _sums(amounts: np.ndarray, design: np.ndarray) -> np.ndarray:
    """Over each test's rows, as one matrix product."""
    flat = amounts.reshape(-1, amounts.shape[-1])
    return (flat @ design.T).reshape(*amounts.shape[:-1], -1)


def _additive_step(
    design: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """New points for all tests, `(members, tests, scores)`, and the change in the scores. Each test
    moves by its own Newton step times its gain, and a line search sets the length."""
    slopes, curvatures = _sums(np.array([gradient, hessian]), design)
    shares = curvatures / (curvatures[..., :1] + _TINY)
    centred = slopes - shares * slopes[..., :1]
    newton = -centred / (abs(curvatures * (1 - shares)) + ridge)
    gains = -np.sum(newton * centred, axis=1, keepdims=True)
    direction = newton * gains / (gains.max(axis=2, keepdims=True) + _TINY)
    resistance = ridge * np.sum(direction**2, axis=(1, 2)) + _TINY
    direction[..., 0] = -np.sum(direction * shares, axis=2)
    shift = (direction.reshape(-1, len(design)) @ design).reshape(gradient.shape)
    resistance += np.vecdot(shift * hessian, shift).sum(axis=1)
    length = (-_STEP_RATE * np.vecdot(shift, gradient).sum(axis=1) / resistance)[:, None, None]
    return (length * direction).mT, length * shift


def _sketch(gradient: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Random mixtures of many classes' gradients find much the same splits as all of them."""
    if gradient.shape[1] <= _SKETCH:
        return gradient
    return rng.standard_normal((_SKETCH, gradient.shape[1]), np.float32) @ gradient / _SKETCH**0.5


def _grow_trees(
    bits: np.ndarray, design: np.ndarray, amounts: np.ndarray, ridge: float, depth: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's test and its gain, level by level, and each row's leaf. The last of the `amounts`
    is the Hessian, and the others are gradients."""

    def worth(sums: np.ndarray) -> np.ndarray:
        return np.sum(sums[:, :, :-1] ** 2, axis=2) / (abs(sums[:, :, -1]) + ridge)

    nodes, splits, gains = np.zeros((len(amounts), bits.shape[1]), np.uint8), [], []
    sums = _sums(amounts, design)[:, None]  # (members, nodes, amounts, tests)
    for level in range(depth):
        if level:
            inside = nodes[:, None] == np.arange(1, 2**level, 2, dtype=np.uint8)[:, None]
            passed = _sums(inside.astype(np.float32)[:, :, None] * amounts[:, None], design)
            # The sums of the rows that failed are what those that passed leave.
            sums = np.stack([sums - passed, passed], axis=2).reshape(len(sums), -1, *sums.shape[2:])
        gained = worth(sums) + worth(sums[..., :1] - sums) - worth(sums[..., :1])
        splits.append(gained.argmax(axis=2))
        gains.append(gained.max(axis=2))
        nodes = next_level(nodes, splits[-1], bits)
    return np.hstack(splits), np.hstack(gains), nodes

"""Choosing each number's trend from the rows: monotone, or with one peak or valley."""

from itertools import product

import numpy as np

from ..constraints import Turn
from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..solver import design_of, first_weights, solve

_THRESHOLDS = 9
# Nats by which a freer trend must beat a simpler one, beyond half a nat for each bin that chance
# gives.
_EVIDENCE = 4.0
_RIDGE = 0.1


def evident_trends(
    data: Dataset, bins: list[BinnedColumn]
) -> tuple[dict[str, int], dict[str, Turn]]:
    """The simplest trend that each number's own bins do not clearly contradict: a direction, else
    one turn, else none. Dates' parts go round, so they get none."""
    monotonic, turns = {}, {}
    for each in bins:
        if each.column.part or each.n_ordered == 1:
            continue
        coarse = each.coarsened(_THRESHOLDS)
        costs, free = _costs(data, coarse)
        margin, name = _EVIDENCE + coarse.n_ordered / 2, each.column.name
        direction = min((1, -1), key=lambda sign: costs[sign, len(coarse.thresholds)])
        first, at = min(costs, key=costs.__getitem__)
        simple = costs[direction, len(coarse.thresholds)]
        if simple - free < margin and simple - costs[first, at] < 2 * _EVIDENCE:
            monotonic[name] = direction
        elif costs[first, at] - free < margin and at < len(coarse.thresholds):
            turns[name] = Turn(
                first, float(coarse.thresholds[at - 1]) / 2 + coarse.thresholds[at] / 2
            )
    return monotonic, turns


def _costs(data: Dataset, each: BinnedColumn) -> tuple[dict[tuple[int, int], float], float]:
    """The loss if the first so many steps go in a direction and the others against it, and that of
    free steps."""
    loss, count = data.loss, len(each.thresholds)
    in_order = each.codes < each.n_ordered
    steps = [in_order & (each.codes > at) for at in range(count)]
    design = design_of([*steps, *(each.codes == at for at in each.gaps)], data.n_rows)
    weights, free, at = solve(loss, design, first_weights(loss, len(design)), _RIDGE)
    # Near the free fit, the loss is the weighted squared distance from each bin's free effect.
    effects = np.r_[0, np.cumsum(weights[1 : 1 + count, 0])]
    precisions = np.bincount(each.codes, at.hessian[0], each.n_bins)[: each.n_ordered] + 1e-9

    def distance(part: slice, sign: int) -> float:
        from scipy.optimize import isotonic_regression  # slow to import

        fitted = isotonic_regression(effects[part], weights=precisions[part], increasing=sign > 0).x
        return float(precisions[part] @ (fitted - effects[part]) ** 2) / 2

    costs = {(sign, count): free + distance(slice(None), sign) for sign in (1, -1)}
    for sign, turn in product((1, -1), range(1, count)):
        before, after = distance(slice(turn + 1), sign), distance(slice(turn, None), -sign)
        costs[sign, turn] = free + before + after
    return costs, free

"""Trees and sums of trees. A split counts as one rule and one literal, though paths repeat it."""

from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from .common import Fitted, calibrated, is_regression, predictor
from .sizing import Budget, Candidates

_PENALTIES = (0.1, 0.02, 0.007, 0.003, 0.0012, 0.0004)


def cart(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    kind: Any = partial(DecisionTreeClassifier, criterion="log_loss")
    kind = DecisionTreeRegressor if is_regression(y) else kind

    def make(splits: int) -> Fitted:
        tree = kind(max_leaf_nodes=splits + 1, min_samples_leaf=5, random_state=0).fit(x, y)
        used = int(tree.get_n_leaves()) - 1
        return Fitted(predictor(tree), used, used)

    return {splits: partial(make, splits) for splits in budget.sizes}


def figs(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """It adds one split at a time, so one fit passes through every size."""
    from imodels import FIGSRegressor

    stages = []

    # The same trees as its classifier's, whose softmax of shares would spoil the probabilities.
    class Staged(FIGSRegressor):
        def _fit_candidate_stumps(self, *arguments: Any) -> Any:
            stages.append([_frozen(root) for root in self.trees_])
            return super()._fit_candidate_stumps(*arguments)

        def _predict_tree(self, root: Any, rows: np.ndarray) -> np.ndarray:
            return _values(_frozen(root), rows)  # Its own is a Python loop over the rows.

    targets = y if is_regression(y) or y.max() == 1 else np.eye(y.max() + 1)[y]
    Staged(max_rules=budget.sizes[-1], random_state=0).fit(x, 1.0 * targets)

    def make(splits: int) -> Fitted:
        def score(rows: np.ndarray) -> np.ndarray:
            return np.sum([_values(tree, rows) for tree in stages[used - 1]], axis=0).squeeze()

        used = min(splits, len(stages))
        return Fitted(calibrated(score, x, y), used, used)

    return {splits: partial(make, splits) for splits in budget.sizes}


def _frozen(node: Any) -> Any:
    if node.left is None:
        return node.value
    return node.feature, node.threshold, _frozen(node.left), _frozen(node.right)


def _values(tree: Any, rows: np.ndarray) -> np.ndarray:
    if not isinstance(tree, tuple):
        return np.broadcast_to(tree, (len(rows), len(tree)))
    column, threshold, left, right = tree
    return np.where(rows[:, [column]] <= threshold, _values(left, rows), _values(right, rows))


def licketysplit(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """The setting is the penalty for a leaf, as a share of the target's variance.

    Two classes are a regression on 0 and 1. Its classifier counts mistakes, so it keeps no split
    that leaves the commoner class ahead on both sides, and ranks rows badly.
    """
    from licketysplit import LicketySPLITRegressor, ThresholdGuessBinarizer

    z = (y - y.mean()) / y.std()
    guess = ThresholdGuessBinarizer(n_estimators=20, column_elimination=False, task="regression")
    bits = guess.fit_transform(x, z)

    @cache
    def make(step: int) -> Fitted:
        # Lower penalties give larger trees, so there is no need to go on past the budget.
        if step and not budget.allows(make(step - 1)):
            return make(step - 1)
        tree = LicketySPLITRegressor(lambda_leaf=_PENALTIES[step], depth_budget=5).fit(bits, z)
        splits = len(tree.leaf_values()) - 1

        def score(rows: np.ndarray) -> np.ndarray:
            return y.mean() + y.std() * tree.predict(guess.transform(rows))

        return Fitted(calibrated(score, x, y), splits, splits)

    return {step: partial(make, step) for step in range(len(_PENALTIES))}

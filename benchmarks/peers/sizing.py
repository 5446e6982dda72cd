"""Choosing a peer's settings and size, within a budget, on validation rows."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..data import Split, copies, grouped_folds
from ..quality import quality
from .common import Fitted, one_hot

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 25, 30, 35, 40, 50, 60, 80, 100)
# Below this many rows one validation fold is too noisy, so all are used.
FEW_ROWS = 1000


class Budget(NamedTuple):
    rules: float = math.inf
    literals: float = math.inf

    def allows(self, fitted: Fitted) -> bool:
        return (fitted.rules or 0) <= self.rules and (fitted.literals or 0) <= self.literals

    @property
    def sizes(self) -> list[int]:
        """Numbers of rules to try. A rule has at least one literal."""
        return [size for size in _SIZES if size <= min(self)]


# A learner's models of an array by their settings, each made on demand, so that they can share
# work and the unwanted ones cost nothing.
Candidates = Mapping[Hashable, Callable[[], Fitted]]
Learner = Callable[[np.ndarray, np.ndarray, Budget], Candidates]


def validation_folds(x: Any, y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows to fit and those to judge by. Copies on both sides would reward memorising."""
    tested = grouped_folds(y, copies(x))
    numbers = np.unique(tested) if len(y) < FEW_ROWS else [0]
    return [(np.flatnonzero(tested != n), np.flatnonzero(tested == n)) for n in numbers]


def validated(learner: Learner, split: Split, largest: Budget) -> Callable[[Budget], Fitted]:
    """For any budget up to the largest: the best settings, fitted again on all training rows."""
    encode = one_hot(split.x)
    x, y = encode(split.x), split.y
    scores, trials = defaultdict(list), {}
    for rows, held in validation_folds(x, y):
        for setting, make in learner(x[rows], y[rows], largest).items():
            trials[setting] = make()
            scores[setting].append(quality(y[held], trials[setting].predict(x[held])))
    # The sort is stable, so a tie goes to the earlier and smaller model.
    ranked = sorted(scores, key=lambda setting: -np.mean(scores[setting]))
    final = {setting: cache(make) for setting, make in learner(x, y, largest).items()}

    def within(budget: Budget) -> Fitted:
        for setting in ranked:
            if budget.allows(trials[setting]) and budget.allows(fitted := final[setting]()):
                return fitted._replace(predict=lambda rows: fitted.predict(encode(rows)))
        raise ValueError(f"{learner.__name__} found no model within {budget}")

    return within

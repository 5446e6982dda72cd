"""Peers with no limit on their size."""

import time
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from ..data import Split
from .common import Fitted, is_regression, predictor
from .sizing import Budget, Candidates

EBM_SECONDS = 600
LIGHT_EBM = {
    "outer_bags": 2,
    "learning_rate": 0.05,
    "early_stopping_rounds": 30,
    "max_rounds": 2000,
    "interactions": 10,
    "max_bins": 256,
    "max_interaction_bins": 32,
}


def ebm(split: Split, most_seconds: float = EBM_SECONDS) -> Fitted:
    """At its defaults if that ends in time, and otherwise with the lighter settings."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    deadline = time.process_time() + most_seconds

    def check_time(*_: Any) -> bool:
        # Returning True would stop it too, but leave a half-trained model.
        if time.process_time() > deadline:
            raise TimeoutError
        return False

    kind = ExplainableBoostingRegressor if is_regression(split.y) else ExplainableBoostingClassifier
    try:
        return Fitted(predictor(kind(n_jobs=1, callback=check_time).fit(split.x, split.y)))
    except TimeoutError:
        fitted = kind(n_jobs=1, **LIGHT_EBM).fit(split.x, split.y)
        return Fitted(predictor(fitted), settings=LIGHT_EBM)


def linear(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """Logistic or ridge regression. The setting is the penalty."""

    def make(penalty: float) -> Fitted:
        head = Ridge(penalty) if is_regression(y) else LogisticRegression(C=1 / penalty)
        # One wild cell would otherwise decide its row.
        clip = FunctionTransformer(lambda z: np.clip(z, -5, 5, dtype=float))
        return Fitted(predictor(make_pipeline(StandardScaler(), clip, head).fit(x, y)))

    return {penalty: partial(make, penalty) for penalty in (1000, 100, 10, 1, 0.1)}

"""Peers with no limit on their size."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from ..data import Split
from .common import Fitted, Predictor, is_regression
from .sizing import Budget, Candidates

# With its defaults, one EBM of a middling table takes minutes.
LIGHT_EBM = {
    "outer_bags": 2,
    "learning_rate": 0.05,
    "early_stopping_rounds": 30,
    "max_rounds": 2000,
    "interactions": 10,
    "max_bins": 256,
    "max_interaction_bins": 32,
    "n_jobs": 1,
}


def _predictor(fitted: Any) -> Predictor:
    return getattr(fitted, "predict_proba", fitted.predict)


def lightgbm(split: Split) -> Fitted:
    from lightgbm import LGBMClassifier, LGBMRegressor

    def plain(rows: Any) -> Any:
        if isinstance(rows, pd.DataFrame):  # It refuses names with brackets.
            return rows.set_axis([f"x{at}" for at in range(rows.shape[1])], axis=1)
        return rows.astype(np.float32)

    options: dict[str, Any] = {"verbose": -1, "n_jobs": 1}
    if not is_regression(split.y) and split.y.max() > 1:
        # With its default of no L2 and almost no curvature in a leaf, it diverges on rare classes.
        options["min_child_weight"] = 1.0
    kind = LGBMRegressor if is_regression(split.y) else LGBMClassifier
    predict = _predictor(kind(**options).fit(plain(split.x), split.y))
    return Fitted(lambda rows: np.asarray(predict(plain(rows))))


def ebm(split: Split, options: Mapping[str, Any] = LIGHT_EBM) -> Fitted:
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingRegressor if is_regression(split.y) else ExplainableBoostingClassifier
    return Fitted(_predictor(kind(**options).fit(split.x, split.y)))


def linear(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """Logistic or ridge regression. The setting is the penalty."""

    def make(penalty: float) -> Fitted:
        head = Ridge(penalty) if is_regression(y) else LogisticRegression(C=1 / penalty)
        # One wild cell would otherwise decide its row.
        clip = FunctionTransformer(lambda z: np.clip(z, -5, 5, dtype=float))
        return Fitted(_predictor(make_pipeline(StandardScaler(), clip, head).fit(x, y)))

    return {penalty: partial(make, penalty) for penalty in (1000, 100, 10, 1, 0.1)}

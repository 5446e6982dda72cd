"""Boosted trees: LightGBM at its defaults and tuned, and CatBoost."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterSampler

from ..data import Split
from .common import Fitted, is_regression, predictor
from .sizing import validation_folds

Space = dict[str, list[Any]]
SPACE: Space = {
    "num_leaves": [4, 8, 15, 31, 63, 127],
    "min_child_samples": [5, 10, 20, 50, 100],
    "colsample_bytree": [0.3, 0.5, 0.8, 1.0],
    "subsample": [0.7, 1.0],
    "reg_lambda": [0, 1, 10, 30],
    "min_data_per_group": [10, 100],
    "extra_trees": [False, True],
}
# These are always tried, so that an unlucky draw cannot weaken the peer.
ORDINARY: tuple[dict[str, Any], ...] = (
    {},
    {"num_leaves": 15, "reg_lambda": 10, "colsample_bytree": 0.5},
)
RANDOM_TRIES, RATE, MOST_TREES, PATIENCE = 10, 0.05, 2000, 50
TRIES = len(ORDINARY) + RANDOM_TRIES


def lightgbm(split: Split, weights: Any = None, **settings: Any) -> Fitted:
    from lightgbm import LGBMClassifier, LGBMRegressor

    kind = LGBMRegressor if is_regression(split.y) else LGBMClassifier
    fitted = kind(**_always(split.y) | settings)
    predict = predictor(fitted.fit(_renamed(split.x), split.y, sample_weight=weights))
    return Fitted(lambda rows: np.asarray(predict(_renamed(rows))), settings=settings or None)


def tuned_lightgbm(split: Split, weights: Any = None, space: Space = SPACE, **fixed: Any) -> Fitted:
    """The settings and number of trees with the least validation loss, fitted on all rows."""
    from lightgbm import Dataset, cv, early_stopping

    x, y = _renamed(split.x), split.y
    folds = validation_folds(x, y)
    tried: list[tuple[float, dict[str, Any]]] = []
    for drawn in (*ORDINARY, *ParameterSampler(space, RANDOM_TRIES, random_state=0)):
        settings = {"learning_rate": RATE, "subsample_freq": 1} | drawn | fixed
        history: dict[str, Any] = cv(
            _objective(y) | _always(y) | settings,
            Dataset(x, y, weight=weights),
            MOST_TREES,
            folds=folds,
            callbacks=[early_stopping(PATIENCE, verbose=False)],
        )
        (losses,) = (values for name, values in history.items() if name.endswith("-mean"))
        tried.append((np.min(losses), settings | {"n_estimators": int(np.argmin(losses)) + 1}))
    return lightgbm(split, weights, **min(tried, key=lambda each: each[0])[1])


def catboost(split: Split) -> Fitted:
    from catboost import CatBoostClassifier, CatBoostRegressor

    categories = list(split.x.select_dtypes("category"))

    def coded(rows: Any) -> Any:  # It refuses a missing category, whose code is -1.
        return rows.assign(**{name: rows[name].cat.codes for name in categories})

    kind = CatBoostRegressor if is_regression(split.y) else CatBoostClassifier
    fitted = kind(cat_features=categories, thread_count=1, verbose=0, allow_writing_files=False)
    predict = predictor(fitted.fit(coded(split.x), split.y))
    return Fitted(lambda rows: predict(coded(rows)))


def _objective(y: np.ndarray) -> dict[str, Any]:
    if is_regression(y):
        return {"objective": "regression"}
    if y.max() == 1:
        return {"objective": "binary"}
    return {"objective": "multiclass", "num_class": int(y.max()) + 1}


def _always(y: np.ndarray) -> dict[str, Any]:
    options: dict[str, Any] = {"verbose": -1, "n_jobs": 1}
    if not is_regression(y) and y.max() > 1:
        # With its default of no L2 and almost no curvature in a leaf, it diverges on rare classes.
        options["min_child_weight"] = 1.0
    return options


def _renamed(rows: Any) -> Any:
    if isinstance(rows, pd.DataFrame):  # LightGBM refuses names with brackets.
        return rows.set_axis([f"x{at}" for at in range(rows.shape[1])], axis=1)
    return rows.astype(np.float32)

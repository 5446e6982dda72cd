"""Other learners, with their default settings but for size. Each is imported when it is used."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..data import Split
from .scoring import Predictor


def one_hot(x: Any) -> Callable[[Any], Any]:
    """An encoding, learned on these rows, for learners that take only numbers."""
    if not isinstance(x, pd.DataFrame):
        return lambda rows: rows.astype(np.float32)
    medians = x.median(numeric_only=True)
    return lambda rows: pd.get_dummies(rows.fillna(medians)).to_numpy(np.float32)


def lightgbm(split: Split) -> Predictor:
    from lightgbm import LGBMClassifier

    plain = (lambda rows: rows) if isinstance(split.x, pd.DataFrame) else one_hot(split.x)
    # With its default of no L2 and almost no curvature in a leaf, it diverges on rare classes.
    guard: dict[str, Any] = {"min_child_weight": 1.0} if split.y.max() > 1 else {}
    fitted = LGBMClassifier(verbose=-1, n_jobs=-1, **guard).fit(plain(split.x), split.y)
    return lambda rows: np.asarray(fitted.predict_proba(plain(rows)))


def xgboost(split: Split) -> Predictor:
    from xgboost import XGBClassifier

    fitted = XGBClassifier(enable_categorical=True).fit(split.x, split.y)
    return fitted.predict_proba


def ebm(split: Split) -> Predictor:
    from interpret.glassbox import ExplainableBoostingClassifier

    with warnings.catch_warnings(action="ignore"):
        return ExplainableBoostingClassifier(n_jobs=-1).fit(split.x, split.y).predict_proba


def cart(split: Split, literals: int | None = None) -> Predictor:
    """A tree has one literal for each split."""
    from sklearn.tree import DecisionTreeClassifier

    encode, leaves = one_hot(split.x), None if literals is None else literals + 1
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
    tree.fit(encode(split.x), split.y)
    return lambda rows: tree.predict_proba(encode(rows))


def figs(split: Split, literals: int) -> Predictor:
    from imodels import FIGSRegressor

    # The same trees as its classifier's, whose softmax of shares would spoil the tuning.
    encode = one_hot(split.x)
    fitted = FIGSRegressor(max_rules=literals, random_state=0).fit(encode(split.x), 1.0 * split.y)
    return _calibrated(split, lambda rows: fitted.predict(encode(rows)))


def rulefit(split: Split, literals: int) -> Predictor:
    """The most rules whose literals fit."""
    from imodels import RuleFitClassifier

    encode, rules = one_hot(split.x), literals // 2
    while True:
        fitted = RuleFitClassifier(max_rules=rules, include_linear=False, cv=False, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            fitted.fit(encode(split.x), split.y)
        if (used := sum(len(rule.agg_dict) for rule in fitted.rules_)) <= literals or rules == 1:
            return _calibrated(split, lambda rows: fitted.predict_proba(encode(rows))[:, 1])  # noqa: B023
        rules = max(1, min(rules - 1, len(fitted.rules_) * literals // used))


def ripper(split: Split, literals: int) -> Predictor:
    from wittgenstein import RIPPER

    def plain(rows: Any) -> Any:
        return rows.astype(dict.fromkeys(rows.select_dtypes("category"), object)).fillna(0)

    rarer = int(split.y.mean() <= 0.5)
    fitted = RIPPER(max_total_conds=literals, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        fitted.fit(plain(split.x), split.y, pos_class=rarer)
    return _calibrated(split, lambda rows: 1.0 * np.array(fitted.predict(plain(rows))))


def _calibrated(split: Split, score: Callable[[Any], np.ndarray]) -> Predictor:
    """Probabilities by Platt's method on the training rows, which the tuning needs."""
    from sklearn.linear_model import LogisticRegression

    platt = LogisticRegression(C=1e4).fit(score(split.x).reshape(-1, 1), split.y)
    return lambda rows: platt.predict_proba(score(rows).reshape(-1, 1))
